"""Running a user's Python or JavaScript in a worker process, with no way out and within limits."""
