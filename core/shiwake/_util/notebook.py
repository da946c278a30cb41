"""What a notebook shows of a result. Every value is escaped, so users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

from shiwake._util.wording import counted, shortened

MOST_ROWS, LONGEST_CELL = 30, 200


def display(*parts: str) -> str:
    """The whole output, from parts that are HTML already."""
    # Those two classes keep a notebook from reading dollar signs as mathematics.
    page = f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
    return page.encode(errors="replace").decode()  # UTF-8 cannot hold a lone surrogate.


def paragraphs(sentences: Iterable[str]) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)


def table(headings: Sequence[str], rows: Sequence[Sequence[object]], most: int = MOST_ROWS) -> str:
    """The first rows, and how many more there are."""
    body = "".join(_row("td", row) for row in rows[:most])
    more = [f"And {counted(len(rows) - most, 'more row')}."] if len(rows) > most else []
    return (
        f"<table><thead>{_row('th', headings)}</thead><tbody>{body}</tbody></table>"
        + paragraphs(more)
    )


def _row(tag: str, cells: Iterable[object]) -> str:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    opening = f'<{tag} dir="auto" style="text-align: start">'
    shown = (f"{opening}{escape(shortened(text, LONGEST_CELL))}</{tag}>" for text in texts)
    return f"<tr>{''.join(shown)}</tr>"
