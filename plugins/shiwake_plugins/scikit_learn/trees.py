"""Decision trees: alone, averaged and boosted."""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from shiwake.plugin import Array, offsets_of
from shiwake_plugins.scikit_learn.base import (
    DecisionFunctionMixin,
    Options,
    PredictProbaMixin,
    SampleWeightMixin,
    TrainingSet,
)
from shiwake_plugins.scikit_learn.forms import TreeEnsembleModel
from shiwake_plugins.scikit_learn.forms.trees import LEAF

_GROWTH_OPTIONS = (
    "ccp_alpha max_depth max_leaf_nodes min_impurity_decrease min_samples_leaf min_samples_split "
    "min_weight_fraction_leaf"
)
_TREE_OPTIONS = f"{_GROWTH_OPTIONS} class_weight criterion max_features"


class DecisionTree(SampleWeightMixin, PredictProbaMixin):
    """One decision tree, by scikit-learn."""

    name = "decision-tree"
    option_names = f"{_TREE_OPTIONS} splitter"
    forms = (TreeEnsembleModel,)
    skips_empty_columns = True

    def _fit_and_export(self, training: TrainingSet, options: Options) -> TreeEnsembleModel:
        from sklearn.tree import DecisionTreeClassifier

        tree = training.fit(DecisionTreeClassifier(random_state=self.random_state, **options))
        return _export_trees(
            [_probability_tree(tree)], training, np.zeros(training.n_labels), divisor=1
        )


class Bagging(SampleWeightMixin, PredictProbaMixin):
    """The average of decision trees grown on resampled rows, by scikit-learn."""

    name = "bagging"
    option_names = (
        f"{_GROWTH_OPTIONS} bootstrap bootstrap_features max_features max_samples n_estimators "
        "verbose"
    )
    forms = (TreeEnsembleModel,)
    skips_empty_columns = True

    def _fit_and_export(self, training: TrainingSet, options: Options) -> TreeEnsembleModel:
        from joblib import parallel_config
        from sklearn.ensemble import BaggingClassifier

        bag = BaggingClassifier(
            random_state=self.random_state, n_jobs=self.n_jobs, **_with_base_estimator(options)
        )
        # Trees grow without the GIL, so starting processes would gain nothing.
        with parallel_config(prefer="threads"):
            training.fit(bag)
        trees = map(_probability_tree, bag.estimators_, bag.estimators_features_, strict=True)
        return _export_trees(trees, training, np.zeros(training.n_labels), len(bag.estimators_))


class RandomForest(SampleWeightMixin, PredictProbaMixin):
    """A random forest, by scikit-learn."""

    name = "random-forest"
    option_names = f"{_TREE_OPTIONS} bootstrap max_samples n_estimators verbose"
    forms = (TreeEnsembleModel,)
    skips_empty_columns = True

    def _fit_and_export(self, training: TrainingSet, options: Options) -> TreeEnsembleModel:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(
            random_state=self.random_state, n_jobs=self.n_jobs, **options
        )
        trees = training.fit(forest).estimators_
        return _export_trees(
            map(_probability_tree, trees), training, np.zeros(training.n_labels), len(trees)
        )


class AdaBoost(SampleWeightMixin, DecisionFunctionMixin):
    """AdaBoost over small decision trees, by scikit-learn."""

    name = "adaboost"
    option_names = f"{_GROWTH_OPTIONS} learning_rate n_estimators"
    # Each stump tests one word, and scikit-learn's default of 50 is too few for text.
    defaults: ClassVar = {"max_depth": 1, "n_estimators": 200}
    forms = (TreeEnsembleModel,)
    skips_empty_columns = True

    def _fit_and_export(self, training: TrainingSet, options: Options) -> TreeEnsembleModel:
        from sklearn.ensemble import AdaBoostClassifier

        booster = AdaBoostClassifier(
            random_state=self.random_state, **_with_base_estimator(options)
        )
        tree_weights = training.fit(booster).estimator_weights_
        # A vote counts 1 for its class and -1 / (n_classes - 1) for each other. Moving the negative
        # part into the bias leaves one nonzero in each leaf.
        against = 1 / (training.n_labels - 1)
        if training.n_labels == 2:
            votes, bias = np.array([[-2.0], [2.0]]), np.zeros(1)
        else:
            votes = np.eye(training.n_labels) * (1 + against)
            bias = np.full(training.n_labels, -against)
        trees = (
            FittedTree(tree.tree_, weight * votes[_probability_tree(tree).values.argmax(axis=1)])
            # A perfect tree ends the boosting early, and the remaining weights are 0.
            for tree, weight in zip(booster.estimators_, tree_weights, strict=False)
        )
        return _export_trees(trees, training, bias, divisor=tree_weights.sum())


class GradientBoosting(SampleWeightMixin, DecisionFunctionMixin):
    """Gradient-boosted decision trees, by scikit-learn."""

    name = "gradient-boosting"
    option_names = (
        f"{_GROWTH_OPTIONS} learning_rate loss max_features n_estimators n_iter_no_change "
        "subsample tol validation_fraction verbose"
    )
    forms = (TreeEnsembleModel,)
    skips_empty_columns = True

    def _fit_and_export(self, training: TrainingSet, options: Options) -> TreeEnsembleModel:
        from sklearn.ensemble import GradientBoostingClassifier

        booster = GradientBoostingClassifier(random_state=self.random_state, **options)
        stages = training.fit(booster).estimators_
        steps = booster.learning_rate * np.eye(stages.shape[1])
        trees = (
            FittedTree(tree.tree_, tree.tree_.value[:, 0] * step)
            for stage in stages
            for tree, step in zip(stage, steps, strict=True)
        )
        form = _export_trees(trees, training, np.zeros(len(steps)), divisor=1)
        # scikit-learn keeps the initial score private, so recover it by subtraction.
        row = training.features[:1]
        form.bias = np.ravel(booster.decision_function(row) - form.scores(row))
        return form


class FittedTree(NamedTuple):
    """One of scikit-learn's trees, what its nodes add to the scores, and the columns it saw."""

    nodes: Any
    values: Array
    columns: Array | None = None


def _probability_tree(classifier: Any, columns: Array | None = None) -> FittedTree:
    return FittedTree(classifier.tree_, classifier.tree_.value[:, 0], columns)


def _with_base_estimator(options: Options) -> Options:
    """An ensemble's options, with those that are about growing a tree moved into its estimator."""
    from sklearn.tree import DecisionTreeClassifier

    growth = {name: options[name] for name in _GROWTH_OPTIONS.split() if name in options}
    others = {name: value for name, value in options.items() if name not in growth}
    return {"estimator": DecisionTreeClassifier(**growth), **others}


def _export_trees(
    trees: Iterable[FittedTree], training: TrainingSet, bias: Array, divisor: float
) -> TreeEnsembleModel:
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
    return TreeEnsembleModel(
        n_features=training.features.shape[1],
        roots=roots.astype(np.int32),
        children=renumbered.astype(np.int32),
        features=np.concatenate(features).astype(np.int32),
        thresholds=np.concatenate(thresholds),
        values=vstack(values, format="csr"),
        divisor=float(divisor),
        bias=bias,
    )
