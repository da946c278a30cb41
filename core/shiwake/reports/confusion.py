"""The confusion matrix."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array

from shiwake._util.arrays import Array
from shiwake.evaluation.metrics import Evaluation
from shiwake.reports.elements import Html, tag
from shiwake.reports.markup import Quoter, section, table
from shiwake.reports.scored_rows import ScoredRows

MOST_LABELS = 20
MOST_LABELS_UPRIGHT = 6


def confusions(scores: Evaluation, scored: ScoredRows | None, quote: Quoter) -> Html:
    if scored:
        counts = _count_pairs(scored.truth, scored.chosen, len(scored.labels))
        return _matrix_section(counts, scored.labels, quote, multilabel=scored.truth.ndim == 2)
    # An evaluation keeps only the commonest mistakes. If those are all, they make the matrix.
    pairs = scores["confusions"]
    if sum(each["rows"] for each in pairs) == round((1 - scores["accuracy"]) * scores["rows"]):
        labels = [each["label"] for each in scores["classes"]]
        return _matrix_section(_counts_from_scores(scores, labels), labels, quote, multilabel=False)
    if not pairs:
        return Html()
    rows = [(quote(each["label"]), quote(each["predicted"]), f"{each['rows']:,}") for each in pairs]
    listing = table(["Label", "Taken for", "Rows"], rows, "pairs")
    return section("confusion", "Confusions", "The commonest mistakes.", listing)


def _matrix_section(counts: Any, labels: list[Any], quote: Quoter, *, multilabel: bool) -> Html:
    none = len(labels)
    shown = np.flatnonzero((counts.sum(axis=0) + counts.sum(axis=1))[:none]).tolist()
    lead = "Each line is a true label, and each column what the model gave."
    extras = []
    if len(shown) > MOST_LABELS:
        lead += f" These are the {MOST_LABELS} of {len(shown):,} labels that are most confused."
        shown, extras = _most_confused(counts, shown), ["others"]
    indices = np.full(none + 1, len(shown))
    indices[shown] = range(len(shown))
    if multilabel:
        lead += " A missed label counts against each one given in its place, or against none."
        extras.append("none")
        indices[none] = len(shown) + len(extras) - 1
    names = [*(quote(labels[code]) for code in shown), *(tag("i", x) for x in extras)]
    grid = np.zeros((len(names), len(names)), np.int64)
    np.add.at(grid, (indices[counts.row], indices[counts.col]), counts.data)
    return section("confusion", "Confusion matrix", lead, _draw_matrix(grid, names, len(shown)))


def _count_pairs(truth: Array, chosen: Array, labels: int) -> Any:
    """True against predicted: COO, shape (labels + 1, labels + 1). The last index is no label."""
    if truth.ndim == 1:
        pairs = (np.ones(len(truth), np.int64), (truth, chosen))
        return csr_array(pairs, shape=(labels + 1, labels + 1)).tocoo()
    missed, added = (
        csr_array(np.c_[flags, ~flags.any(axis=1)]).astype(np.int64)
        for flags in (truth & ~chosen, chosen & ~truth)
    )
    diagonal = np.arange(labels)
    hits = coo_array(((truth & chosen).sum(axis=0), (diagonal, diagonal)), (labels + 1, labels + 1))
    return (missed.T @ added + hits).tocoo()


def _counts_from_scores(scores: Evaluation, labels: list[Any]) -> Any:
    codes = {label: code for code, label in enumerate(labels)}
    cells = [(x["label"], x["label"], round(x["recall"] * x["rows"])) for x in scores["classes"]]
    cells += [(x["label"], x["predicted"], x["rows"]) for x in scores["confusions"]]
    indices = [[codes[cell[side]] for cell in cells] for side in (0, 1)]
    return coo_array(([rows for *_, rows in cells], indices), (len(labels) + 1, len(labels) + 1))


def _most_confused(counts: Any, present: list[int]) -> list[int]:
    """The labels of the commonest mistakes, each beside the one that it is taken for."""
    order = np.lexsort((counts.col, counts.row, -counts.data))
    pairs = np.c_[counts.row, counts.col][order]
    ranked = dict.fromkeys([*pairs[pairs[:, 0] != pairs[:, 1]].ravel().tolist(), *present])
    ranked.pop(counts.shape[0] - 1, None)
    return list(ranked)[:MOST_LABELS]


def _draw_matrix(grid: Array, names: list[Html], labels: int) -> Html:
    # The square root keeps a few stray rows from fading to nothing.
    shades = np.sqrt(grid / np.maximum(grid.sum(axis=1, keepdims=True), 1))

    def cell(line: int, column: int) -> Html:
        # In the cell of "others" against "others", hits and mistakes would be mixed.
        if not grid[line, column] or min(line, column) >= labels:
            return tag("td")
        kind, style = "hit" if line == column else "miss", f"--shade:{shades[line, column]:.2f}"
        return tag(f"td.{kind}", f"{grid[line, column]:,}", style=style)

    head = tag("tr", tag("td"), *(tag("th", tag("div", name), scope="col") for name in names))
    lines = (
        tag("tr", tag("th", name, scope="row"), *(cell(line, each) for each in range(len(names))))
        for line, name in enumerate(names)
    )
    size = "dense" if len(names) > MOST_LABELS_UPRIGHT else "roomy"
    return tag("div.scroll", tag(f"table.matrix.{size}", tag("thead", head), tag("tbody", *lines)))
