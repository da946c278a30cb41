"""The result of comparing candidates, as data and as a table."""

from dataclasses import asdict, dataclass, field
from typing import Any

from shiwake._util.wording import counted
from shiwake.evaluation.metrics import Evaluation
from shiwake.experiments.changes import Changes

METRICS = ("accuracy", "balanced_accuracy", "precision", "recall", "f1")
SIGNIFICANT = 0.05

_HEADINGS = {"balanced_accuracy": "balanced", "f1": "F1"}


@dataclass(frozen=True)
class CandidateResult:
    """How one candidate did. Scores are from 0 to 1, in dicts by metric.

    Attributes:
        spread: The standard deviation over the folds or, on a test file, the standard error.
        seconds: The time to learn and score one fold, with the whole of any stage that it shared.
        size: The bytes in one fold's model file. None if it was not measured or cannot be saved.
        p_value: Of its gap to the best, allowing for the number of candidates. None for the best.
        unadjusted_p_value: The same, had only these two been compared.
        evaluation: Pooled over all the scored rows.
    """

    mean: dict[str, float]
    spread: dict[str, float]
    fold_scores: dict[str, list[float]]
    seconds: float
    size: int | None
    p_value: float | None
    unadjusted_p_value: float | None
    evaluation: Evaluation = field(repr=False)


@dataclass(frozen=True)
class Comparison:
    """Candidates scored on the same rows.

    Attributes:
        metric: What they are ranked by.
        rows: The number of rows that were scored.
        folds: The number of folds, or 0 for a test file.
        baseline: The scores of always giving the commonest answer. With `positive`, its
            precision, recall and F1 are those of always giving that label.
        results: By name, best first.
        positive: The one label that precision, recall and F1 are of. If None, they are macro means.
        notes: Sentences on what a reader should allow for.
        changes: What each trained model after the first fixed and broke.
        row_folds: The fold in which each row was scored, or -1. Empty for a test file.
    """

    metric: str
    best: str
    rows: int
    folds: int
    baseline: dict[str, float]
    results: dict[str, CandidateResult]
    positive: str | None = None
    notes: list[str] = field(default_factory=list)
    changes: list[Changes] = field(default_factory=list, repr=False)
    row_folds: list[int] = field(default_factory=list, repr=False)

    @property
    def metric_name(self) -> str:
        return self.metric.replace("_", " ").replace("f1", "F1")

    def to_dict(self) -> dict[str, Any]:
        """Everything but `row_folds`, as plain data that JSON can hold."""
        return {name: value for name, value in asdict(self).items() if name != "row_folds"}

    def table(self) -> list[list[str]]:
        """The headings, a row for each candidate, and the baseline's."""
        metrics = [_HEADINGS.get(metric, metric) for metric in self.baseline]
        baseline = [f"{score:.3f}" for score in self.baseline.values()]
        return [
            ["candidate", *metrics, "p", "seconds", "size"],
            *([name, *_cells(result)] for name, result in self.results.items()),
            ["(baseline)", *baseline, "", "", ""],
        ]

    def summary(self) -> list[str]:
        """What was scored, and what can be concluded."""
        how = f"in {self.folds} folds" if self.folds else "of test data"
        of = "means over the labels" if self.positive is None else f"of the label {self.positive!r}"
        lines = [
            f"Scored on {counted(self.rows, 'row')} {how}. Precision, recall and F1 are {of}.",
            f"Best by {self.metric_name}: {self.best}.",
        ]
        if others := [each.p_value for each in self.results.values() if each.p_value is not None]:
            beaten = sum(p_value < SIGNIFICANT for p_value in others)
            lines.append(
                f"It is clearly ahead of {beaten} of {counted(len(others), 'other')} "
                f"(p below {SIGNIFICANT})."
            )
        if self.results[self.best].mean[self.metric] <= self.baseline[self.metric]:
            lines.append("It does no better than the baseline, which gives every row one answer.")
        return lines + [each.summary() for each in self.changes] + self.notes

    def __str__(self) -> str:
        table = self.table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        # Names go last, where wide characters cannot push figures out of line.
        lines = ["  ".join([*map(str.ljust, cells, widths[1:]), name]) for name, *cells in table]
        examples = [line for each in self.changes for line in each.examples()]
        return "\n".join([*lines, "", *self.summary(), *examples])


def _cells(result: CandidateResult) -> list[str]:
    scores = [f"{mean:.3f}±{result.spread[metric]:.3f}" for metric, mean in result.mean.items()]
    return [*scores, _format_p(result.p_value), f"{result.seconds:.2f}", _format_size(result.size)]


def _format_p(p_value: float | None) -> str:
    if p_value is None:
        return "best"
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _format_size(size: int | None) -> str:
    if size is None:
        return ""
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
