"""Take the manual's pictures of the marking page: python -m scripts.take_marking_picture"""

import tempfile
from pathlib import Path

from tests.support.browser import chromium, marking, press
from tests.support.grading import grade, hand_in
from tests.support.notebooks import answered, solved

DOCS = Path(__file__).parent.parent / "docs"
PICTURES = {"en": DOCS / "marking.png", "zh": DOCS / "zh/marking.png"}
# It meets the first criterion, and not the second.
ANSWERS = {
    "en": (
        "The mean of x1 becomes $100\\hat\\mu_1$, and its variance $10^4 \\hat\\sigma_1^2$. Its "
        "covariances with x2 and x3 grow 100 times.\n\nThe correlations and the likelihood stay "
        "the same."
    ),
    "zh": (
        "x1 的均值变为 $100\\hat\\mu_1$，方差变为 $10^4 \\hat\\sigma_1^2$，与 x2、x3 的协方差变为 "
        "100 倍。\n\n相关系数和似然都不变。"
    ),
}
COMMENTS = {
    "en": "Each density is 100 times lower, so the likelihood falls.",
    "zh": "每个样本的密度都变为 1/100，所以似然会减小。",
}

for language, picture in PICTURES.items():
    with tempfile.TemporaryDirectory() as folder:
        files = {}
        for number in range(1, 4):
            notebook = solved(1, f"Student {'ABC'[number - 1]}", f"000{number}", language)
            files[f"in/{number}.ipynb"] = answered(
                notebook, q1=ANSWERS[language], q2="…", q3="…", q4="…", q5="…"
            )
        root = hand_in(Path(folder), files)
        grade(root / "in", root / "out", "--language", language)
        with marking(root / "out") as (_, address), chromium() as page:
            page.set_viewport_size(dict(width=1200, height=480))
            page.goto(address)
            press(page)
            press(page, "1", "c")
            page.keyboard.insert_text(COMMENTS[language])
            press(page, "Enter")
            page.screenshot(path=picture)
