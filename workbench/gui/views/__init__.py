"""Views on whether a validator deserves belief, and whether a change helped."""
