"""Sentences about a model's validation."""

from collections.abc import Iterator, Mapping
from typing import Any

import shiwake
from shiwake._util.wording import counted
from shiwake.cli.advice import LOW_PRECISION, how_to_improve, routable
from shiwake.cli.terminal import warn
from shiwake.cli.unchecked import UNMEASURED
from shiwake.errors import DataError
from shiwake.evaluation.metrics import format_levels
from shiwake.evaluation.picked import is_about_picked
from shiwake.evaluation.promise_text import format_out_of_reach, format_promise


def format_verdict(model: shiwake.TextClassifier) -> Iterator[str]:
    """How good a model was on the rows that were held out from it, and what it can route."""
    if scores := model.validation_:
        yield format_rightness(model, scores, "held-out row")
        yield from (f"{name}: {figures}." for name, figures in format_levels(scores))
    else:
        yield _why_unmeasured(model)
    if model.promise_:
        yield from format_promise(model.promise_)
    elif scores:
        yield format_routable(scores)


def format_rightness(model: shiwake.TextClassifier, scores: Mapping[str, Any], noun: str) -> str:
    low, high = scores["accuracy_interval"]
    right = "gets every label right" if model.multilabel_ else "is right"
    return (
        f"The model {right} on {scores['accuracy']:.1%} of {counted(scores['rows'], noun)} "
        f"(95% interval {low:.0%} to {high:.0%}). "
        f"Always giving the commonest answer gets {scores['baseline']:.1%}."
    )


def format_routable(scores: Mapping[str, Any]) -> str:
    if routed := routable(scores):
        share, precision = routed["accepted"], routed["precision"]
        return f"It can route about {share:.0%} of rows at {precision:.0%} precision."
    return f"It cannot yet route rows at {LOW_PRECISION:.0%} precision."


def _why_unmeasured(model: shiwake.TextClassifier) -> str:
    if not model.pipeline_.rows:
        return "No row had a label, so the accuracy is unmeasured."
    if UNMEASURED in model.pipeline_.notes:
        return UNMEASURED
    if not model.validate:
        return "Validation was turned off, so the accuracy is unknown."
    if model.pipeline_.calibrated:
        return "It has been updated since it was measured. Use evaluate on new rows."
    return "There were too few rows to hold any out, copies aside, so the accuracy is unknown."


def warn_if_no_fingerprints(model: shiwake.TextClassifier, consequence: str) -> None:
    if model.pipeline_.fingerprints is None:
        warn(f"The model does not remember which rows it was trained on, {consequence}.")


def require_promise(model: shiwake.TextClassifier) -> None:
    """Raise if a promise is out of reach, so that no old model is replaced."""
    if out_of_reach := format_out_of_reach(model.promise_, consequences=False):
        step = how_to_improve(model, model.validation_)
        warn(*filter(is_about_picked, model.pipeline_.notes))
        raise DataError(f"{out_of_reach} No model was saved. Next: {step}")
