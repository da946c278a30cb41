"""The commonest confusions, and the confusion matrix."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array

from shiwake._util.arrays import Array
from shiwake.evaluation.metrics import Evaluation
from shiwake.reports.elements import Html, concat, tag
from shiwake.reports.markup import Quoter, section, table
from shiwake.reports.scored_rows import ScoredRows
from shiwake.reports.translation import _, quantity, sentences

MOST_LABELS = 20
MOST_LABELS_UPRIGHT = 6
RANKED = 10


def confusions(scores: Evaluation, scored: ScoredRows | None, quote: Quoter) -> Html:
    if scored:
        labels, multilabel = scored.labels, scored.truth.ndim == 2
        counts = _count_pairs(scored.truth, scored.chosen, len(labels))
        unlisted = 0
    else:
        labels, multilabel = [each["label"] for each in scores["classes"]], False
        counts = _counts_from_scores(scores, labels)
        # An evaluation keeps only the commonest mistakes. If those are all, they make the matrix.
        wrong = round((1 - scores["accuracy"]) * scores["rows"])
        unlisted = wrong - sum(each["rows"] for each in scores["confusions"])
    ranking = _ranking_section(_ranked_mistakes(counts), unlisted, labels, quote)
    if unlisted:
        return ranking
    return concat([ranking, _matrix_section(counts, labels, quote, multilabel=multilabel)])


def _ranked_mistakes(counts: Any) -> Array:
    """The true label, the given one and the count, commonest first. Shape (kinds, 3)."""
    cells = np.c_[counts.row, counts.col, counts.data]
    cells = cells[np.lexsort((counts.col, counts.row, -counts.data))]
    return np.asarray(cells[cells[:, 0] != cells[:, 1]])


def _ranking_section(ranked: Array, unlisted: int, labels: list[Any], quote: Quoter) -> Html:
    if not len(ranked):
        return Html()
    total = int(ranked[:, 2].sum()) + unlisted

    def name(code: int) -> Html:
        return quote(labels[code]) if code < len(labels) else tag("i", _("none"))

    def figures(count: int) -> tuple[str, str]:
        return f"{count:,}", f"{count / total:.1%}"

    shown = ranked[:RANKED].tolist()
    rows = [(name(true), name(given), *figures(count)) for true, given, count in shown]
    if rest := total - sum(count for *_pair, count in shown):
        rows.append((tag("i", _("all others")), Html(), *figures(rest)))
    headings = [_("Label"), _("Taken for"), _("Mistakes"), _("Share")]
    lead = _("{mistakes} in all, the commonest first.", mistakes=quantity(total, "mistake"))
    return section("confusions", _("Commonest confusions"), lead, table(headings, rows, "pairs"))


def _matrix_section(counts: Any, labels: list[Any], quote: Quoter, *, multilabel: bool) -> Html:
    none = len(labels)
    shown = np.flatnonzero((counts.sum(axis=0) + counts.sum(axis=1))[:none]).tolist()
    lead = [_("Each line is a true label, and each column what the model gave.")]
    extras = []
    if len(shown) > MOST_LABELS:
        lead.append(
            _(
                "These are the {shown} of {labels:,} labels that are most confused. "
                "Of the others, only the mistakes are counted.",
                shown=MOST_LABELS,
                labels=len(shown),
            )
        )
        shown, extras = _most_confused(counts, shown), [_("others")]
    indices = np.full(none + 1, len(shown))
    indices[shown] = range(len(shown))
    if multilabel:
        lead.append(
            _("A missed label counts against each one given in its place, or against none.")
        )
        extras.append(_("none"))
        indices[none] = len(shown) + len(extras) - 1
    names = [*(quote(labels[code]) for code in shown), *(tag("i", x) for x in extras)]
    grid = np.zeros((len(names), len(names)), np.int64)
    # The hits of the others would share a cell with the mistakes among them.
    kept = (counts.row != counts.col) | (indices[counts.row] < len(shown))
    np.add.at(grid, (indices[counts.row[kept]], indices[counts.col[kept]]), counts.data[kept])
    drawn = _draw_matrix(grid, names, len(shown))
    return section("confusion", _("Confusion matrix"), sentences(lead), drawn)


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
    ranked = dict.fromkeys([*_ranked_mistakes(counts)[:, :2].ravel().tolist(), *present])
    ranked.pop(counts.shape[0] - 1, None)
    return list(ranked)[:MOST_LABELS]


def _draw_matrix(grid: Array, names: list[Html], labels: int) -> Html:
    # The square root keeps a few stray rows from fading to nothing.
    shades = np.sqrt(grid / np.maximum(grid.sum(axis=1, keepdims=True), 1))

    def cell(line: int, column: int) -> Html:
        if not grid[line, column]:
            return tag("td")
        kind = "hit" if line == column < labels else "miss"
        style = f"--shade:{shades[line, column]:.2f}"
        return tag(f"td.{kind}", f"{grid[line, column]:,}", style=style)

    head = tag("tr", tag("td"), *(tag("th", tag("div", name), scope="col") for name in names))
    lines = (
        tag("tr", tag("th", name, scope="row"), *(cell(line, each) for each in range(len(names))))
        for line, name in enumerate(names)
    )
    size = "dense" if len(names) > MOST_LABELS_UPRIGHT else "roomy"
    # On paper, the style sheet shrinks the figures until the longest fits its cell.
    style = f"--columns:{len(names)};--digits:{len(f'{grid.max(initial=0):,}')}"
    matrix = tag(f"table.matrix.{size}", tag("thead", head), tag("tbody", *lines), style=style)
    frame = tag("div.scroll", matrix, tabindex=0, role="group", aria_label=_("Confusion matrix"))
    hint = tag("p.hint", _("Scroll sideways for the other columns.")) if size == "dense" else ""
    return concat([frame, hint])
