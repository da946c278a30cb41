"""One self-contained web page on a model, a comparison, or both."""

from typing import Any

from shiwake._util.files import StrPath
from shiwake.experiments import Comparison, Tuning
from shiwake.experiments.evaluating import EvaluationOnTest
from shiwake.model import TextClassifier


def report(
    path: StrPath,
    model: TextClassifier | None = None,
    texts: Any = None,
    labels: Any = None,
    comparison: Comparison | Tuning | None = None,
    *,
    language: str | None = None,
) -> EvaluationOnTest | None:
    """Write an HTML page of scores, charts and mistakes. It has no script and needs no network.

    Args:
        model: A fitted model. Without texts, its validation scores are shown.
        texts: Rows to score it on. A `Dataset` brings its own labels and row numbers.
        comparison: What `compare` or `tune` gave. The latter brings its own model and scores.
        language: "en" or "ja". If left out, it is the locale's.

    Returns:
        What `evaluate` gives for the texts, if there are any.
    """
    from shiwake.reports.page import write_page

    return write_page(path, model, texts, labels, comparison, language=language)
