"""The rows that annotation tools export: Label Studio's, Prodigy's and spaCy's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from shiwake import Source
from shiwake.plugin import FirstFew, NumberedRow, counted
from shiwake_plugins.readers.nested import Row, dotted_names, find_nested, with_nested_columns

ReadRows = Callable[[Source], Iterator[NumberedRow]]

PRODIGY_ANSWERS = ("accept", "reject", "ignore")
UNANNOTATED_TASK_KEYS = {"id", "data", "meta", "predictions"}


def annotated_rows(read: ReadRows, source: Source) -> Iterator[NumberedRow]:
    """The rows of `read`, with what the annotators decided in the column `label`."""
    export = _Export(read, source)
    rows = ((number, export.interpret(row, number)) for number, row in read(source))
    yield from with_nested_columns(rows, source)
    for reason, numbers in export.unlabelled.items():
        source.warn(
            f"Took no label from {counted(len(numbers), 'row')} {reason} "
            f"({source.unit}{'s' if len(numbers) > 1 else ''} {numbers})."
        )


class _Export:
    def __init__(self, read: ReadRows, source: Source) -> None:
        self._read, self._source = read, source
        self._wants_labels = source.columns.labelled or source.columns.may_be_labelled
        self.unlabelled: dict[str, FirstFew] = defaultdict(FirstFew)

    def interpret(self, row: Row, number: int) -> Row:
        if _is_task(row):
            return self._label_studio(row, number)
        if self._wants_labels and _is_prodigy(row):
            return self._prodigy(row, number)
        if self._wants_labels and _has_cats(row):
            return self._spacy(row)
        return row

    @cached_property
    def _questions(self) -> set[str]:
        """What the annotators were asked anywhere in the file, which takes a pass of its own."""
        notes = list(self._source.notes)
        questions: set[str] = set()
        for _, row in self._read(self._source):
            if _is_task(row):
                questions.update(*map(_answers, _annotations(row)))
            elif _has_cats(row):
                questions.update(row["cats"])
            elif "label" in row or _is_prodigy(row):
                questions.add(str(row.get("label")))
        self._source.notes[:] = notes
        return questions

    def _label_studio(self, task: Row, number: int) -> Row:
        """The task's data, and a column for each question. Predictions are never labels."""
        row: Row = {key: task[key] for key in ["id"] if key in task} | task["data"]
        row |= find_nested(task, dotted_names(self._source))
        if not self._wants_labels:
            return row
        answers = [_answers(annotation) for annotation in _annotations(task)]
        labels = {
            question: self._majority([x[question] for x in answers if question in x], number)
            for question in sorted(self._questions)
        }
        if len(labels) == 1:
            [(question, label)] = labels.items()
            return self._with_label(row, label, question, "annotations")
        return row | labels

    def _majority(self, answers: list[list[Any]], number: int) -> Any:
        votes = Counter(frozenset(map(str, answer)) for answer in answers)
        for answer in answers:
            if 2 * votes[frozenset(map(str, answer))] > len(answers):
                return _one_or_several(answer)
        if answers:
            self.unlabelled["on which the annotators disagree"].append(number)
        return None

    def _prodigy(self, row: Row, number: int) -> Row:
        has_choices = isinstance(row.get("accept"), list)
        if row["answer"] == "accept":
            label = _one_or_several(row["accept"]) if has_choices else row["label"]
        elif row["answer"] == "reject" and not has_choices and len(self._questions) == 1:
            label = f"not {row['label']}"
        else:
            self.unlabelled["whose answer is 'reject' or 'ignore'"].append(number)
            label = None
        return self._with_label(row, label, "accept")

    def _spacy(self, row: Row) -> Row:
        cats = row["cats"]
        label = _one_or_several([name for name, score in cats.items() if score >= 0.5])
        if label is None and len(cats) == 1 == len(self._questions):
            label = f"not {min(cats)}"
        return self._with_label(row, row.get("label", label), "cats")

    def _with_label(self, row: Row, label: Any, *other_names: str) -> Row:
        """The label also goes by the tool's own names for it, if the caller uses one."""
        asked = [name for name in other_names if name in self._source.columns.labels]
        return row | dict.fromkeys(["label", *asked], label)


def _is_task(row: Row) -> bool:
    if not isinstance(row.get("data"), dict):
        return False
    match row.get("annotations", row.get("completions")):
        case [] | [{"result": list()}, *_]:
            return True
    return row.keys() <= UNANNOTATED_TASK_KEYS and "predictions" in row


def _is_prodigy(row: Row) -> bool:
    return row.get("answer") in PRODIGY_ANSWERS and (
        "label" in row or isinstance(row.get("accept"), list)
    )


def _has_cats(row: Row) -> bool:
    cats = row.get("cats")
    return isinstance(cats, dict) and all(isinstance(x, int | float) for x in cats.values())


def _annotations(task: Row) -> list[Row]:
    """Those that were not skipped or, if any is marked as the ground truth, only those."""
    every = task.get("annotations", task.get("completions")) or []
    done = [each for each in every if isinstance(each, dict) and not each.get("was_cancelled")]
    return [each for each in done if each.get("ground_truth")] or done


def _answers(annotation: Row) -> dict[str, list[Any]]:
    """The choices for each question about the whole text. Those about a span are passed over."""
    answers: dict[str, list[Any]] = {}
    results = annotation.get("result")
    for result in results if isinstance(results, list) else []:
        match result:
            case {"value": {"start": _}}:
                continue
            case {"value": {"choices": list(chosen)} | {"taxonomy": list(chosen)}}:
                names = ["/".join(map(str, x)) if isinstance(x, list) else x for x in chosen]
            case {"value": {"rating": rating}}:
                names = [rating]
            case _:
                continue
        answers[str(result.get("from_name", "label"))] = names
    return answers


def _one_or_several(labels: list[Any]) -> Any:
    return labels[0] if len(labels) == 1 else labels or None
