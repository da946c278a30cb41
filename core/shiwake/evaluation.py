"""Scoring a model on labelled rows."""

from typing import TYPE_CHECKING, Any

import numpy as np

from shiwake.errors import DataError
from shiwake.labels import Targets
from shiwake.metrics import Evaluation, measure

if TYPE_CHECKING:
    from shiwake.classifier import TextClassifier


def evaluate(model: "TextClassifier", texts: Any, labels: Any) -> Evaluation:
    """Score a model on every row. A label that it never learned counts as a mistake."""
    texts = model.intake.rows(texts)
    known, truth = align_labels(model, Targets.of(labels, len(texts)))
    return measure(truth, model.assess(texts), known)


def align_labels(model: "TextClassifier", targets: Targets) -> tuple[list[Any], Any]:
    """The model's classes followed by any new ones, and the truth in terms of that list."""
    if targets.multilabel and not model.multilabel_:
        raise DataError("These rows have lists of labels, but the model gives one label a row.")
    known = model.classes_.tolist()
    if targets.form == "indicator":
        if len(targets.classes) != len(known):
            raise DataError(f"The table of labels needs a column for each of {len(known)} labels.")
        return known, targets.truth
    # A text file gives "1" where the model learned 1.
    places = {str(label): place for place, label in enumerate(known)}
    places |= {label: place for place, label in enumerate(known)}
    columns = []
    for label in targets.classes.tolist():
        columns.append(places.get(label, places.get(str(label), len(known))))
        if columns[-1] == len(known):
            known.append(label)
    if not model.multilabel_:
        return known, np.array(columns)[targets.truth]
    truth = np.zeros((len(targets.truth), len(known)), bool)
    truth[:, columns] = targets.indicator()
    return known, truth
