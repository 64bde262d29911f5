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

_chosen_language = "en"
_temporary_language: ContextVar[str] = ContextVar("language", default="")


def set_language(language: str) -> None:
    """Show figures, hints and errors in English ("en") or Chinese ("zh")."""
    global _chosen_language
    if language not in LANGUAGES:
        raise ValueError(f"language must be one of {LANGUAGES}; got {language!r}")
    _chosen_language = language


@contextlib.contextmanager
def using_language(language: str) -> Iterator[None]:
    """Use another language inside a `with` block, in this thread only."""
    before = _temporary_language.set(language)
    try:
        yield
    finally:
        _temporary_language.reset(before)


def current_language() -> str:
    return _temporary_language.get() or _chosen_language


def tr(text: str, /, **values: object) -> str:
    """Translate the text, and fill in its {values}."""
    translated = text and _catalogue(current_language()).gettext(text)
    return translated.format(**values) if values else translated


def bad_input(text: str, /, **values: object) -> ValueError:
    """Return a ValueError with a translated message, for the caller to raise."""
    return ValueError(tr(text, **values))


def in_each_language(make: Callable[[], str]) -> Translations:
    """Call `make` once in each language, and return its texts by language."""
    texts = {}
    for language in LANGUAGES:
        with using_language(language):
            texts[language] = make()
    return texts


def tr_all(text: str, /, **values: object) -> Translations:
    """Translate the text into every language, so that it can be stored and shown later.

    The {values} are filled in as in `tr`. A value may itself be a result of `tr_all`.
    """

    def translated() -> str:
        chosen = {
            key: in_current_language(value) if isinstance(value, dict) else value
            for key, value in values.items()
        }
        return tr(text, **chosen)

    return in_each_language(translated)


def in_current_language(text: Translations) -> str:
    """Return the current language's version of a text, or "" if it has none."""
    return text.get(current_language(), "")


def N_(text: str) -> str:
    """Mark a text for the catalogue, as gettext's manual does. `tr` translates it later."""
    return text


@functools.cache
def _catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation("labcore", LOCALE, [language], fallback=True)
