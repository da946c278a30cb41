"""The `rules` classifier: a decision list, in which the first matching rule decides."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from shiwake import NotFittedError, SettingsError
from shiwake.plugin import Array, checked_array, counted, offsets_of
from shiwake_plugins.rules.splits import Condition, RowSubset
from shiwake_plugins.rules.trees import Leaf, PartialTreeBuilder

DescribeThreshold = Callable[[int, float], tuple[str, str]]


@dataclass(frozen=True)
class RuleList:
    """A decision list as arrays. The last rule has no conditions, so every row matches one.

    The names of the fields are keys in model files.

    Attributes:
        lengths: The number of conditions in each rule, (n_rules,).
        columns: The feature of each condition, rule after rule; likewise `thresholds` and `above`.
        texts: Each condition in words.
        probabilities: The class probabilities, (n_rules, n_classes).
        tallies: The training rows that each rule covered and misclassified, (n_rules, 2).
    """

    lengths: Array
    columns: Array
    thresholds: Array
    above: Array
    texts: list[str]
    probabilities: Array
    tallies: Array

    def with_texts(self, describe: DescribeThreshold) -> RuleList:
        conditions = zip(
            self.columns.tolist(), self.thresholds.tolist(), self.above.tolist(), strict=True
        )
        return replace(self, texts=[describe(*test)[above] for *test, above in conditions])

    def first_match(self, features: Any) -> Array:
        """The index of the first rule that each row matches."""
        from scipy.sparse import csr_array

        # Start from the result for a row of zeros, and correct it only at the nonzero values.
        fails_at_zero = (self.thresholds < 0) != self.above
        tested = csr_array(features)[:, self.columns]
        fails = (tested.data > self.thresholds[tested.indices]) != self.above[tested.indices]
        tested.data = fails.astype(np.float64) - fails_at_zero[tested.indices]
        count = len(self.columns)
        membership = csr_array(
            (np.ones(count), np.arange(count), offsets_of(self.lengths)), (len(self.lengths), count)
        )
        failures = (tested @ membership.T).toarray() + membership @ fails_at_zero
        return np.asarray(failures.argmin(axis=1))

    def checked(self, n_labels: int) -> RuleList:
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
    """Readable if-then rules, learned by the PART algorithm.

    It grows a partial pruned tree, makes a rule of its largest leaf, removes the rows that the rule
    covers, and repeats (Frank and Witten, 1998).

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
        self.min_rows = _checked_count("min_rows", min_rows)
        self.max_rules = _checked_count("max_rules", max_rules)
        self.max_conditions = _checked_count("max_conditions", max_conditions, most=100)
        self.max_features = _checked_count("max_features", max_features)

    def fit(self, features: Any, labels: Array, sample_weight: Array | None = None) -> Self:
        self.classes_, codes = np.unique(labels, return_inverse=True)
        weights = np.ones(len(codes)) if sample_weight is None else np.array(sample_weight, float)
        # Pruning counts errors in rows, so the mean weight must be 1.
        weights /= weights[weights > 0].mean()
        # With a row or two of each label, a rule must be allowed to cover just one.
        min_rows = min(self.min_rows, max(1, int(np.bincount(codes).max()) // 2))
        subset = RowSubset.of(features, codes, weights, len(self.classes_))
        subset, columns = subset.select_columns(self.max_features, min_rows)
        leaves = self._sequential_covering(
            subset, PartialTreeBuilder(min_rows, self.confidence, self.max_conditions)
        )
        self._rules = _to_rule_list(leaves, subset, columns).with_texts(_describe_by_index)
        return self

    def predict_proba(self, features: Any) -> Array:
        rules = self._fitted()
        return rules.probabilities.take(rules.first_match(features), axis=0)

    def predict(self, features: Any) -> Array:
        best: Array = self.predict_proba(features).argmax(axis=1)
        return self.classes_[best]

    def name_features(self, describe_threshold: DescribeThreshold) -> None:
        self._rules = self._fitted().with_texts(describe_threshold)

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

    def _sequential_covering(self, subset: RowSubset, builder: PartialTreeBuilder) -> list[Leaf]:
        leaves: list[Leaf] = []
        while len(leaves) < self.max_rules and (leaf := builder.best_leaf(subset)).conditions:
            leaves.append(leaf)
            subset = subset.select_rows(subset.present & ~leaf.covered)
        return [*leaves, Leaf((), subset.present, subset.class_totals)]

    def _fitted(self) -> RuleList:
        if self._rules is None:
            raise NotFittedError("These rules have learned nothing yet. Call fit first.")
        return self._rules


def _to_rule_list(leaves: list[Leaf], subset: RowSubset, columns: Array) -> RuleList:
    rules = [_drop_redundant(leaf.conditions) for leaf in leaves]
    conditions = [condition for rule in rules for condition in rule]
    # Smoothing: each rule gets one more row, divided according to the class priors.
    class_totals = (
        np.array([leaf.class_totals for leaf in leaves])
        + subset.class_totals / subset.class_totals.sum()
    )
    tallies = [
        (leaf.covered.sum(), (subset.labels[leaf.covered] != label).sum())
        for leaf, label in zip(leaves, class_totals.argmax(axis=1), strict=True)
    ]
    return RuleList(
        lengths=np.array(list(map(len, rules)), np.int64),
        columns=columns[[condition.column for condition in conditions]],
        thresholds=np.array([condition.threshold for condition in conditions], np.float64),
        above=np.array([condition.above for condition in conditions], bool),
        texts=[],
        probabilities=class_totals / class_totals.sum(axis=1, keepdims=True),
        tallies=np.array(tallies, np.int64),
    )


def _drop_redundant(conditions: Iterable[Condition]) -> list[Condition]:
    """Drop each bound that a later one on the same feature and side makes redundant."""
    return list({(each.column, each.above): each for each in conditions}.values())


def _describe_by_index(column: int, threshold: float) -> tuple[str, str]:
    return f"x[{column}] <= {threshold:g}", f"x[{column}] > {threshold:g}"


def _checked_count(name: str, value: int, most: int = 10**9) -> int:
    if type(value) is not int or not 0 < value <= most:
        raise SettingsError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}.")
    return value
