"""Being fair to models that are already trained."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import Caution, counted, listed
from shiwake.errors import DataError
from shiwake.evaluation.metrics import is_right
from shiwake.experiments.candidates import Candidate, CandidateData
from shiwake.experiments.changes import Change, Changes
from shiwake.experiments.pooling import PooledResults
from shiwake.model import TextClassifier


def unseen_rows(models: Mapping[str, Candidate], test: CandidateData) -> tuple[Array, list[str]]:
    """The positions of the rows that no model learned from, and sentences on the rest."""
    seen = np.zeros(len(test.targets.truth), bool)
    own = {name: model for name, model in models.items() if isinstance(model, TextClassifier)}
    for name, model in own.items():
        seen |= model.has_seen(test.rows(name))
    if seen.all():
        raise DataError(
            f"Every row was trained on by {listed(models)}, so none can test them fairly. "
            "Give labelled rows that they have not seen, or compare settings, which learn anew."
        )
    notes = []
    if seen.any():
        notes.append(f"Left out {counted(int(seen.sum()), 'row')} that a model was trained on.")
    if blind := [x for x in models if x not in own or own[x].pipeline_.fingerprints is None]:
        note = (
            f"No fingerprints of training rows were kept by {listed(blind)}. "
            "If it learned from some of these rows, its scores flatter it."
        )
        notes.append(Caution(note))
    return np.flatnonzero(~seen), notes


def changes_of(
    answers: Mapping[str, PooledResults], test: CandidateData, positions: Array
) -> list[Changes]:
    """Each model against the first. `positions` are those of the test's rows in the caller's."""
    if len(answers) < 2:
        return []
    first, *later = answers
    old = answers[first]
    was_right = is_right(old.chosen, old.truth)

    def changes(name: str) -> Changes:
        new, texts = answers[name], test.rows(name)
        right = is_right(new.chosen, new.truth)

        def change(row: Any) -> Change:
            given = (
                _labels(new, new.truth[row]),
                *(_labels(by, by.chosen[row]) for by in (old, new)),
            )
            return Change(int(positions[row]), texts[row], *given)

        fixed, broke = (np.flatnonzero(each) for each in (right > was_right, right < was_right))
        return Changes(first, name, list(map(change, fixed)), list(map(change, broke)))

    return list(map(changes, later))


def _labels(answers: PooledResults, code: Array) -> Any:
    return (
        [answers.labels[at] for at in np.flatnonzero(code)] if code.ndim else answers.labels[code]
    )
