"""Lets a page speak English or Japanese, in the manner of gettext.

Write each sentence as `_("Scored on {rows}.", rows=quantity(n, "row"))`, and build the page inside
`with speaking(language)`. The files in `ja/` give the Japanese of each, keyed by its English.
"""

import locale
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from string import Formatter

from shiwake._util.wording import counted
from shiwake.errors import SettingsError
from shiwake.reports.elements import Html, concat

LANGUAGES = ("en", "ja")
_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")

_language = ContextVar("language", default="en")
page_language = _language.get


@contextmanager
def speaking(language: str | None) -> Iterator[None]:
    """Build pages in this language or, given None, in the locale's."""
    if language not in (*LANGUAGES, None):
        raise SettingsError(f"A report's language is 'en' or 'ja', not {language!r}.")
    with _language.set(language or _locale_language()):
        yield


def _locale_language() -> str:
    # Windows sets none of the variables, and calls the locale Japanese_Japan.
    name = next(filter(None, map(os.getenv, _LOCALE_VARIABLES)), None) or locale.getlocale()[0]
    return "ja" if re.match(r"ja(panese)?(?![a-z])", name or "", re.IGNORECASE) else "en"


def _(english: str, /, **values: object) -> str:
    """A sentence in the page's language, filled in as by `str.format`. `Html` stays markup."""
    template = _japanese().get(english, english) if page_language() == "ja" else english
    if not any(isinstance(value, Html) for value in values.values()):
        return template.format(**values)
    parts = []
    for text, name, spec, _conversion in Formatter().parse(template):
        value = values[name] if name else ""
        parts += [text, value if isinstance(value, Html) else format(value, spec or "")]
    return concat(parts)


def quantity(count: int, noun: str) -> str:
    """As in "1,200 rows". Its key in the catalogue is `{count} row`."""
    template = _japanese().get(f"{{count}} {noun}") if page_language() == "ja" else None
    return template.format(count=f"{count:,}") if template else counted(count, noun)


def sentences(parts: Iterable[str]) -> Html:
    """One after another. Japanese has no space between them."""
    space = " " if page_language() == "en" else ""
    return Html(space.join(concat([part]) for part in parts if part))


@cache
def _japanese() -> dict[str, str]:
    catalogue: dict[str, str] = {}
    for file in files("shiwake.reports").joinpath("ja").iterdir():
        catalogue |= tomllib.loads(file.read_text(encoding="utf-8"))
    return catalogue
