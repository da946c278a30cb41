"""What has been answered, what to ask next, and the things that a person can do."""

import os
import threading
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, takewhile
from typing import Any

from shiwake.answers.file import AnswerFile, Entry
from shiwake.answers.labels import Answers, Labels, is_under, labels_of
from shiwake.answers.table import AnsweredTable
from shiwake.data.categories import with_categories
from shiwake.data.dataset import Dataset
from shiwake.data.levels import SEPARATOR
from shiwake.errors import DataError
from shiwake.labelling.session.background import BackgroundModel, Snapshot
from shiwake.labelling.session.rows import DistinctRows
from shiwake.model import TextClassifier
from shiwake.reading.labels.spellings import label_key

EARLY_RANDOM_SHARE, RANDOM_SHARE, RANDOM_HEAD_START = 1 / 4, 1 / 10, 24
"""More rows are drawn at random early on, so that there is soon a first estimate."""
LONGEST_LABEL = 200


class Session:
    """Hold `lock` to use it. Every change is on the disk before it is made here.

    Attributes:
        model: The settings to learn with.
        categories: Each one's descriptions, by its name as the file of categories has it.
        descriptions: The same by their present names.
        labels: Those of every row that has any: the data's own, and then the answers in order.
    """

    def __init__(
        self,
        data: Dataset,
        file: AnswerFile,
        model: TextClassifier,
        categories: Mapping[Any, list[str]],
        *,
        multilabel: bool = False,
    ) -> None:
        self.data, self.file, self.model = data, file, model
        self.categories = {labels_of(name)[0]: texts for name, texts in categories.items()}
        self.lock = threading.RLock()
        table = AnsweredTable(data, Answers.of(file.entries))
        self.rows, self.keys = DistinctRows.of(table, model.random_state), table.keys
        self.multilabel = multilabel or table.multilabel
        self._has_levels = table.has_levels
        if multilabel and table.has_levels:
            raise DataError("These labels are in levels, so a row cannot have several.")
        self._names = {-number: pair for number, pair in enumerate(self._named_rows(), 1)}
        self._take(table.answers)
        names = {row: text for row, (text, _) in self._names.items()}
        self.background = BackgroundModel(
            model, self.rows, names, self._snapshot, multilabel=self.multilabel
        )

    @property
    def version(self) -> int:
        return len(self.file.entries)

    def label_counts(self) -> dict[str, int]:
        """The categories, and then the other labels in the order of their first use."""
        counts = dict.fromkeys([*self.descriptions, *self._first_uses], 0)
        for labels, count in Counter(self.labels.values()).items():
            for label in labels:
                counts[label] += count
        return {label: n for label, n in counts.items() if n or label in self.descriptions}

    def next_row(self) -> tuple[int, bool] | None:
        """The row to ask, and whether it is drawn at random; or None if every row is done."""
        drawn = next((row for row in range(self.rows.reserved) if self._is_to_draw(row)), None)
        asked = Counter(entry.get("asked") for entry in self.answers.in_force)
        total = asked["model"] + asked["random"] + 1
        due = min(EARLY_RANDOM_SHARE * total, RANDOM_HEAD_START + RANDOM_SHARE * total)
        is_confirming = self.background.progress["advice"] == "confirm"
        if drawn is not None and (is_confirming or asked["random"] + 1 <= due):
            return drawn, True
        others = chain(self.background.guidance.queue, range(self.rows.reserved, len(self.rows)))
        if (chosen := next(filter(self._is_open, others), None)) is not None:
            return chosen, False
        # Out of its turn a row is not random: those that lists have left are the odd ones.
        last = next(filter(self._is_open, range(self.rows.reserved)), None)
        return None if last is None else (last, last == drawn)

    def likeliest(self, row: int) -> list[str]:
        guidance = self.background.guidance
        return [guidance.classes[column] for column in guidance.likeliest.get(row, ())]

    def label(self, rows: Sequence[int], labels: Sequence[str], asked: str) -> None:
        if not self.multilabel and len(labels) != 1:
            raise DataError("Each row of this data takes one label.")
        known = self.label_counts()
        names = list(dict.fromkeys(self._spelled(label, known) for label in labels))
        self._record_rows("label", rows, asked, label=names if self.multilabel else names[0])

    def skip(self, rows: Sequence[int], asked: str) -> None:
        self._record_rows("skip", rows, asked)

    def rename(self, label: str, name: str) -> None:
        """To the name of another label, it merges the two."""
        known = self.label_counts()
        if not any(is_under(each, label) for each in known):
            raise DataError(f"There is no label {label!r}.")
        self._record("rename", label=label, to=self._spelled(name, known.keys() - {label}))
        self._take(Answers.of(self.file.entries))

    def undo(self, entry_id: str) -> Entry | None:
        """Gives the entry, unless it was undone already."""
        if entry := next((each for each in self.answers.in_force if each["id"] == entry_id), None):
            self._record("undo", of=entry_id)
            self._take(Answers.of(self.file.entries))
        return entry

    def _record_rows(self, action: str, rows: Sequence[int], asked: str, **details: Any) -> None:
        if asked == "random" and not all(row < self.rows.reserved for row in rows):
            asked = "list"  # It was drawn before a restart, from other data.
        texts = [self.rows.texts[row] for row in rows]
        self._record(action, **details, asked=asked, texts=texts)
        self.answers.add(self.file.entries[-1])
        for row in rows if action == "label" else ():
            self._set_labels(row, labels_of(details["label"]))

    def _record(self, action: str, **details: Any) -> None:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        self.file.append({"id": os.urandom(6).hex(), "time": time, "action": action, **details})
        self.background.notify()

    def _take(self, answers: Answers) -> None:
        self.answers = answers
        self.labels = {row: answers.renamed(own) for row, own in self.rows.own_labels.items()}
        self._first_uses = dict.fromkeys(sorted(set(chain.from_iterable(self.labels.values()))))
        for key, answer in answers.given.items():
            if (row := self.rows.by_key.get(key)) is not None:
                self._set_labels(row, answer.labels)
        self.descriptions = answers.renamed_categories(self.categories)

    def _set_labels(self, row: int, labels: Labels) -> None:
        self.labels.pop(row, None)
        self.labels[row] = labels
        self._first_uses |= dict.fromkeys(labels)

    def _is_open(self, row: int) -> bool:
        return row not in self.labels and self.rows.keys[row] not in self.answers.skipped

    def _is_to_draw(self, row: int) -> bool:
        """A label from a list may be a word's or the model's, so that row is asked again."""
        key = self.rows.keys[row]
        return key not in self.answers.drawn and row not in self.rows.own_labels

    def _snapshot(self) -> Snapshot:
        with self.lock:
            reserved, keys = range(self.rows.reserved), self.rows.keys
            # The data's own labels are a random sample only as far as no row before lacks one.
            drawn = {*takewhile(lambda row: not self._is_to_draw(row), reserved)}
            drawn.update(row for row in reserved if keys[row] in self.answers.drawn)
            skipped = filter(self.rows.by_key.__contains__, self.answers.skipped)
            return Snapshot(
                self.version,
                {row: self.answers.renamed((label,)) for row, (_, label) in self._names.items()},
                {row: labels for row, labels in self.labels.items() if row not in drawn},
                {row: self.labels[row] for row in sorted(drawn) if row in self.labels},
                {*self.labels, *map(self.rows.by_key.__getitem__, skipped)},
                any(map(self._is_to_draw, reserved)),
            )

    def _named_rows(self) -> list[tuple[str, str]]:
        """The text and the label of each name and description that `fit` would learn from."""
        named: list[tuple[str, str]] = []
        for name, descriptions in self.categories.items():
            with suppress(DataError):  # A bare code has no words to go by.
                rows = with_categories(self.model.schema, [], [], None, {name: descriptions}).rows
                named += [(text, name) for text in rows]
        return named

    def _spelled(self, label: str, known: Collection[str]) -> str:
        """A label as it is already spelled, whatever the case and width that it was typed in."""
        if label in known:
            return label
        label = " ".join(label.replace("＞", ">").split())
        if self._has_levels or (not self.rows.own_labels and SEPARATOR in "".join(known)):
            label = SEPARATOR.join(filter(None, map(str.strip, label.split(">"))))
        if not 0 < len(label_key(label)) <= LONGEST_LABEL:
            raise DataError(f"A label needs from 1 to {LONGEST_LABEL} characters.")
        return {label_key(each): each for each in known}.get(label_key(label), label)
