"""The language of all that labcore shows. Its Chinese is in locale/, as a gettext catalogue."""

import contextlib
import functools
import gettext
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path

LANGUAGES = ("en", "zh")
LOCALE = Path(__file__).with_name("locale")
Translations = dict[str, str]  # the same words, by language

_chosen = "en"
_for_now: ContextVar[str] = ContextVar("language", default="")


def set_language(language: str) -> None:
    """Show figures, hints and errors in English ("en") or Chinese ("zh")."""
    global _chosen
    if language not in LANGUAGES:
        raise ValueError(f"language must be one of {LANGUAGES}; got {language!r}")
    _chosen = language


@contextlib.contextmanager
def using_language(language: str) -> Iterator[None]:
    """Another language for a while, in this thread alone."""
    before = _for_now.set(language)
    try:
        yield
    finally:
        _for_now.reset(before)


def current_language() -> str:
    return _for_now.get() or _chosen


def tr(text: str, /, **values: object) -> str:
    """Translate the text, and fill in its {values}."""
    translated = text and _catalogue(current_language()).gettext(text)
    return translated.format(**values) if values else translated


def bad_input(text: str, /, **values: object) -> ValueError:
    return ValueError(tr(text, **values))


def in_each_language(make: Callable[[], str]) -> Translations:
    texts = {}
    for language in LANGUAGES:
        with using_language(language):
            texts[language] = make()
    return texts


def tr_all(text: str, /, **values: object) -> Translations:
    """As `tr`, but in every language, for a text that is kept. A value may be such a text too."""

    def translated() -> str:
        chosen = {
            key: in_current_language(each) if isinstance(each, dict) else each
            for key, each in values.items()
        }
        return tr(text, **chosen)

    return in_each_language(translated)


def in_current_language(text: Translations) -> str:
    return text.get(current_language(), "")


def N_(text: str) -> str:
    """Mark a text for the catalogue, as gettext's manual does. `tr` translates it later."""
    return text


@functools.cache
def _catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation("labcore", LOCALE, [language], fallback=True)
