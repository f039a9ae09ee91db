"""Giving labels, and choosing which outputs to label."""
