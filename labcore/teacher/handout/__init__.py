"""Build the one ZIP that a teacher posts. `files/` holds its guide and its start scripts."""
