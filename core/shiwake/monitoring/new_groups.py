"""Finding groups of rows that look like a new category.

The sign of one is a word that is far commoner than in training, and is no boilerplate. Its rows
gather their like over the graph of nearest neighbours. Those make a group if the model is unsure of
them, and if their other words are commoner than in training too.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.neighbours import neighbour_graph, smooth
from shiwake.discovery.documents import Documents
from shiwake.monitoring.shifts import BEYOND_CHANCE
from shiwake.pipeline.word_counts import WordCounts

MOST_WORDS_TRIED, FEWEST_WITH_WORD, LEAST_RATIO = 5, 5, 1.5
DOUBT_WEIGHT, FEWEST_TESTED = 0.7, 1_000
LEAST_ASSOCIATION, LEAST_FALL, FALL_ERRORS = 0.25, 0.15, 2
"""A word is boilerplate if its phi squared with the labels and the fall in `right` are less."""
LEAST_UNSEEN = 0.5
"""A text is new if the training rows lack more than this share of its words."""
MOST_EFFECTIVE_ROWS = 1_500
"""More rows count as this many, or the slightest change in wording would raise the alarm."""
TESTED_ROWS, NOVELTY_WEIGHT, ALARM = 15, 0.4, 7.5
"""A word's evidence, with the doubt and the novelty of so many rows near it, must reach `ALARM`."""
NEIGHBOURS, SHARE, STEPS = 15, 0.95, 8
ROUNDS, HIGHEST_POWER, CORE_SIZE, LEAST_SCORE = 2, 16, 20, 0.2
"""A group holds the documents that score at least this share of what its best few score."""
LINKED = 0.03
"""Two groups are one if either has this share of its links to the other."""


@dataclass(frozen=True)
class GroupFinder:
    """Later documents beside the training rows' counts of words.

    Attributes:
        words: (n_documents, n_buckets), a sparse matrix of 0 and 1.
        confidence: That of each document.
        best: The index of each document's likeliest label.
        right: The chance that all of each document's labels are right.
        usual: The mean of that chance on held-out rows, or 1 if it is unknown.
    """

    documents: Documents
    words: Any
    confidence: Array
    best: Array
    right: Array
    usual: float
    trained: WordCounts

    def groups(self) -> list[Array]:
        """A mask of the documents in each group, in the order of their words' evidence."""
        free = np.ones(len(self.documents), bool)
        groups: list[Array] = []
        for _ in range(MOST_WORDS_TRIED):
            if (evidence := self._word_evidence(free)).max() < 0:
                break
            seeds = self.words[:, [evidence.argmax()]].toarray().ravel().astype(bool) & free
            # Of a fixed number, since a large topic that the model knows may be hard too.
            scores = self._spread(seeds, self._doubt * free)
            nearest = self._best(scores, TESTED_ROWS / self._scale)
            doubt, novelty = (self._stouffer(x, nearest) for x in (self._doubt, self._novelty))
            if evidence.max() + doubt + NOVELTY_WEIGHT * novelty >= ALARM:
                self._add(groups, group := self._grown(seeds, free))
                free &= ~group
            else:
                free[nearest] = False
        return groups

    @cached_property
    def _counts(self) -> Array:
        """The rows of each document. Copies of a text in familiar words count as one."""
        unseen = self.words @ (self.trained.counts == 0)
        return np.where(unseen > LEAST_UNSEEN * self.words.sum(axis=1), self.documents.counts, 1)

    @cached_property
    def _weights(self) -> Array:
        """Copies are no independent evidence, and yet a flood of a new text is news."""
        return np.sqrt(self._counts)

    @cached_property
    def _scale(self) -> float:
        """The factor that holds the rows to their effective most."""
        return float(min(1, MOST_EFFECTIVE_ROWS / self._counts.sum()))

    @cached_property
    def _graph(self) -> Any:
        return neighbour_graph(self.documents.blocks, self.documents.settings.n_jobs, NEIGHBOURS)

    @cached_property
    def _doubt(self) -> Array:
        """Ranks need no calibration, and a fall in every row's confidence does not move them."""
        return _ranks(-self.confidence)

    @cached_property
    def _novelty(self) -> Array:
        """The rank of each document by naive Bayes of the later rows against the training rows."""
        later = self._weights @ self.words
        expected = self.trained.counts.clip(1) * self._weights.sum() / self.trained.rows
        # Among the later rows, a document's own word stands in for the 1 that smooths the count.
        log_ratios = np.log(later.clip(1) / (expected + 1))
        log_ratios -= np.average(log_ratios, weights=later)
        return _ranks(self.words @ log_ratios / np.sqrt(self.words.sum(axis=1).clip(1)))

    @cached_property
    def _is_boilerplate(self) -> Array:
        """Of each word, whether its documents get the same labels as any, about as confidently.

        Such a word is a template's or a footer's, and tells nothing of the category.
        """
        from scipy import sparse

        _, best, sizes = np.unique(self.best, return_inverse=True, return_counts=True)
        labels = sparse.csr_array((np.ones(len(best)), (best, np.arange(len(best)))))
        having = self.words.sum(axis=0).clip(1)
        chi_squared = (len(best) / sizes) @ (labels @ self.words).power(2) / having - having
        fall = self.usual - self.right @ self.words / having
        # Each is taken less what chance may add, since many words are tried.
        freedom = len(sizes) - 1
        association = (chi_squared - freedom - BEYOND_CHANCE * np.sqrt(2 * freedom)) / having
        fall -= FALL_ERRORS * self.right.std() / np.sqrt(having)
        is_spread = (association < LEAST_ASSOCIATION) & (having >= FEWEST_WITH_WORD)
        return np.asarray(is_spread & (fall < LEAST_FALL))

    def _word_evidence(self, free: Array) -> Array:
        """By how many standard errors each word stands above the best that chance would give.

        A word's score is Stouffer's sum of its excess and the doubt of the `free` rows that have
        it. The excess is the signed root of the likelihood ratio test of two Poisson rates. Doubt
        counts for no more than the excess, since a topic that the model knows may be hard too.
        """
        from scipy.special import ndtri, rel_entr

        weights, scale, words = self._weights * free, self._scale, self.words
        later, earlier = scale * (weights @ words), self.trained.counts.clip(1) + 0.5
        share = 1 / (1 + self.trained.rows / (scale * self._counts.sum()))
        both = later + earlier
        deviance = rel_entr(later, share * both) + rel_entr(earlier, (1 - share) * both)
        excess = np.sqrt(2 * deviance.clip(0))
        doubt = (weights * ndtri(self._doubt)) @ words
        doubt *= np.sqrt(scale / (weights**2 @ words).clip(1))
        is_commoner = later / share >= LEAST_RATIO * earlier / (1 - share)
        scores = (excess + DOUBT_WEIGHT * np.minimum(doubt, excess)) / np.hypot(1, DOUBT_WEIGHT)
        is_tested = later >= FEWEST_WITH_WORD
        by_chance = np.sqrt(2 * np.log(max(is_tested.sum(), FEWEST_TESTED)))
        is_sign = is_tested & is_commoner & ~self._is_boilerplate
        return np.where(is_sign, scores - by_chance, -np.inf)

    def _stouffer(self, ranks: Array, positions: Array) -> float:
        """How high these documents rank together, in standard errors."""
        from scipy.special import ndtri

        weights = self._weights[positions]
        return float(weights @ ndtri(ranks[positions]) * np.sqrt(self._scale / weights.sum()))

    def _spread(self, seeds: Array, prior: Array) -> Array:
        """A score for each document, by how near it is to the seeds, and by its own prior."""
        return smooth(self._graph, (seeds * prior)[:, None], SHARE, STEPS).ravel() * prior

    def _best(self, scores: Array, weight: float) -> Array:
        """The positions of the highest scores above 0, up to so much weight."""
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        return order[: self._weights[order].cumsum().searchsorted(weight) + 1]

    def _grown(self, seeds: Array, free: Array) -> Array:
        """The seeds' neighbours that are both doubtful and novel, whatever words they have."""
        from scipy.special import ndtri

        # The power favours about twice as many documents as have the word.
        power = min(HIGHEST_POWER, self._weights.sum() / (2 * self._weights @ seeds))
        prior = _ranks(ndtri(self._doubt) + ndtri(self._novelty)) ** power
        for _ in range(ROUNDS):
            scores = self._spread(seeds, prior * free)
            core = self._best(scores, min(CORE_SIZE / self._scale, self._weights[seeds].sum()))
            seeds = scores >= LEAST_SCORE * scores[core[-1]]
        return seeds

    def _add(self, groups: list[Array], group: Array) -> None:
        """One category may have two words. Their groups then have many links between them."""
        graph = self._graph
        links = [max((graph @ x)[group].mean(), (graph @ group)[x].mean()) for x in groups]
        if max(links, default=0) >= LINKED:
            groups[np.argmax(links)] |= group
        else:
            groups.append(group)


def _ranks(values: Array) -> Array:
    """Between 0 and 1, and never either."""
    from scipy.stats import rankdata

    return np.asarray((rankdata(values) - 0.5) / len(values))
