"""Sharing tokens and features among the fits of an experiment."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, partial
from time import perf_counter
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.keys import Identity
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.batch import Batch
from shiwake.data.features import Block
from shiwake.data.rows import Rows
from shiwake.data.tokens import Tokens
from shiwake.pipeline.features import FeatureUnion
from shiwake.pipeline.pipeline import Pipeline


@dataclass
class StageCache:
    """Memoizes each stage by its settings and its input.

    Attributes:
        corpus: Every text that will be asked for. They are tokenized together, once, and each fold
            takes its own. With None, nothing is kept.
        seconds_saved: For each result that was used, what it would have cost to make again.
    """

    corpus: list[str] | None = None
    results: dict[Hashable, tuple[Any, float]] = field(default_factory=dict)
    seconds_saved: dict[Hashable, float] = field(default_factory=dict)

    def copy(self) -> StageCache:
        return StageCache(self.corpus, dict(self.results))

    def fit_normalizers[T](self, config: PipelineConfig, rows: Rows, fit: Callable[[], T]) -> T:
        return self._get(("normalizers", config.analyzer_key, Identity(rows)), fit)

    def tokenize(
        self, pipeline: Pipeline, config: PipelineConfig, rows: Rows
    ) -> tuple[list[str], Tokens]:
        """The normalized texts and the tokens of the corpus, or of the rows if there is none.

        A pipeline that has learned nothing yet first adapts its routing to the rows.
        """
        analyzer = pipeline.analyzer
        key = config.analyzer_key, analyzer.adapted
        texts = self._get(("texts", key), partial(analyzer.normalize, self.corpus or rows))
        if not pipeline.rows:
            learners = pipeline.learners
            providers, incremental = learners.providers, not learners.obstacle_to_partial_fit
            pipeline.analyzer = self._get(
                ("routing", key, Identity(rows), providers, incremental),
                lambda: analyzer.fitted(
                    self._take(texts, rows), providers, incremental=incremental
                ),
            )
        routing = tuple(pipeline.analyzer.router.languages), tuple(pipeline.analyzer.router.doubted)
        tokenize = partial(pipeline.analyzer.tokenize, texts, config.settings.n_jobs)
        return texts, self._get(("tokens", key, routing), tokenize)

    def analyze(self, pipeline: Pipeline, config: PipelineConfig, rows: Rows) -> Batch:
        texts, tokens = self.tokenize(pipeline, config, rows)
        if self.corpus is None:
            return pipeline.analyzer.batch(tokens, texts, rows)
        return self._get(
            ("batch", Identity(tokens), Identity(rows)),
            lambda: pipeline.analyzer.batch(
                tokens.take(self._positions(rows)), self._take(texts, rows), rows
            ),
        )

    def fit_vectorizers(
        self, features: FeatureUnion, config: PipelineConfig, batch: Batch, labels: Array
    ) -> None:
        key = "vectorizers", config.vectorizers_key, Identity(batch)
        features.vectorizers = self._get(
            key, partial(features.fit, batch, labels, n_jobs=config.settings.n_jobs)
        )

    def transform(self, features: FeatureUnion, batch: Batch) -> list[Block]:
        key = "blocks", tuple(features.vectorizers), Identity(batch)
        return self._get(key, lambda: features.transform(batch))

    def _take(self, texts: list[str], rows: Rows) -> list[str]:
        return texts if self.corpus is None else [texts[each] for each in self._positions(rows)]

    def _positions(self, rows: Rows) -> Array:
        return np.fromiter(map(self._index.__getitem__, rows), np.int64)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {text: position for position, text in enumerate(self.corpus or ())}

    def _get[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        if self.corpus is None:
            return compute()
        if key not in self.results:
            start = perf_counter()
            self.results[key] = compute(), perf_counter() - start
            self.seconds_saved[key] = 0
        result: T = self.results[key][0]
        self.seconds_saved.setdefault(key, self.results[key][1])
        return result
