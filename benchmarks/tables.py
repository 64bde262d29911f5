"""Reading a clean table, beside pandas."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from benchmarks.timing import heading, medians, ratio_row
from labcore import read_table


def clean_table(rows):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(10, 3, (rows, 8)).round(3), columns=list("abcdefgh"))
    table["label"] = random.choice(["Negative", "Positive"], rows)
    return table


def against_pandas():
    heading("Work", "Beside", "labcore", "Peer", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        for rows, suffix in ((100, "csv"), (100_000, "csv"), (10_000, "xlsx")):
            path = Path(folder, f"{rows}.{suffix}")
            if suffix == "csv":
                clean_table(rows).to_csv(path, index=False)
                peer = pd.read_csv
            else:
                clean_table(rows).to_excel(path, index=False)
                peer = pd.read_excel
            X, _ = read_table(path)
            assert_allclose(X, peer(path)[X.columns])
            times = medians(partial(read_table, path), partial(peer, path))
            ratio_row(f"`read_table`, {rows:,} × 9, .{suffix}", f"`pandas.{peer.__name__}`", *times)
