"""The top of the page: what it is about, which candidate to choose, and the main scores."""

from collections.abc import Iterator, Mapping
from typing import Any

from shiwake.evaluation.metrics import Evaluation, format_probability_metrics
from shiwake.evaluation.unknown_labels import format_unknown_labels
from shiwake.experiments.conclusions import Wording, format_changes, format_choice
from shiwake.experiments.evaluating import format_overlap
from shiwake.reports.elements import Html, tag
from shiwake.reports.markup import Quoter, facts, files_of, notes, table
from shiwake.reports.subject import Subject
from shiwake.reports.translation import _, quantity, sentences


def wording(quote: Quoter) -> Wording:
    return Wording(_, quantity, lambda name: tag("b", quote(name)))


def about(subject: Subject, quote: Quoter) -> Html:
    known: dict[str, str] = {}
    if model := subject.final_model:
        known[_("Model")] = sentences(_describe(subject, model.describe(1), quote))
    files = [*subject.provenance.sources]
    if subject.scored and subject.scored.data:
        files += subject.scored.data.files
    if files:
        known[_("Data")] = files_of(files, quote)
    return facts(known)


def _describe(subject: Subject, description: Mapping[str, Any], quote: Quoter) -> Iterator[str]:
    if file := subject.provenance.model_file:
        yield tag("b", files_of([file], quote))
    classifier = description["classifier"]["name"]
    features = " + ".join(dict.fromkeys(each["name"] for each in description["vectorizers"]))
    if features:
        yield _("{classifier} on {features}.", classifier=classifier, features=features)
    else:
        yield _("{classifier}.", classifier=classifier)
    labels = quantity(len(description["labels"]), "label")
    rows = quantity(description["rows"], "row")
    yield _("It learned {labels} from {rows}.", labels=labels, rows=rows)
    if not description["calibrated"]:
        yield _("It is not calibrated.")


def choice(subject: Subject, quote: Quoter) -> Html:
    if not (comparison := subject.comparison):
        return Html()
    first, *rest = format_choice(comparison.standing(), wording(quote))
    rest += format_changes(comparison.changes, wording(quote))
    return tag("section", tag("p.choice", first), tag("p", sentences(rest)), id="choice")


def headline(subject: Subject, quote: Quoter) -> Html:
    if not (scores := subject.scores):
        return tag("p.lead", _("No rows were held out or given, so there are no scores."))
    low, high = scores["accuracy_interval"]
    multilabel = subject.model and subject.model.multilabel_
    cards = [
        (
            _("Exact matches") if multilabel else _("Accuracy"),
            f"{scores['accuracy']:.1%}",
            _("95% interval {low:.1%} to {high:.1%}", low=low, high=high),
        ),
        (_("Baseline"), f"{scores['baseline']:.1%}", _("the commonest answer")),
        (_("Macro F1"), f"{scores['macro_f1']:.3f}", _("micro F1 {f1:.3f}", f1=scores["micro_f1"])),
        (_("Calibration error"), f"{scores['calibration_error']:.3f}", _("0 is perfect")),
    ]
    drawn = (
        tag("div", tag("dt", name), tag("dd.big", value), tag("dd", remark))
        for name, value, remark in cards
    )
    others = format_probability_metrics(scores)
    return tag(
        "section",
        tag("p.lead", sentences(_source(subject, scores, quote))),
        tag("p.alert", sentences(_doubts(subject, scores))),
        tag("dl.cards", *drawn),
        tag("ul.fields", *(tag("li", tag("span", _(name), ": "), x) for name, x in others)),
        _levels(scores),
        id="headline",
    )


def _source(subject: Subject, scores: Evaluation, quote: Quoter) -> Iterator[str]:
    """Whose scores they are, and on which rows."""
    comparison, tuning, rows = subject.comparison, subject.tuning, quantity(scores["rows"], "row")
    if not comparison:
        if subject.scored:
            yield _("Scored on {rows}.", rows=rows)
        else:
            yield _("Scored on {rows} held out from training.", rows=rows)
        return
    best = tag("b", quote(comparison.best))
    if tuning and _are_same(scores, tuning.test):
        yield _(
            "These are the scores of {best} on {rows} that played no part in the choice, "
            "so they are the ones to expect.",
            best=best,
            rows=rows,
        )
        if tuning.held_back:
            yield _("The final model then learned from these rows too.")
        return
    if _are_same(scores, comparison.results[comparison.best].evaluation):
        yield _("These are the scores of {best} on all {rows} compared.", best=best, rows=rows)
    elif subject.provenance.is_best:
        yield _(
            "These are the scores of {best} on {rows} of those compared, which it did not learn.",
            best=best,
            rows=rows,
        )
    else:
        yield _("These are the scores of the model above, on {rows} given with it.", rows=rows)
        return
    if len(comparison.results) > 1:
        yield _("The same rows served to choose it, so they may flatter it.")


def _are_same(one: Evaluation, other: Evaluation) -> bool:
    """Whether they are of the same answers to the same rows, as far as counts can tell."""

    def counts(scores: Evaluation) -> dict[Any, tuple[float, ...]]:
        return {x["label"]: (x["rows"], x["precision"], x["recall"]) for x in scores["classes"]}

    return counts(one) == counts(other)


def _doubts(subject: Subject, scores: Evaluation) -> Iterator[str]:
    yield from format_overlap(scores, _)
    is_given = not (subject.tuning or subject.provenance.is_best)
    if subject.scored and is_given and subject.scored.model.pipeline_.fingerprints is None:
        yield _(
            "The model does not remember which rows it was trained on, "
            "and any among these flatter the scores."
        )


def _levels(scores: Evaluation) -> Html:
    rows = [
        (
            _("Level {level}", level=each["level"]),
            f"{each['rows']:,}",
            f"{each['accuracy']:.1%}",
            "{:.1%}–{:.1%}".format(*each["accuracy_interval"]),
            f"{each['macro_f1']:.3f}",
        )
        for each in scores.get("levels", ())
    ]
    headings = ["", _("Rows"), _("Accuracy"), _("95% interval"), _("Macro F1")]
    return table(headings, rows) if rows else Html()


def all_notes(subject: Subject, description: Mapping[str, Any] | None, quote: Quoter) -> Html:
    scores: Mapping[str, Any] = subject.scores or {}
    lines = [
        *format_unknown_labels(scores.get("unknown_labels", [])),
        *subject.provenance.notes,
        *(subject.scored.data.notes if subject.scored and subject.scored.data else ()),
        *(subject.comparison.notes if subject.comparison else ()),
        *(description["notes"] if description else ()),
    ]
    return notes(lines, quote)
