"""Promises in words."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from shiwake._util.wording import counted, listed
from shiwake.errors import ShiwakeWarning
from shiwake.evaluation.intervals import wilson_interval
from shiwake.evaluation.promises import LabelPromise, PrecisionThreshold
from shiwake.evaluation.thresholds import format_threshold

FEW_ACCEPTED = 0.5
SHOWN = 5


class OutOfReachWarning(ShiwakeWarning):
    """The held-out rows cannot vouch for a promise."""


def format_out_of_reach(promise: PrecisionThreshold | None, *, consequences: bool = True) -> str:
    """Each part that is out of reach, and perhaps what the model does then. Empty if none is."""
    if promise is None:
        return ""
    parts = []
    if promise["min_confidence"] is None:
        asked = f"precision of {_percent(promise['precision'])}"
        parts.append((asked, "abstains on every row", promise["within_reach"]))
    for each in promise["labels"]:
        if each["threshold"] is None:
            does = "abstains on" if each["measure"] == "precision" else "does not favour"
            parts.append((_asked(each), f"{does} that label", each["within_reach"]))
    sentences = [
        f"A {asked} is out of reach{f', so the model {does}' * consequences}. "
        f"The held-out rows can vouch for {math.floor(1000 * most) / 10}% at most."
        for asked, does, most in parts
    ]
    if any(each["measure"] == "recall" and each["threshold"] for each in promise["labels"]):
        sentences.append("The rows that are taken for a recall count too, so a lower one may help.")
    return " ".join(sentences) if parts else ""


def format_promise(promise: PrecisionThreshold) -> Iterator[str]:
    """What training found."""
    if out_of_reach := format_out_of_reach(promise):
        yield out_of_reach
    if promise["min_confidence"] is None:
        return
    if promise["precision"]:
        yield (
            f"For a precision of {_percent(promise['precision'])}, it abstains below a confidence "
            f"of {format_threshold(promise['min_confidence'])}. "
            f"That {_accepted(promise, 'the held-out rows')}."
        )
    if raised := promise["raised"]:
        own = (f"{one['label']!r} ({format_threshold(one['min_confidence'])})" for one in raised)
        yield f"{counted(len(raised), 'label')} needed a higher threshold: {_first_few(own)}"
    for each in promise["labels"]:
        if each["threshold"] is not None:
            rule = "abstains on that label below a confidence"
            if each["measure"] == "recall":
                rule = "gives that label from a probability"
            yield (
                f"For a {_asked(each)}, it {rule} of {format_threshold(each['threshold'])}. "
                f"That {_achieved(each, 'held-out row')}."
            )
    yield from _shortfalls(promise)


def format_promise_on_test(trial: PrecisionThreshold, rows: int) -> Iterator[str]:
    """Whether the promise was kept on so many test rows."""
    if precision := trial["precision"]:
        asked = _percent(precision)
        if trial["min_confidence"] is None:
            yield f"It abstains on every row, since training found a precision of {asked} too high."
            return
        verdict = _verdict(precision, trial["achieved"], trial["accepted"] * rows)
        yield f"Its threshold for {asked} {_accepted(trial, counted(rows, 'row'))}.{verdict}"
    for each in trial["labels"]:
        if each["threshold"] is None:
            yield f"Training found a {_asked(each)} too high."
        else:
            verdict = _verdict(each["target"], each["achieved"], each["rows"])
            yield f"Its threshold for a {_asked(each)} {_achieved(each, 'row')}.{verdict}"
    yield from _shortfalls(trial)


def _percent(share: Any) -> str:
    return f"{100 * share:g}%"


def _asked(promise: LabelPromise) -> str:
    return f"{promise['measure']} of {_percent(promise['target'])} for {promise['label']!r}"


def _accepted(promise: PrecisionThreshold, rows: str) -> str:
    right = "" if promise["achieved"] is None else f", and {promise['achieved']:.1%} were right"
    coarser = f" ({share:.1%} with a coarser label)" if (share := promise.get("coarser")) else ""
    return f"accepted {promise['accepted']:.1%} of {rows}{coarser}{right}"


def _achieved(promise: LabelPromise, noun: str) -> str:
    achieved, rows = promise["achieved"], counted(promise["rows"], noun)
    if achieved is None:
        return f"had no {noun} to be judged by"
    if promise["measure"] == "recall":
        return f"found {achieved:.1%} of its {rows}"
    return f"gave it to {rows}, and {achieved:.1%} were right"


def _verdict(target: float, achieved: float | None, rows: float) -> str:
    if achieved is None:
        return ""
    _, most = wilson_interval(achieved, rows)
    missed = "missed, by more than chance" if most < target else "missed, within chance"
    return f" The promise was {'kept' if achieved >= target else missed}."


def _first_few(items: Iterable[str]) -> str:
    items = list(items)
    return ", ".join(items[:SHOWN]) + (", ..." if items[SHOWN:] else ".")


def _shortfalls(promise: PrecisionThreshold) -> Iterator[str]:
    if short := promise["short"]:
        worst = (f"{one['label']!r} ({one['precision']:.0%} of {one['rows']:,})" for one in short)
        asked = _percent(promise["precision"])
        yield f"{counted(len(short), 'label')} fell short of {asked}: {_first_few(worst)}"
    if never := promise["never_given"]:
        yield f"No row was accepted as {listed(never, SHOWN)}."
    if promise["accepted"] < FEW_ACCEPTED:
        yield "That leaves most rows to a person."
