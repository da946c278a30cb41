"""Active learning: margin sampling, then a varied subset of the closest calls."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.copies.links import Copies
from shiwake.data.fingerprints import originals
from shiwake.data.rows import Rows
from shiwake.errors import SettingsError
from shiwake.experiments.candidates import as_model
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
    copies = Copies.of_rows(rows, model.n_jobs)
    candidates = _candidates(rows, copies, labelled | model.has_seen(rows) if fitted else labelled)
    if not len(candidates):
        return []
    if fitted:
        ranked = candidates[np.argsort(_margins(model, rows, candidates), kind="stable")]
        shortlist = _without_copies(ranked, copies)[: SHORTLIST * count]
        weights = np.linspace(1, 0, len(shortlist), endpoint=False)
    else:
        shuffled = np.random.default_rng(model.random_state).permutation(candidates)
        shortlist = _without_copies(shuffled, copies)[: max(SHORTLIST * count, COMPARED_AT_ONCE)]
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


def _candidates(rows: Rows, copies: Copies, labelled: Array) -> Array:
    """The rows that are not blank, and that have no labelled copy. Of exact copies, the first."""
    filled = np.array([bool(text.strip()) for text in rows], bool)
    for values in rows.fields.values():
        filled |= np.array([value is not None for value in values], bool)
    groups = copies.groups()
    known = np.isin(groups, groups[labelled]) | copies.linked_to(labelled)
    return np.unique(originals(rows)[filled & ~known])


def _without_copies(ranked: Array, copies: Copies) -> Array:
    """The best row of each group, unless it is linked to a better one in another."""
    _, firsts = np.unique(copies.groups()[ranked], return_index=True)
    ranked, ranks = ranked[np.sort(firsts)], np.full(copies.n_rows, -1)
    ranks[ranked] = np.arange(len(ranked))
    ends = np.stack([ranks[copies.later], ranks[copies.earlier]])
    return np.delete(ranked, ends.max(axis=0)[ends.min(axis=0) >= 0])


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
