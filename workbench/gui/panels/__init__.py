"""The panels: a node's settings tried out on sample data, saved in the project."""
