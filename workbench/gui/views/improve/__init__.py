"""The dialog that improves one check from its disagreements."""
