"""Refuses labels that are far more likely the wrong column than a task to learn."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import shiwake
from shiwake._util.wording import listed
from shiwake.data.labels import CLASS_LIMIT, LabelIndex, sorted_classes
from shiwake.errors import DataError

# With fewer rows than this, one example of each class may well be what was meant.
ROWS_TO_EXPECT_REPEATS = 50
# An update is often small, and cannot be undone.
ROWS_TO_EXPECT_KNOWN_LABELS = 10
NEARLY_ALL = 0.8

LabelSets = Counter[frozenset[Any]]


def with_labels_checked(
    batches: Iterable[shiwake.Dataset], updating: shiwake.TextClassifier | None = None
) -> Iterator[shiwake.Dataset]:
    """The labels are checked after the last batch, since each batch may well have only one."""
    label_sets, labels = LabelSets(), set[Any]()
    for batch in batches:
        in_batch = Counter(
            frozenset(label if isinstance(label, list) else [label]) for label in batch.labels
        )
        label_sets.update(in_batch)
        labels.update(*in_batch)
        if len(labels) > CLASS_LIMIT:  # To go on would only fill the memory.
            _check_labels(label_sets, updating)
            sorted_classes(list(labels))
        yield batch
    _check_labels(label_sets, updating)


def _check_labels(label_sets: LabelSets, updating: shiwake.TextClassifier | None) -> None:
    if len(label_sets) == 1 and not updating:
        [only] = label_sets
        raise DataError(
            f"Every row has the same label, {listed(only)}, so there is nothing to tell apart. "
            "Either the data holds only one class, or another column has the labels: "
            "name it with --label-column."
        )
    rows, uses = label_sets.total(), Counter(chain.from_iterable(label_sets))
    once = (label_set for label_set, count in label_sets.items() if label_set and count == 1)
    unique = [label_set for label_set in once if all(uses[label] == 1 for label in label_set)]
    fewest, fix = ROWS_TO_EXPECT_REPEATS, "use --label-separator if a cell holds several labels"
    if updating:
        known = updating.classes_.tolist()
        convert, known_set = LabelIndex(known).convert, set(known)
        unique = [each for each in unique if known_set.isdisjoint(map(convert, each))]
        fewest, fix = ROWS_TO_EXPECT_KNOWN_LABELS, "give each new label more than one row"
    if rows >= fewest and len(unique) >= NEARLY_ALL * rows:
        raise DataError(
            f"{len(unique):,} of the {rows:,} rows have a label of their own, such as "
            f"{listed(unique[0], 1)}. That column probably holds IDs or free text: "
            f"name the right one with --label-column, or {fix}."
        )
