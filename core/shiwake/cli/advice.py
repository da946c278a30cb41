"""The most useful next step for a model, by what holds it back."""

import re
import shlex
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.evaluation.metrics import Evaluation

HIGH_PRECISION, LOW_PRECISION = 0.95, 0.9
MOST = 0.5
"""A model that routes this share of the rows is ready for use."""
ENOUGH_ROWS, FEWEST_ROWS = 100, 20
"""For each label. Between the two, the surest predictions show whether more rows would help."""
MANY_HELD_OUT = 1000
"""Among so many rows, the surest reach a high precision unless their labels are wrong."""
CHANCE_AUC = 0.6
RARE, SIMILAR, RAREST_LABELS = 0.2, 0.8, 100
"""A misspelt label has few rows beside the right one, and most of its characters."""


def routable(scores: Evaluation) -> dict[str, Any] | None:
    """The coverage at the high precision if that accepts most rows, or else at the low one."""
    high, low = _coverage(scores, HIGH_PRECISION), _coverage(scores, LOW_PRECISION)
    best = high if high["accepted"] >= MOST else low
    return best if best["accepted"] else None


def next_step(model: shiwake.TextClassifier, model_file: Path) -> str:
    scores, promise = model.validation_, model.promise_
    routed = promise or (scores and routable(scores))
    if not routed or routed["accepted"] < MOST:
        return f"Next: {how_to_improve(model)}"
    if step := _correct_spelling(model) or _teach_missed_labels(model):
        return f"Next: {step}"
    if not promise and routed["accepted"] < 1:
        return f"Next: to route only those rows, train with --precision {routed['precision']:g}."
    return f"Next: classify new text with `shiwake predict {shlex.quote(str(model_file))} FILE`."


def how_to_improve(model: shiwake.TextClassifier) -> str:
    scores, counts = model.validation_, model.pipeline_.counts
    if not model.pipeline_.rows:
        return "label some rows with `shiwake label`, and train again."
    if step := _correct_spelling(model):
        return step
    if scores is None and not model.validate:
        return "measure it on new rows with `shiwake evaluate`."
    each = int(counts.sum()) // len(counts)
    if scores and each >= FEWEST_ROWS:
        if scores["roc_auc"] is not None and scores["roc_auc"] < CHANCE_AUC:
            return "the texts say little of the labels. Check --text-column and --label-column."
        sure_rows_are_wrong = not _coverage(scores, HIGH_PRECISION)["accepted"]
        if scores["rows"] >= MANY_HELD_OUT and sure_rows_are_wrong:
            return "even its surest answers miss. Look for wrong labels with `shiwake audit`."
        if each >= ENOUGH_ROWS:
            return "look for wrong labels with `shiwake audit`, or add rows with `shiwake label`."
    notes = " ".join(model.pipeline_.notes)  # A preset may recommend another.
    other = "".join(f", or try {option}" for option in re.findall(r"--preset [\w-]+", notes)[:1])
    return f"{counted(each, 'row')} for each label is few. Add more with `shiwake label`{other}."


def _coverage(scores: Evaluation, precision: float) -> dict[str, Any]:
    return next(each for each in scores["coverage"] if each["precision"] == precision)


def _correct_spelling(model: shiwake.TextClassifier) -> str | None:
    counts = zip(model.classes_.tolist(), model.pipeline_.counts.tolist(), strict=True)
    rows = {label: count for label, count in counts if type(label) is str and count}
    for label in sorted(rows, key=rows.__getitem__)[:RAREST_LABELS]:
        common = [other for other in rows if rows[label] <= RARE * rows[other]]
        for match in get_close_matches(label, common, cutoff=SIMILAR):
            if re.findall(r"\d", match) == re.findall(r"\d", label):  # "Tier 2" is no slip.
                return (
                    f"{listed([label])} may be a misspelling of {listed([match])}. "
                    "If so, correct it in the data, or with --label-map."
                )
    return None


def _teach_missed_labels(model: shiwake.TextClassifier) -> str | None:
    classes = model.validation_["classes"] if model.validation_ else []
    if missed := [each["label"] for each in classes if each["rows"] and not each["recall"]]:
        weights = "" if model.class_weight else ", or try --class-weight balanced"
        return f"add rows of {listed(missed, 3)} with `shiwake label`{weights}."
    return None
