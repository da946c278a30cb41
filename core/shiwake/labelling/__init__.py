"""Finding wrong labels, and choosing what to label next. The machinery loads on first use."""

from collections.abc import Iterable
from typing import Any

from shiwake.labelling.findings import Audit, Suspect

__all__ = ["Audit", "Suspect", "audit", "suggest"]


def audit(texts: Any, labels: Any, model: Any = None, *, groups: Any = None) -> Audit:
    """List the rows whose labels are in doubt, worst first.

    Each row is judged by a model that has not learned from it.

    Args:
        model: The settings to learn with: a `TextClassifier`, which is not changed, a preset's
            name or a dict.
        groups: As in `TextClassifier.fit`. No row is then judged by the others of its group.
    """
    from shiwake.labelling import auditing

    return auditing.audit(texts, labels, model, groups)


def suggest(model: Any, texts: Any, n: int = 100, *, skip: Iterable[int] = ()) -> list[int]:
    """The positions of up to `n` texts that are most worth labelling next.

    None is blank, a near copy of another, or one that the model has learned from.

    Args:
        model: A fitted `TextClassifier`, whose close calls are chosen. With None, or with settings
            that have learned nothing, the rows are a varied first batch.
        skip: The positions of rows that have a label already. Their copies are passed over too.
    """
    from shiwake.labelling import choosing

    return choosing.suggest(model, texts, n, skip)
