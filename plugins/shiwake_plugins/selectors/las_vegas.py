"""The Las Vegas Wrapper (Liu and Setiono, 1996): random search over subsets of the features."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from shiwake import SettingsError
from shiwake.plugin import Array, TrialClassifier, listed, track

OVERALL_METRICS = ("macro_f1", "micro_f1", "accuracy")
LABEL_METRICS = ("f1", "precision", "recall")


class LasVegas:
    """Tries random subsets of the features, and keeps the one that cross-validates best.

    It starts from all the features. A subset replaces the best so far if it scores higher, or the
    same with fewer features.

    Args:
        tries: How many subsets to draw.
        folds: How many folds each is scored on.
        metric: "macro_f1", "micro_f1" or "accuracy"; or the "f1", "precision" or "recall" of the
            label `positive`.
    """

    def __init__(
        self,
        *,
        tries: int = 20,
        folds: int = 3,
        metric: str = "macro_f1",
        positive: Any = None,
        random_state: int | None = 0,
    ) -> None:
        for name, value, least in (("tries", tries, 1), ("folds", folds, 2)):
            if type(value) is not int or value < least:
                raise SettingsError(f"{name} must be a whole number from {least}, not {value!r}.")
        if metric not in (OVERALL_METRICS if positive is None else LABEL_METRICS):
            raise SettingsError(
                f"metric must be one of {listed(OVERALL_METRICS)} or, with a positive "
                f"label, one of {listed(LABEL_METRICS)}; not {metric!r}."
            )
        self.tries = tries
        self.folds = folds
        self.metric = metric
        self.positive = positive
        self.random_state = random_state

    def select(self, features: Any, labels: Array, classifier: TrialClassifier) -> Array:
        if self.positive is not None and (labels.ndim == 2 or self.positive not in labels.tolist()):
            raise SettingsError(
                f"positive must be one of the labels of single-label data, not {self.positive!r}."
            )
        evaluate = classifier.cross_validator(features, labels, self.folds, self.random_state)

        def sort_key(columns: Array) -> tuple[float, int]:
            evaluation = evaluate(columns)
            # If nothing can be held out, as with one row for each label, keep every feature.
            return (self._score(evaluation), -len(columns)) if evaluation else (-1, len(columns))

        width = features.shape[1]
        count = min(self.tries + 1, 2**width - 1)
        subsets = self._subsets(width, count)
        return max(track(subsets, "Selecting features", count), key=sort_key)

    def _subsets(self, width: int, count: int) -> Iterator[Array]:
        """Yield `count` distinct subsets: all the columns, then random ones of random size."""
        random, seen, size = np.random.default_rng(self.random_state), set[bytes](), width
        while len(seen) < count:
            chosen = random.permutation(width) < size
            if (key := np.packbits(chosen).tobytes()) not in seen:
                seen.add(key)
                yield np.flatnonzero(chosen)
            size = int(random.integers(1, width, endpoint=True))

    def _score(self, evaluation: Any) -> float:
        if self.positive is None:
            return float(evaluation[self.metric])
        by_label = {each["label"]: each[self.metric] for each in evaluation["classes"]}
        return float(by_label.get(self.positive, 0))
