"""The most useful next step for a model, by what holds it back."""

import re
import shlex
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.cli.unchecked import UNMEASURED
from shiwake.evaluation.thresholds import format_threshold

Scores = Mapping[str, Any]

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


def routable(scores: Scores) -> Scores | None:
    """The coverage at the high precision if that accepts most rows, or else at the low one."""
    high, low = _coverage(scores, HIGH_PRECISION), _coverage(scores, LOW_PRECISION)
    best = high if high["accepted"] >= MOST else low
    return best if best["accepted"] else None


def next_step(model: shiwake.TextClassifier, model_file: Path) -> str:
    """After training."""
    scores, promise = model.validation_, model.promise_
    routed = promise or (scores and routable(scores))
    if not routed or routed["accepted"] < MOST:
        return how_to_improve(model, scores)
    if step := _correct_spelling(model) or _teach_missed_labels(model):
        return step
    if not promise and routed["accepted"] < 1:
        return f"to route only those rows, train with --precision {routed['precision']:g}."
    return f"classify new text with `shiwake predict {shlex.quote(str(model_file))} FILE`."


def next_step_after_test(model: shiwake.TextClassifier, unseen: Scores) -> str:
    """After scoring it on rows that it was not trained on."""
    held_out = model.validation_
    if held_out and unseen["accuracy_interval"][1] < held_out["accuracy_interval"][0]:
        return "it does worse than in training. See how these rows differ with `shiwake drift`."
    if not _routes_most(unseen):
        if held_out and _routes_most(held_out) and unseen["rows"] < held_out["rows"]:
            return "to vouch for a precision, evaluate it on more rows."
        return how_to_improve(model, unseen)
    routed = routable(unseen)
    if routed and routed["accepted"] < 1 and not model.promise_:
        threshold = format_threshold(routed["min_confidence"])
        return f"to route only the surest rows, give predict --min-confidence {threshold}."
    return "classify new text with `shiwake predict`, or `shiwake serve`."


def how_to_improve(model: shiwake.TextClassifier, scores: Scores | None) -> str:
    counts = model.pipeline_.counts
    each = int(counts.sum()) // len(counts)
    if not model.pipeline_.rows:
        return "label some rows with `shiwake label`, and train again."
    if not scores and UNMEASURED in model.pipeline_.notes:
        return "label some rows with `shiwake label`, and measure it with `shiwake evaluate`."
    if step := _correct_spelling(model) or _teach_promised_labels(model):
        return step
    if scores is None and (each >= FEWEST_ROWS or not model.validate):
        return "measure it on new rows with `shiwake evaluate`."
    if scores and each >= FEWEST_ROWS and (step := _check_labels(scores, each)):
        return step
    notes = " ".join(model.pipeline_.notes)  # A preset may recommend another.
    other = "".join(f", or try {option}" for option in re.findall(r"--preset [\w-]+", notes)[:1])
    return f"{counted(each, 'row')} for each label is few. Add more with `shiwake label`{other}."


def _check_labels(scores: Scores, rows_each: int) -> str | None:
    if scores["roc_auc"] is not None and scores["roc_auc"] < CHANCE_AUC:
        return "the texts say little of the labels. Check --text-column and --label-column."
    if scores["rows"] >= MANY_HELD_OUT and not _coverage(scores, HIGH_PRECISION)["accepted"]:
        return "even its surest answers miss. Look for wrong labels with `shiwake audit`."
    if rows_each >= ENOUGH_ROWS:
        return "look for wrong labels with `shiwake audit`, or add rows with `shiwake label`."
    return None


def _routes_most(scores: Scores) -> bool:
    return bool(_coverage(scores, LOW_PRECISION)["accepted"] >= MOST)


def _coverage(scores: Scores, precision: float) -> Scores:
    levels: list[Scores] = scores["coverage"]
    return next(each for each in levels if each["precision"] == precision)


def _rows_by_label(model: shiwake.TextClassifier) -> dict[Any, int]:
    return dict(zip(model.classes_.tolist(), model.pipeline_.counts.tolist(), strict=True))


def _teach_promised_labels(model: shiwake.TextClassifier) -> str | None:
    rows = _rows_by_label(model)
    for each in model.promise_["labels"] if model.promise_ else ():
        if each["threshold"] is None and 0 < (count := rows.get(each["label"], 0)) < ENOUGH_ROWS:
            few = f"{counted(count, 'row')} of {listed([each['label']])}"
            return f"{few} is few. Add more with `shiwake label`."
    return None


def _correct_spelling(model: shiwake.TextClassifier) -> str | None:
    rows = {label: n for label, n in _rows_by_label(model).items() if type(label) is str and n}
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
