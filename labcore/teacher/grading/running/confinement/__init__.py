"""Two layers keep a submission in: an audit hook, and under it the system's own confinement."""

MOST_MEMORY = 2 * 2**30
MOST_SCRATCH = 100 * 10**6  # bytes that a submission may write
