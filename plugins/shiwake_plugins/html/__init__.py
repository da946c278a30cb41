"""The `html` normalizer, which extracts a page's visible text."""

from collections.abc import Callable, Mapping
from typing import Any

import shiwake
from shiwake_plugins.html.legacy import legacy_text
from shiwake_plugins.html.visible_text import visible_lines


class HtmlNormalizer:
    """Keeps the visible text of HTML, without tags, scripts, styles or ruby readings.

    Args:
        lines: Whether to keep the page's lines, with "> " before those of a blockquote.
    """

    def __init__(self, lines: bool = False) -> None:
        self.lines = bool(lines)
        self._standard = True

    def normalize_text(self, text: str) -> str:
        if "<" not in text and "&" not in text:
            return text
        if not self._standard:
            return legacy_text(text)
        lines = visible_lines(text)
        if not self.lines:
            return " ".join(line.text for line in lines if line.text)
        marked = (f"> {line.text}".rstrip() if line.quoted else line.text for line in lines)
        return "\n".join(marked)

    def get_state(self) -> dict[str, Any]:
        return {"standard": self._standard}

    def set_state(self, state: dict[str, Any]) -> None:
        self._standard = bool(state.get("standard"))


@shiwake.hookimpl
def shiwake_normalizers() -> Mapping[str, Callable[..., shiwake.Normalizer]]:
    return {"html": HtmlNormalizer}
