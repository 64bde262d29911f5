"""Describe the notebooks that were handed out, and find what a student has changed in them."""
