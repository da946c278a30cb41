"""What a comparison shows, in words that the terminal and the reports share."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from shiwake._util.wording import counted
from shiwake.experiments.changes import Changes

NAMES_SHOWN = 3


class Wording(NamedTuple):
    """How to fill in a sentence, count a noun and quote a name. A report translates as it does."""

    sentence: Callable[..., str] = str.format
    quantity: Callable[[int, str], str] = counted
    quote: Callable[[str], str] = str


PLAIN = Wording()


class Standing(NamedTuple):
    """The best candidate, and the others: level with it, behind within chance, and truly behind."""

    best: str
    metric_name: str
    score: float
    beats_baseline: bool
    tied: list[str]
    close: list[str]
    behind: list[str]


def format_choice(standing: Standing, wording: Wording = PLAIN) -> Iterator[str]:
    """Which candidate to choose, and whether its lead is real."""
    _, quantity, quote = wording
    best, metric_name, score, beats_baseline, tied, close, behind = standing
    facts = {"best": quote(best), "metric": _(metric_name), "score": score}
    if not beats_baseline:
        yield _(
            "By {metric}, no candidate is worth choosing: {best} scores {score:.3f}, which is "
            "no better than the baseline of giving every row one answer.",
            **facts,
        )
    elif not (tied or close or behind):
        yield _("{best} is the only candidate. Its {metric} is {score:.3f}.", **facts)
    else:
        yield _("Choose {best}. In the comparison, its {metric} is {score:.3f}.", **facts)

    if tied:
        yield _("It ties with {names}, and was listed first.", names=_names(tied, wording))
    if close:
        yield _("Its lead over {names} may be chance.", names=_names(close, wording))
    if behind and (tied or close or len(behind) == 1):
        yield _("Its lead over {names} is real (p below 0.05).", names=_names(behind, wording))
    elif behind:
        others = quantity(len(behind), "other candidate")
        yield _("Its lead over the {others} is real (p below 0.05).", others=others)
    if (tied or close) and beats_baseline:
        yield _("Where no lead is shown, speed or size may decide.")


def format_scoring(
    n_rows: int, folds: int, positive: str | None, wording: Wording = PLAIN
) -> Iterator[str]:
    """Which rows and labels the scores are of."""
    _, quantity, quote = wording
    rows = quantity(n_rows, "row")
    if folds:
        yield _("Scored on {rows} in {folds} folds.", rows=rows, folds=folds)
    else:
        yield _("Scored on {rows} of test data.", rows=rows)
    if positive is None:
        yield _("Precision, recall and F1 are means over the labels.")
    else:
        label = quote(positive)
        yield _("Precision, recall and F1 are of the label {label}.", label=label)


def format_changes(changes: list[Changes], wording: Wording = PLAIN) -> Iterator[str]:
    _, quantity, quote = wording
    for each in changes:
        yield _(
            "Against {old}, {new} fixed {fixed} and broke {broke:,}.",
            old=quote(each.old),
            new=quote(each.new),
            fixed=quantity(len(each.fixed), "row"),
            broke=len(each.broke),
        )


def _names(names: list[str], wording: Wording) -> str:
    _, quantity, quote = wording
    first, *rest = map(quote, names[:NAMES_SHOWN])
    if more := names[NAMES_SHOWN:]:
        rest.append(quantity(len(more), "other candidate"))
    for name in rest[:-1]:
        first = _("{first}, {second}", first=first, second=name)
    return _("{first} and {second}", first=first, second=rest[-1]) if rest else first
