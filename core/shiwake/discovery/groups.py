"""What `discover` gives: each group's size, keywords and typical rows."""

import html
from dataclasses import dataclass, field

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import counted
from shiwake.discovery.documents import BLANK, Documents
from shiwake.discovery.keywords import find_keywords
from shiwake.pipeline.masking import Masker

EXAMPLES = 5


@dataclass(frozen=True)
class Group:
    """Rows on one topic.

    Attributes:
        keywords: The words that tell it from the other groups, best first.
        examples: Its most typical texts, as they were given. None is a copy of another.
        excerpts: The same for showing: without boilerplate, and with contact details masked.
        positions: Those of all its rows, the most typical first.
    """

    size: int
    keywords: list[str]
    examples: list[str]
    excerpts: list[str] = field(repr=False)
    positions: list[int] = field(repr=False)


@dataclass(frozen=True, repr=False)
class Discovery:
    """`assignments` has each text's index in `groups`, where the largest come first."""

    assignments: list[int]
    groups: list[Group]

    def __repr__(self) -> str:
        rows = counted(len(self.assignments), "row")
        return f"<Discovery of {counted(len(self.groups), 'group')} in {rows}>"


def describe_groups(documents: Documents, assignments: Array) -> list[Group]:
    """Describe any partition of the rows. `assignments` has each row's group, from 0."""
    sizes, masker = np.bincount(assignments), Masker(documents.settings.registry)
    members = np.split(np.argsort(assignments, kind="stable"), sizes.cumsum()[:-1])
    ranked = [_typical_first(documents, rows) for rows in members]
    distinct = [_without_copies(documents, rows) for rows in ranked]
    texts = [[documents.texts[x] for x in sorted(documents.of_row[rows])] for rows in distinct]
    groups = []
    for rows, typical, keywords in zip(
        ranked, distinct, find_keywords(texts, documents.settings), strict=True
    ):
        examples = [documents.rows[row] for row in typical[:EXAMPLES]]
        excerpts = documents.boilerplate.normalize([_masked(masker, text) for text in examples])
        groups.append(Group(len(rows), keywords, examples, excerpts, rows.tolist()))
    return groups


def _masked(masker: Masker, text: str) -> str:
    """HTML may spell a detail with character references, such as &#64; for an at sign."""
    decoded = html.unescape(text)
    return masker.mask(decoded if masker.find(decoded) else text)


def _typical_first(documents: Documents, rows: Array) -> Array:
    """By the cosine with the mean of the rows."""
    if (documents.of_row[rows] == BLANK).all():
        return rows
    vectors = documents.vectors[documents.of_row[rows]] * (documents.of_row[rows, None] != BLANK)
    return rows.take(np.argsort(-(vectors * vectors.mean(axis=0)).sum(axis=1), kind="stable"))


def _without_copies(documents: Documents, rows: Array) -> Array:
    found, firsts = np.unique(documents.of_row[rows], return_index=True)
    return np.asarray(rows[np.sort(firsts[found != BLANK])])
