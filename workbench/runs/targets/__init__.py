"""Systems outside the project that make a case's output."""
