"""Teaching a pipeline: all the rows at once, or a few more."""

from typing import Literal

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.batch import Batch
from shiwake.data.labels import Targets, sorted_classes
from shiwake.data.rows import Rows
from shiwake.errors import DataError, SettingsError
from shiwake.evaluation.metrics import measure
from shiwake.evaluation.thresholds import fit_threshold
from shiwake.pipeline.calibration import FEWEST_ROWS, Assessment
from shiwake.pipeline.pipeline import HeldOut, Pipeline
from shiwake.training.folds import (
    ENOUGH_FOR_A_PROMISE,
    ENOUGH_HELD_OUT,
    NEVER,
    assign_enough_folds,
    assign_folds,
)
from shiwake.training.validation import fit_with_folds


def train(
    pipeline: Pipeline,
    config: PipelineConfig,
    batch: Batch,
    targets: Targets,
    weights: Array | None,
    validate: bool | Literal["all"],
    precision: float | None,
) -> None:
    learner, seed = pipeline.learner, config.factory.random_state
    folds = np.full(len(batch), NEVER)
    if validate == "all":
        folds = assign_folds(batch.fingerprints.tolist(), targets, seed)
    elif validate:
        enough = ENOUGH_FOR_A_PROMISE if precision else ENOUGH_HELD_OUT
        enough = 1 if learner.classifier.trait("costly", False) else enough
        folds = assign_enough_folds(batch.fingerprints.tolist(), targets, seed, enough)
    if weights is not None:
        folds[weights == 0] = NEVER
    held_out, scores = fit_with_folds(learner, config, batch, targets, weights, folds)
    learner.name_features()
    pipeline.counts, pipeline.rows = targets.counts(), len(batch)
    pipeline.forget_calibration(targets)
    truth = targets.truth[held_out]
    assessment = calibrate(pipeline, scores, truth, None if weights is None else weights[held_out])
    if precision:
        set_threshold(pipeline, precision, truth, assessment, batch.fingerprints[held_out])
    if validate == "all" and len(truth):
        pipeline.held_out = HeldOut(held_out, assessment)


def calibrate(pipeline: Pipeline, scores: Array, truth: Array, weights: Array | None) -> Assessment:
    """Learn what the scores of held-out rows have to teach, and say how those rows fared."""
    pipeline.calibrated = len(truth) >= FEWEST_ROWS and bool((truth != truth[0]).any())
    if pipeline.calibrated:
        pipeline.calibration = pipeline.calibration.fit(scores, truth, weights)
    assessment = pipeline.calibration.assess(scores, np.ones(len(truth)))
    if len(truth):
        pipeline.validation = measure(truth, assessment, pipeline.classes.tolist())
    return assessment


def set_threshold(
    pipeline: Pipeline, precision: float, truth: Array, assessed: Assessment, fingerprints: Array
) -> None:
    """Copies of a row are right or wrong together, so only the first is evidence."""
    _, firsts = np.unique(fingerprints, return_index=True)
    labels = pipeline.classes.tolist()
    pipeline.promise = fit_threshold(float(precision), truth[firsts], assessed.take(firsts), labels)


def check_can_learn_more(pipeline: Pipeline) -> None:
    if obstacle := pipeline.learner.obstacle_to_partial_fit:
        raise SettingsError(
            f"This model cannot learn a few rows at a time, because of its {obstacle}. "
            "Train it anew on all the rows, as in `shiwake train OLD NEW -o MODEL`. "
            'Models of preset="incremental" or "streaming" can go on learning.'
        )


def learn_more(
    pipeline: Pipeline, rows: Rows, targets: Targets, weights: Array | None, n_jobs: int | None
) -> None:
    check_can_learn_more(pipeline)
    if targets.multilabel or pipeline.form != "single":
        raise DataError(
            "Learning a few rows at a time takes one label a row. For lists of labels, "
            "train on all the rows at once, with another preset if they are many."
        )
    learner = pipeline.learner
    learner.check(weighted=weights is not None)
    classes = sorted_classes([*pipeline.classes.tolist(), *targets.classes.tolist()])
    batch = pipeline.analyzer.analyze(rows, n_jobs)
    inputs = learner.inputs(batch, learner.learn_blocks(batch, targets, "partial_fit"))
    learner.predictor.teach("partial_fit", inputs, targets.labels, weights=weights)
    pipeline.remember(batch)
    counts = np.zeros(len(classes), np.int64)
    counts[np.searchsorted(classes, pipeline.classes)] += pipeline.counts
    counts[np.searchsorted(classes, targets.classes)] += targets.counts()
    pipeline.classes, pipeline.counts, pipeline.rows = classes, counts, pipeline.rows + len(rows)
    if not pipeline.calibrated:
        pipeline.forget_calibration(targets)  # Its limit on confidence rises with the rows.
