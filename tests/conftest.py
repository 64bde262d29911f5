import contextlib
import gc
import itertools
import os
import socket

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


def pytest_collection_finish():
    gc.freeze()  # or every full collection would search all the libraries again
    gc.set_threshold(20_000)  # workbooks and figures are made of very many small objects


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
    kernel.start_kernel()

    def run(notebook, folder=None, allow_errors=False):
        return execute_in(kernel, notebook, folder or tmp_path_factory.mktemp("cwd"), allow_errors)

    yield run
    kernel.shutdown_kernel(now=True)
