"""Ways to bring one check closer to its labels, each measured on labels that it did not learn from."""
