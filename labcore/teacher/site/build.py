"""Run each lesson while capturing its figures, and write its web page and an index."""

import base64
import itertools
import json
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import jinja2
import msgspec
from markupsafe import Markup

from labcore.homework.course import labs as built_in_labs
from labcore.language import current_language, tr, using_language
from labcore.tables.save import write_atomically
from labcore.teacher.handout.lessons import CannotPack, Lesson, read_course, run_in_new_kernel
from labcore.teacher.html import render
from labcore.teacher.site.blocks import Block, blocks_of
from labcore.teacher.site.code import COLOURS

MAX_BYTES = 10_000_000
DPIS = (128, 80)  # the coarser one is for a lesson whose frames would not fit otherwise
_FONT = Path(__file__).with_name("font") / "labcore-math.woff"
_GENERATOR_TAG = b'<meta name="generator" content="labcore">'
_LIST = (
    "labcore-labs.js"  # a page that is sent alone cannot load it, and so shows no link to others
)
_LINK_TO_A_NOTEBOOK = re.compile(r'<a href="([^":]*\.ipynb)"[^>]*>')
_HEADING = re.compile(r"<(h[23])>(.*?)</\1>", re.DOTALL)

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.globals.update(list_of_labs=_LIST, tr=tr, language=current_language)
_TEMPLATES.filters["builtins"] = msgspec.to_builtins


def publish(target: Path, folder: Path | None, labs: list[int]) -> None:
    """Write a web page for each lesson, and an index, into the folder `target`."""
    course = read_course(folder, labs)
    lessons = {f"lab{lesson.edition.lab}.html": lesson for lesson in course.lessons}
    for path in [target / name for name in ("index.html", *lessons)]:
        if path.exists() and _GENERATOR_TAG not in path.read_bytes():
            raise CannotPack(
                tr(
                    "{path} was not written by labcore, so it is not replaced: name another folder",
                    path=path,
                )
            )
    target.mkdir(parents=True, exist_ok=True)
    page_of = {
        Path(notebook).name: f"lab{lab.number}.html"
        for lab in built_in_labs().values()
        for notebook in lab.notebooks.values()
    }
    page_of |= {lesson.path.name: name for name, lesson in lessons.items()}
    for name, lesson in lessons.items():
        page = _page_that_fits(lesson, course.beside, page_of)
        write_atomically(target / name, page)
        print(tr("Wrote {path} ({size:.1f} MB)", path=target / name, size=len(page) / 1e6))
    titles = _titles_of_pages(target)
    index = _TEMPLATES.get_template("index.html").render(titles=titles)
    write_atomically(target / "index.html", index.encode())
    write_atomically(target / _LIST, f"linkTo({json.dumps(titles)});\n".encode())


def _page_that_fits(lesson: Lesson, files: dict[str, bytes], page_of: dict[str, str]) -> bytes:
    for dpi in DPIS:
        setup_code = (
            f"from labcore.teacher.site import capture; capture.install(get_ipython(), {dpi})"
        )
        run = replace(lesson)
        run_in_new_kernel(run, files, setup_code, lambda done, of: _show_progress(lesson, done, of))
        with using_language(lesson.edition.language):
            page = _page(lesson.edition.title, blocks_of(lesson.edition, run.notebook), page_of)
        if len(page) <= MAX_BYTES:
            return page
    advice = tr("{path} makes a page of over 10 MB. Drop an explorer, or shrink its pictures")
    raise CannotPack(advice.format(path=lesson.path))


def _show_progress(lesson: Lesson, done: int, total: int) -> None:
    bar = ("#" * (30 * done // total)).ljust(30, ".")
    print(f"\r[{bar}] {lesson.path.name}", end="\n" if done == total else "", flush=True)


def _page(title: str, blocks: list[Block], page_of: dict[str, str]) -> bytes:
    """Return a lesson's page. `page_of` has the name of the page for each notebook's name."""
    contents: list[tuple[str, Markup]] = []

    def anchored(heading: re.Match[str]) -> str:
        tag, text = heading.groups()
        contents.append((tag, Markup(text)))
        return f'<{tag} id="section-{len(contents)}">{text}</{tag}>'

    def to_its_page(link: re.Match[str]) -> str:
        return f'<a data-page="{page_of.get(Path(unquote(link[1])).name, "")}">'

    for block in blocks:
        html = _HEADING.sub(anchored, str(block.html))
        block.html = Markup(_LINK_TO_A_NOTEBOOK.sub(to_its_page, html))
    page = _TEMPLATES.get_template("lab.html").render(
        title=title,
        blocks=blocks,
        contents=contents,
        films=[film for block in blocks for film in block.films if film.dials],
        numbers=itertools.count(),
        styles=Markup(render.STYLE.read_text(encoding="utf-8") + COLOURS.get_style_defs("pre")),
        font=base64.b64encode(_FONT.read_bytes()).decode(),
    )
    return page.encode(errors="replace")


def _titles_of_pages(target: Path) -> dict[str, str]:
    """Return the title of every lab's page in the folder, by the page's name.

    It includes the pages of earlier runs, since a term's labs may be published one by one.
    """
    titles = {}
    for path in sorted(target.glob("lab*.html"), key=lambda path: (len(path.name), path.name)):
        page = path.read_bytes()
        if _GENERATOR_TAG in page and (title := re.search(rb"<title>(.*?)</title>", page)):
            titles[path.name] = Markup(title[1].decode()).unescape()
    return titles
