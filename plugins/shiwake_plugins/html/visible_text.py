"""The lines of text that a browser would show for a page."""

import re
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from turbohtml import Node

_HIDDEN_NAMES = "datalist iframe noembed noframes rp rt rtc script style template"
_PARAGRAPH_NAMES = "blockquote h1 h2 h3 h4 h5 h6 p"
_BLOCK_NAMES = """
    address article aside caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form header hgroup hr legend li main menu nav noscript ol optgroup option search section
    summary table text title tr ul
"""
_HIDDEN, _PARAGRAPHS = frozenset(_HIDDEN_NAMES.split()), frozenset(_PARAGRAPH_NAMES.split())
_PREFORMATTED = frozenset({"listing", "plaintext", "pre", "textarea", "xmp"})
_BLOCKS = frozenset(_BLOCK_NAMES.split()) | _PARAGRAPHS | _PREFORMATTED
_CELLS = frozenset({"button", "select", "td", "th"})
_RAW_TEXT = frozenset({"iframe", "noembed", "noframes", "script", "style"})
_ENCLOSING = _HIDDEN - _RAW_TEXT | {"blockquote", "pre", "rb", "ruby"}
# The parser stays linear by nesting elements only 512 deep. Those beyond lose their content.
_MAX_DEPTH = 500

_ADDRESS = re.compile(r"""<([\w.+:'-]++@[^\s<>"]++|[a-zA-Z]++://[^\s<>]++)>""")
_QUERY = re.compile(r"""\?[\w.-]++=[^\s<>"']*+""")
_PARAMETER_START = re.compile(r"&(?=\w++=)")
_SELF_CLOSED = re.compile(
    r"<(iframe|script|style|textarea|title)(?=[\s/])[^<>]*+(?<=/)>(?![^<]*+</\1)", re.IGNORECASE
)


class Line(NamedTuple):
    text: str
    quoted: bool


def visible_lines(markup: str) -> list[Line]:
    """The lines, with an empty one between paragraphs."""
    markup = _protect_text(markup)
    layout = _lay_out(markup, _MAX_DEPTH)
    if layout.depth > _MAX_DEPTH:
        layout = _lay_out("".join(_flattened(markup)), float("inf"))
    return layout.finish()


def _lay_out(markup: str, max_depth: float) -> _Layout:
    import turbohtml

    layout = _Layout(preformatted="<" not in markup)
    # A stack, because pages nest deeper than Python recurses. A name marks its element's end.
    pending: list[Node | str] = [turbohtml.parse(markup, positions=False)]
    while pending and layout.depth <= max_depth:
        node = pending.pop()
        if isinstance(node, str):
            layout.boundary(node, -1)
        elif isinstance(node, turbohtml.Text):
            layout.write(node.data)
        elif not isinstance(node, turbohtml.Element):
            pending += reversed(node.children)
        elif node.tag == "br":
            layout.end_line(even_if_empty=True)
        elif node.tag not in _HIDDEN:
            layout.boundary(node.tag, 1)
            pending += [node.tag, *reversed(node.children)]
    return layout


def _flattened(markup: str) -> Iterator[str]:
    """The page with only the elements whose nesting matters. Other blocks become a mere break."""
    from turbohtml import TokenType, tokenize

    opened = None
    for token in tokenize(markup, capture_attributes=False):
        tag, starts = token.tag, token.type == TokenType.START_TAG
        if token.type == TokenType.TEXT and opened not in _RAW_TEXT:
            # The tokenizer leaves the markup inside a noscript unparsed.
            yield (token.data or "") if opened == "noscript" else escape(token.data or "")
        if tag in _BLOCKS:
            yield "<hr>"
        if tag in _CELLS:
            yield " "
        if tag in _ENCLOSING or tag == "br":
            yield f"<{tag}>" if starts else f"</{tag}>"
        opened = tag if starts else None


def _protect_text(markup: str) -> str:
    """Plain text and XHTML come this way too, and HTML's rules would lose parts of them."""
    if markup.startswith("<?xml"):
        markup = markup.replace("<![CDATA[", "").replace("]]>", "")
    markup = _SELF_CLOSED.sub("", markup)
    markup = _QUERY.sub(lambda query: _PARAMETER_START.sub("&amp;", query[0]), markup)
    markup = _ADDRESS.sub(r"&lt;\1&gt;", markup)
    closed, bracket, rest = markup.rpartition(">")
    return closed + bracket + rest.replace("<", "&lt;")


class _Layout:
    def __init__(self, *, preformatted: bool) -> None:
        self.depth = 0
        self._lines: list[Line] = []
        self._pieces: list[str] = []
        self._open_quotes, self._open_preformatted = 0, int(preformatted)

    def write(self, text: str) -> None:
        first, *others = text.split("\n") if self._open_preformatted else [text]
        self._pieces.append(first)
        for line in others:
            self.end_line(even_if_empty=True)
            self._pieces.append(line)

    def boundary(self, tag: str, step: int) -> None:
        """`step` is 1 at the start of an element, and -1 at its end."""
        self.depth += step
        if tag in _CELLS:
            self._pieces.append(" ")
        elif tag in _BLOCKS:
            self.end_line()
            self._open_quotes += step * (tag == "blockquote")
            self._open_preformatted += step * (tag in _PREFORMATTED)
            if tag in _PARAGRAPHS and step < 0:
                self.end_line(even_if_empty=True)

    def end_line(self, *, even_if_empty: bool = False) -> None:
        text = " ".join("".join(self._pieces).split())
        self._pieces.clear()
        if text or (even_if_empty and self._lines and self._lines[-1].text):
            self._lines.append(Line(text, self._open_quotes > 0))

    def finish(self) -> list[Line]:
        self.end_line()
        return self._lines if self._lines and self._lines[-1].text else self._lines[:-1]
