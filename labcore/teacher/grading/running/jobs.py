"""Grade several notebooks in parallel, and store each verdict as soon as it is ready."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

import psutil

from labcore.homework.exercise import Exercise
from labcore.teacher.editions.cells import Unreadable, read_notebook
from labcore.teacher.editions.handouts import Handout
from labcore.teacher.editions.recognise import Origin
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake.collect import MAX_FILE
from labcore.teacher.grading.record.facts import Verdict
from labcore.teacher.grading.record.handins import HandIn
from labcore.teacher.grading.record.store import Store
from labcore.teacher.grading.running import process
from labcore.teacher.grading.running.confinement import MAX_MEMORY
from labcore.teacher.grading.running.confinement.trial import check_confinement
from labcore.teacher.grading.running.run import Job, run_notebook
from labcore.teacher.grading.running.steps import steps_of

MAX_WORKERS = 8
ENDINGS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


def run_jobs(
    hand_ins: list[HandIn], origins: dict[str, Origin], store: Store, seconds: float
) -> None:
    """Run and judge these notebooks, store their verdicts, and print a line for each one."""
    if not hand_ins:
        return
    print(check_confinement(), flush=True)
    workers, waiting, done = _worker_count(), hand_ins[::-1], 0
    running: dict[Future[Verdict], HandIn] = {}
    with _thread_pool(workers) as pool:
        while waiting or running:
            # Jobs are prepared here, a few at a time: Python's parser is not safe in threads.
            while waiting and len(running) <= workers:
                hand_in = waiting.pop()
                running[pool.submit(run_notebook, _job(hand_in, origins, store, seconds))] = hand_in
            finished, _ = wait(running, 0.2, FIRST_COMPLETED)  # Windows needs the time-out
            for future in sorted(finished, key=lambda task: task.exception() is not None):
                hand_in, verdict = running.pop(future), future.result()
                store.add_verdict(hand_in.job, verdict)
                done += 1
                name = "".join(char if char.isprintable() else "?" for char in hand_in.file)
                score = f"{len(verdict.passed)}/{len(verdict.results)}"
                print(f"[{done}/{len(hand_ins)}] {name}: {score}", flush=True)


def _job(hand_in: HandIn, origins: dict[str, Origin], store: Store, seconds: float) -> Job:
    submission = store.whole(hand_in.reading)
    edition, handout, _ = origins[submission.edition]
    declared = _declared_exercises(handout, origins.values())
    cells = read_notebook(store.bytes_of(hand_in.digest)).cells
    helpers, bytes_left = {}, MAX_FILE
    for name, file in hand_in.helpers.items():
        content = store.bytes_of(file)
        if len(content) <= bytes_left:
            helpers[name] = content
            bytes_left -= len(content)
    return Job(
        edition,
        exercises=[declared[name] for name in edition.exercises],
        files=helpers | handout.data,
        cells=cells,
        steps=steps_of(cells, edition),
        experiment=submission.experiment,
        number=hand_in.number_for_the_experiment,
        seconds=seconds,
    )


def _declared_exercises(handout: Handout, origins: Iterable[Origin]) -> dict[str, Exercise]:
    """Return a handout's exercises. One that it does not declare may be declared by another."""
    declared: dict[str, Exercise] = {}
    for origin in origins:
        declared |= origin.handout.exercises
    declared |= handout.exercises
    try:
        handout.check_exercises(declared)
    except Unreadable as reason:
        raise CannotGrade(str(reason)) from None
    return declared


@contextlib.contextmanager
def _thread_pool(workers: int) -> Iterator[ThreadPoolExecutor]:
    """Yield a pool of threads, each to watch a worker. Ctrl-C, or any failure, ends them all."""
    old_handlers = {}
    if threading.current_thread() is threading.main_thread():
        old_handlers = {
            ending: signal.signal(ending, lambda *_: process.stopping.set()) for ending in ENDINGS
        }
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool
    finally:
        process.stopping.set()
        pool.shutdown(cancel_futures=True)
        process.stopping.clear()
        for ending, handler in old_handlers.items():
            signal.signal(ending, handler)


def _worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // MAX_MEMORY, MAX_WORKERS))
