"""Grade several notebooks in parallel, and store each verdict as soon as it is ready."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

import psutil

from labcore.homework.exercise import Exercise
from labcore.teacher.editions.cells import Unreadable, read_notebook
from labcore.teacher.editions.recognise import Origin
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake.collect import MAX_FILE
from labcore.teacher.grading.record.facts import File, Verdict
from labcore.teacher.grading.record.store import Store
from labcore.teacher.grading.running import process
from labcore.teacher.grading.running.confinement import MAX_MEMORY
from labcore.teacher.grading.running.confinement.trial import check_confinement
from labcore.teacher.grading.running.run import Job, run_notebook
from labcore.teacher.grading.running.steps import experiment_steps, steps_of

MAX_WORKERS = 8
ENDINGS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


def run_jobs(files: list[File], known: list[Origin], store: Store, seconds: float) -> None:
    """Run and judge these notebooks, store their verdicts, and print a line for each one."""
    if not files:
        return
    print(check_confinement(), flush=True)
    workers, waiting, done = _worker_count(), files[::-1], 0
    running: dict[Future[Verdict], File] = {}
    with _thread_pool(workers) as pool:
        while waiting or running:
            # Jobs are prepared here, a few at a time: Python's parser is not safe in threads.
            while waiting and len(running) <= workers:
                file = waiting.pop()
                running[pool.submit(run_notebook, _job(file, known, store, seconds))] = file
            finished, _ = wait(running, 0.2, FIRST_COMPLETED)  # Windows needs the time-out
            for future in sorted(finished, key=lambda task: task.exception() is not None):
                file, verdict = running.pop(future), future.result()
                store.add_verdict(file.job, file.version, verdict)
                done += 1
                name = "".join(char if char.isprintable() else "?" for char in file.name)
                score = f"{len(verdict.passed)}/{len(verdict.results)}"
                print(f"[{done}/{len(files)}] {name}: {score}", flush=True)


def _job(file: File, known: list[Origin], store: Store, seconds: float) -> Job:
    submission = store.whole(file)
    own = next(origin for origin in known if origin.edition.id == submission.edition)
    cells = read_notebook(store.bytes_of(file.digest)).cells
    helpers, bytes_left = {}, MAX_FILE
    for name, stored_as in file.helpers.items():
        content = store.bytes_of(stored_as)
        if len(content) <= bytes_left:
            helpers[name] = content
            bytes_left -= len(content)
    in_answers = {cell.number for written in submission.written.values() for cell in written.answer}
    return Job(
        own.edition,
        checks=_checks(own, known),
        files=helpers | own.handout.data,
        cells=cells,
        steps=steps_of(cells, own.edition, in_answers),
        experiment=submission.experiment,
        experiment_steps=experiment_steps(own.edition),
        number=file.sample_number,
        seconds=seconds,
    )


def _checks(own: Origin, known: list[Origin]) -> list[list[Exercise]]:
    """Return an edition's exercises as each handout of its lab declares them (rule 3)."""
    handouts = [one.handout for one in known if one.posted and one.edition.lab == own.edition.lab]
    declared: dict[str, Exercise] = {}
    for handout in [*reversed(handouts), own.handout]:
        declared |= handout.exercises
    try:
        own.handout.check_exercises(declared)
    except Unreadable as reason:
        raise CannotGrade(str(reason)) from None
    checks = []
    for handout in [*handouts, own.handout]:
        exercises = [handout.exercises.get(name, declared[name]) for name in own.edition.exercises]
        if exercises not in checks:
            checks.append(exercises)
    return checks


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
