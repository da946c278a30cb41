"""The result of comparing candidates, as data and as a table."""

from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field
from typing import Any

from shiwake._util import notebook
from shiwake._util.wording import marked
from shiwake.evaluation.metrics import Evaluation
from shiwake.evaluation.probability_metrics import PROBABILITY_METRICS, worth_showing
from shiwake.experiments.changes import Changes
from shiwake.experiments.conclusions import Standing, format_changes, format_choice, format_scoring

LABEL_METRICS = ("accuracy", "balanced_accuracy", "precision", "recall", "f1")
METRICS = (*LABEL_METRICS, *PROBABILITY_METRICS)
SIGNIFICANT = 0.05

_HEADINGS = {"balanced_accuracy": "balanced", "f1": "F1"}


def merit(metric: str, score: float) -> float:
    """A score as a number of which more is better, without the noise of rounding."""
    return round(-score if metric == "log_loss" else score, 12)


@dataclass(frozen=True)
class CandidateResult:
    """How one candidate did. Scores are in dicts by metric, from 0 to 1 but for the log loss.

    Attributes:
        spread: The standard deviation over the folds or, on a test file, the standard error.
        seconds: The time to learn and score one fold, with the whole of any stage that it shared.
        size: The bytes in one fold's model file. None if it was not measured or cannot be saved.
        p_value: Of its gap to the best, allowing for the number of candidates. None for the best.
        unadjusted_p_value: The same, had only these two been compared.
        routing: The `precision` that it promises or else 0.95, the share of rows `accepted` at
            it, and the precision `achieved` on those.
        evaluation: Pooled over all the scored rows.
    """

    mean: dict[str, float]
    spread: dict[str, float]
    fold_scores: dict[str, list[float]]
    seconds: float
    size: int | None
    p_value: float | None
    unadjusted_p_value: float | None
    routing: dict[str, Any]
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
        return (PROBABILITY_METRICS | {"f1": "F1"}).get(self.metric, self.metric.replace("_", " "))

    def to_dict(self) -> dict[str, Any]:
        """Everything but `row_folds`, as plain data that JSON can hold."""
        return {name: value for name, value in asdict(self).items() if name != "row_folds"}

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each candidate, best first, with its mean scores: the rows of a DataFrame."""
        return [
            {
                "candidate": name,
                **x.mean,
                "p_value": x.p_value,
                "seconds": x.seconds,
                "size": x.size,
            }
            for name, x in self.results.items()
        ]

    def table(self) -> list[list[str]]:
        """The headings, a row for each candidate, and the baseline's."""
        metrics = [_HEADINGS.get(metric, metric) for metric in LABEL_METRICS]
        return self._table(LABEL_METRICS, [*metrics, "p", "seconds", "size"], _cost_cells)

    def probability_table(self) -> list[list[str]]:
        """The same for the metrics of probabilities, and for what each candidate can route."""
        labels = max(len(each.evaluation["classes"]) for each in self.results.values())
        shown = worth_showing(labels)
        if self.metric in PROBABILITY_METRICS:
            shown[self.metric] = self.metric_name
        names = [name.removesuffix(" accuracy") for name in shown.values()]
        return self._table(shown, [*names, "aim", "routed", "right"], _routing_cells)

    def _table(
        self,
        metrics: Collection[str],
        headings: list[str],
        more_cells: Callable[[CandidateResult], list[str]],
    ) -> list[list[str]]:
        rows = [
            [name, *(f"{x.mean[m]:.3f}±{x.spread[m]:.3f}" for m in metrics), *more_cells(x)]
            for name, x in self.results.items()
        ]
        baseline = ["(baseline)", *(f"{self.baseline[metric]:.3f}" for metric in metrics)]
        baseline += [""] * (len(headings) - len(metrics))
        columns = zip(["candidate", *headings], *rows, baseline, strict=True)
        return [*map(list, zip(*(each for each in columns if any(each[1:])), strict=True))]

    def standing(self) -> Standing:
        """How the best candidate stands to the baseline and to each of the others."""
        metric, score = self.metric, self.results[self.best].mean[self.metric]
        tied, close, behind = [], [], []
        for name, each in self.results.items():
            if each.p_value is None:
                continue
            if merit(metric, each.mean[metric]) == merit(metric, score):
                tied.append(name)
            elif each.p_value < SIGNIFICANT:
                behind.append(name)
            else:
                close.append(name)
        beats_baseline = merit(metric, score) > merit(metric, self.baseline[metric])
        return Standing(self.best, self.metric_name, score, beats_baseline, tied, close, behind)

    def summary(self) -> list[str]:
        """What can be concluded, and what was scored."""
        scoring = " ".join(format_scoring(self.rows, self.folds, self.positive))
        return [
            *format_choice(self.standing()),
            *format_changes(self.changes),
            scoring,
            *map(marked, self.notes),
        ]

    def _repr_html_(self) -> str:
        tables = self.table(), self.probability_table()
        shown = (notebook.table(headings, rows, len(rows)) for headings, *rows in tables)
        return notebook.display(*shown, notebook.paragraphs(self.summary()))

    def __str__(self) -> str:
        tables = [*_aligned(self.table()), "", *_aligned(self.probability_table())]
        examples = [line for each in self.changes for line in each.examples()]
        return "\n".join([*self.summary(), "", *tables, *([""] if examples else []), *examples])


def _aligned(table: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    # Names go last, where wide characters cannot push figures out of line.
    return [
        "  ".join([*map(str.ljust, cells, widths[1:], strict=True), name]) for name, *cells in table
    ]


def _cost_cells(result: CandidateResult) -> list[str]:
    return [_format_p(result.p_value), f"{result.seconds:.2f}", _format_size(result.size)]


def _routing_cells(result: CandidateResult) -> list[str]:
    shares = (result.routing[key] for key in ("precision", "accepted", "achieved"))
    return ["" if share is None else f"{share:.1%}" for share in shares]


def _format_p(p_value: float | None) -> str:
    if p_value is None:
        return "best"
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _format_size(size: int | None) -> str:
    if size is None:
        return ""
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
