import contextlib
import gc
import itertools
import os
import socket
import sqlite3

import matplotlib
import numpy as np
import pytest
from hypothesis import settings
from jupyter_client.connect import LocalPortCache
from jupyter_client.manager import KernelManager

from labcore import set_language
from tests.support.grading import stand_in_for_the_worker
from tests.support.kernel import execute_in

os.environ["LANGUAGE"] = "en"  # for the command, whatever this system speaks
# Each test process has a core to itself, so more threads in its kernels would only compete.
os.environ["OMP_NUM_THREADS"] = "1"
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


def pytest_configure():
    """Give each test process its own ports for kernels.

    Jupyter finds a free port some time before its kernel takes it, and in between another process
    could be given the same one. The system never gives out ports as low as these by itself.
    """
    process = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 20
    ports = itertools.cycle(range(21_000 + 500 * process, 21_500 + 500 * process))

    def next_free_port(cache, address):
        for port in ports:
            with contextlib.suppress(OSError), socket.socket() as probe:
                probe.bind((address, port))
                cache.currently_used_ports.add(port)
                return port

    LocalPortCache.find_available_port = next_free_port


def pytest_sessionstart():
    gc.set_threshold(50_000)  # libraries, workbooks and figures are very many small objects


def pytest_collection_finish():
    gc.freeze()  # or every full collection would search all the libraries again


def pytest_sessionfinish():
    gc.freeze()  # pytest collects several times before it exits


@pytest.fixture(scope="session", autouse=True)
def without_waiting_for_the_disk():
    """No test cuts the power, so none needs to wait until its files are really on the disk."""
    real_connect = sqlite3.connect

    def connect(*arguments, **options):
        database = real_connect(*arguments, **options)
        with contextlib.suppress(sqlite3.Error):  # a locked or damaged one is the test's business
            database.execute("PRAGMA synchronous = OFF")
        return database

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: None)
        patch.setattr(sqlite3, "connect", connect)
        yield


@pytest.fixture(autouse=True)
def as_it_was_afterwards():
    with np.printoptions(), matplotlib.rc_context():  # the lessons set them
        yield
    set_language("en")


@pytest.fixture
def quick(monkeypatch):
    stand_in_for_the_worker(monkeypatch)


@pytest.fixture(scope="session")
def execute(tmp_path_factory):
    """A function that runs a notebook in a real kernel, in an empty folder unless one is given."""
    kernel = KernelManager()
    kernel.start_kernel(extra_arguments=["--HistoryManager.enabled=False"])
    connection = kernel.client()
    connection.start_channels()
    connection.wait_for_ready(timeout=120)
    connection.allow_stdin = False

    def run(notebook, folder=None, allow_errors=False):
        folder = folder or tmp_path_factory.mktemp("cwd")
        return execute_in(kernel, connection, notebook, folder, allow_errors)

    yield run
    connection.stop_channels()
    kernel.shutdown_kernel(now=True)
