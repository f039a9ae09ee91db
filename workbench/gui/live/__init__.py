"""Live verdicts in the window."""
