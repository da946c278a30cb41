"""Keeps the model up with the answers, in a thread of its own."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate, chain, islice, takewhile

from shiwake.answers.labels import Labels
from shiwake.labelling.session.learner import (
    LONGEST_TEXT,
    Guidance,
    Learner,
    Predictions,
    can_learn,
)
from shiwake.labelling.session.progress import Progress, earlier_sizes, measure
from shiwake.labelling.session.rows import DistinctRows
from shiwake.model import TextClassifier

MOST_UNLABELLED, MOST_LABELLED = (10_000, 2_000_000), (20_000, 10_000_000)
"""In rows and in characters. Of more, it learns from a sample, so that it refits in seconds."""
FEWEST_OPEN = 500
PAUSE_SECONDS = 0.2
"""Measuring is not begun in a burst of answers, where it would delay the next rows."""


@dataclass(frozen=True)
class Snapshot:
    """What is known after so many entries.

    Attributes:
        names: The labels of the categories' names, which are rows -1, -2 and so on.
        training: The labelled rows that the model may learn from, the earliest first.
        sample: Those that were drawn at random, which it never sees.
        closed: Every row that is labelled or skipped.
        can_draw: Whether any row is left to be drawn at random.
    """

    version: int
    names: dict[int, Labels]
    training: dict[int, Labels]
    sample: dict[int, Labels]
    closed: set[int]
    can_draw: bool


class BackgroundModel:
    """Its attributes may be read at any time, and are those of the last answers that it reached.

    Attributes:
        guided, measured: The versions that `guidance` and `progress` are up to date with.
        failure: Why it could not learn from the latest answers, if it could not.
    """

    def __init__(
        self,
        model: TextClassifier,
        rows: DistinctRows,
        names: Mapping[int, str],
        snapshot: Callable[[], Snapshot],
        *,
        multilabel: bool,
    ) -> None:
        self.guidance = Guidance([], [], {})
        self.progress: Progress = measure({}, {})
        self.guided = self.measured = -1
        self.failure: str | None = None
        self._model, self._rows, self._names, self._snapshot = model, rows, names, snapshot
        self._multilabel = multilabel
        self._learner: Learner | None = None
        self._predictions: dict[int, Predictions] = {}
        self._changed = threading.Event()

    def start(self) -> None:
        self.notify()
        threading.Thread(target=self._run, daemon=True).start()

    def notify(self) -> None:
        self._changed.set()

    def _run(self) -> None:
        while self._changed.wait():
            self._changed.clear()
            snapshot = self._snapshot()
            try:
                self._catch_up(snapshot)
            except Exception as error:  # Labelling must go on, with a model or without.
                self.failure = str(error) or type(error).__name__
                self.guided = self.measured = snapshot.version

    def _catch_up(self, snapshot: Snapshot) -> None:
        """The next rows come first. Measuring gives way to a new answer, between two fits."""
        # The latest are the answers; the data's own labels before them are in a random order.
        latest = self._first(reversed(snapshot.training), *MOST_LABELLED)
        training = {row: snapshot.training[row] for row in reversed(latest)}
        learner = self._learner_for(training, snapshot.closed)
        self.guidance = learner.guide(snapshot.names | training, snapshot.closed)
        self.guided, self.failure = snapshot.version, None

        sizes = [len(training), *earlier_sizes(len(training))] if snapshot.sample else []
        known = {n: snapshot.names | dict(islice(training.items(), n)) for n in sizes}
        keys = {n: hash(tuple(each.items())) for n, each in known.items() if can_learn(each)}
        done = {key: self._predictions[key] for key in keys.values() if key in self._predictions}
        self._predictions = done
        for size, key in keys.items():
            if key not in done:
                if self._changed.wait(PAUSE_SECONDS if size == len(training) else 0):
                    return
                done[key] = learner.predict_reserved(known[size])
            models = {n: done[its_key] for n, its_key in keys.items() if its_key in done}
            self.progress = measure(models, snapshot.sample, can_draw=snapshot.can_draw)
        if not keys:
            self.progress = measure({}, snapshot.sample)
        self.measured = snapshot.version

    def _learner_for(self, training: Mapping[int, Labels], closed: set[int]) -> Learner:
        """A new one only if rows outside its sample have labels, or the sample is used up."""
        rows, learner = self._rows, self._learner
        open_rows = (row for row in range(rows.reserved, len(rows)) if row not in closed)
        unlabelled = self._first(open_rows, *MOST_UNLABELLED)
        needed = chain(training, unlabelled[: min(FEWEST_OPEN, len(unlabelled) // 2 + 1)])
        if learner is None or not learner.members.keys() >= set(needed):
            members = sorted({*range(rows.reserved), *unlabelled, *training})
            texts = {row: rows.texts[row] for row in members} | dict(self._names)
            learner = Learner.of(self._model, texts, rows.reserved, multilabel=self._multilabel)
        self._learner = learner
        return learner

    def _first(self, rows: Iterable[int], most_rows: int, most_characters: int) -> list[int]:
        first = list(islice(rows, most_rows))
        totals = accumulate(min(len(self._rows.texts[row]), LONGEST_TEXT) for row in first)
        return first[: len(list(takewhile(lambda total: total <= most_characters, totals)))]
