"""Take in what was handed in: the files, the roster, and whose each file is."""
