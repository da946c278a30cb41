"""Texts that are the same but for their ids, such as a ticket number or a date."""

import re
import string
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from shiwake._util.arrays import Array, code_points, sorted_distinct
from shiwake._util.parallel import split_texts
from shiwake.data.batch import Batch
from shiwake.data.fingerprints import fingerprints_of
from shiwake.data.rows import take_fields

FEWEST_TEXTS = 10
"""Among fewer, an id cannot be told from a number that decides the label."""
COMMON_CODE = 5
"""A value that so many of a template's rows have may be a code, such as an error's."""
SAMPLE_ROWS = 2_000
SLICE_CHARACTERS = 1_000_000

_IS_DIGIT = np.zeros(0x10000, bool)
_IS_DIGIT[code_points("0123456789０１２３４５６７８９")] = True
_FROM_A_DIGIT = re.compile(r"[0-9０-９][0-9０-９A-Za-z]*+")
_WORD = re.compile(r"[0-9０-９A-Za-z]++")
_DIGIT = re.compile(r"\d")
_VARIABLE = f"{string.ascii_letters}{string.digits}{string.whitespace}０１２３４５６７８９".encode()


def template_fingerprints(batch: Batch) -> Array:
    """Equal for rows that differ only in words that have a digit. Model files hold these."""
    fingerprints, rows = batch.fingerprints.copy(), _rows_with_digits(batch.texts)
    fingerprints[rows] = _fingerprints(batch, rows.tolist())
    return fingerprints


def _rows_with_digits(texts: list[str]) -> Array:
    found = []
    for first, end in split_texts(texts, SLICE_CHARACTERS):
        is_digit = _IS_DIGIT.take(code_points("".join(part := texts[first:end])), mode="clip")
        ends = np.fromiter(map(len, part), np.int64, len(part)).cumsum()
        found.append(first + sorted_distinct(ends.searchsorted(is_digit.nonzero()[0], "right")))
    return np.concatenate(found)


def _fingerprints(batch: Batch, rows: list[int]) -> Array:
    texts = [_without_ids(batch.texts[row]) for row in rows]
    return fingerprints_of(texts, take_fields(batch.fields, rows))


def _without_ids(text: str) -> str:
    # Searching for a digit is quick, so the letters before it are taken from the reversed text.
    text, count = _FROM_A_DIGIT.subn("0", text)
    return _FROM_A_DIGIT.sub("\1", text[::-1]) if count else text


def conflicting_templates(batch: Batch, rows: Array, truth: Array) -> tuple[Array, Array]:
    """Those of the rows whose template has labels that its ids do not explain, and its hash."""
    rows = _with_common_punctuation(
        batch.texts, rows[np.isin(rows, _rows_with_digits(batch.texts))]
    )
    templates = _fingerprints(batch, rows.tolist())
    order = np.argsort(templates, kind="stable")
    _, starts, sizes = np.unique(templates[order], return_index=True, return_counts=True)
    kept, large = np.zeros(len(rows), bool), sizes >= FEWEST_TEXTS
    for start, size in zip(starts[large], sizes[large], strict=True):
        its_rows = rows[members := order[start : start + size]]
        labels = np.unique(truth[its_rows], axis=0, return_inverse=True)[1]
        if labels.any() and len(np.unique(batch.fingerprints[its_rows])) >= FEWEST_TEXTS:
            texts = [batch.texts[row] for row in its_rows]
            kept[members] = not (_is_mostly_ids(texts[0]) or _ids_tell(texts, labels))
    return rows[kept], templates[kept]


def _with_common_punctuation(texts: list[str], rows: Array) -> Array:
    """A template's texts are equal without their letters and digits, which is quick to check."""
    rests = (
        texts[row].encode(errors="replace").translate(None, _VARIABLE) for row in rows.tolist()
    )
    hashes = np.fromiter(map(hash, rests), np.int64, len(rows))
    _, groups, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    return np.asarray(rows[sizes[groups] >= FEWEST_TEXTS])


def _is_mostly_ids(text: str) -> bool:
    """Then they are its words, as in a list of codes, and may tell the label only together."""
    return 2 * sum(len(word) for word in _WORD.findall(text) if not word.isalpha()) > len(text)


def _ids_tell(texts: list[str], labels: Array) -> bool:
    """Whether the label goes with the ids, or with their forms, as in INC12 and REQ34."""
    ids = ([word for word in _WORD.findall(text) if not word.isalpha()] for text in texts)
    places = list(zip(*ids, strict=False))
    forms = ([_DIGIT.sub("0", x) for x in values] for values in places)
    pairs = (list(map(" ".join, zip(*two, strict=True))) for two in pairwise(places))
    codes = [each for each in map(_common_values, chain(places, forms, pairs)) if np.ptp(each)]
    half = _impurity(np.zeros_like(labels), labels) / 2
    return any(_impurity(each, labels) < half for each in codes) or _tell_together(codes, labels)


def _common_values(values: Sequence[str]) -> Array:
    """A number for each row's value, which is 0 for all the rare ones."""
    _, groups, sizes = np.unique(np.array(values, object), return_inverse=True, return_counts=True)
    return np.where(sizes[groups] >= COMMON_CODE, groups + 1, 0)


def _tell_together(codes: list[Array], labels: Array) -> bool:
    """Whether naive Bayes, leaving one row out, makes half the mistakes of the commonest label."""
    rows = np.random.default_rng(0).permutation(len(labels))[:SAMPLE_ROWS]
    _, truth, counts = np.unique(labels[rows], return_inverse=True, return_counts=True)
    own, prior = np.eye(len(counts))[truth], counts / len(rows)
    scores = np.tile(np.log(prior), (len(rows), 1))
    for code in codes:
        values, groups = np.unique(code[rows], return_inverse=True)
        table = np.zeros((len(values), len(counts)))
        np.add.at(table, (groups, truth), 1)
        scores += np.log1p((table[groups] - own) / prior / COMMON_CODE)
    return bool(2 * (scores.argmax(axis=1) != truth).sum() < len(rows) - counts.max())


def _impurity(groups: Array, labels: Array) -> float:
    """The chance that another row of a row's group has another label."""
    width = labels.max() + 1
    _, cells, counts = np.unique(groups * width + labels, return_inverse=True, return_counts=True)
    others = np.bincount(groups)[groups] - 1
    return float(np.mean(1 - (counts[cells] - 1) / others.clip(1)))
