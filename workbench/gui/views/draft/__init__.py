"""The Draft a Validator view."""
