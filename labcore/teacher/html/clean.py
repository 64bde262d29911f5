"""Let ordinary HTML through, and nothing that could run, load, or reach the rest of a page."""

import re
from collections.abc import Callable

import nh3

HTML_TAGS = {
    *("p", "div", "span", "br", "hr", "center", "blockquote", "pre", "code", "kbd", "tt"),
    *(
        "b",
        "strong",
        "i",
        "em",
        "u",
        "s",
        "del",
        "ins",
        "mark",
        "sup",
        "sub",
        "small",
        "big",
        "font",
    ),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td", "figure", "figcaption"),
}
_MATH_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts", "mprescripts"),
    *("mtable", "mtr", "mtd", "mpadded", "mphantom", "menclose"),
}
_MATH_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "accent", "accentunder", "form"),
    *(
        "stretchy",
        "symmetric",
        "largeop",
        "movablelimits",
        "minsize",
        "maxsize",
        "lspace",
        "rspace",
    ),
    *("width", "height", "depth", "voffset", "linethickness", "columnspan", "notation"),
}
_ATTRIBUTES = {
    **dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES),
    "*": {"style", "align"},
    "font": {"color"},
    "img": {"src", "alt", "width"},
    "ol": {"start", "type"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "a": {"href"},
}
_OUR_CLASSES = {"span": {"formula", "display", "inline", "set", "spare"}, "code": {"latex"}}
_TEXT_STYLE = r"color|background-color|font-weight|font-style|text-align|text-decoration"
_MATH_STYLE = r"color|text-align|justify-items|width|height|margin-left|(padding|border)(-\w+)?"
_STYLE_VALUE = r"[\w\s#%.,-]+|\s*rgb\([\d\s,]+\)\s*"


def clean(html: str, picture_at: Callable[[str], str | None], is_lesson: bool) -> str:
    """Return the HTML without any tag, attribute or style that is not allowed.

    `picture_at` turns a picture's address into a data: address. A lesson may also have links and
    folding `<details>` sections.
    """

    def attribute(tag: str, name: str, value: str) -> str | None:
        if name == "src":
            return picture_at(value)
        if name == "href":
            is_to_a_notebook = value.endswith(".ipynb") and ":" not in value
            return value if is_to_a_notebook or value.startswith(("https://", "http://")) else None
        if name == "style":
            return _filter_style(value, _MATH_STYLE if tag in _MATH_TAGS else _TEXT_STYLE)
        return value

    tags = HTML_TAGS | _MATH_TAGS | {"img"}
    if is_lesson:
        tags |= {"a", "details", "summary"}
    return nh3.clean(
        html,
        tags=tags,
        attributes=_ATTRIBUTES,
        attribute_filter=attribute,
        allowed_classes=_OUR_CLASSES,
        url_schemes={"attachment", "data", "http", "https"},
    )


def _filter_style(style: str, allowed: str) -> str | None:
    kept = []
    for declaration in style.split(";"):
        name, _, value = declaration.partition(":")
        if re.fullmatch(allowed, name.strip().lower()) and re.fullmatch(_STYLE_VALUE, value):
            kept.append(declaration)
    return ";".join(kept) or None
