"""From held-out opinions to a list of suspects."""

from difflib import get_close_matches
from typing import Any

import numpy as np

from shiwake.arrays import Array
from shiwake.errors import DataError
from shiwake.experiments.candidates import as_model
from shiwake.labelling.copies import conflicts, plain
from shiwake.labelling.findings import Audit, Reason, Suspect
from shiwake.labelling.opinions import Opinions
from shiwake.labels import Targets

SPELLED_ALIKE = 0.8
SPELLED_HALF_ALIKE = 0.5
"""Enough when the text points to that label too. A slip in 配送 leaves only half of it."""


def audit(texts: Any, labels: Any, model: Any) -> Audit:
    settings = as_model({} if model is None else model)
    settings.intake.refuse_label(getattr(labels, "name", None))
    rows = settings.intake.rows(texts)
    targets = Targets.of(labels, len(rows))
    if len(targets.classes) < 2:
        raise DataError(f"An audit needs two labels or more, and found {len(targets.classes)}.")
    opinions = Opinions.of(settings, rows, targets)
    groups = conflicts(rows, targets.truth)
    for copies in [] if targets.multilabel else groups:
        opinions.hear_copies(copies, targets.truth)
    disputed = {position for copies in groups for position in copies}
    given = targets.indicator()

    def names(flags: Array) -> Any:
        found = targets.classes[flags].tolist()
        return found if targets.multilabel else found[0]

    def suspect(row: int) -> Suspect:
        reason: Reason = "copies disagree" if row in disputed else "unlikely label"
        suggested, chances = opinions.chosen[row], opinions.probabilities[row]
        if (given[row] & opinions.rare).any():
            reason, (suggested, doubt) = "rare label", _judge_rare(row, given, opinions, targets)
        elif targets.multilabel:
            doubt = np.abs(given[row] - chances)[given[row] != suggested].max()
        else:
            doubt = 1 - chances[targets.truth[row]]
        return Suspect(row, names(given[row]), names(suggested), float(doubt), reason, rows[row])

    suspects = map(suspect, np.flatnonzero((given != opinions.chosen).any(axis=1)).tolist())
    return Audit(sorted(suspects, key=lambda each: -each.doubt), groups)


def _judge_rare(
    row: int, given: Array, opinions: Opinions, targets: Targets
) -> tuple[Array, float]:
    """The labels to suggest, and the doubt. No model knows a rare label, so its spelling counts."""
    chosen, rare = opinions.chosen[row], opinions.rare

    def spelled_like(label: int, among: Array, cutoff: float) -> list[int]:
        columns = {plain(str(targets.classes[each])): each for each in np.flatnonzero(among)}
        matches = get_close_matches(plain(str(targets.classes[label])), columns, 1, cutoff)
        return [int(columns[match]) for match in matches]

    meant = [
        column
        for label in np.flatnonzero(given[row] & rare).tolist()
        for column in spelled_like(label, chosen, SPELLED_HALF_ALIKE)
        or spelled_like(label, ~rare, SPELLED_ALIKE)
    ]
    if not meant:
        return chosen, opinions.probabilities[row].max()
    respelled = given[row] & ~rare
    respelled[meant] = True
    return respelled, 1.0
