"""Confine a submission with two layers: an audit hook, and below it the system's own sandbox."""

MOST_MEMORY = 2 * 2**30
MOST_SCRATCH = 100 * 10**6  # bytes that a submission may write
