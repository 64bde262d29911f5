"""Run notebooks in one real kernel, since a new kernel spends most of its time on imports."""

import warnings

import nbclient
import nbformat

# As good as a new kernel, but for the libraries that are loaded already.
START_AFRESH = """import os, sys, numpy
os.chdir({folder!r})
numpy.set_printoptions(precision=8, suppress=False, legacy=False)
get_ipython().events.callbacks["post_run_cell"].clear()
for name in list(sys.modules):
    if name.partition(".")[0] in ("labcore", "mytools"):
        del sys.modules[name]
%reset -f
"""


def execute_in(kernel, notebook, folder, allow_errors=False):
    """Fill in the notebook's outputs, and return it."""
    notebook.cells.insert(0, nbformat.v4.new_code_cell(START_AFRESH.format(folder=str(folder))))
    client = nbclient.NotebookClient(notebook, kernel, allow_errors=allow_errors)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Proactor event loop")
            client.execute()
    finally:
        client.kc.stop_channels()
    afresh = notebook.cells.pop(0)
    assert not afresh.outputs
    return notebook
