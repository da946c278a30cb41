"""The page, with its tables of labels. The larger sections have modules of their own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from shiwake._util.files import StrPath, atomic_write
from shiwake.errors import SettingsError
from shiwake.evaluation.metrics import (
    Evaluation,
    weakest_first,
)
from shiwake.experiments import Comparison, Tuning
from shiwake.experiments.evaluating import EvaluationOnTest
from shiwake.model import TextClassifier
from shiwake.registry import default_registry
from shiwake.reports import candidates, confusion, curves, headline
from shiwake.reports.elements import Html, concat, tag
from shiwake.reports.markup import Quoter, collapsed, document, section, table
from shiwake.reports.masking import piece_detector
from shiwake.reports.mistakes import mistakes
from shiwake.reports.promise import promise
from shiwake.reports.scored_rows import ScoredRows
from shiwake.reports.subject import Provenance, Subject
from shiwake.reports.translation import _, quantity, speaking

WORDS = 10
OPEN_ROWS = 20
MOST_LABELS_LISTED = 1_000


def write_page(
    path: StrPath,
    model: TextClassifier | None = None,
    texts: Any = None,
    labels: Any = None,
    comparison: Comparison | Tuning | None = None,
    *,
    language: str | None,
    provenance: Provenance | None = None,
) -> EvaluationOnTest | None:
    """As `report`, with what a command can add."""
    tuning = None
    if isinstance(comparison, Tuning):
        tuning, comparison = comparison, comparison.comparison
        model = model or tuning.tested_model
    if model is None and comparison is None:
        raise SettingsError("A report needs a model, a comparison, or both.")
    if not (isinstance(model, TextClassifier | None) and isinstance(comparison, Comparison | None)):
        raise SettingsError(
            "A report takes a TextClassifier as model=, and what compare or tune gives as "
            "comparison=."
        )
    scored = None
    with speaking(language), atomic_write(path) as file:
        if texts is not None or labels is not None:
            if model is None or texts is None:
                raise SettingsError("To score rows, a report needs a model, texts and labels.")
            scored = ScoredRows.of(model, texts, labels)
        subject = Subject(model, scored, comparison, tuning, provenance or Provenance())
        file.write(document(_("shiwake report"), *_sections(subject)).encode())
    return scored.scores if scored else None


def _sections(subject: Subject) -> Iterator[Html]:
    model, scored = subject.model, subject.scored
    registry = (model and model.registry) or default_registry()
    quote = Quoter(registry, scored.rows if scored else [])
    description = model.describe(WORDS) if model else None
    yield headline.about(subject, quote)
    yield headline.choice(subject, quote)
    yield headline.headline(subject, quote)
    yield promise(subject, quote)
    if comparison := subject.comparison:
        yield candidates.comparison_table(comparison, quote)
        yield candidates.probability_table(comparison, quote)
    yield headline.all_notes(subject, description, quote)
    if scores := subject.scores:
        yield confusion.confusions(scores, scored, quote)
        yield _class_table(scores, quote)
        yield curves.confidence(scores, scored)
    if model and description and description["strongest"]:
        yield _word_table(description["strongest"], _word_filter(model, scored, quote), quote)
    if scored:
        yield mistakes(scored, quote)


def _class_table(scores: Evaluation, quote: Quoter) -> Html:
    rows = [
        (
            quote(each["label"]),
            f"{each['rows']:,}",
            *(f"{each[measure]:.3f}" for measure in ("precision", "recall", "f1")),
            tag("span.bar", style=f"--share:{each['f1']:.0%}"),
        )
        for each in weakest_first(scores["classes"])
    ]
    headings = [_("Label"), _("Rows"), _("Precision"), _("Recall"), "F1", ""]
    return section("labels", _("Labels"), _("The weakest come first."), _by_label(headings, rows))


def _word_filter(
    model: TextClassifier, scored: ScoredRows | None, quote: Quoter
) -> Callable[[str], bool]:
    """Tells which words may be shown. A model that does not mask has learned pieces of details."""
    if not quote.masker.unused_by(model.pipeline_.analyzer):
        return lambda word: True
    is_piece = piece_detector(scored.rows if scored else [], quote.masker)
    return lambda word: not is_piece(word)


def _word_table(
    entries: Sequence[Mapping[str, Any]], may_show: Callable[[str], bool], quote: Quoter
) -> Html:
    def words(entry: Mapping[str, Any]) -> Iterator[Html]:
        return map(quote, filter(may_show, map(quote.masker.mask, entry["words"])))

    rows = [(quote(each["label"]), tag("div.words", *words(each))) for each in entries]
    lead = _("What speaks most for each label, as the model knows it.")
    return section(
        "words", _("Strongest words"), lead, _by_label([_("Label"), _("Words")], rows, "prose")
    )


def _by_label(headings: list[str], rows: Sequence[Sequence[str]], kind: str = "figures") -> Html:
    """A table whose first rows are open, and whose others are collapsed."""
    if len(rows) <= 1.5 * OPEN_ROWS:
        return table(headings, rows, kind)
    more = rows[OPEN_ROWS:MOST_LABELS_LISTED]
    summary = quantity(len(more), "more label")
    if rows[MOST_LABELS_LISTED:]:
        summary += _(" ({count:,} others are left out)", count=len(rows) - MOST_LABELS_LISTED)
    first = table(headings, rows[:OPEN_ROWS], kind)
    return concat([first, collapsed(summary, table(headings, more, kind))])
