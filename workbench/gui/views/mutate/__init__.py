"""The Mutate view."""
