"""Classifiers that scikit-learn fits, and that predict from plain arrays without it."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.scikit_learn import bayes, linear, neighbours, svm, trees


@shiwake.hookimpl
def shiwake_classifiers() -> Mapping[str, Callable[..., shiwake.Classifier]]:
    classifiers = (
        bayes.SklearnMultinomialNB,
        bayes.SklearnGaussianNB,
        linear.LogisticRegression,
        linear.LinearSVM,
        svm.SVM,
        neighbours.NearestNeighbours,
        neighbours.NearestMean,
        trees.DecisionTree,
        trees.Bagging,
        trees.RandomForest,
        trees.AdaBoost,
        trees.GradientBoosting,
    )
    return {classifier.name: classifier for classifier in classifiers}
