"""Comparing models, and choosing their settings. The machinery loads when it is first used."""

from collections.abc import Mapping, Sequence
from typing import Any

from shiwake.errors import SettingsError
from shiwake.evaluation.folds import FOLDS
from shiwake.experiments.comparison import CandidateResult, Comparison
from shiwake.experiments.tuning import Tuning

__all__ = ["CandidateResult", "Comparison", "Tuning", "compare", "tune"]


def compare(
    candidates: Mapping[str, Any] | Sequence[str],
    texts: Any,
    labels: Any,
    *,
    test: tuple[Any, Any] | None = None,
    groups: Any = None,
    times: Any = None,
    validation: Any = None,
    folds: int = FOLDS,
    metric: str = "accuracy",
    positive: Any = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Score candidates on the same held-out rows, and rank them. None of them is changed.

    Args:
        candidates: By name, each a `TextClassifier`, a preset's name, a dict of settings, or any
            estimator that takes raw texts; or a list of presets. If all are fitted, they are
            scored as they are, on the rows that none has seen. In folds beside unfitted ones, a
            fitted model stands for its settings.
        test: `(texts, labels)` to score on, instead of folds. Fitted models are scored there as
            they are. If all are fitted, `texts` and `labels` go unused, and may be None.
        groups, times, validation: Which rows are held out, as in `TextClassifier.fit`.
        metric: What to rank by: accuracy, balanced_accuracy, precision, recall, f1,
            average_precision, roc_auc, log_loss, or top_2_accuracy (or 3, or 5).
        positive: The one label whose precision, recall and F1 count, instead of the mean of all.
        random_state: The seed of the folds and of the tests. Each candidate keeps its own.
        n_jobs: The number of processes. By default every core is used where that pays.
    """
    from shiwake.experiments import comparing

    ranker = comparing.checked_ranker(metric, positive, random_state, n_jobs)
    holdout = {"groups": groups, "times": times, "validation": validation}
    if test is None:
        return comparing.cross_validate(candidates, texts, labels, folds, ranker, n_jobs, **holdout)
    if any(value is not None for value in holdout.values()):
        raise SettingsError(
            "With test rows, none is held out. Leave out groups, times and validation."
        )
    return comparing.on_test(candidates, texts, labels, test, ranker, n_jobs)


def tune(
    model: Any,
    grid: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    texts: Any,
    labels: Any,
    *,
    test: tuple[Any, Any] | None = None,
    groups: Any = None,
    times: Any = None,
    validation: Any = None,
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
    from shiwake.experiments import comparing, grids, searching

    ranker = comparing.checked_ranker(metric, positive, random_state, n_jobs)
    points = grids.points_of(grid, tries, ranker.random_state)
    holdout = {"groups": groups, "times": times, "validation": validation}
    return searching.search(model, points, texts, labels, test, folds, ranker, n_jobs, **holdout)
