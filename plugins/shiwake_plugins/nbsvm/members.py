"""The linear models that are blended, fitted one-vs-rest for a few labels at a time.

Each label has an SVM, an SVM on features scaled by their naive Bayes log-count ratios (NBSVM; Wang
and Manning, 2012), multinomial naive Bayes, and its log prior.
"""

from dataclasses import dataclass

import numpy as np

from shiwake import Block
from shiwake.plugin import Array, Float32Matrix, Float32s, Int32s, Int64s, kernel
from shiwake_plugins.nbsvm.mining import mine_rows
from shiwake_plugins.nbsvm.problem import LABELS_PER_SOLVE, TrainingProblem
from shiwake_plugins.nbsvm.simd import LANES
from shiwake_plugins.nbsvm.solver import new_table, solve
from shiwake_plugins.nbsvm.subsets import FeatureSubset, in_lanes

SMOOTHING = 0.06
"""The additive smoothing (alpha) of naive Bayes, for rows of unit length."""


@dataclass(frozen=True)
class FittedMembers:
    """The fitted members for up to `LABELS_PER_SOLVE` labels.

    Attributes:
        subset: The features that have weights.
        svms: The solver's table, with a last row of zeros. The first lanes are the labels' SVMs,
            and the next their NBSVMs, as in `biases`.
        bayes: Naive Bayes weights, (n_labels, n_features). A feature never seen with a label has 0,
            which keeps large models sparse. The caller adds `MemberTrainer.shared_bayes_weights` to
            every label's.
    """

    labels: range
    subset: FeatureSubset
    svms: Array
    biases: Float32s
    bayes: Array
    log_priors: Array

    def score(self, features: Block, rows: Array) -> Array:
        """Each member's scores, and the log prior: (n_rows, n_labels, 4)."""
        labels, svms = len(self.bayes), self.svms.reshape(-1, 2 * LANES)
        svms = self.subset.scores(features, rows, svms) + self.biases
        scores = np.empty((len(rows), labels, 4), np.float32)
        scores[..., 0], scores[..., 1] = svms[:, :labels], svms[:, LABELS_PER_SOLVE:][:, :labels]
        scores[..., 2] = self.subset.scores(features, rows, in_lanes(self.bayes))[:, :labels]
        scores[..., 3] = self.log_priors
        return scores

    def blend(self, coefficients: Array) -> tuple[Array, Array]:
        """Combine the members into weights (n_labels, n_features) and biases (n_labels,)."""
        plain, weighted, bayes, prior = coefficients.tolist()
        first = slice(len(self.labels))
        second = slice(LABELS_PER_SOLVE, LABELS_PER_SOLVE + len(self.labels))
        weights = bayes * self.bayes
        weights += plain * self.svms[:-1, 0, first].T
        weights += weighted * self.svms[:-1, 0, second].T
        biases = plain * self.biases[first] + weighted * self.biases[second]
        return weights, biases + prior * self.log_priors


class MemberTrainer:
    """Fits members to a subset of the rows, and holds the statistics that all labels share."""

    def __init__(self, problem: TrainingProblem, rows: Array) -> None:
        self.problem, features = problem, problem.features
        self.rows = rows[problem.row_weights[rows] > 0]
        everything = np.ones((1, len(self.rows)), bool)
        statistics = _feature_statistics(features, self.rows, everything, problem.row_weights)
        self.document_counts, feature_sums, self.squared_sums = statistics[:, 0]
        self.weight = max(float(problem.row_weights[self.rows].sum()), 1e-9)
        # Whatever the vectorizer, behave as if rows had unit length.
        self.squared_length = float(self.squared_sums.sum(dtype=np.float64)) / self.weight or 1.0
        self.smoothing = SMOOTHING * self.squared_length**0.5
        self.grand_total = float(feature_sums.sum(dtype=np.float64)) or 1.0
        self.bayes_scale = self.weight / self.grand_total
        self.shared_bayes_weights = -self.bayes_scale * np.log1p(feature_sums / self.smoothing)
        self.diagonals = 0.5 / (problem.cost * np.maximum(problem.row_weights, 1e-9))
        self.every_feature = FeatureSubset.whole(features.width)

    def shared_bayes_scores(self, rows: Array) -> Array:
        return np.asarray(self.problem.features.take(rows).as_matrix() @ self.shared_bayes_weights)

    def fit(self, labels: range) -> FittedMembers:
        problem, features = self.problem, self.problem.features
        targets = problem.targets[labels.start : labels.stop].take(self.rows, axis=1)
        own = np.flatnonzero(targets.any(axis=0))
        rows, weights, subset = self.rows[own], problem.row_weights, self.every_feature
        if problem.mines_negatives:
            subset = FeatureSubset.of_rows(features, rows)
            features, _ = subset.restrict(features, rows)
            rows, weights = np.arange(len(rows)), weights[rows]
        counts, sums, _ = _feature_statistics(features, rows, targets[:, own], weights)
        table = new_table(features.width + 1)
        table[:-1, 1, :LABELS_PER_SOLVE] = 1 / self.squared_length
        table[:-1, 1, LABELS_PER_SOLVE:][:, : len(labels)] = self._nb_variances(counts, subset).T
        shares = sums.sum(axis=1, keepdims=True) / self.grand_total
        bayes = self.bayes_scale * np.log(1 + sums / (np.where(shares, shares, 1) * self.smoothing))
        # Unweighted, so that the blend can still penalize large classes when the sample weights
        # call for it.
        priors = np.log((np.count_nonzero(targets, axis=1) + 1) / (len(self.rows) + 1))
        members = FittedMembers(labels, subset, table, np.zeros(LANES, np.float32), bayes, priors)
        if problem.mines_negatives:
            self._learn_mined(members, targets, np.sqrt(sums) * bayes)
        else:
            del counts, sums, _
            self._learn(members, self.rows)
        return members

    def learn_more(self, members: FittedMembers, rows: Array) -> None:
        """Have the fitted SVMs learn from a few rows that they have not seen."""
        # The weights' posterior variances (a diagonal Laplace approximation) are the new prior.
        # Otherwise these few rows would overwrite what all the others have settled.
        variances = members.svms[:-1, 1]
        variances /= 1 + 2 * self.problem.cost * self.squared_sums[:, None] * variances
        self._learn(members, rows)

    def _learn(self, members: FittedMembers, rows: Array) -> None:
        targets = self.problem.targets[members.labels.start : members.labels.stop]
        self._solve(members, self.problem.features, rows, targets, self.diagonals)

    def _learn_mined(self, members: FittedMembers, targets: Array, keywords: Array) -> None:
        features, subset = self.problem.features, members.subset
        similarity = subset.scores(features, self.rows, in_lanes(keywords)).T[: len(targets)]
        chosen, counts = mine_rows(similarity, targets, members.labels.start)
        features, lost = subset.restrict(features, self.rows[chosen])
        # A dropped feature counts as one that only its row has, which is the same as more slack.
        diagonals = (self.diagonals[self.rows[chosen]] + lost / self.squared_length) / counts
        self._solve(members, features, np.arange(len(chosen)), targets[:, chosen], diagonals)

    def _solve(
        self, members: FittedMembers, features: Block, rows: Array, targets: Array, diagonals: Array
    ) -> None:
        duals, signs = new_table(len(features)), np.zeros((LANES, len(features)), np.int8)
        for first_lane in (0, LABELS_PER_SOLVE):
            signs[first_lane : first_lane + len(targets)] = 2 * targets.view(np.int8) - 1
        duals[:, 1] = signs.T
        settings = self.problem.tolerance, self.problem.seed
        solve(features, rows, duals, diagonals, members.svms, members.biases, *settings)

    def _nb_variances(self, counts: Array, subset: FeatureSubset) -> Array:
        """Squared log-count ratios, scaled so that they leave the rows as long as they were."""
        positive = counts + 1
        negative = np.maximum(self.document_counts.take(subset.columns) - counts, 0) + 1
        odds = negative.sum(axis=1, keepdims=True) / positive.sum(axis=1, keepdims=True).clip(1)
        squares = np.log(positive / negative * odds) ** 2
        squared_sums = self.squared_sums.take(subset.columns)
        lengths = np.einsum("lf,f->l", squares, squared_sums)[:, None]
        squares *= squared_sums.sum() / self.squared_length / np.where(lengths, lengths, 1)
        return np.asarray(squares)


def _feature_statistics(block: Block, rows: Array, targets: Array, row_weights: Float32s) -> Array:
    """Each feature's document count, sum and sum of squares, among the rows of each label.

    `targets` is (n_labels, len(rows)), and the result (3, n_labels, n_features).
    """
    statistics = np.empty((3, len(targets), block.width), np.float32)
    for label, has_label in enumerate(targets):
        sums = np.zeros((block.width, 3), np.float32)
        arrays = block.values, block.columns, block.offsets, rows[has_label], row_weights
        _accumulate_statistics(*arrays, sums)
        statistics[:, label] = sums.T
    return statistics


@kernel(exact=False, writes=["sums"])
def _accumulate_statistics(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    rows: Int64s,
    row_weights: Float32s,
    sums: Float32Matrix,
) -> None:
    """Accumulate `sums`, (n_features, 3). Only the sum of squares includes negative values."""
    for row in rows:
        weight = row_weights[row]
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            column, value = np.uint32(columns[entry]), values[entry]
            if value > 0:
                sums[column, 0] += weight
                sums[column, 1] += weight * value
            sums[column, 2] += weight * value * value
