"""The Cross-check panel."""
