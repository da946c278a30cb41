"""Turns flowed text into the lines that a mail program shows, with `>` before quotes."""

DEEPEST_QUOTE = 10
SIGNATURE_LINE = "-- "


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
