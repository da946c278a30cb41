"""Average precision, ROC AUC, log loss and top-k accuracy: exact, and in bounded memory."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.scratch import Scratch

TOP_K = {f"top_{k}_accuracy": k for k in (2, 3, 5)}
BY_LABEL = ("average_precision", "roc_auc")
PROBABILITY_METRICS = {
    "average_precision": "average precision",
    "roc_auc": "ROC AUC",
    "log_loss": "log loss",
    **{metric: f"top-{k} accuracy" for metric, k in TOP_K.items()},
}
"""With the name of each in a sentence."""
BLOCK = 2**19
"""About so many probabilities are in memory at a time."""
EPSILON = float(np.finfo(np.float64).eps)


class ProbabilityScores(NamedTuple):
    """For each label that some row has, its metrics of `BY_LABEL`; and the other metrics."""

    by_label: dict[Any, dict[str, float | None]]
    of_rows: dict[str, float]

    def means(self, positive: Any = None) -> dict[str, Any]:
        """Every metric, as a macro mean or of one label. It is None if no label has it."""
        means = {}
        for metric in BY_LABEL:
            own = (x[metric] for label, x in self.by_label.items() if positive in (None, label))
            values = [value for value in own if value is not None]
            means[metric] = math.fsum(values) / len(values) if values else None
        return means | self.of_rows


class ProbabilityScorer:
    """Takes rows a batch at a time. All but the latest batch wait in a temporary file."""

    def __init__(self) -> None:
        self._rows = self._width = 0
        self._multilabel = False
        self._latest: tuple[Array, Array] | None = None
        self._disk: tuple[Scratch, Scratch] | None = None

    def add(self, truth: Array, probabilities: Array) -> None:
        self._spill()
        rows, self._width = probabilities.shape
        self._rows, self._multilabel = self._rows + rows, truth.ndim == 2
        own = truth[:, : self._width] if self._multilabel else None
        flags = truth[:, None] == np.arange(self._width) if own is None else own
        self._latest = probabilities, flags

    def scores(self, labels: list[Any], actual: Mapping[Any, int]) -> ProbabilityScores:
        """`actual` has the rows of each label. One past the model's has a probability of 0."""
        rows, width, sums = self._rows, self._width, np.zeros((2, len(labels)))
        for positives in self._positives():
            sums[:, :width] += self._rank(positives)
        by_label: dict[Any, dict[str, float | None]] = {}
        for column, label in enumerate(labels):
            if count := actual[label]:
                precisions, wins = sums[:, column].tolist()
                if column >= width:
                    precisions, wins = count**2 / rows, count * (rows - count) / 2
                area = wins / (count * (rows - count)) if count < rows else None
                by_label[label] = {"average_precision": precisions / count, "roc_auc": area}
        loss, *hits = np.sum([self._row_sums(*block) for block in self._blocks()], axis=0).tolist()
        loss -= math.log(EPSILON) * sum(actual[label] for label in labels[width:])
        of_rows = {metric: count / rows for metric, count in zip(TOP_K, hits, strict=True)}
        loss /= rows * (len(labels) if self._multilabel else 1)
        return ProbabilityScores(by_label, {"log_loss": loss} | of_rows)

    def _row_sums(self, probabilities: Array, flags: Array) -> list[float]:
        """The log loss, and the rows with a true label among the best k for each k."""
        both = self._multilabel
        chances = (
            np.where(flags, probabilities, 1 - probabilities) if both else probabilities[flags]
        )
        # Of equal probabilities the later column ranks higher, as in scikit-learn.
        flipped = probabilities[:, ::-1]
        best = np.where(flags[:, ::-1], flipped, -1).argmax(axis=1)[:, None]
        own = np.take_along_axis(flipped, best, axis=1)
        ahead = (flipped > own) | ((flipped == own) & (np.arange(self._width) < best))
        ranks = ahead.sum(axis=1)[flags.any(axis=1)]
        loss = -np.log(chances.clip(EPSILON, 1 - EPSILON)).sum()
        return [loss, *((ranks < k).sum() for k in TOP_K.values())]

    def _positives(self) -> Iterator[dict[int, Array]]:
        """By column, the sorted probabilities of the rows that have the label, a part at a time."""
        parts: dict[int, list[Array]] = {}
        held = 0
        for number, (probabilities, flags) in enumerate(self._blocks(), 1):
            for column in np.flatnonzero(flags.any(axis=0)).tolist():
                parts.setdefault(column, []).append(probabilities[flags[:, column], column])
            held += int(flags.sum())
            if held >= BLOCK or number * self._block_rows >= self._rows:
                yield {column: np.sort(np.concatenate(own)) for column, own in parts.items()}
                parts, held = {}, 0

    def _rank(self, positives: dict[int, Array]) -> Array:
        """(2, n_classes) sums over these rows of the precision there, and of negatives below."""
        sums = np.zeros((2, self._width))
        ahead = {column: np.zeros((2, len(own))) for column, own in positives.items()}
        for probabilities, flags in self._blocks():
            for column, own in positives.items():
                values, has = probabilities[:, column], flags[:, column]
                true, false = np.sort(values[has]), np.sort(values[~has])
                below = false.searchsorted(own)
                ahead[column][0] += len(true) - true.searchsorted(own)
                ahead[column][1] += len(false) - below
                sums[1, column] += (below + false.searchsorted(own, "right")).sum() / 2
        for column, (true, false) in ahead.items():
            sums[0, column] = (true / (true + false)).sum()
        return sums

    @property
    def _block_rows(self) -> int:
        return max(1, BLOCK // self._width)

    def _blocks(self) -> Iterator[tuple[Array, Array]]:
        """They do not depend on the batches, so neither does the rounding of any sum."""
        if self._disk:
            self._spill()
        for start in range(0, self._rows, self._block_rows):
            if self._latest:
                probabilities, flags = self._latest
                rows = slice(start, start + self._block_rows)
                yield probabilities[rows], flags[rows]
            elif self._disk:
                yield (
                    self._read(self._disk[0], float, start),
                    self._read(self._disk[1], bool, start),
                )

    def _read(self, file: Scratch, dtype: type, start: int) -> Array:
        size = np.dtype(dtype).itemsize * self._width
        data = file.read(start * size, self._block_rows * size)
        return np.frombuffer(data, dtype).reshape(-1, self._width)

    def _spill(self) -> None:
        if self._latest:
            self._disk = self._disk or (Scratch(), Scratch())
            for file, array in zip(self._disk, self._latest, strict=True):
                file.append(array.tobytes())
            self._latest = None


def score_probabilities(truth: Array, probabilities: Array, labels: list[Any]) -> ProbabilityScores:
    scorer = ProbabilityScorer()
    scorer.add(truth, probabilities)
    counts = truth.sum(axis=0) if truth.ndim == 2 else np.bincount(truth, minlength=len(labels))
    return scorer.scores(labels, dict(zip(labels, counts.tolist(), strict=True)))


def worth_showing(labels: int) -> dict[str, str]:
    """The metrics and their names, without a top k that would take in every label."""
    return {x: name for x, name in PROBABILITY_METRICS.items() if TOP_K.get(x, 0) < labels}
