"""From every candidate's answers to a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from shiwake.experiments.comparison import CandidateResult, Comparison, merit
from shiwake.experiments.pooling import PooledResults
from shiwake.experiments.scoring import Scorer
from shiwake.experiments.significance import (
    jackknife_error,
    p_by_folds,
    p_by_jackknife,
    p_by_rows,
    standard_errors,
    sum_clusters,
)


@dataclass(frozen=True)
class Ranker:
    metric: str
    positive: Any
    random_state: int | None

    def rank(self, answers: Mapping[str, PooledResults], folds: int) -> Comparison:
        """Of candidates that score the same, the one given first is ranked first."""
        metric, seed = self.metric, self.random_state
        scorer = Scorer.of(list(answers.values()), self.positive)
        counts = {name: scorer.row_counts(each) for name, each in answers.items()}
        scores = {
            name: scorer.by_split(counts[name], each.splits)
            | scorer.of_probabilities(each.by_split, each.labels)
            for name, each in answers.items()
        }
        counts = {name: sum_clusters(counts[name], each.clusters) for name, each in answers.items()}
        jackknife = {x: scorer.of_probabilities(y.jackknife, y.labels) for x, y in answers.items()}
        best, *others = sorted(answers, key=lambda x: -merit(metric, scores[x][metric].mean()))

        def p_value(name: str) -> float:
            if metric in jackknife[name]:
                by_rows = p_by_jackknife(jackknife[best][metric], jackknife[name][metric])
            else:
                by_rows = p_by_rows(counts[best], counts[name], scorer, metric, seed)
            # A few folds can agree by luck, and rows say nothing of other training sets.
            by_folds = p_by_folds(scores[best][metric], scores[name][metric]) if folds else 0.0
            return max(by_rows, by_folds)

        def result(name: str, p: float | None) -> CandidateResult:
            own = scores[name].items()
            return CandidateResult(
                mean={each: float(values.mean()) for each, values in own},
                spread={each: float(values.std(ddof=1)) for each, values in own}
                if folds
                else standard_errors(counts[name], scorer, seed)
                | {each: jackknife_error(values) for each, values in jackknife[name].items()},
                fold_scores={each: values.tolist() for each, values in own},
                seconds=answers[name].seconds,
                size=answers[name].size,
                # Any of its rivals might have come first, so Bonferroni's rule counts them all.
                p_value=None if p is None else min(1.0, p * len(others)),
                unadjusted_p_value=p,
                routing=answers[name].routing,
                evaluation=answers[name].evaluation,
            )

        return Comparison(
            metric,
            best,
            len(answers[best].truth),
            folds,
            scorer.baseline(answers[best]),
            {best: result(best, None)} | {name: result(name, p_value(name)) for name in others},
            None if self.positive is None else str(self.positive),
        )
