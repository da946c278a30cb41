"""Turns HTML and flowed text into the lines that a mail program shows, with `>` before quotes."""

import re
from collections.abc import Callable

DEEPEST_QUOTE = 10
SIGNATURE_LINE = "-- "

# Unicode sets these code points aside for a program's own use.
LINE, BLOCK, PARAGRAPH, QUOTE, UNQUOTE = _MARKS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
_MARK = re.compile(f"([{_MARKS}])")
_TAG_MARKS = {"br": LINE, "/br": "", "/p": PARAGRAPH, "blockquote": QUOTE, "/blockquote": UNQUOTE}
_BREAKING_TAG = re.compile(
    r"<(/?(?:br|p|div|li|tr|hr|h[1-6]|table|pre|blockquote))(?=[\s/>])", re.IGNORECASE | re.ASCII
)
_TITLE = re.compile(r"<title>[^<]*+</title>", re.IGNORECASE)
_PREFORMATTED = re.compile(r"<pre[\s>](?:[^<]++|<(?!/?pre))*+", re.IGNORECASE)


def html_lines(page: str, visible_text: Callable[[str], str]) -> str:
    """`visible_text` puts a page on one line, so the breaks go through it as marks."""
    page = _TITLE.sub("", _MARK.sub("", page))
    page = _PREFORMATTED.sub(lambda block: block[0].replace("\n", f"\n{LINE}"), page)
    page = _BREAKING_TAG.sub(lambda tag: _TAG_MARKS.get(tag[1].lower(), BLOCK) + tag[0], page)
    pieces = _MARK.split(visible_text(page) + BLOCK)
    lines, depth = [], 0
    for text, mark in zip(map(str.strip, pieces[::2]), pieces[1::2], strict=False):
        if text or mark == LINE:
            lines.append(_quoted(text, depth))
        if mark == PARAGRAPH:
            lines.append(_quoted("", depth))
        depth = max(0, depth + (mark == QUOTE) - (mark == UNQUOTE))
    return "\n".join(lines)


def unwrap_flowed(text: str, *, delete_space: bool) -> str:
    """Join the lines that were wrapped for sending, as RFC 3676 describes."""
    paragraphs: list[tuple[int, list[str]]] = []
    is_open = False
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        content = line[depth:].removeprefix(" ")
        if not is_open or depth != paragraphs[-1][0] or content == SIGNATURE_LINE:
            paragraphs.append((depth, []))
        is_open = content.endswith(" ") and content != SIGNATURE_LINE
        paragraphs[-1][1].append(content[:-1] if is_open and delete_space else content)
    return "\n".join(_quoted("".join(parts), depth) for depth, parts in paragraphs)


def _quoted(text: str, depth: int) -> str:
    return " ".join(filter(None, [">" * min(depth, DEEPEST_QUOTE), text]))
