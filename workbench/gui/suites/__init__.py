"""A suite: its target, its validator and its cases."""
