"""`tune`: choosing settings in folds, and testing the choice on other rows."""

from dataclasses import dataclass, field
from typing import Any

from shiwake.classifier import TextClassifier
from shiwake.errors import DataError
from shiwake.experiments.answers import Answers
from shiwake.experiments.candidates import Examples, as_model, unfitted
from shiwake.experiments.comparing import checked_judge, filled_folds, in_folds, note_overlap
from shiwake.experiments.comparison import Comparison
from shiwake.experiments.grids import Grid, models_of, points_of
from shiwake.experiments.settings import as_toml
from shiwake.experiments.trials import Split, labels_of, score_as_it_is
from shiwake.files import StrPath, atomic_write
from shiwake.metrics import Evaluation
from shiwake.validation import FOLDS, split_by_fold

HOLD_BACK_ONE_IN = 5


@dataclass(frozen=True)
class Tuning:
    """The best settings in a grid, and what they give.

    Attributes:
        model: The best candidate, fitted on all the rows.
        settings: Its point of the grid.
        comparison: The scores that it was chosen by, which flatter it.
        test: Its scores on rows that played no part in the choice.
        test_scores: The same by each metric of `comparison`, as `test_baseline` is the baseline's.
        held_back: The positions of those rows. Empty if test rows were given.
        tested_model: What `test` is of: `model`, or the same settings without `held_back`.
    """

    model: TextClassifier
    settings: dict[str, Any]
    comparison: Comparison = field(repr=False)
    test: Evaluation = field(repr=False)
    test_scores: dict[str, float]
    test_baseline: dict[str, float] = field(repr=False)
    held_back: list[int] = field(repr=False)
    tested_model: TextClassifier = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The settings and all the scores."""
        names = "settings", "test", "test_scores", "test_baseline"
        plain = {name: getattr(self, name) for name in names}
        return plain | {"comparison": self.comparison.to_dict()}

    def save_settings(self, path: StrPath) -> None:
        """Write all the model's settings as TOML, for `from_toml` and `--config`."""
        text = as_toml(self.model)
        with atomic_write(path) as file:
            file.write(text.encode())


def tune(
    model: Any,
    grid: Grid,
    texts: Any,
    labels: Any,
    *,
    test: tuple[Any, Any] | None = None,
    tries: int | None = None,
    folds: int = FOLDS,
    metric: str = "accuracy",
    positive: Any = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Tuning:
    """Find the settings that do best in folds. The other arguments are those of `compare`.

    Args:
        model: What the grid's settings go on top of: a `TextClassifier`, which is not changed,
            a preset's name or a dict of settings.
        grid: The values to try for each setting, such as `classifier__C`; or a list of such dicts.
        test: `(texts, labels)` to test the winner on. Without it, a fifth of the rows is held back.
        tries: Try only this many points, at random. Values may then be SciPy distributions.
    """
    judge = checked_judge(metric, positive, random_state, n_jobs)
    points = points_of(grid, tries, judge.random_state)
    base = as_model(model)
    models, n_jobs = models_of(base, points, n_jobs), n_jobs or base.n_jobs
    everything = choosing = Examples.for_training(models, texts, labels)
    if test is None:
        fifths = filled_folds(everything, HOLD_BACK_ONE_IN, judge.random_state)
        kept, held = next(split_by_fold(fifths))
        choosing, testing, held_back = everything.take(kept), everything.take(held), held.tolist()
    else:
        testing, held_back = Examples.for_testing(everything.intakes, test), []
        if testing.targets.multilabel and not everything.targets.multilabel:
            raise DataError("The test rows have lists of labels, but the training rows have not.")
    comparison = in_folds(models, choosing, folds, judge, n_jobs, weigh=False)
    comparison.notes.extend(note_overlap(choosing, testing))
    best = comparison.best

    def fitted_on(examples: Examples) -> TextClassifier:
        return unfitted(models[best]).fit(examples.rows(best), labels_of(examples.targets))

    tested = fitted_on(choosing)
    split = Split.end_to_end(choosing.targets, testing.targets, weighs=False)
    answers = Answers.pool([score_as_it_is(best, tested, testing.rows(best), split)])
    verdict = judge.rank({best: answers}, 0)
    return Tuning(
        model=fitted_on(everything) if held_back else tested,
        settings=points[best],
        comparison=comparison,
        test=answers.evaluation,
        test_scores=verdict.results[best].mean,
        test_baseline=verdict.baseline,
        held_back=held_back,
        tested_model=tested,
    )
