"""Choosing between a preset's vectorizers and its cheaper ones, by a trial on a sample."""

from dataclasses import replace

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import watch_progress
from shiwake._util.wording import Detail
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.batch import Batch
from shiwake.data.labels import Targets
from shiwake.errors import DataError
from shiwake.evaluation.holdout import Holdout
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cross_validation import CrossValidation

SAMPLE_ROWS = 16_000
"""Half are learned from, and half are scored."""
LEAST_GAIN = 0.02
"""More features gain less on all the rows than on a sample, so a slight gain is not worth it."""


def choose_vectorizers(
    pipeline: Pipeline,
    config: PipelineConfig,
    batch: Batch,
    targets: Targets,
    weights: Array | None,
) -> PipelineConfig:
    """The configuration to train with. The pipeline gets a note on the trial."""
    if config.preset.cheaper_vectorizer is None or config.settings.vectorizer is not None:
        return config
    rows = np.arange(len(batch)) if weights is None else np.flatnonzero(weights)
    rows = np.random.default_rng(config.settings.random_state).permutation(rows)[:SAMPLE_ROWS]
    kept, held_out = map(np.sort, np.array_split(rows, 2))
    unvalidated = replace(config.settings, validate=False, precision=None, recall=None)

    def accuracy(*, cheaper: bool) -> float:
        trial = replace(config, settings=unvalidated, cheaper=cheaper)
        validator = CrossValidation(trial, batch, targets, None, Holdout())
        best = validator.score_split(pipeline, kept, held_out).argmax(axis=1)
        return float(targets.take(held_out).has(best).mean())

    try:
        with watch_progress(None):
            with_all, with_fewer = accuracy(cheaper=False), accuracy(cheaper=True)
    except DataError:  # The sample has too few labels to learn from.
        return config
    is_enough = with_all - with_fewer < LEAST_GAIN
    note = (
        f"The costliest features {'were left out' if is_enough else 'are used'}: a quick trial on "
        f"{len(held_out):,} rows got {100 * (with_all - with_fewer):+.1f} points from them."
    )
    pipeline.notes.append(Detail(note))
    return replace(config, cheaper=is_enough)
