"""How the models of shiwake 0.1 read HTML. Their answers depend on it, so it must not change."""

import re

_BLOCK_NAMES = """
    address article aside blockquote body br button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr legend li main menu nav
    noscript ol option p pre section select summary table td textarea th title tr ul
"""
_BLOCKS = frozenset(_BLOCK_NAMES.split())
# Only these tags decide what is hidden. A tree of the others is quadratic to build if they are
# left unclosed, as they often are.
_HIDING = frozenset({"script", "style", "template", "ruby", "rt", "rp"})

# Python's parser rejects some broken markup, takes quadratic time on some, and swallows text such
# as <bob@example.com>. So it is given only bare tags and whole entities, with the rest escaped.
_MARKUP = re.compile(
    r"""
      <(?P<closing>/?)(?P<name>[a-z][a-z0-9:_-]*+)(?=[\s/>])
        (?: =\s*+"[^"]*+" | =\s*+'[^']*+' | [^<>=]++ | = ){0,100}+ >
    | <!--(?:(?!<!--).)*?--> | <!\[CDATA\[ | \]\]> | <[!?][a-z\[][^<>]*+>
    | (?P<entity>&(?: [a-z][a-z0-9]*+ | \#[0-9]{1,7} | \#x[0-9a-f]{1,6} );)
    | (?P<stray>[<&])
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII,
)


def legacy_text(markup: str) -> str:
    from bs4 import BeautifulSoup

    # The first tag stops BeautifulSoup from warning that the text looks like a URL or like XML.
    page = BeautifulSoup("<html>" + _MARKUP.sub(_simplify_markup, markup), "html.parser")
    return " ".join(page.get_text().split())


def _simplify_markup(markup: re.Match[str]) -> str:
    name = (markup["name"] or "").lower()
    if name in _BLOCKS:
        return " "
    if name in _HIDING and not markup[0].endswith("/>"):
        return f"<{markup['closing']}{name}>"
    if markup["stray"]:
        return f"&#{ord(markup[0])};"
    return markup["entity"] or ""
