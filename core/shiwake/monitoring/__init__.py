"""Noticing, without labels, that later rows differ from those that a model was trained on."""

import unicodedata
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import track, watch_progress
from shiwake._util.wording import counted
from shiwake.data.dates import MISSING
from shiwake.data.rows import Rows
from shiwake.errors import DataError, SettingsError
from shiwake.model import TextClassifier
from shiwake.monitoring.result import Drift
from shiwake.monitoring.sample import Sample
from shiwake.monitoring.shifts import (
    FEWEST_ROWS,
    expected_routed,
    has_other_mix,
    is_far_more_confident,
    is_less_confident,
    label_changes,
    routes_far_fewer,
)
from shiwake.pipeline.pipeline import Pipeline
from shiwake.pipeline.usual_confidence import chance_right

__all__ = ["Drift", "drift"]

SCORES_AT_ONCE = 2_000_000


def drift(model: TextClassifier, texts: Any, *, n_to_check: int = 100) -> Drift:
    """Compare rows that have no labels with the model's summary of its training rows.

    Args:
        n_to_check: The most positions to give in `rows_to_check`.
    """
    if not isinstance(model, TextClassifier):
        raise SettingsError("drift takes a fitted TextClassifier first, and then the rows.")
    if not isinstance(n_to_check, int | np.integer) or n_to_check < 0:
        raise SettingsError(f"n_to_check must be a whole number from 0, not {n_to_check!r}.")
    pipeline = model.pipeline_
    lacks = _lacks(model)
    if not (pipeline.calibrated or pipeline.word_counts):
        raise DataError(" ".join(["This model has nothing to compare rows with.", *lacks]))
    given = model.schema.rows(texts)
    filled = np.flatnonzero([bool(given.fields) or not _is_blank(text) for text in given])
    if len(filled) < FEWEST_ROWS:
        raise DataError(
            f"It takes {FEWEST_ROWS} rows to tell drift from chance, and the data has only "
            f"{counted(len(filled), 'row')}, not counting blank ones."
        )
    rows = given.take(filled)
    confidence, best, right, routed, shares = _predictions(pipeline, rows, model.n_jobs)
    sample = Sample.of(rows, model)
    groups = sample.new_groups(confidence, best, right)
    distinct = sample.distinct
    labels = label_changes(pipeline, shares, sample.effective_rows) if pipeline.calibrated else []
    found = {
        "new_groups": bool(groups),
        "fewer_routed": routes_far_fewer(pipeline, routed[distinct].mean(), len(distinct)),
        "lower_confidence": is_less_confident(pipeline, confidence[distinct]),
        "label_mix": has_other_mix(labels),
    }
    signs = [sign for sign, is_found in found.items() if is_found]
    to_check = sample.rows_to_check(groups, confidence, n_to_check)
    accuracy = _estimated_accuracy(pipeline, float(right.mean()))
    is_doubtful = signs or is_far_more_confident(pipeline, confidence[distinct])
    return Drift(
        drifted=bool(signs),
        signs=signs,
        rows=len(rows),
        blank_rows=len(given) - len(rows),
        sampled_rows=len(sample.positions),
        routed=float(routed.mean()),
        expected_routed=expected_routed(pipeline),
        estimated_accuracy=accuracy,
        expected_accuracy=pipeline.validation and pipeline.validation["accuracy"],
        estimate_is_reliable=accuracy is not None and not is_doubtful,
        labels=labels,
        new_groups=[
            {
                "size": group.size,
                "share": group.size / len(sample.positions),
                "confidence": float(confidence[group.positions].mean()),
                "keywords": group.keywords,
                "examples": group.excerpts,
                "positions": filled[group.positions].tolist(),
            }
            for group in groups
        ],
        rows_to_check=filled[to_check].tolist(),
        lacks=lacks,
    )


def _is_blank(text: str) -> bool:
    """Whether it is a placeholder, or only spaces, punctuation and invisible characters."""
    is_empty = all(unicodedata.category(each)[0] in "ZPC" for each in text)
    return is_empty or unicodedata.normalize("NFKC", text).strip().strip("()").lower() in MISSING


def _predictions(pipeline: Pipeline, rows: Rows, n_jobs: int | None) -> list[Array]:
    """Of each row, the confidence, the best label, the chance it is right, and if it is routed.

    After those comes each label's mean probability.
    """
    parts, totals = [], np.zeros(len(pipeline.classes))
    starts = range(0, len(rows), step := max(SCORES_AT_ONCE // len(totals), 1))
    for start in track(starts, "Classifying", len(starts)):
        with watch_progress(None):
            assessment = pipeline.assess(rows.take(range(len(rows))[start : start + step]), n_jobs)
        routed = [bool(result.labels) for result in pipeline.results(assessment)]
        parts.append((assessment.confidence, assessment.best, chance_right(assessment), routed))
        totals += assessment.probabilities.sum(axis=0)
    return [*map(np.concatenate, zip(*parts, strict=True)), totals / len(rows)]


def _estimated_accuracy(pipeline: Pipeline, chance: float) -> float | None:
    """From the mean of `chance_right`."""
    if pipeline.form == "single":
        return chance if pipeline.calibrated else None
    # A row's labels are not independent. The held-out rows show how far off that puts the chance.
    usual, held_out = pipeline.usual_confidence, pipeline.validation
    if not (usual and usual.chance_right and held_out):
        return None
    return min(held_out["accuracy"] * chance / usual.chance_right, 1.0)


def _lacks(model: TextClassifier) -> list[str]:
    pipeline, lacks = model.pipeline_, []
    if not pipeline.word_counts:
        cause = "Its file is from an older shiwake. Train it anew."
        # Every calibrated model that could have had the counts has its usual confidence.
        is_older = pipeline.calibrated and not pipeline.usual_confidence
        if model.max_size is not None and not is_older:
            cause = "Train it anew, with a max_size of 100 kB or more."
        lacks.append(f"The model has no counts of words, so it cannot find new groups. {cause}")
    if not pipeline.calibrated:
        lacks.append(
            "The model is not calibrated, so it cannot estimate the accuracy, the share routed or "
            "the labels' shares. Train it with validation, on enough rows to hold some out."
        )
    elif not pipeline.usual_confidence and model.multilabel_:
        lacks.append(
            "The model has no record of its usual confidence, so it cannot tell whether that "
            "fell, or estimate the accuracy. Train it anew."
        )
    return lacks
