"""Drafting a validator from labelled cases."""
