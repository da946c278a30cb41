"""Finding groups of rows that look like a new category.

The sign of one is a word that is far commoner than in training, in rows that the model is unsure
of. Its rows then gather their like over the graph of nearest neighbours.
"""

from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.neighbours import neighbour_graph, smooth
from shiwake.discovery.documents import Documents
from shiwake.pipeline.word_counts import WordCounts

MOST_GROUPS, FEWEST_WITH_WORD, LEAST_RATIO = 5, 5, 1.5
LEAST_EVIDENCE, ALARM = 0.5, 4.8
"""What a word needs to start a group, and what it needs with its group's doubt for an alarm."""
DOUBT_WEIGHT, FEWEST_TESTED = 0.7, 1_000
MOST_EFFECTIVE_ROWS = 1_500
"""More rows count as this many, or the slightest change in wording would raise the alarm."""
NEIGHBOURS, SHARE, STEPS = 15, 0.95, 8
CORE_SIZE, LEAST_PULL = 5, 0.35
"""A group holds the documents that score at least this share of what its best few score."""
LINKED = 0.03
"""Two groups are one if either has this share of its links to the other."""


def find_new_groups(
    documents: Documents, words: Any, confidence: Array, trained: WordCounts
) -> list[Array]:
    """A mask of the documents in each group, the surest first. There is none without an alarm.

    Args:
        words: (n_documents, n_buckets), a sparse matrix of 0 and 1.
        confidence: That of each document.
    """
    from scipy.special import ndtri
    from scipy.stats import rankdata

    # Ranks need no calibration, and a fall in every row's confidence does not move them.
    doubt = (rankdata(-confidence) - 0.5) / len(confidence)
    weights, scale = _weights(documents.counts)
    free, graph, strongest = np.ones(len(documents), bool), None, 0.0
    groups: list[Array] = []
    for _ in range(MOST_GROUPS):
        evidence = word_evidence(words, documents.counts, free, doubt, trained)
        if evidence.max() < LEAST_EVIDENCE:
            break
        if graph is None:
            graph = neighbour_graph(documents.blocks, documents.settings.n_jobs, NEIGHBOURS)
        seeds = words[:, [evidence.argmax()]].toarray().ravel() * free * doubt
        pull = smooth(graph, seeds[:, None], SHARE, STEPS).ravel() * free * doubt
        best = np.argsort(-pull, kind="stable")[: np.count_nonzero(pull)]
        core = best[: weights[best].cumsum().searchsorted(CORE_SIZE) + 1]
        group = pull >= LEAST_PULL * pull[core[-1]]
        # A new way to say a known thing brings a word too, but only a few unsure rows.
        unsure = weights[group] @ ndtri(doubt[group]) * np.sqrt(scale / weights[group].sum())
        strongest = max(strongest, evidence.max() + DOUBT_WEIGHT * unsure)
        free = free & ~group
        _add(groups, group, graph)
    return groups if strongest >= ALARM else []


def _add(groups: list[Array], group: Array, graph: Any) -> None:
    """One category may have two words. Their groups then have many links between them."""
    links = [max((graph @ x)[group].mean(), (graph @ group)[x].mean()) for x in groups]
    if max(links, default=0) >= LINKED:
        groups[np.argmax(links)] |= group
    else:
        groups.append(group)


def _weights(copies: Array) -> tuple[Array, float]:
    """What each document counts for, and the factor that holds the rows to their effective most."""
    # Copies are no independent evidence, and yet a flood of them is news.
    return np.sqrt(copies), min(1, MOST_EFFECTIVE_ROWS / copies.sum())


def word_evidence(
    words: Any, copies: Array, free: Array, doubt: Array, trained: WordCounts
) -> Array:
    """By how many standard errors each word stands above the best that chance would give.

    A word's score is Stouffer's sum of its excess and the doubt of the `free` rows that have it.
    The excess is the signed root of the likelihood ratio test of two Poisson rates. Doubt counts
    for no more than the excess, since a topic that the model knows may be hard too.
    """
    from scipy.special import ndtri, rel_entr

    weights, scale = _weights(copies)
    weights = weights * free
    later, earlier = scale * (weights @ words), trained.counts.clip(1) + 0.5
    share = 1 / (1 + trained.rows / (scale * copies.sum()))
    both = later + earlier
    deviance = rel_entr(later, share * both) + rel_entr(earlier, (1 - share) * both)
    excess = np.sqrt(2 * deviance.clip(0))
    unsure = (weights * ndtri(doubt)) @ words * np.sqrt(scale / (weights**2 @ words).clip(1))
    is_commoner = later / share >= LEAST_RATIO * earlier / (1 - share)
    scores = (excess + DOUBT_WEIGHT * np.minimum(unsure, excess)) / np.hypot(1, DOUBT_WEIGHT)
    is_tested = later >= FEWEST_WITH_WORD
    by_chance = np.sqrt(2 * np.log(max(is_tested.sum(), FEWEST_TESTED)))
    return np.where(is_tested & is_commoner, scores - by_chance, -np.inf)
