"""Each text's labels: those that the data gives it, as changed by the entries of answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple, Self

from shiwake.answers.file import Entry
from shiwake.data.cells import text_of
from shiwake.data.fingerprints import canonical_text
from shiwake.data.levels import SEPARATOR, LabelPath

type Labels = tuple[str, ...]


def key_of(text: str) -> str:
    """What a row is known by, wherever it moves. Width, case and spacing are no matter."""
    return blake2b(canonical_text(text).encode(errors="replace"), digest_size=8).hexdigest()


def labels_of(label: Any) -> Labels:
    """From a label, or from a list of them."""
    return tuple(str(text_of(each)) for each in (label if isinstance(label, list) else [label]))


class Answer(NamedTuple):
    text: str
    labels: Labels
    asked: str


@dataclass
class Answers:
    """What some entries add up to.

    Attributes:
        given: By the key of each text, the earliest first.
        drawn: The keys of the texts that were drawn at random, whether answered or skipped.
        in_force: The entries that are not undone.
    """

    given: dict[str, Answer] = field(default_factory=dict)
    skipped: set[str] = field(default_factory=set)
    drawn: set[str] = field(default_factory=set)
    renames: list[tuple[str, str]] = field(default_factory=list)
    in_force: list[Entry] = field(default_factory=list)
    multilabel: bool = False

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        answers, undone = cls(), {entry["of"] for entry in entries if entry["action"] == "undo"}
        for entry in entries:
            if entry["action"] != "undo" and entry["id"] not in undone:
                answers.add(entry)
        return answers

    def add(self, entry: Entry) -> None:
        """Anything but an undoing."""
        self.in_force.append(entry)
        if entry["action"] == "rename":
            self.renames.append(rename := (entry["label"], entry["to"]))
            self.given = {
                key: answer._replace(labels=_renamed(answer.labels, (rename,)))
                for key, answer in self.given.items()
            }
            return
        keys = list(map(key_of, entry["texts"]))
        self.drawn.update(keys if entry["asked"] == "random" else ())
        if entry["action"] == "skip":
            self.skipped.update(keys)
            return
        labels = labels_of(entry["label"])
        self.multilabel |= isinstance(entry["label"], list)
        self.skipped.difference_update(keys)
        for key, text in zip(keys, entry["texts"], strict=True):
            self.given.pop(key, None)
            self.given[key] = Answer(text, labels, entry["asked"])

    def renamed(self, labels: Labels) -> Labels:
        """Labels of the data, or categories, by their present names."""
        return _renamed(labels, tuple(self.renames)) if self.renames else labels

    def renamed_categories(self, categories: Mapping[Any, list[str]]) -> dict[str, list[str]]:
        """Each category's descriptions, by its present name."""
        renamed: dict[str, list[str]] = {}
        for name, descriptions in categories.items():
            renamed.setdefault(self.renamed(labels_of(name))[0], []).extend(descriptions)
        return renamed

    def has_levels(self, own_labels: Iterable[Any]) -> bool:
        """The data's own labels decide. Where it has none, a typed `coarse > fine` does."""
        if (own := next((label for label in own_labels if label is not None), None)) is not None:
            return isinstance(own, LabelPath)
        typed = (label for answer in self.given.values() for label in answer.labels)
        return not self.multilabel and any(SEPARATOR in label for label in typed)


@lru_cache(maxsize=4096)
def _renamed(labels: Labels, renames: tuple[tuple[str, str], ...]) -> Labels:
    """The finer labels under one that is renamed go with it."""
    for old, new in renames:
        labels = tuple(
            new + label.removeprefix(old) if _moves(label, old, new) else label for label in labels
        )
    return tuple(dict.fromkeys(labels))


def _moves(label: str, old: str, new: str) -> bool:
    return is_under(label, old) and not (is_under(new, old) and is_under(label, new))


def is_under(label: str, parent: str) -> bool:
    """Whether it is that label, or a finer one of it."""
    return label == parent or label.startswith(parent + SEPARATOR)
