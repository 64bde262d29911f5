import shutil

import pytest

from tests.support.grading import hand_in, stand_in_for_the_worker, zipped
from tests.support.term import ROSTER, download, run


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    root = hand_in(tmp_path_factory.mktemp("term"), {"a.zip": zipped(download(), "gbk")})
    hand_in(root, {"class.csv": ROSTER.encode("gbk")})
    with pytest.MonkeyPatch.context() as patch:
        stand_in_for_the_worker(patch)
        run(root, "--roster", root / "class.csv", "--encoding", "gbk")
    return root


@pytest.fixture
def term(first_run, tmp_path, quick):
    return shutil.copytree(first_run, tmp_path / "term")
