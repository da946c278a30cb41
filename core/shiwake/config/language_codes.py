"""Language codes as users write them, such as `de`, `pt-BR` and `zh_TW`."""

from functools import cache

from shiwake.registry import Registry

UNDETERMINED = "und"


def language_of(tag: str, registry: Registry) -> str | None:
    """The code that texts are routed by, or None if the tag names no language.

    A region or a script is dropped, unless a plugin offers a language under that very name.
    """
    if tag == UNDETERMINED or tag in registry.entries("language"):
        return tag
    return _primary_subtag(tag) if isinstance(tag, str) else None


@cache
def _primary_subtag(tag: str) -> str | None:
    import langcodes

    if not langcodes.tag_is_valid(tag):
        return None
    as_given = langcodes.Language.get(tag, normalize=False).language
    # The library would replace some two-letter codes that plugins use, as tl with fil.
    if as_given and len(as_given) == 2:
        return as_given
    return langcodes.Language.get(tag).prefer_macrolanguage().language
