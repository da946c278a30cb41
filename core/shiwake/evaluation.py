"""Scoring a model on labelled rows."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from shiwake.arrays import Array
from shiwake.calibration import Assessment
from shiwake.errors import DataError
from shiwake.labels import Targets
from shiwake.metrics import Evaluation, measure, spell_accuracy
from shiwake.promise import Promise, try_promise

if TYPE_CHECKING:
    from shiwake.classifier import TextClassifier


class EvaluationOnTest(Evaluation, total=False):
    """The scores on every row and, where they apply, these.

    Attributes:
        trained_on: How many of the rows the model learned from.
        unseen: The scores on the others.
        promise: How the threshold for its `precision` did on the rows that it has not seen.
    """

    trained_on: int
    unseen: Evaluation
    promise: Promise


def evaluate(model: "TextClassifier", texts: Any, labels: Any) -> EvaluationOnTest:
    """Score a model on every row. A label that it never learned counts as a mistake."""
    rows = model.intake.rows(texts)
    known, truth = align_labels(model, Targets.of(labels, len(rows)))
    return judge(model, *model.pipeline_.examine(rows, model.n_jobs), known, truth)


def judge(
    model: "TextClassifier", assessment: Assessment, seen: Array, labels: list[Any], truth: Array
) -> EvaluationOnTest:
    scores = cast(EvaluationOnTest, measure(truth, assessment, labels))
    unseen = truth[~seen], assessment.take(~seen), labels
    if seen.any():
        scores["trained_on"] = int(seen.sum())
    if seen.any() and not seen.all():
        scores["unseen"] = measure(*unseen)
    if (promise := model.promise_) and not seen.all():
        scores["promise"] = try_promise(promise["precision"], promise["min_confidence"], *unseen)
    return scores


def spell_overlap(scores: EvaluationOnTest) -> list[str]:
    """Say that rows were trained on, if any were."""
    if not (seen := scores.get("trained_on")):
        return []
    if not (unseen := scores.get("unseen")):
        return ["The model was trained on all these rows, so the scores say nothing of new ones."]
    return [
        f"The model was trained on {seen:,} of these rows, which flatters the scores. On the other "
        f"{unseen['rows']:,}, accuracy is {spell_accuracy(unseen)} and macro F1 "
        f"{unseen['macro_f1']:.3f}."
    ]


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
