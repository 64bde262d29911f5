import os

import matplotlib
import numpy as np
import pytest
from hypothesis import settings

from labcore import set_language
from tests.support.grading import stand_in_for_the_worker

os.environ["LANGUAGE"] = "en"  # for the command, whatever this system speaks
# Each test process has a core to itself, so more threads in its kernels would only compete.
os.environ["OMP_NUM_THREADS"] = "1"
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def as_it_was_afterwards():
    with np.printoptions(), matplotlib.rc_context():  # the lessons set them
        yield
    set_language("en")


@pytest.fixture
def quick(monkeypatch):
    stand_in_for_the_worker(monkeypatch)
