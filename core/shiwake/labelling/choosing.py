"""Active learning: margin sampling, then a varied subset of the closest calls."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.rows import Rows
from shiwake.errors import SettingsError
from shiwake.experiments.candidates import as_model
from shiwake.labelling.copies import originals
from shiwake.labelling.variety import COMPARED_AT_ONCE, representatives
from shiwake.model import TextClassifier

SHORTLIST = 10
"""Rows considered for each one chosen. The closest calls alone are often alike, or oddities."""
SCORED_AT_ONCE = 20_000


def suggest(model: Any, texts: Any, count: int, skip: Iterable[int]) -> list[int]:
    if not isinstance(count, int | np.integer) or count < 1:
        raise SettingsError(f"n must be a whole number from 1, not {count!r}.")
    model = as_model({} if model is None else model)
    rows = model.schema.rows(texts)
    fitted = model.__sklearn_is_fitted__()
    labelled = _flags(skip, len(rows))
    candidates = _candidates(rows, labelled | model.has_seen(rows) if fitted else labelled)
    if not len(candidates):
        return []
    if fitted:
        margins = _margins(model, rows, candidates)
        shortlist = candidates[np.argsort(margins, kind="stable")[: SHORTLIST * count]]
        weights = np.linspace(1, 0, len(shortlist), endpoint=False)
    else:
        shuffled = np.random.default_rng(model.random_state).permutation(candidates)
        shortlist = shuffled[: max(SHORTLIST * count, COMPARED_AT_ONCE)]
        weights = np.ones(len(shortlist))
    chosen = representatives(model, rows.take(shortlist), weights, min(count, len(shortlist)))
    return [int(shortlist[index]) for index in chosen]


def _flags(positions: Iterable[int], rows: int) -> Array:
    flags = np.zeros(rows, bool)
    try:
        flags[list(positions)] = True
    except (IndexError, TypeError) as error:
        raise SettingsError(f"skip must hold positions among the {rows:,} texts.") from error
    return flags


def _candidates(rows: Rows, labelled: Array) -> Array:
    """The first copy of each row that is not blank, and that has no labelled copy."""
    firsts = originals(rows)
    filled = np.array([bool(text.strip()) for text in rows], bool)
    for values in rows.fields.values():
        filled |= np.array([value is not None for value in values], bool)
    return np.setdiff1d(firsts[filled], firsts[labelled])


def _margins(model: TextClassifier, rows: Rows, positions: Array) -> Array:
    """The lead of each row's best label or, for multi-label data, its least sure yes or no."""
    margins = []
    for start in range(0, len(positions), SCORED_AT_ONCE):
        probabilities, _, chosen, _ = model.assess(
            rows.take(positions[start : start + SCORED_AT_ONCE])
        )
        if model.multilabel_:
            margins.append(np.where(chosen, probabilities, 1 - probabilities).min(axis=1))
        else:
            margins.append(np.ptp(np.sort(probabilities, axis=1)[:, -2:], axis=1))
    return np.concatenate(margins)
