"""What the model promised in training, and whether it kept to that."""

from collections.abc import Iterable, Iterator

from shiwake.evaluation.promise_text import format_promise
from shiwake.evaluation.promises import PrecisionThreshold
from shiwake.evaluation.thresholds import format_threshold
from shiwake.experiments.evaluating import format_trial
from shiwake.reports.elements import Html, tag
from shiwake.reports.markup import Quoter, in_english, section, table
from shiwake.reports.subject import Subject
from shiwake.reports.translation import _


def promise(subject: Subject, quote: Quoter) -> Html:
    if not (subject.model and (promised := subject.model.promise_)):
        return Html()
    headings = [_("Promise"), _("Threshold"), _("On held-out rows")]
    columns = [_terms(promised, quote), _thresholds(promised), _results(promised)]
    details: dict[str, Iterable[str]] = {_("On held-out rows"): format_promise(promised)}
    if subject.scored and "promise" in subject.scored.scores:
        headings.append(_("On these rows"))
        columns.append(_results(subject.scored.scores["promise"]))
        details[_("On these rows")] = format_trial(subject.scored.scores)
    final = subject.final_model
    if final and final is not subject.model and final.promise_:
        details[_("The final model")] = format_promise(final.promise_)
    parts = [table(headings, zip(*columns, strict=True))]
    for title, lines in details.items():
        items = (tag("li", quote.masker.mask(line)) for line in lines)
        parts += [tag("h3", title), in_english("ul.summary", *items)]
    lead = _("The model leaves the rows below its threshold to a person.")
    return section("promise", _("The model's promise"), lead, *parts)


def _terms(promised: PrecisionThreshold, quote: Quoter) -> Iterator[str]:
    if promised["precision"]:
        yield _("Precision of {target:g}%", target=100 * promised["precision"])
    for each in promised["labels"]:
        values = {"target": 100 * each["target"], "label": quote(each["label"])}
        if each["measure"] == "precision":
            yield _("Precision of {target:g}% for {label}", **values)
        else:
            yield _("Recall of {target:g}% for {label}", **values)
    yield _("Rows accepted")


def _thresholds(promised: PrecisionThreshold) -> list[str]:
    overall = [promised["min_confidence"]] if promised["precision"] else []
    own = [each["threshold"] for each in promised["labels"]]
    return [*(_(format_threshold(each)) for each in overall + own), ""]


def _results(result: PrecisionThreshold) -> list[str]:
    overall = [result["achieved"]] if result["precision"] else []
    shares = [*overall, *(each["achieved"] for each in result["labels"]), result["accepted"]]
    return ["–" if share is None else f"{share:.1%}" for share in shares]
