"""Projects as plain data, and the project file."""
