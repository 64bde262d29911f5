"""Side-by-side benchmarks: `python -m benchmarks`. The figures stand in docs/performance.md."""
