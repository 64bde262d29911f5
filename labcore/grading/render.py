"""A student's Markdown, formulas and pictures as HTML. Whatever else they typed stays text."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache
from xml.etree.ElementTree import Element

import mistune
from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from labcore.language import current, tr

MOST_MARKDOWN = 20_000  # characters. Longer text is shown as it was typed.
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
_PARTS = re.compile(
    r"(?P<code>(`+)[\s\S]*?\2|\\\$)"
    r"|\$\$(?P<block>[\s\S]+?)\$\$|\\\\\[(?P<bracket>[\s\S]+?)\\\\\]"
    r"|(?P<environment>\\begin\{([a-z]+\*?)\}[\s\S]+?\\end\{\6\})"
    r"|\$(?P<inline>(?:[^$\n]|\n(?!\n))+)\$|\\\\\((?P<round>.+?)\\\\\)"
    r"|(?:!\[[^\]\n]*\]\(|<img [^<>]*?src=[\"'])"
    r"(?P<picture>(?:attachment|data):[^)\"']*)(?:\)|[\"'][^<>\n]*?[>)])"
    r"|(?P<break><br ?/?>)"
)
_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent"),
    *("linethickness", "columnalign"),
}


class _Renderer(mistune.HTMLRenderer):
    """A page loads nothing and leads nowhere, so an address is only shown."""

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return text if html.unescape(text) == url else f"{text} ({html.escape(url)})"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        said = tr("a picture that is not in the notebook")
        return f"[{said}: {text} {html.escape(url)}]"

    def block_code(self, code: str, info: str | None = None) -> str:
        return f"<pre>{html.escape(code)}</pre>"

    def heading(self, text: str, level: int, **_: object) -> str:
        return f"<p><b>{text}</b></p>"


_markdown = mistune.create_markdown(
    renderer=_Renderer(escape=True), plugins=["table", "strikethrough"]
)


def render(text: str, pictures: Mapping[str, str]) -> Markup:
    """As Jupyter does, take the formulas out, so that Markdown leaves their _ and * alone."""
    if len(_PICTURE.sub("", text)) > MOST_MARKDOWN:
        return Markup("<pre>{}</pre>").format(text)
    parts: list[str] = []

    def take_out(match: re.Match[str]) -> str:
        kind = str(match.lastgroup)
        if kind == "code":
            return match[0]
        if kind == "picture":
            parts.append(picture(pictures.get(match[kind], match[kind])))
        elif kind == "break":
            parts.append("<br>")
        else:
            parts.append(
                _formula(match[kind], "inline" if kind in ("inline", "round") else "block")
            )
        return f"\ue000{len(parts) - 1}\ue001"

    page = _html(_PARTS.sub(take_out, re.sub("[\ue000\ue001]", "", text)), current())
    return Markup(re.sub("\ue000(\\d+)\ue001", lambda m: "".join(parts[int(m[1]) :][:1]), page))


def picture(address: str) -> Markup:
    if _PICTURE.fullmatch(address):
        return Markup('<img alt="" src="{}">').format(address)
    return escape(tr("[a picture that cannot be shown]"))


@lru_cache(256)  # each question comes once for each student
def _html(text: str, _language: str) -> str:
    try:
        return str(_markdown(text))
    except RecursionError:
        return f"<pre>{html.escape(text)}</pre>"


@lru_cache(4096)
def _formula(latex: str, display: str) -> str:
    try:
        if re.search(
            r"\\(def|(re)?new(command|environment))", latex
        ):  # macros can grow without end
            raise ValueError
        return _mathml(convert_to_element(latex, display=display))
    except Exception:  # the converter has many errors of its own
        return f"<code>{html.escape(latex)}</code>"


def _mathml(element: Element) -> str:
    """Written out here, since the converter would let text through as markup."""
    tag = element.tag if re.fullmatch("m[a-z]+", element.tag) else "mrow"
    attributes = "".join(f' {k}="{escape(v)}"' for k, v in element.items() if k in _ATTRIBUTES)
    text = html.escape(html.unescape(element.text or ""))
    return f"<{tag}{attributes}>{text}{''.join(map(_mathml, element))}</{tag}>"
