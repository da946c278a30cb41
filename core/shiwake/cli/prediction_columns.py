"""The columns that `predict` adds to each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import shiwake
from shiwake.cli.results import ResultWriter
from shiwake.data.levels import LabelPath

BEST_GUESS, REVIEW_REASON = "best_guess", "review_reason"


@dataclass
class PredictionColumns:
    """Turns results into cells, and counts the rows that are left to a person.

    Attributes:
        coarser: The rows that got a label for only their first levels.
    """

    model: shiwake.TextClassifier
    writer: ResultWriter
    top: int | None
    separator: str
    rows: int = 0
    unlabelled: int = 0
    coarser: int = 0

    def __post_init__(self) -> None:
        self._multilabel = self.model.multilabel_
        paths = [x.parts for x in self.model.classes_.tolist() if isinstance(x, LabelPath)]
        self._parents = {parts[:end] for parts in paths for end in range(1, len(parts))}
        depth = 0 if self._multilabel else max(map(len, paths), default=0)
        self._levels = [f"predicted_level_{number}" for number in range(1, depth + 1)]

    def names(self, *, with_review: bool) -> list[str]:
        top = ["top"] if self.top else []
        review = [BEST_GUESS, REVIEW_REASON] if with_review else []
        return ["predicted", "confidence", *top, *self._levels, *review]

    def cells(self, texts: Sequence[str], results: list[shiwake.Result]) -> dict[str, list[object]]:
        """Each column, with None where a row has no value. The rows are counted."""
        writer = self.writer
        labels: list[object] = [each.label for each in results]
        if self._multilabel:
            labels = [writer.label_cell(each.labels, self.separator) for each in results]
        columns = {
            "predicted": labels,
            "confidence": [writer.probability_cell(each.confidence) for each in results],
        }
        if self.top:
            columns["top"] = list(map(self._top_cell, results))
        for level, name in enumerate(self._levels):
            columns[name] = [_part_at(level, each.label) for each in results]
        left = [row for row, each in enumerate(results) if not each.labels]
        coarser = [
            row for row, x in enumerate(results if self._levels else ()) if self._is_coarser(x)
        ]
        self.rows += len(results)
        self.unlabelled += len(left)
        self.coarser += len(coarser)
        columns |= {name: [None] * len(results) for name in (BEST_GUESS, REVIEW_REASON)}
        for row in left + coarser if writer.format_name == "xlsx" else ():
            columns[BEST_GUESS][row], columns[REVIEW_REASON][row] = _review(
                texts[row], results[row]
            )
        return columns

    def _is_coarser(self, result: shiwake.Result) -> bool:
        label = result.label
        is_parent = isinstance(label, LabelPath) and label.parts in self._parents
        # A parent may also be a class of its own, and is then a whole answer.
        return is_parent and label != next(iter(result.scores))

    def _top_cell(self, result: shiwake.Result) -> object:
        scores = islice(result.scores.items(), self.top)
        if self.writer.format_name == "jsonl":
            return [{"label": label, "score": score} for label, score in scores]
        return self.separator.join(f"{label} ({score:.2f})" for label, score in scores)


def _part_at(level: int, label: object) -> object:
    return label.parts[level] if isinstance(label, LabelPath) and level < len(label.parts) else None


def _review(text: str, result: shiwake.Result) -> tuple[object, str]:
    """The best guess, and the reason why a person should look."""
    if not result.confidence:  # A guess would only be the commonest label.
        return None, "unfamiliar text" if text.strip() else "no text"
    reason = "unsure of the finer level" if result.labels else "low confidence"
    return next(iter(result.scores)), reason
