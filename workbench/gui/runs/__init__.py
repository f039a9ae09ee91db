"""Starting runs, and going back to stored ones."""
