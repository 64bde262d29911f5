"""Time peers in turn, so that a busy moment falls on all of them alike."""

import statistics
import time


def medians(*jobs, repeats=5):
    times = [[] for _ in jobs]
    for _ in range(repeats):
        for job, record in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            record.append(time.perf_counter() - start)
    return [statistics.median(record) for record in times]


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def heading(*titles):
    row(*titles)
    print("|" + "---|" * len(titles))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def ratio_row(work, peer, ours, theirs):
    ratio = float(f"{theirs / ours:.3g}")
    row(work, peer, duration(ours), duration(theirs), f"{ratio:,g}×")
