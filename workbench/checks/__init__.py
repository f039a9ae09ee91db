"""Ways to check a value, which know nothing of graphs."""
