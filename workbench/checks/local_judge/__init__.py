"""The judge that needs no key: exact rules where they apply, a small model elsewhere, and abstention."""
