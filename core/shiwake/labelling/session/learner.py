"""The steps of `fit(unlabelled=)` and `suggest`, on features that are made only once."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake.answers.labels import Labels
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.features import Block
from shiwake.data.labels import Targets
from shiwake.data.neighbours import neighbour_graph
from shiwake.data.rows import Rows
from shiwake.errors import SettingsError
from shiwake.labelling.choosing import SHORTLIST
from shiwake.labelling.variety import cosines, facility_location
from shiwake.model import TextClassifier
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.unlabelled.guessing import Guesser
from shiwake.training.unlabelled.pool import Examples, Pool
from shiwake.training.unlabelled.teaching import OWN_ROUNDS

QUEUED, SUGGESTED = 50, 9
VARIED_FIRST, VARIED_AMONG = 50, 1_000
"""Until so many rows have labels, the model's doubts say little, and the rows are only varied."""
LONGEST_TEXT = 20_000


class Guidance(NamedTuple):
    """The rows to ask next, and the likeliest labels of each row that has none."""

    queue: list[int]
    classes: list[str]
    likeliest: dict[int, list[int]]


class Predictions(NamedTuple):
    """Each row's best label, and a number that is higher where that is surer."""

    labels: list[str]
    sureness: Array


@dataclass(frozen=True)
class Learner:
    """Learns from some of the rows, which are its `members`. A category's name counts as a row.

    Attributes:
        members: Each row's position in the pool.
        reserved: So many of the first rows are never asked for, and get no guessed label.
    """

    pool: Pool
    graph: object
    members: dict[int, int]
    reserved: int
    multilabel: bool

    @classmethod
    def of(
        cls,
        model: TextClassifier,
        texts: Mapping[int, str],
        reserved: int,
        *,
        multilabel: bool,
    ) -> Self:
        rows = Rows(text[:LONGEST_TEXT] for text in texts.values())
        config = PipelineConfig(model.settings, rows)
        pipeline = Pipeline.unfitted(config, model.schema)
        pipeline.analyzer = pipeline.analyzer.with_fitted_normalizers(
            rows, config.proposed_normalizers()
        )
        pool = Pool(pipeline, config, StageCache().analyze(pipeline, config, rows))
        if not pool.shared:
            raise SettingsError("Labelling needs a preset whose vectorizers learn without labels.")
        graph = neighbour_graph(pool.shared[1], model.n_jobs)
        members = {row: position for position, row in enumerate(texts)}
        return cls(pool, graph, members, reserved, multilabel)

    def guide(self, known: Mapping[int, Labels], closed: Collection[int]) -> Guidance:
        """`closed` has the rows that are not to be asked, whether or not they are `known`."""
        open_rows = [row for row in self.members if row >= 0 and row not in known]
        is_candidate = np.array([x >= self.reserved and x not in closed for x in open_rows], bool)
        candidates, classes, likeliest = np.array(open_rows, np.int64)[is_candidate], [], {}
        answered = [row for row in known if row >= 0][-VARIED_FIRST:]
        shortlist = candidates[:VARIED_AMONG]
        weights = np.ones(len(shortlist))
        if open_rows and can_learn(known):
            examples, guesser = self._examples(known), self._guesser(known, open_rows)
            scores = self.pool.scores(self.pool.fit(examples), examples)
            probabilities = guesser.probabilities(scores, examples)
            classes = examples.targets.classes.tolist()
            best = np.argsort(-probabilities, axis=1, kind="stable")[:, :SUGGESTED]
            likeliest = dict(zip(open_rows, best.tolist(), strict=True))
            if len(answered) == VARIED_FIRST:
                sureness = self._sureness(probabilities[is_candidate])
                shortlist = candidates[np.argsort(sureness, kind="stable")[: SHORTLIST * QUEUED]]
                weights, answered = np.linspace(1, 0, len(shortlist), endpoint=False), []
        return Guidance(self._varied(shortlist.tolist(), weights, answered), classes, likeliest)

    def predict_reserved(self, known: Mapping[int, Labels]) -> Predictions:
        """By a model that has learned from the other rows too, unless they are the fewer."""
        examples = self._examples(known)
        unlabelled = [row for row in self.members if row >= self.reserved and row not in known]
        if len(unlabelled) > len(known):
            examples, _, _ = self._guesser(known, unlabelled).guess(examples, OWN_ROUNDS)
        model = self.pool.fit(examples)
        scores = self.pool.scores(model, examples, self._positions(range(self.reserved)))
        best = examples.targets.classes[scores.argmax(axis=1)]
        return Predictions(best.tolist(), self._sureness(scores))

    def _varied(self, rows: list[int], weights: Array, answered: list[int]) -> list[int]:
        """Rows that stand for many of the others, and are unlike the `answered`."""
        if not rows:
            return []
        n_rows, similarity = len(rows), cosines(self._blocks(rows + answered))
        covered = similarity[:n_rows, n_rows:].max(axis=1, initial=0)
        chosen = facility_location(
            similarity[:n_rows, :n_rows], weights, min(QUEUED, n_rows), covered
        )
        return [rows[index] for index in chosen]

    def _sureness(self, scores: Array) -> Array:
        """The best label's lead or, where a row may have several, its own score."""
        second, first = np.partition(scores, -2, axis=1)[:, -2:].T
        return np.asarray(first if self.multilabel else first - second)

    def _examples(self, known: Mapping[int, Labels]) -> Examples:
        labels = [list(each) if self.multilabel else each[0] for each in known.values()]
        return Examples(self._positions(known), Targets.of(labels, len(known)), np.ones(len(known)))

    def _guesser(self, known: Mapping[int, Labels], unlabelled: list[int]) -> Guesser:
        return Guesser(self.pool, self.graph, self._positions(unlabelled), max(known) < 0)

    def _blocks(self, rows: Iterable[int]) -> list[Block]:
        assert self.pool.shared
        positions = self._positions(rows)
        return [block.take(positions) for block in self.pool.shared[1]]

    def _positions(self, rows: Iterable[int]) -> Array:
        return np.fromiter(map(self.members.__getitem__, rows), np.int64)


def can_learn(known: Mapping[int, Labels]) -> bool:
    return len(set(chain.from_iterable(known.values()))) > 1
