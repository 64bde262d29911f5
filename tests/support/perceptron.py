"""A teacher's own lab 4, with one exercise, one `@interact` and two questions."""

import nbformat

EXERCISES = """from labcore.homework import Exercise, table


def draw(random, n, d):
    w, x = table(random, 2, d)
    return dict(w=w, x=x, label=int(random.choice([-1, 1])))


def answer(w, x, label):
    return w + label * x if label * (w @ x) <= 0 else w


EXERCISES = [
    Exercise(
        "perceptron_step",
        draw=draw,
        answer=answer,
        mistakes={"Change w only if x is misclassified.": lambda w, x, label: w + label * x},
    ),
]
"""
RIGHT = "def perceptron_step(w, x, label):\n    return w + label * x if label * w @ x <= 0 else w"
WRONG = "def perceptron_step(w, x, label):\n    return w + label * x"


def lesson():
    text, code = nbformat.v4.new_markdown_cell, nbformat.v4.new_code_cell
    cells = [
        text("# Lab 4: The perceptron\n\nIt follows [lab 1](01_maximum_likelihood.ipynb)."),
        text("**Name:** *type here*\n\n**Student number:** *type here*"),
        code(
            "import numpy as np\nfrom ipywidgets import interact\n\n"
            "from labcore.homework import check, progress\n\n%time x = np.array([1.0, 2.0])"
        ),
        text("## 1. The rule\n\nDecide +1 where $w^\\top x > 0$."),
        code('print("0%", end="", flush=True)\nprint("\\rbefore")\ndisplay(x)\nprint("after")'),
        code("@interact(w2=(-2.0, 2.0))\ndef decide(w2=1.0):\n    print(np.sign(x @ [1, w2]))"),
        code(
            "def perceptron_step(w, x, label):\n"
            '    """Return w after it has seen x, whose label is 1 or -1."""\n'
            "    raise NotImplementedError"
        ),
        code("result = check(perceptron_step)\nresult"),
        text("## Written questions\n\n**Question 4.1.** When does the rule stop changing w?"),
        text("**Answer 4.1:** *write your answer here*"),
        text("### Question 4.2 A hard case\n\nWhy can it not learn XOR?"),
        text("**Answer 4.2:** *write your answer here*"),
        code("progress(4)"),
    ]
    return nbformat.v4.new_notebook(cells=cells)
