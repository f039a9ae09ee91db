"""Choosing models: roles, endpoints, keys and the local judge."""
