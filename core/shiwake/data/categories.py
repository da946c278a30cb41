"""Categories' names and descriptions, as rows to learn from."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from shiwake._util.wording import listed
from shiwake.data.fingerprints import canonical_text
from shiwake.data.inputs import as_list, check_text
from shiwake.data.label_tables import as_labels
from shiwake.data.labels import LabelIndex, Targets, in_form
from shiwake.data.levels import LabelPath, has_levels
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.data.training_set import TrainingSet
from shiwake.errors import DataError

Categories = Iterable[Any] | Mapping[Any, str | Iterable[str] | None]
"""Their names; or for each name a description, or several, such as example words."""

ENOUGH_ROWS = 50
"""A label with so many rows has nothing to gain from its name."""

_WORD_BREAK = re.compile(r"[_/>-]+|(?<=[a-z])(?=[A-Z])")


def with_categories(
    schema: InputSchema, texts: Any, labels: Any, sample_weight: Any, categories: Categories
) -> TrainingSet:
    """As `TrainingSet.of`, followed by a row for each name and description. It needs no others."""
    given, data = schema.rows(texts), None
    if given or len(labels := as_labels(labels)):
        data = TrainingSet.of(schema, given, labels, sample_weight)
    described = _descriptions(categories)
    if data and given.fields and not any(given):
        return data  # A model of fields alone reads no names.
    index = LabelIndex(data.targets.classes.tolist() if data else ())
    counts = data.targets.counts() if data else np.empty(0)
    names, its_labels = [], []
    spellings = {canonical_text(x): x for x in index.labels if isinstance(x, str)}
    for name, descriptions in described.items():
        label = _path_of(name, index.labels) if has_levels(index.labels) else name
        if isinstance(label, str) and index.find(label) is None:
            label = spellings.setdefault(
                canonical_text(label), label.strip() if type(label) is str else label
            )
        if (column := index.find(label)) is not None and counts[column] >= ENOUGH_ROWS:
            continue
        own = [" ".join(_WORD_BREAK.split(str(name))), *descriptions]
        own = [text for text in own if sum(map(str.isalpha, text)) >= 1 + text.isascii()]
        if not own and data:  # A list of the valid codes may well have unused ones.
            continue
        if not own:
            raise DataError(
                f"The category {str(name)!r} has no rows, and no words to go by. Describe it."
            )
        names += own
        its_labels += [index.convert(label) if data else label] * len(own)
    rows = Rows.of(names, {field: [None] * len(names) for field in schema.field_names})
    if data is None:
        return TrainingSet(rows, Targets.of(its_labels, len(rows)), n_names=len(rows))
    weights = data.weights
    if weights is not None:
        weights = np.append(weights, np.full(len(rows), weights[weights > 0].mean()))
    targets = _followed_by(data.targets, its_labels)
    return TrainingSet(Rows.concatenate([data.rows, rows]), targets, weights, len(rows))


def _path_of(name: Any, paths: list[LabelPath]) -> Any:
    """The label whose finest level has this name. Any other name is a whole path."""
    found = [] if name in paths else [path for path in paths if path.parts[-1] == name]
    if len(found) > 1:
        raise DataError(f"The category {name!r} may be {listed(found, 3)}. Give its whole path.")
    return found[0] if found else name


def _descriptions(categories: Categories) -> dict[Any, list[str]]:
    if isinstance(categories, str):
        raise DataError("The categories must be a list of names, or a dict of descriptions.")
    if not isinstance(categories, Mapping):
        categories = dict.fromkeys(as_list(categories, "categories"))
    if not categories:
        raise DataError("There are no categories.")
    return {name: _as_texts(given) for name, given in categories.items()}


def _as_texts(given: str | Iterable[str] | None) -> list[str]:
    if given is None:
        return []
    return list(
        map(check_text, [given] if isinstance(given, str) else as_list(given, "descriptions"))
    )


def _followed_by(targets: Targets, labels: list[Any]) -> Targets:
    if targets.form != "indicator":
        given = in_form(targets.truth, targets.classes, targets.form)
        every = [*given, *({label} if targets.multilabel else label for label in labels)]
        return Targets.of(every, len(every))
    flags = np.array(labels, object)[:, None] == targets.classes.astype(object)
    if not (known := flags.any(axis=1)).all():
        raise DataError(f"The table of labels has no column {labels[known.argmin()]!r}.")
    return replace(targets, truth=np.concatenate([targets.truth, flags]))
