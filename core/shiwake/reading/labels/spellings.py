"""Which label each name stands for: its usual spelling, what a map makes of it, or none."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from shiwake._util.wording import Caution, listed, option
from shiwake.data.cells import text_of
from shiwake.reading.labels.cells import Name

_PLACEHOLDERS = """
    未分類 未設定 未定 未入力 未選択 未記入 未判定 未割当 (空白) (blank) ? ?? ???
    #n/a #ref! #value! #div/0! #name? #null! #num! #spill! #calc! <na> \\n
    unlabeled unlabelled uncategorized uncategorised unclassified unassigned tbd
"""
PLACEHOLDERS = frozenset(_PLACEHOLDERS.split())
DASHES = frozenset(["--", "---", *"-ー―—–‐−"])
NOT_APPLICABLE = frozenset(["n/a", "n.a.", "n.a", "n / a", "(n/a)"])
SIGNS = frozenset(["+", "++", "±", "+-", "+/-"])
ANSWERS = frozenset(["yes", "pass", "はい"])
SHOWN = 10
NAMES_HEADER = ("group", "name")
"""The first pair of a map that names the groups of `discover`."""

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0*")


def label_key(label: str) -> str:
    """Equal for labels that differ in case, width, spacing or invisible characters; 1 and 1.0."""
    folded = unicodedata.normalize("NFKC", label).casefold()
    visible = (char for char in folded if char.isascii() or not _is_invisible(char))
    key = " ".join("".join(visible).split())
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(key)) else key


def _is_invisible(char: str) -> bool:
    return unicodedata.category(char) == "Cf" or "VARIATION" in unicodedata.name(char, "")


class NoLabel(NamedTuple):
    """Why a name is not learned: it ends the sentence "Left out 2 rows with ..."."""

    reason: str


MAPPED_TO_NOTHING = NoLabel("a label that the map leaves empty")
UNNAMED_GROUP = NoLabel("a group that the map does not list")


@dataclass
class Spellings:
    """The label for each name in some inputs.

    Attributes:
        counts: How many rows have each name.
        exact: Whether names are taken as they are written.
        label_map: Names to replace. An empty replacement is no label. Nor is a number that a
            map with `NAMES_HEADER` lacks, since that is a group without a name.
        categories: The valid labels, if they were listed.
        known: Labels whose spelling wins, as a model's does.
    """

    counts: Counter[Name]
    exact: bool = False
    label_map: Mapping[str, Any] = field(default_factory=dict)
    categories: Sequence[str] = ()
    known: Collection[str] = ()

    def __post_init__(self) -> None:
        self._map = {self.key(old): new for old, new in self.label_map.items()}
        self._used_keys: set[str] = set()
        self._valid = {self.key(name): name for name in self.categories}
        self._given = {*self.known, *self.categories}
        pairs = ((label_key(old), label_key(text_of(new))) for old, new in self.label_map.items())
        self._names_groups = NAMES_HEADER in pairs
        self._variants: dict[str, list[str]] = defaultdict(list)
        by_use = sorted(self.counts, key=lambda name: -self.counts[name])
        for text in dict.fromkeys(map(text_of, by_use)):
            self._variants[self.key(text)].append(text)
        # The later wins: the commonest spelling, then a whole number's, then one that was given.
        numbers = (key for key, texts in self._variants.items() if key.isdigit() and key in texts)
        targets = map(text_of, self.label_map.values())
        self._usual = {key: texts[0] for key, texts in self._variants.items()} | {
            self.key(text): text for text in chain(numbers, targets, self.categories, self.known)
        }

    def key(self, text: str) -> str:
        return text if self.exact else label_key(text)

    def mapped(self, text: str) -> Any:
        """What the map makes of a name: "" for no label, or None if it does not have it."""
        if (key := self.key(text)) not in self._map:
            return None
        self._used_keys.add(key)
        return "" if self._map[key] is None else self._map[key]

    def label(self, name: Name) -> Name | NoLabel:
        new = self.mapped(text := text_of(name))
        if new is None and self._names_groups and label_key(text).isdecimal():
            return UNNAMED_GROUP
        return MAPPED_TO_NOTHING if new == "" else self.spelled(name if new is None else new)

    def spelled(self, name: Name) -> Name | NoLabel:
        key = self.key(text := text_of(name))
        if text in self.known:
            return name
        if self._is_placeholder(key):
            return NoLabel(f"{text!r}, which is taken for no label")
        if self._valid and key not in self._valid:
            nearest = get_close_matches(key, self._valid, 1, cutoff=0.3)
            hint = "".join(f"; the nearest is {self._valid[each]!r}" for each in nearest)
            return NoLabel(f"the label {listed([text])}, which is no category{hint}")
        return self._usual.get(key, text) if isinstance(name, str) else name

    def _is_placeholder(self, key: str) -> bool:
        if self.exact or key in self._given_keys:
            return False
        # A dash beside a plus, N/A beside a yes, and either beside only one label are answers.
        blanks = DASHES | NOT_APPLICABLE
        others = self._keys_after_map() - blanks - PLACEHOLDERS if key in blanks else ()
        is_listed = key in PLACEHOLDERS or key.strip("()[]") in PLACEHOLDERS
        return is_listed or (
            len(others) > 1 and (SIGNS if key in DASHES else ANSWERS).isdisjoint(others)
        )

    def _keys_after_map(self) -> set[str]:
        kept = () if self._names_groups else self._variants.keys() - self._map.keys()
        new = (text_of(self._map[key]) for key in self._variants.keys() & self._map.keys())
        return {*kept, *map(self.key, filter(None, new))}

    @cached_property
    def _given_keys(self) -> set[str]:
        return set(map(self.key, self._given))

    def notes(self) -> Iterator[str]:
        merged = [
            f"{listed(others)} as {listed([self._usual[key]])}"
            for key, texts in self._variants.items()
            if key not in self._map
            and (others := [x for x in texts if x != self._usual[key] and x not in self.known])
        ]
        if merged:
            yield (
                f"Read {'; '.join(merged[:SHOWN])}{'; and more' * bool(merged[SHOWN:])}. "
                f"To keep such labels apart, give {option('exact_labels')}."
            )
        if used := [old for old in self.label_map if self.key(old) in self._used_keys]:
            yield f"Replaced {listed(used, SHOWN)}, as the map says."
        elif self.label_map:
            yield Caution(f"The map changed nothing: no row has {listed(self.label_map, 3)}.")
