"""Which unlabelled rows to learn from, and whether they helped."""

from math import sqrt

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import counted
from shiwake.data.fingerprints import canonical_text, fingerprints_of
from shiwake.data.rows import Rows

MOST_ROWS = 50_000
"""More would take longer, and add little."""
STANDARD_ERRORS = 1.2
"""A model that teaches itself can get worse, so its gain must be so clear."""


def usable_rows(unlabelled: Rows, labelled: Rows, seed: int | None) -> Rows:
    """Each once, without those that are blank or labelled. Of very many, a sample."""
    order = np.random.default_rng(seed).permutation(len(unlabelled))[: 2 * MOST_ROWS]
    rows = Rows.concatenate([labelled, unlabelled.take(order.tolist())])
    texts = list(map(canonical_text, rows))
    _, firsts = np.unique(fingerprints_of(texts, rows.fields), return_index=True)
    kept = [
        row
        for row in sorted(firsts.tolist())
        if row >= len(labelled) and (texts[row] or rows.fields)
    ]
    return rows.take(kept[:MOST_ROWS])


def judge(right: list[Array], teacher: str | None, subject: str) -> tuple[bool, str]:
    """Whether to keep what the unlabelled rows taught, and a note on why.

    `right` says whether each held-out row's best label is right: with them, without them, and by
    any teacher.
    """
    taught, untaught, *by_teacher = right
    if not len(taught):
        return False, f"{subject} were left out: too few rows have labels to show a gain."
    won, lost = int((taught & ~untaught).sum()), int((untaught & ~taught).sum())
    helps = won - lost > (0 if teacher else STANDARD_ERRORS * sqrt(won + lost))
    note = (
        f"{subject} were {'used' if helps else 'left out'}: the model got {taught.mean():.1%} of "
        f"{counted(len(taught), 'held-out row')} right with them, and {untaught.mean():.1%} without"
        f"{', which may be chance' if won > lost and not helps else ''}."
    )
    return helps, note + "".join(
        f" Its teacher, {teacher}, got {x.mean():.1%}." for x in by_teacher
    )
