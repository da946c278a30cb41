"""An ordered list of rules, of which the first that a row meets decides."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from shiwake import NotFittedError, SettingsError
from shiwake.plugin import Array, checked_array, counted, offsets_of
from shiwake_plugins.rules.splits import Condition, Sample
from shiwake_plugins.rules.trees import Grower, Leaf

Describe = Callable[[int, float], tuple[str, str]]


@dataclass(frozen=True)
class RuleList:
    """Rules as arrays. The last has no conditions, so that every row meets one.

    Attributes:
        lengths: The number of conditions in each rule.
        columns: The feature of each condition, rule after rule; likewise `thresholds` and `above`.
        texts: Each condition in words.
        probabilities: For each rule, those of the labels.
        tallies: For each rule, the training rows that it decided, and how many of them wrongly.
    """

    lengths: Array
    columns: Array
    thresholds: Array
    above: Array
    texts: list[str]
    probabilities: Array
    tallies: Array

    def named(self, describe: Describe) -> "RuleList":
        conditions = zip(
            self.columns.tolist(), self.thresholds.tolist(), self.above.tolist(), strict=True
        )
        return replace(self, texts=[describe(*test)[above] for *test, above in conditions])

    def first_met(self, features: Any) -> Array:
        """The number of the rule that decides each row."""
        from scipy.sparse import csr_array

        # Only a value that is not zero can answer a condition differently from an empty row.
        fails_at_zero = (self.thresholds < 0) != self.above
        tested = csr_array(features)[:, self.columns]
        fails = (tested.data > self.thresholds[tested.indices]) != self.above[tested.indices]
        tested.data = fails.astype(np.float64) - fails_at_zero[tested.indices]
        count = len(self.columns)
        parts = csr_array(
            (np.ones(count), np.arange(count), offsets_of(self.lengths)), (len(self.lengths), count)
        )
        failures = (tested @ parts.T).toarray() + parts @ fails_at_zero
        return np.asarray(failures.argmin(axis=1))

    def checked(self, n_labels: int) -> "RuleList":
        lengths = checked_array(self.lengths, np.int64, (None,), below=len(self.texts) + 1)
        rules, conditions = len(lengths), (int(lengths.sum()),)
        probabilities = checked_array(self.probabilities, np.float64, (rules, n_labels))
        if not rules or lengths[-1] or probabilities.min() < 0 or (len(self.texts),) != conditions:
            raise ValueError("the rules do not fit together")
        return RuleList(
            lengths,
            checked_array(self.columns, np.int64, conditions, below=2**31),
            checked_array(self.thresholds, np.float64, conditions),
            checked_array(self.above, np.bool_, conditions),
            list(map(str, self.texts)),
            probabilities,
            checked_array(self.tallies, np.int64, (rules, 2)),
        )


class Rules:
    """Readable if-then rules, learned as PART learns them.

    It grows a partial pruned tree, makes a rule of its largest leaf, removes the rows that the rule
    covers, and repeats.

    Args:
        min_rows: The fewest rows on either side of a test.
        confidence: Lower values prune more.
        max_rules: The most rules before the last, which takes all rows that are left.
        max_conditions: The most conditions in a rule.
        max_features: How many of the most informative features are considered.
    """

    classes_: Array
    _rules: RuleList | None = None

    def __init__(
        self,
        *,
        min_rows: int = 2,
        confidence: float = 0.25,
        max_rules: int = 500,
        max_conditions: int = 8,
        max_features: int = 1_000,
    ) -> None:
        if not (isinstance(confidence, float) and 0 < confidence <= 0.5):
            raise SettingsError(f"confidence must be above 0 and up to 0.5, not {confidence!r}.")
        self.confidence = confidence
        self.min_rows = _count("min_rows", min_rows)
        self.max_rules = _count("max_rules", max_rules)
        self.max_conditions = _count("max_conditions", max_conditions, most=100)
        self.max_features = _count("max_features", max_features)

    def fit(self, features: Any, labels: Array, sample_weight: Array | None = None) -> Self:
        self.classes_, codes = np.unique(labels, return_inverse=True)
        weights = np.ones(len(codes)) if sample_weight is None else np.array(sample_weight, float)
        # Pruning counts errors in rows, so the average row must weigh one.
        weights /= weights[weights > 0].mean()
        # With a row or two of each label, a rule must be allowed to cover just one.
        min_rows = min(self.min_rows, max(1, int(np.bincount(codes).max()) // 2))
        sample = Sample.of(features, codes, weights, len(self.classes_))
        sample, columns = sample.narrowed(self.max_features, min_rows)
        leaves = self._cover(sample, Grower(min_rows, self.confidence, self.max_conditions))
        self._rules = _as_rules(leaves, sample, columns).named(_by_number)
        return self

    def predict_proba(self, features: Any) -> Array:
        rules = self._fitted()
        return rules.probabilities.take(rules.first_met(features), axis=0)

    def predict(self, features: Any) -> Array:
        best: Array = self.predict_proba(features).argmax(axis=1)
        return self.classes_[best]

    def name_features(self, describe_threshold: Describe) -> None:
        self._rules = self._fitted().named(describe_threshold)

    @property
    def notes(self) -> list[str]:
        """The rules in words, in order."""
        rules, lines = self._fitted(), list[str]()
        labels = self.classes_[rules.probabilities.argmax(axis=1)].tolist()
        texts = iter(rules.texts)
        for length, label, (rows, wrong) in zip(rules.lengths, labels, rules.tallies, strict=True):
            test = " and ".join(next(texts) for _ in range(length))
            opening = f"if {test} then" if length else "otherwise" if lines else "always"
            lines.append(f"{opening} {label} ({counted(rows, 'row')}, {wrong:,} wrong)")
        return lines

    def get_state(self) -> dict[str, Any]:
        return {"rules": asdict(self._fitted()), "classes": self.classes_.tolist()}

    def set_state(self, state: dict[str, Any]) -> None:
        try:
            classes = state["classes"]
            self._rules = RuleList(**state["rules"]).checked(len(classes))
            self.classes_ = np.array(classes, object if isinstance(classes[0], str) else None)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"This is not the state of fitted rules: {error}.") from error

    def _cover(self, sample: Sample, grower: Grower) -> list[Leaf]:
        leaves: list[Leaf] = []
        while len(leaves) < self.max_rules and (leaf := grower.best_leaf(sample)).conditions:
            leaves.append(leaf)
            sample = sample.only(sample.present & ~leaf.covered)
        return [*leaves, Leaf((), sample.present, sample.totals)]

    def _fitted(self) -> RuleList:
        if self._rules is None:
            raise NotFittedError("These rules have learned nothing yet. Call fit first.")
        return self._rules


def _as_rules(leaves: list[Leaf], sample: Sample, columns: Array) -> RuleList:
    rules = [_tightest(leaf.conditions) for leaf in leaves]
    conditions = [condition for rule in rules for condition in rule]
    # As if each rule had covered one more row, of the usual mix of labels.
    totals = np.array([leaf.totals for leaf in leaves]) + sample.totals / sample.totals.sum()
    tallies = [
        (leaf.covered.sum(), (sample.labels[leaf.covered] != label).sum())
        for leaf, label in zip(leaves, totals.argmax(axis=1), strict=True)
    ]
    return RuleList(
        lengths=np.array(list(map(len, rules)), np.int64),
        columns=columns[[condition.column for condition in conditions]],
        thresholds=np.array([condition.threshold for condition in conditions], np.float64),
        above=np.array([condition.above for condition in conditions], bool),
        texts=[],
        probabilities=totals / totals.sum(axis=1, keepdims=True),
        tallies=np.array(tallies, np.int64),
    )


def _tightest(conditions: Iterable[Condition]) -> list[Condition]:
    """A later bound on a feature makes an earlier one on the same side needless."""
    return list({(each.column, each.above): each for each in conditions}.values())


def _by_number(column: int, threshold: float) -> tuple[str, str]:
    return f"x[{column}] <= {threshold:g}", f"x[{column}] > {threshold:g}"


def _count(name: str, value: int, most: int = 10**9) -> int:
    if type(value) is not int or not 0 < value <= most:
        raise SettingsError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}.")
    return value
