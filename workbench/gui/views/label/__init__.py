"""The Label view."""
