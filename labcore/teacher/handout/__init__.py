"""The one file that a teacher posts. `files/` holds its guide and its starters."""
