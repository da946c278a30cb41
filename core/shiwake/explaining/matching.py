"""The stretches that two sequences share, in time that grows only with their length."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

LONGEST_FULL_SEARCH = 600
"""difflib takes quadratic time, so it is given only the short gaps between anchors."""
ANCHOR_SIZES = 12, 4, 2, 1
FIRST_WINDOW = 16

Block = tuple[int, int, int]
"""The start in each sequence, and the length."""


def matching_blocks(old: Sequence[str], new: Sequence[str]) -> list[Block]:
    """As `SequenceMatcher.get_matching_blocks`: in order, and ending with an empty block."""
    return [*_blocks(old, new, ANCHOR_SIZES), (len(old), len(new), 0)]


def _blocks(old: Sequence[str], new: Sequence[str], sizes: Sequence[int]) -> Iterator[Block]:
    if len(old) + len(new) <= LONGEST_FULL_SEARCH:
        yield from SequenceMatcher(None, old, new).get_matching_blocks()[:-1]
        return
    old_done = new_done = 0
    while sizes and old_done < len(old) and new_done < len(new):
        old_start, new_start = _next_anchor(old, new, old_done, new_done, sizes[0])
        for i, j, size in _blocks(old[old_done:old_start], new[new_done:new_start], sizes[1:]):
            yield old_done + i, new_done + j, size
        old_done, new_done = old_start, new_start
        while old_done < len(old) and new_done < len(new) and old[old_done] == new[new_done]:
            old_done, new_done = old_done + 1, new_done + 1
        if old_done > old_start:
            yield old_start, new_start, old_done - old_start


def _next_anchor(
    old: Sequence[str], new: Sequence[str], old_done: int, new_done: int, size: int
) -> tuple[int, int]:
    """Where the nearest shared run of this size starts, or else the two ends."""
    window = FIRST_WINDOW
    while True:
        firsts = dict(reversed(list(_runs(new, new_done, window, size))))
        shared = [
            (at, firsts[run]) for run, at in _runs(old, old_done, window, size) if run in firsts
        ]
        if shared:
            return min(shared, key=sum)
        if old_done + window >= len(old) and new_done + window >= len(new):
            return len(old), len(new)
        window *= 2


def _runs(
    items: Sequence[str], start: int, count: int, size: int
) -> Iterator[tuple[tuple[str, ...], int]]:
    for at in range(start, min(start + count, len(items) - size + 1)):
        yield tuple(items[at : at + size]), at
