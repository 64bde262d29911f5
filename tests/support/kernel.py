"""Run notebooks in one real kernel, since a new kernel spends most of its time on imports."""

import warnings

import nbclient
import nbformat

from labcore.teacher.handout.lessons import join_printed_text

# As good as a new kernel, but it loads again only the modules that remember a notebook.
START_AFRESH = """import gc, os, sys, numpy, labcore
os.chdir({folder!r})
numpy.set_printoptions(precision=8, suppress=False, legacy=False)
get_ipython().events.callbacks["post_run_cell"].clear()
for name in ("", ".answers", ".checking", ".experiments"):
    sys.modules.pop("labcore.homework" + name, None)
sys.modules.pop("mytools", None)
labcore.set_language("en")
gc.set_threshold(50_000)
gc.freeze()  # or the reset would search all the libraries for garbage
%reset -f
"""


def execute_in(kernel, connection, notebook, folder, allow_errors=False):
    """Fill in the notebook's outputs, and return it."""
    notebook.cells.insert(0, nbformat.v4.new_code_cell(START_AFRESH.format(folder=str(folder))))
    client = nbclient.NotebookClient(notebook, kernel, allow_errors=allow_errors)
    client.kc = connection
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Proactor event loop")
        client.execute()
    join_printed_text(notebook)
    afresh = notebook.cells.pop(0)
    assert not afresh.outputs
    return notebook
