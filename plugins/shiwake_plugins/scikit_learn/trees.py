"""Decision trees: alone, averaged and boosted."""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from shiwake.plugin import Array, offsets_of
from shiwake_plugins.scikit_learn.base import (
    GivesProbabilities,
    GivesScores,
    Options,
    Training,
    Weighted,
)
from shiwake_plugins.scikit_learn.forms import Trees
from shiwake_plugins.scikit_learn.forms.trees import LEAF

_GROWTH_OPTIONS = (
    "ccp_alpha max_depth max_leaf_nodes min_impurity_decrease min_samples_leaf min_samples_split "
    "min_weight_fraction_leaf"
)
_TREE_OPTIONS = f"{_GROWTH_OPTIONS} class_weight criterion max_features"


class DecisionTree(Weighted, GivesProbabilities):
    """One decision tree, by scikit-learn."""

    name = "decision-tree"
    accepts = f"{_TREE_OPTIONS} splitter"
    forms = (Trees,)

    def _learn(self, training: Training, options: Options) -> Trees:
        from sklearn.tree import DecisionTreeClassifier

        tree = training.fit(DecisionTreeClassifier(random_state=self.random_state, **options))
        return _export([_shares(tree)], training, np.zeros(training.n_labels), divisor=1)


class Bagging(Weighted, GivesProbabilities):
    """The average of decision trees grown on resampled rows, by scikit-learn."""

    name = "bagging"
    accepts = (
        f"{_GROWTH_OPTIONS} bootstrap bootstrap_features max_features max_samples n_estimators "
        "verbose"
    )
    forms = (Trees,)

    def _learn(self, training: Training, options: Options) -> Trees:
        from joblib import parallel_config
        from sklearn.ensemble import BaggingClassifier

        bag = BaggingClassifier(
            random_state=self.random_state, n_jobs=self.n_jobs, **_with_tree(options)
        )
        # Trees grow without the GIL, so starting processes would gain nothing.
        with parallel_config(prefer="threads"):
            training.fit(bag)
        trees = map(_shares, bag.estimators_, bag.estimators_features_)
        return _export(trees, training, np.zeros(training.n_labels), len(bag.estimators_))


class RandomForest(Weighted, GivesProbabilities):
    """A random forest, by scikit-learn."""

    name = "random-forest"
    accepts = f"{_TREE_OPTIONS} bootstrap max_samples n_estimators verbose"
    forms = (Trees,)

    def _learn(self, training: Training, options: Options) -> Trees:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(
            random_state=self.random_state, n_jobs=self.n_jobs, **options
        )
        trees = training.fit(forest).estimators_
        return _export(map(_shares, trees), training, np.zeros(training.n_labels), len(trees))


class AdaBoost(Weighted, GivesScores):
    """AdaBoost over small decision trees, by scikit-learn."""

    name = "adaboost"
    accepts = f"{_GROWTH_OPTIONS} learning_rate n_estimators"
    # Each tree tests one word, and scikit-learn's 50 words say little about a text.
    defaults: ClassVar = {"max_depth": 1, "n_estimators": 200}
    forms = (Trees,)

    def _learn(self, training: Training, options: Options) -> Trees:
        from sklearn.ensemble import AdaBoostClassifier

        booster = AdaBoostClassifier(random_state=self.random_state, **_with_tree(options))
        says = training.fit(booster).estimator_weights_
        # A vote counts 1 for its label and 1 / (labels - 1) against each other one.
        # Moving the part against into the bias leaves one number in each leaf.
        against = 1 / (training.n_labels - 1)
        if training.n_labels == 2:
            ballots, bias = np.array([[-2.0], [2.0]]), np.zeros(1)
        else:
            ballots = np.eye(training.n_labels) * (1 + against)
            bias = np.full(training.n_labels, -against)
        trees = (
            Tree(tree.tree_, say * ballots[_shares(tree).values.argmax(axis=1)])
            # A perfect tree ends the boosting early, and the remaining says are 0.
            for tree, say in zip(booster.estimators_, says, strict=False)
        )
        return _export(trees, training, bias, divisor=says.sum())


class GradientBoosting(Weighted, GivesScores):
    """Gradient-boosted decision trees, by scikit-learn."""

    name = "gradient-boosting"
    accepts = (
        f"{_GROWTH_OPTIONS} learning_rate loss max_features n_estimators n_iter_no_change "
        "subsample tol validation_fraction verbose"
    )
    forms = (Trees,)

    def _learn(self, training: Training, options: Options) -> Trees:
        from sklearn.ensemble import GradientBoostingClassifier

        booster = GradientBoostingClassifier(random_state=self.random_state, **options)
        stages = training.fit(booster).estimators_
        steps = booster.learning_rate * np.eye(stages.shape[1])
        trees = (
            Tree(tree.tree_, tree.tree_.value[:, 0] * step)
            for stage in stages
            for tree, step in zip(stage, steps, strict=True)
        )
        form = _export(trees, training, np.zeros(len(steps)), divisor=1)
        # The score before any tree is private, but it is what the trees leave unexplained.
        row = training.features[:1]
        form.bias = np.ravel(booster.decision_function(row) - form.scores(row))
        return form


class Tree(NamedTuple):
    """One of scikit-learn's trees, what its nodes add to the scores, and the columns it saw."""

    nodes: Any
    values: Array
    columns: Array | None = None


def _shares(classifier: Any, columns: Array | None = None) -> Tree:
    return Tree(classifier.tree_, classifier.tree_.value[:, 0], columns)


def _with_tree(options: Options) -> Options:
    """An ensemble's options, with those that are about growing a tree moved into its estimator."""
    from sklearn.tree import DecisionTreeClassifier

    growth = {name: options[name] for name in _GROWTH_OPTIONS.split() if name in options}
    others = {name: value for name, value in options.items() if name not in growth}
    return {"estimator": DecisionTreeClassifier(**growth), **others}


def _export(trees: Iterable[Tree], training: Training, bias: Array, divisor: float) -> Trees:
    from scipy.sparse import csr_array, vstack

    children, features, thresholds, values = [], [], [], []
    for nodes, node_values, columns in trees:
        is_leaf = nodes.children_left == LEAF
        tested = np.where(is_leaf, 0, nodes.feature)
        children.append(np.column_stack([nodes.children_left, nodes.children_right]))
        features.append(tested if columns is None else columns[tested])
        thresholds.append(nodes.threshold)
        values.append(csr_array(node_values * is_leaf[:, None]))
    sizes = [len(tree) for tree in children]
    roots, joined = offsets_of(sizes)[:-1], np.concatenate(children)
    renumbered = np.where(joined == LEAF, LEAF, joined + np.repeat(roots, sizes)[:, None])
    return Trees(
        n_features=training.features.shape[1],
        roots=roots.astype(np.int32),
        children=renumbered.astype(np.int32),
        features=np.concatenate(features).astype(np.int32),
        thresholds=np.concatenate(thresholds),
        values=vstack(values, format="csr"),
        divisor=float(divisor),
        bias=bias,
    )
