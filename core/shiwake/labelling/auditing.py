"""From out-of-fold predictions to a list of suspects."""

from difflib import get_close_matches
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.fingerprints import canonical_text
from shiwake.data.labels import Targets
from shiwake.errors import DataError
from shiwake.evaluation.groups import ReaderGroups
from shiwake.evaluation.holdout import Holdout
from shiwake.experiments.candidates import as_model
from shiwake.labelling.copies import conflicts
from shiwake.labelling.findings import Audit, Reason, Suspect
from shiwake.labelling.out_of_fold import OutOfFold

SPELLED_ALIKE = 0.8
SPELLED_HALF_ALIKE = 0.5
"""A slip in 配送 leaves half of it. That will do if the text agrees, or if no rival is alike."""
FEW_RARE = 10
"""So few rare labels are probably slips. More are a long tail, which must not fill the list."""


def audit(texts: Any, labels: Any, model: Any, groups: Any) -> Audit:
    settings = as_model({} if model is None else model)
    settings.schema.refuse_label(getattr(labels, "name", None))
    rows = settings.schema.rows(texts)
    targets = Targets.of(labels, len(rows))
    if len(targets.classes) < 2:
        raise DataError(f"An audit needs two labels or more, and found {len(targets.classes)}.")
    holdout = Holdout.of(targets.truth, groups, implied=ReaderGroups.of(texts))
    predictions = OutOfFold.of(settings, rows, targets, holdout)
    # Without text, rows that are alike are no copies: they only share their values.
    conflicting = conflicts(rows, targets.truth) if any(rows) else []
    for copies in [] if targets.multilabel else conflicting:
        predictions.add_votes_of_copies(copies, targets.truth)
    disputed = {position for copies in conflicting for position in copies}
    given = targets.indicator()

    def names(flags: Array) -> Any:
        found = targets.classes[flags].tolist()
        return found if targets.multilabel else found[0]

    def suspect(row: int) -> Suspect:
        reason: Reason = "copies disagree" if row in disputed else "unlikely label"
        suggested, probabilities = predictions.chosen[row], predictions.probabilities[row]
        if (given[row] & predictions.rare).any():
            reason, (suggested, doubt) = (
                "rare label",
                _suggest_for_rare(row, given, predictions, targets),
            )
        elif targets.multilabel:
            doubt = np.abs(given[row] - probabilities)[given[row] != suggested].max()
        else:
            doubt = 1 - probabilities[targets.truth[row]]
        return Suspect(row, names(given[row]), names(suggested), float(doubt), reason, rows[row])

    suspects = map(suspect, np.flatnonzero((given != predictions.chosen).any(axis=1)).tolist())
    return Audit(sorted(suspects, key=lambda each: -each.doubt), conflicting)


def _suggest_for_rare(
    row: int, given: Array, predictions: OutOfFold, targets: Targets
) -> tuple[Array, float]:
    """The labels to suggest, and the doubt. No model knows a rare label, so its spelling counts."""
    chosen, rare = predictions.chosen[row], predictions.rare
    misspelt = np.flatnonzero(given[row] & rare)
    matches = (_spelled_like(label, targets.classes, ~rare, chosen) for label in misspelt.tolist())
    if meant := [label for label in matches if label is not None]:
        respelled = given[row] & ~rare
        respelled[meant] = True
        return respelled, 1.0
    return chosen, 1.0 if rare.sum() <= FEW_RARE else predictions.probabilities[row].max()


def _spelled_like(label: int, classes: Array, known: Array, chosen: Array) -> int | None:
    """The known label that this one is most likely a slip for."""
    name = canonical_text(str(classes[label]))
    columns = {canonical_text(str(classes[each])): int(each) for each in np.flatnonzero(known)}
    half_alike = get_close_matches(name, columns, len(classes), SPELLED_HALF_ALIKE)
    likely = (
        [match for match in half_alike if chosen[columns[match]]]
        or get_close_matches(name, half_alike, 1, SPELLED_ALIKE)
        or (half_alike if len(half_alike) == 1 else [])
    )
    return columns[likely[0]] if likely else None
