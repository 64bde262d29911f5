"""`labcore grade`: `submission` reads a file, `runner` runs it, and `reports` writes it up."""
