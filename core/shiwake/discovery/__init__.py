"""Finding the categories of texts that have no labels."""

import warnings
from typing import Any

import numpy as np

from shiwake._util.wording import counted
from shiwake.discovery.documents import BLANK, Documents
from shiwake.discovery.groups import Discovery, Group, describe_groups
from shiwake.errors import DataError, SettingsError, ShiwakeWarning
from shiwake.experiments.candidates import as_model

__all__ = ["Discovery", "Group", "discover"]


def discover(texts: Any, n: int | None = None, model: Any = None) -> Discovery:
    """Put every text in a group with others on the same topic. Copies get the same group.

    Args:
        n: The number of groups, which is chosen if None. Blank texts make one more, the last.
        model: The settings whose features and seed are used: a `TextClassifier`, which is not
            changed, a preset's name or a dict. What a model has learned plays no part.
    """
    if n is not None and (isinstance(n, bool) or not isinstance(n, int | np.integer) or n < 1):
        raise SettingsError(f"n must be a whole number from 1, not {n!r}.")
    model = as_model({} if model is None else model)
    documents = Documents.of(model.schema.rows(texts), model)
    if len(documents) < (n or 2):
        raise DataError(
            f"There {'is' if len(documents) == 1 else 'are'} only "
            f"{counted(len(documents), 'different text')}, not counting copies and blank rows. "
            f"That is too few for {f'{n:,} groups' if n else 'groups'}."
        )
    clusters = documents.cluster(n)
    if (found := int(clusters.max()) + 1) < (n or 0):
        message = f"The texts are so alike that they make only {counted(found, 'group')}, not {n}."
        warnings.warn(message, ShiwakeWarning, stacklevel=2)
    by_size = np.argsort(-np.bincount(clusters, documents.counts), kind="stable")
    numbers = np.argsort(by_size)[clusters]
    assignments = np.where(documents.of_row == BLANK, len(by_size), numbers[documents.of_row])
    return Discovery(assignments.tolist(), describe_groups(documents, assignments))
