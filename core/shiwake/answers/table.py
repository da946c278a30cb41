"""The rows of the data, with the answers in their columns of labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, islice, zip_longest
from typing import Any

from shiwake.answers.labels import Answer, Answers, Labels, key_of, labels_of
from shiwake.data.dataset import CHOSEN_BY, PICKERS, Dataset
from shiwake.data.levels import LabelPath, as_path, path_index


@dataclass
class AnsweredTable:
    """`data` has None for a row with no label of its own."""

    data: Dataset
    answers: Answers

    @cached_property
    def keys(self) -> list[str]:
        return list(map(key_of, self.data.texts))

    @cached_property
    def multilabel(self) -> bool:
        return self.answers.multilabel or any(isinstance(x, list) for x in self.data.labels)

    @cached_property
    def has_levels(self) -> bool:
        return self.answers.has_levels(self.data.labels)

    @cached_property
    def missing(self) -> list[Answer]:
        """The answers whose texts are no longer in the data."""
        present = set(self.keys)
        return [answer for key, answer in self.answers.given.items() if key not in present]

    @cached_property
    def text_columns(self) -> list[str]:
        choices = self.data.text_choices
        return list(choices[0] if len(choices) == 1 else self._unused("text", 1))

    @cached_property
    def label_columns(self) -> list[str]:
        """The data's own where they suit: one for each level, or else a single one."""
        own = list(self.data.label_choice)
        if not self.has_levels:
            return own if len(own) == 1 else self._unused("label", 1)
        every = {labels for labels in self._labels if labels}
        depth = max(len(as_path(labels[0], self._paths).parts) for labels in every)
        return own + self._unused("label", max(depth - len(own), 0))

    @cached_property
    def columns(self) -> list[str]:
        replaced = self.data.label_columns.difference(self.label_columns)
        kept = [name for name in self.data.columns if name not in replaced]
        return list(dict.fromkeys([*kept, *self.text_columns, *self.label_columns, CHOSEN_BY]))

    @cached_property
    def dataset(self) -> Dataset:
        """Every row of the data in order, and then one for each answer that is `missing`."""
        data, text_column = self.data, self.text_columns[0]
        texts = [*data.texts, *(answer.text for answer in self.missing)]
        rows = [*data.rows, *({text_column: answer.text} for answer in self.missing)]
        last, labels = max(data.row_numbers, default=0), list(map(self._as_read, self._labels))
        for position, (label, chooser) in enumerate(zip(labels, self._choosers(), strict=True)):
            earlier = rows[position].get(CHOSEN_BY)  # The data may be an export, or a sheet.
            chosen_by = earlier if earlier in PICKERS else chooser or earlier
            row = {x: value for x, value in rows[position].items() if x not in data.label_columns}
            row |= {} if text_column in data.columns else {text_column: texts[position]}
            cells = label.parts if isinstance(label, LabelPath) else [label]
            rows[position] = (
                row | dict(zip_longest(self.label_columns, cells)) | {CHOSEN_BY: chosen_by}
            )
        return replace(
            data,
            texts=texts,
            labels=labels,
            rows=rows,
            columns=self.columns,
            row_numbers=[*data.row_numbers, *range(last + 1, last + 1 + len(self.missing))],
            files=[],
            sheets=[],
            text_columns=set(self.text_columns),
            text_choices=[tuple(self.text_columns)],
            label_columns=set(self.label_columns),
            label_choice=tuple(self.label_columns),
        )

    def _choosers(self) -> Iterator[str | None]:
        """What brought each row to be labelled, unless it had a label already."""
        rows = zip(self.keys, self.data.labels, strict=True)
        for key, own in [*rows, *((key_of(answer.text), None) for answer in self.missing)]:
            if own is not None or key not in self.answers.given:
                yield None
            elif key in self.answers.drawn or self._is_read_through:
                yield "chance"
            else:
                yield "model" if self.answers.given[key].asked == "model" else "person"

    @cached_property
    def _is_read_through(self) -> bool:
        """Whether every row was answered, and most one by one. Their order then biases nothing."""
        given, rows = self.answers.given, zip(self.keys, self.data.labels, strict=True)
        unlabelled = {key for key, own in rows if own is None} - {key_of("")}
        listed = sum(answer.asked == "list" for answer in given.values())
        is_whole = bool(self.keys) and unlabelled <= given.keys() | self.answers.skipped
        return is_whole and 2 * listed < len(given)

    @cached_property
    def _labels(self) -> list[Labels | None]:
        def latest(key: str, own: Any) -> Labels | None:
            if answer := self.answers.given.get(key):
                return answer.labels
            return None if own is None else self.answers.renamed(labels_of(own))

        return [
            *map(latest, self.keys, self.data.labels, strict=True),
            *(x.labels for x in self.missing),
        ]

    @cached_property
    def _paths(self) -> dict[str, Any]:
        return path_index(self.data.labels) if self.has_levels else {}

    @cached_property
    def _typed(self) -> dict[str, Any]:
        """Labels that the data has as numbers stay numbers, unless another was added."""
        every = (x for own in self.data.labels for x in (own if isinstance(own, list) else [own]))
        typed = {labels_of(label)[0]: label for label in set(every) - {None}}
        used = chain.from_iterable(filter(None, set(self._labels)))
        return typed if all(map(typed.__contains__, used)) else {}

    def _as_read(self, labels: Labels | None) -> Any:
        if labels is None:
            return None
        if self.has_levels:
            return as_path(labels[0], self._paths)
        typed = [self._typed.get(label, label) for label in labels]
        return typed if self.multilabel else typed[0]

    def _unused(self, name: str, how_many: int) -> list[str]:
        names = (name if number == 1 else f"{name}_{number}" for number in count(1))
        taken = set(map(str.casefold, self.data.columns))
        return list(islice((each for each in names if each not in taken), how_many))
