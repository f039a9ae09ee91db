"""The invariants panel."""
