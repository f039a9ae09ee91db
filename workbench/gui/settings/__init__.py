"""The form for the selected node, generated from its type."""
