"""Sentences about a model's validation."""

from collections.abc import Iterator

import shiwake
from shiwake._util.wording import counted
from shiwake.cli.advice import LOW_PRECISION, how_to_improve, routable
from shiwake.cli.terminal import say, warn
from shiwake.errors import DataError
from shiwake.evaluation.metrics import format_accuracy, format_levels
from shiwake.evaluation.promise_text import format_out_of_reach, format_promise


def format_verdict(model: shiwake.TextClassifier) -> Iterator[str]:
    """How good a model is, and what it can route."""
    scores = model.validation_
    if scores is None:
        yield _why_unmeasured(model)
        return
    low, high = scores["accuracy_interval"]
    right = "gets every label right" if model.multilabel_ else "is right"
    yield (
        f"The model {right} on {scores['accuracy']:.1%} of "
        f"{counted(scores['rows'], 'held-out row')} (95% interval {low:.0%} to {high:.0%}). "
        f"Always giving the commonest answer gets {scores['baseline']:.1%}."
    )
    yield from (f"{name}: {figures}." for name, figures in format_levels(scores))
    if model.promise_:
        yield from format_promise(model.promise_)
    elif routed := routable(scores):
        yield (
            f"It can route about {routed['accepted']:.0%} of rows "
            f"at {routed['precision']:.0%} precision."
        )
    else:
        yield f"It cannot yet route rows at {LOW_PRECISION:.0%} precision."


def format_validation(model: shiwake.TextClassifier) -> list[str]:
    """Say how well a model did on the training rows that were held out from it."""
    scores, multilabel = model.validation_, model.multilabel_
    if scores is None:
        return [_why_unmeasured(model)]
    measure = "Exact matches" if multilabel else "Accuracy"
    micro = f", micro F1 {scores['micro_f1']:.3f}" if multilabel else ""
    return [
        f"{measure} on {counted(scores['rows'], 'held-out row')}: {format_accuracy(scores)}.",
        *(f"{name}: {figures}." for name, figures in format_levels(scores)),
        f"Macro F1 is {scores['macro_f1']:.3f}{micro}. "
        f"Always giving the commonest answer gets {scores['baseline']:.1%} right.",
    ]


def _why_unmeasured(model: shiwake.TextClassifier) -> str:
    if not model.pipeline_.rows:
        return "No row had a label, so the accuracy is unmeasured."
    if not model.validate:
        return "Validation was turned off, so the accuracy is unknown."
    if model.pipeline_.calibrated:
        return "It has been updated since it was measured. Use evaluate on new rows."
    return "There were too few rows to hold any out, copies aside, so the accuracy is unknown."


def warn_if_no_fingerprints(model: shiwake.TextClassifier, consequence: str) -> None:
    if model.pipeline_.fingerprints is None:
        warn(f"The model does not remember which rows it was trained on, {consequence}.")


def report_threshold(model: shiwake.TextClassifier) -> None:
    if model.promise_:
        say(*format_promise(model.promise_))


def require_promise(model: shiwake.TextClassifier) -> None:
    """Raise if a promise is out of reach, so that no old model is replaced."""
    if out_of_reach := format_out_of_reach(model.promise_, consequences=False):
        raise DataError(f"{out_of_reach} No model was saved. Next: {how_to_improve(model)}")
