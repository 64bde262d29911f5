"""Confine a submission with two layers: an audit hook, and below it the system's own sandbox."""

MAX_MEMORY = 2 * 2**30
MAX_SCRATCH = 100 * 10**6  # bytes that a submission may write
