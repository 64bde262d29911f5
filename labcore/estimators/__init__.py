"""The mathematics, in NumPy alone, with one idea to a file. Start with `gaussian.py`."""
