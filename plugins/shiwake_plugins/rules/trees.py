"""PART's partial decision trees (Frank and Witten, 1998), each of which yields one rule."""

from dataclasses import dataclass
from typing import NamedTuple

from shiwake.plugin import Array
from shiwake_plugins.rules.splits import Condition, RowSubset

PRUNING_MARGIN = 0.1
"""A subtree stays only if it is expected to make this many fewer errors than a leaf, as in C4.5."""


class Leaf(NamedTuple):
    """The conditions on the path to a leaf, a mask of its rows, and their weight in each class.

    Attributes:
        finished: False if it is a leaf only because no more conditions were allowed.
    """

    conditions: tuple[Condition, ...]
    covered: Array
    class_totals: Array
    finished: bool = True


@dataclass(frozen=True)
class PartialTreeBuilder:
    min_rows: int
    confidence: float
    max_conditions: int

    def best_leaf(self, subset: RowSubset) -> Leaf:
        """Grow a partial tree, and return the leaf that covers the most weight."""
        leaves, _ = self._expand(subset, ())
        return max(
            leaves, key=lambda leaf: (leaf.finished, leaf.finished * leaf.class_totals.sum())
        )

    def _expand(self, subset: RowSubset, path: tuple[Condition, ...]) -> tuple[list[Leaf], bool]:
        """The leaves found below a node, and whether the node ended up as one itself."""
        leaf = Leaf(path, subset.present, subset.class_totals)
        if not subset.entropy:
            return [leaf], True
        if len(path) == self.max_conditions:
            return [leaf._replace(finished=False)], True
        if not (split := subset.best_split(self.min_rows)):
            return [leaf], True
        sides = {
            each: subset.select_rows(subset.mask_of(each)) for each in (split, _opposite(split))
        }
        leaves: list[Leaf] = []
        # The purer side is likelier to end soon. The first subtree to survive ends the whole tree.
        for condition in sorted(sides, key=lambda condition: sides[condition].entropy):
            found, is_leaf = self._expand(sides[condition], (*path, condition))
            leaves += found
            if not is_leaf:
                return leaves, False
        if (
            self._pessimistic_errors(leaf)
            <= sum(map(self._pessimistic_errors, leaves)) + PRUNING_MARGIN
        ):
            return [leaf], True
        return leaves, False

    def _pessimistic_errors(self, leaf: Leaf) -> float:
        """C4.5's pessimistic error count: the upper end of a binomial confidence interval."""
        from scipy.special import betaincinv

        weight, correct = leaf.class_totals.sum(), leaf.class_totals.max()
        return float(weight * betaincinv(weight - correct + 1, correct, 1 - self.confidence))


def _opposite(condition: Condition) -> Condition:
    return condition._replace(above=not condition.above)
