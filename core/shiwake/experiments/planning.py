"""Finding the stages that candidates share, and analysing the texts once for each."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter

from shiwake.config.components import Component, Spec, split_spec
from shiwake.data.batch import Batch
from shiwake.data.rows import Rows
from shiwake.experiments.candidates import CandidateData, blaming
from shiwake.experiments.trials import Split, Trial
from shiwake.model import TextClassifier
from shiwake.pipeline.analysis import Analyzer


def plan(
    models: Mapping[str, TextClassifier], examples: CandidateData, splits: Sequence[Split]
) -> list[Trial]:
    """A trial for each split and each set of features, with the candidates that use them."""
    analyses = Analyses()
    trials: dict[Hashable, Trial] = {}
    for name, model in models.items():
        schema, rows = examples.schemas[name], examples.rows(name)
        for split in splits:
            with blaming(name):
                # Presets adapt to the training rows, so each split may resolve differently.
                texts = [rows[row] for row in split.training.tolist()]
                config = model._blueprint(texts, len(split.taught.classes))
                learner = config.learner()
                learner.check(weighted=model.class_weight is not None)
                analysis = analyses.of(
                    model,
                    config.analyzer(learner),
                    rows,
                    split if learner.learns_routing else None,
                )
            specs = config.vectorizer_specs() if learner.vectorizers else []
            # With no features to share, a candidate may as well have a worker to itself.
            key = split, analysis, schema, tuple(map(_spec_key, specs)) or name
            if key not in trials:
                batch = replace(analysis.batch, fields=rows.fields)
                trials[key] = Trial(split, schema, batch, analysis.seconds)
            trials[key].models[name] = model
            trials[key].costly |= learner.costly
    return list(trials.values())


@dataclass(eq=False)
class Analysis:
    """What an analyzer made of all the rows.

    Attributes:
        doubts: For each split, the languages that its training rows make the router doubt.
    """

    analyzer: Analyzer
    batch: Batch
    seconds: float
    doubts: dict[Split, tuple[str, ...]] = field(default_factory=dict)


class Analyses:
    """Analyses texts once for each distinct analyzer."""

    def __init__(self) -> None:
        self._done: dict[Hashable, dict[tuple[str, ...], Analysis]] = {}

    def of(
        self, model: TextClassifier, analyzer: Analyzer, rows: Rows, learning: Split | None
    ) -> Analysis:
        """The analysis of all the rows, routed as the training rows of `learning` teach."""
        key = _analyzer_key(analyzer), model.random_state, model.registry, tuple(rows)
        by_doubts = self._done.setdefault(key, {})
        if not by_doubts:
            analysis = _analyze(analyzer, rows, model.n_jobs, learn=learning is not None)
            by_doubts[tuple(analyzer.router.doubted)] = analysis
        first = next(iter(by_doubts.values()))
        if learning and learning not in first.doubts:
            analyzer.router.fit([first.batch.texts[row] for row in learning.training.tolist()])
            first.doubts[learning] = tuple(analyzer.router.doubted)
        doubts = first.doubts[learning] if learning else ()
        if doubts not in by_doubts:
            analyzer.router.doubted = list(doubts)
            by_doubts[doubts] = _analyze(analyzer, rows, model.n_jobs, learn=False)
        return by_doubts[doubts]


def _analyze(analyzer: Analyzer, rows: Rows, n_jobs: int | None, *, learn: bool) -> Analysis:
    start = perf_counter()
    batch = analyzer.analyze(rows, n_jobs, learn=learn)
    return Analysis(analyzer, batch, perf_counter() - start)


def _analyzer_key(analyzer: Analyzer) -> Hashable:
    router = analyzer.router
    return _key([analyzer.normalizers, analyzer.tokenizers, [*router.languages], router.fallback])


def _spec_key(spec: Spec) -> Hashable:
    name, options = split_spec(spec)
    return _key([name, sorted(options.items())])


@dataclass(frozen=True)
class _Itself:
    """An object as a key. It is kept alive, so that no other can come to have its address."""

    address: int
    value: object = field(compare=False)


def _key(value: object) -> Hashable:
    """Equal for equal settings. An object equals only itself."""
    match value:
        case Component(provider=None):
            return _Itself(id(value.instance), value)
        case Component():
            return value.provider, _spec_key((value.name, value.options))
        case Mapping():
            return _key(list(value.items()))
        case list() | tuple():
            return tuple(map(_key, value))
        case None | str() | int() | float():
            return repr(value)  # As a min_df, 1 is not 1.0.
        case _:
            return _Itself(id(value), value)
