"""How much each member's score counts, learned from rows that the members did not see."""

from typing import NamedTuple

import numpy as np

from shiwake.plugin import Array

MEMBERS = ("SVM", "naive-Bayes-weighted SVM", "naive Bayes")
USUAL_SHARES = np.array([1.5, 1.5, 3.0, 0.0])
"""Of each member, then of the log prior. The blend's scores are then roughly log odds."""
RIVALS = 8

# The members' shares are drawn towards the usual proportions, and only weakly to the usual size.
_STIFFNESS = np.diag([1.0, 1.0, 1.0, 4.0]) - 0.3 * np.outer([1, 1, 1, 0], [1, 1, 1, 0])


class Blend(NamedTuple):
    """The members' held-out scores, their shares, and how well the blend then does.

    Attributes:
        noise: The share of mistakes in the surest third of the rows. Where a model is sure and
            wrong, it is mostly the label that is wrong, or open to opinion.
    """

    scores: Array
    shares: Array
    loss: float
    noise: float


def learn_blend(scores: Array, truth: Array, row_weights: Array, *, multilabel: bool) -> Blend:
    """Find the shares under which the true labels are likeliest. No member's can be negative.

    Args:
        scores: Rows by labels by members.
        truth: Rows by labels.
    """
    if multilabel:
        # Each label is a contest of its own, against 0.
        deficits = (scores * np.where(truth, -1, 1)[..., None]).reshape(-1, 1, scores.shape[2])
    else:
        deficits = _deficits(scores, truth)
    contest_weights = row_weights.repeat(len(deficits) // len(truth))
    # The unknowns are the logarithm of each member's factor on its usual share, and the prior's.
    unknowns = np.zeros(len(USUAL_SHARES))
    for _ in range(20):
        shares = _shares(unknowns)
        slopes = np.append(shares[:-1], 1)
        loss, gradient, curvature = _derivatives(deficits, shares, contest_weights)
        step = np.linalg.solve(
            curvature * np.outer(slopes, slopes) + _STIFFNESS,
            gradient * slopes + _STIFFNESS @ unknowns,
        )
        unknowns -= step / max(1, np.abs(step).max())
        if np.abs(step * slopes).max() < 0.02 * shares.max():
            break
    return Blend(scores, shares, loss, _noise(scores @ shares, truth, row_weights))


def _noise(blended: Array, truth: Array, row_weights: Array) -> float:
    leads = blended.max(axis=1) - blended.mean(axis=1)
    surest = np.argsort(-leads, kind="stable")[: 1 + len(leads) // 3]
    right = truth[surest, blended[surest].argmax(axis=1)]
    return float(1 - np.average(right, weights=row_weights[surest]))


def _shares(unknowns: Array) -> Array:
    return np.append(USUAL_SHARES[:-1] * np.exp(unknowns[:-1]), unknowns[-1])


def _deficits(scores: Array, truth: Array) -> Array:
    """By how much each row's closest rivals beat its true label, for each member."""
    rivals = min(RIVALS, truth.shape[1] - 1)
    weakness = np.where(truth, np.inf, -(scores @ USUAL_SHARES))
    closest = np.argpartition(weakness, rivals - 1, axis=1)[:, :rivals]
    deficits: Array = np.take_along_axis(scores, closest[..., None], 1) - scores[truth][:, None]
    return deficits


def _derivatives(deficits: Array, shares: Array, row_weights: Array) -> tuple[float, Array, Array]:
    """The softmax loss, and its gradient and Hessian with respect to the shares."""
    flat = deficits.reshape(-1, len(shares))
    odds = np.exp(np.minimum(flat @ shares, 50)).reshape(deficits.shape[:2])
    totals = 1 + odds.sum(axis=1)
    chances = odds / totals[:, None]
    means = np.einsum("ir,irm->im", chances, deficits)
    squares = (flat.T * (chances * row_weights[:, None]).ravel()) @ flat
    loss = float(row_weights @ np.log(totals))
    return loss, row_weights @ means, squares - (means.T * row_weights) @ means
