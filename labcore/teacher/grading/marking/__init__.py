"""`labcore mark`: a page in the browser for marking answers and settling files."""
