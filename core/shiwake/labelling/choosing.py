"""Active learning: margin sampling, then a varied subset of the closest calls."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.copies.links import Copies
from shiwake.data.fingerprints import fingerprints_of, originals
from shiwake.data.rows import Rows
from shiwake.errors import SettingsError
from shiwake.experiments.candidates import as_model
from shiwake.labelling.variety import COMPARED_AT_ONCE, representatives
from shiwake.model import TextClassifier

SHORTLIST = 10
"""Rows considered for each one chosen. The closest calls alone are often alike, or oddities."""
SCORED_AT_ONCE = 20_000
RANDOM_SHARE = 1 / 4
"""Of a sheet: the rows on which a model can be measured fairly."""


def suggest(model: Any, texts: Any, count: int, skip: Iterable[int]) -> list[int]:
    if not isinstance(count, int | np.integer) or count < 1:
        raise SettingsError(f"n must be a whole number from 1, not {count!r}.")
    model = as_model({} if model is None else model)
    rows = model.schema.rows(texts)
    copies = Copies.of_rows(rows, model.n_jobs)
    return _pick(model, rows, copies, _candidates(model, rows, copies, skip), count)


def suggest_with_sample(
    model: TextClassifier, texts: Any, count: int, skip: Iterable[int]
) -> tuple[list[int], set[int]]:
    """The rows to label, and those that were drawn at random, which are spread among the rest."""
    rows = model.schema.rows(texts)
    copies = Copies.of_rows(rows, model.n_jobs)
    candidates = _candidates(model, rows, copies, skip)
    # The same rows are reserved in every round. Draws among what picks had left would be too easy.
    ranks = fingerprints_of(list(rows), rows.fields).view(np.uint64) / 2**64
    distinct = _without_copies(candidates[np.argsort(ranks[candidates], kind="stable")], copies)
    reserved, others = (distinct[(ranks[distinct] < RANDOM_SHARE) == x] for x in (True, False))
    due = min(int(RANDOM_SHARE * count), len(reserved))
    picked = _pick(model, rows, copies, others, count - due)
    drawn = reserved[: count - len(picked)].tolist()
    places = {row: n / len(part) for part in (picked, drawn) for n, row in enumerate(part)}
    return sorted(places, key=places.__getitem__), set(drawn)


def _pick(
    model: TextClassifier, rows: Rows, copies: Copies, candidates: Array, count: int
) -> list[int]:
    if not len(candidates):
        return []
    if model.__sklearn_is_fitted__():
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


def _candidates(model: TextClassifier, rows: Rows, copies: Copies, skip: Iterable[int]) -> Array:
    """The rows that are not blank, and that have no labelled copy. Of exact copies, the first."""
    labelled = _flags(skip, len(rows))
    if model.__sklearn_is_fitted__():
        labelled |= model.has_seen(rows)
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
