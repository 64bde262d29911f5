"""A teacher's tools. No handout holds this folder, and nothing outside it imports it."""
