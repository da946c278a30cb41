"""What a report is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from shiwake.evaluation.metrics import Evaluation
from shiwake.experiments import Comparison, Tuning
from shiwake.model import TextClassifier
from shiwake.reports.scored_rows import ScoredRows


@dataclass(frozen=True)
class Provenance:
    """What a command knows, and the model and the rows do not say.

    Attributes:
        sources: The inputs that candidates were compared on.
        notes: Those that the terminal showed.
        is_best: Whether the model is the comparison's best, and the rows are among its own.
    """

    model_file: str | None = None
    sources: Sequence[str] = ()
    notes: Sequence[str] = ()
    is_best: bool = False


@dataclass(frozen=True)
class Subject:
    """A model, a comparison or both. `tuning` is what gave the comparison, if `tune` did."""

    model: TextClassifier | None
    scored: ScoredRows | None
    comparison: Comparison | None
    tuning: Tuning | None
    provenance: Provenance

    @property
    def final_model(self) -> TextClassifier | None:
        """The one to use. After its test, `tune` trains again with the rows that it held back."""
        if self.tuning and self.model is self.tuning.tested_model:
            return self.tuning.model
        return self.model

    @property
    def scores(self) -> Evaluation | None:
        """Those in the headline."""
        if self.scored:
            return self.scored.scores
        if self.tuning:
            return self.tuning.test
        if self.comparison:
            return self.comparison.results[self.comparison.best].evaluation
        return self.model.validation_ if self.model else None
