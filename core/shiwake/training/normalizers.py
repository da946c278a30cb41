"""Fitting the text normalizers, and choosing among those that the preset left optional."""

from dataclasses import replace
from math import sqrt

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import watch_progress
from shiwake._util.wording import Detail
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import STAGES
from shiwake.contracts.presets import OptionalNormalizer
from shiwake.data.labels import check_enough
from shiwake.data.rows import Rows
from shiwake.data.training_set import TrainingSet
from shiwake.errors import DataError
from shiwake.evaluation.holdout import Holdout
from shiwake.evaluation.splits import Splits
from shiwake.pipeline.analysis import Analyzer
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.cross_validation import CrossValidation

SAMPLE_ROWS, SAMPLE_CHARACTERS, FEWEST_SAMPLED = 2_000, 300_000, 200
MOST_LABELS = 16
"""Of multi-label data, the trial takes only so many of the commonest labels."""
STANDARD_ERRORS = 1.5
"""A gain must be so clear. Picking the luckier of two equals would flatter the accuracy."""


def fit_normalizers(
    pipeline: Pipeline,
    config: PipelineConfig,
    cache: StageCache,
    data: TrainingSet | Rows,
    holdout: Holdout,
    rows: Rows | None = None,
) -> None:
    """Without labels, nothing can show that an optional normalizer helps, so none is used.

    `rows` are those that the normalizers learn from, if there are more than the data's.
    """
    rows = rows or (data if isinstance(data, Rows) else data.rows)

    def fit() -> tuple[Analyzer, list[str]]:
        chosen, notes = [], list[str]()
        for optional in config.optional_normalizers:
            if isinstance(data, Rows):
                break
            normalizer = config.factory.make("normalizer", optional.normalizer)
            helps, finding = _try(optional, config, data, holdout)
            chosen += [normalizer] * helps
            verdict = "is used" if helps else "was left out"
            notes.append(Detail(f"{optional.purpose} The {normalizer} {verdict}: {finding}."))
        return pipeline.analyzer.with_fitted_normalizers(rows, chosen), notes

    pipeline.analyzer, notes = cache.fit_normalizers(config, rows, fit)
    pipeline.notes += notes


def _try(
    optional: OptionalNormalizer, config: PipelineConfig, data: TrainingSet, holdout: Holdout
) -> tuple[bool, str]:
    """Whether it helps a quick model on a sample of the rows, and the evidence in words."""
    try:
        with watch_progress(None):
            used, unused = _right_with_and_without(optional, config, data, holdout)
    except DataError:  # The sample has too few rows or labels to learn from.
        used = unused = np.empty(0, bool)
    if not len(used):
        return False, "there are too few rows to try it on"
    won, lost = int((used & ~unused).sum()), int((unused & ~used).sum())
    helps = won - lost > STANDARD_ERRORS * sqrt(won + lost)
    finding = (
        f"a quick trial on {len(used):,} held-out rows got {used.mean():.0%} right with it, "
        f"and {unused.mean():.0%} without"
    )
    return helps, finding + (", which may be chance" if won > lost and not helps else "")


def _right_with_and_without(
    optional: OptionalNormalizer, config: PipelineConfig, data: TrainingSet, holdout: Holdout
) -> tuple[Array, Array]:
    """Whether the best label of each held-out row is right. Both models have the same folds."""
    sample = _sample(data, config.settings.random_state)
    rows, (targets, _) = Rows(data.rows.take(sample)), data.targets.take(sample).present()
    if targets.multilabel:
        targets = targets.commonest(MOST_LABELS)
    check_enough(targets.classes, multilabel=targets.multilabel)
    own = dict.fromkeys([*STAGES, "fields", "language", "precision", "recall"])
    own["classifier"] = optional.trial_classifier
    settings = replace(config.settings, preset=optional.trial_preset, validate=True, **own)
    trial = PipelineConfig(settings, rows, len(targets.classes))
    holdout = holdout.take(sample, nested=True)
    splits: Splits | None = None
    right = np.full((2, len(rows)), -1)
    for its_right, first in zip(right, ([optional.normalizer], []), strict=True):
        pipeline, cache = Pipeline.unfitted(trial, trial.schema()), StageCache()
        added = [trial.factory.make("normalizer", spec) for spec in first]
        pipeline.analyzer = pipeline.analyzer.with_fitted_normalizers(rows, added)
        batch = cache.analyze(pipeline, trial, rows)
        validator = CrossValidation(trial, batch, targets, None, holdout)
        pipeline.form, pipeline.classes = targets.form, targets.classes
        splits = splits or validator.splits(pipeline)
        scored, scores = validator.fit(pipeline, cache, splits)
        its_right[scored] = targets.take(scored).has(scores.argmax(axis=1))
        its_right[~splits.evidence] = -1
    used, unused = right[:, (right >= 0).all(axis=0)].astype(bool)
    return used, unused


def _sample(data: TrainingSet, seed: int | None) -> Array:
    order = np.random.default_rng(seed).permutation(len(data.rows))
    order = (order if data.weights is None else order[data.weights[order] > 0])[:SAMPLE_ROWS]
    characters = np.cumsum([len(data.rows[row]) for row in order.tolist()])
    return np.sort(order[: max(FEWEST_SAMPLED, int((characters <= SAMPLE_CHARACTERS).sum()))])
