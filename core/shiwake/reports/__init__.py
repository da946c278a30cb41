"""One self-contained web page on a model, a comparison, or both."""

from typing import Any

from shiwake._util.files import StrPath, atomic_write
from shiwake.errors import SettingsError
from shiwake.experiments import Comparison
from shiwake.experiments.evaluating import EvaluationOnTest
from shiwake.model import TextClassifier
from shiwake.reports.translation import speaking


def report(
    path: StrPath,
    model: TextClassifier | None = None,
    texts: Any = None,
    labels: Any = None,
    comparison: Comparison | None = None,
    *,
    language: str | None = None,
) -> EvaluationOnTest | None:
    """Write an HTML page of scores, charts and mistakes. It has no script and needs no network.

    Args:
        model: A fitted model. Without texts, its validation scores are shown.
        texts: Rows to score it on. A `Dataset` brings its own labels and row numbers.
        comparison: What `compare` gave, or the `.comparison` of what `tune` gave.
        language: "en" or "ja". If left out, it is the locale's.

    Returns:
        What `evaluate` gives for the texts, if there are any.
    """
    from shiwake.reports.page import page
    from shiwake.reports.scored_rows import ScoredRows

    if model is None and comparison is None:
        raise SettingsError("A report needs a model, a comparison, or both.")
    if not (isinstance(model, TextClassifier | None) and isinstance(comparison, Comparison | None)):
        raise SettingsError(
            "A report takes a TextClassifier as model=, and what compare gives as comparison=. "
            "What tune gives holds one of each."
        )
    scored = None
    with speaking(language), atomic_write(path) as file:
        if texts is not None or labels is not None:
            if model is None or texts is None:
                raise SettingsError("To score rows, a report needs a model, texts and labels.")
            scored = ScoredRows.of(model, texts, labels)
        file.write(page(model, scored, comparison).encode())
    return scored.scores if scored else None
