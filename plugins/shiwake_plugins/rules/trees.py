"""PART's partial trees (Frank and Witten 1998), each of which yields one rule."""

from dataclasses import dataclass
from typing import NamedTuple

from shiwake.plugin import Array
from shiwake_plugins.rules.splits import Condition, Sample

PRUNING_MARGIN = 0.1
"""A subtree stays only if it is expected to make this many fewer errors than a leaf, as in C4.5."""


class Leaf(NamedTuple):
    """The conditions that lead to some rows.

    Attributes:
        finished: False if it is a leaf only because no more conditions were allowed.
    """

    conditions: tuple[Condition, ...]
    covered: Array
    totals: Array
    finished: bool = True


@dataclass(frozen=True)
class Grower:
    min_rows: int
    confidence: float
    max_conditions: int

    def best_leaf(self, sample: Sample) -> Leaf:
        """The leaf of a partial tree that covers the most."""
        leaves, _ = self._expand(sample, ())
        return max(leaves, key=lambda leaf: (leaf.finished, leaf.finished * leaf.totals.sum()))

    def _expand(self, sample: Sample, path: tuple[Condition, ...]) -> tuple[list[Leaf], bool]:
        """The leaves found below a node, and whether the node ended up as one itself."""
        leaf = Leaf(path, sample.present, sample.totals)
        if not sample.entropy:
            return [leaf], True
        if len(path) == self.max_conditions:
            return [leaf._replace(finished=False)], True
        if not (test := sample.best_test(self.min_rows)):
            return [leaf], True
        sides = {each: sample.only(sample.meeting(each)) for each in (test, _opposite(test))}
        leaves: list[Leaf] = []
        # The purer side is likelier to end soon. The first subtree to survive ends the whole tree.
        for condition in sorted(sides, key=lambda condition: sides[condition].entropy):
            found, is_leaf = self._expand(sides[condition], (*path, condition))
            leaves += found
            if not is_leaf:
                return leaves, False
        if self._errors(leaf) <= sum(map(self._errors, leaves)) + PRUNING_MARGIN:
            return [leaf], True
        return leaves, False

    def _errors(self, leaf: Leaf) -> float:
        """A pessimistic count: the upper end of a binomial confidence interval."""
        from scipy.special import betaincinv

        weight, right = leaf.totals.sum(), leaf.totals.max()
        return float(weight * betaincinv(weight - right + 1, right, 1 - self.confidence))


def _opposite(condition: Condition) -> Condition:
    return condition._replace(above=not condition.above)
