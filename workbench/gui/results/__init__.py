"""The results of a run: the table, and the inspector."""
