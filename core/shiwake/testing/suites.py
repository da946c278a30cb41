"""Which checks each kind of component faces, in order."""

from collections.abc import Iterator
from dataclasses import dataclass

from shiwake.testing import behaviour, classifiers, learners, readers, tokenizers, vectorizers
from shiwake.testing.outcomes import Check, Outcome
from shiwake.testing.subjects import (
    NormalizerStage,
    Stage,
    Subject,
    TokenizerStage,
    VectorizerStage,
    WholePreset,
)
from shiwake.testing.threads import threads


@dataclass(frozen=True)
class Suite:
    """The checks of one kind. If the first fails, the others could only repeat its fault."""

    subject: type[Subject]
    first: Check
    others: list[Check]

    def run(self, subject: Subject) -> Iterator[Outcome]:
        outcome = self.first.run(subject)
        yield outcome
        if outcome.status == "passed":
            yield from (check.run(subject) for check in self.others if check.applies(subject))


_ANSWERING = [
    behaviour.spelling,
    behaviour.odd_text,
    behaviour.determinism,
    behaviour.batch_against_single,
    threads,
    behaviour.pickling,
    behaviour.another_process,
]
_SAVED = [*_ANSWERING, behaviour.save_and_load]
_LEARNING = [*_SAVED, behaviour.odd_training_text]

SUITES = {
    "tokenizer": Suite(
        TokenizerStage, behaviour.contract, [*_SAVED, tokenizers.spans, tokenizers.tokenize_batch]
    ),
    "normalizer": Suite(NormalizerStage, behaviour.contract, _SAVED),
    "vectorizer": Suite(
        VectorizerStage,
        behaviour.contract,
        [
            *_LEARNING,
            learners.multilabel,
            learners.explaining,
            vectorizers.signed,
            vectorizers.uses_labels,
            vectorizers.incremental,
        ],
    ),
    "selector": Suite(
        Stage, behaviour.contract, [*_LEARNING, learners.multilabel, learners.dense_features]
    ),
    "classifier": Suite(
        Stage,
        behaviour.contract,
        [
            *_LEARNING,
            classifiers.predict,
            classifiers.two_labels,
            learners.multilabel,
            learners.dense_features,
            classifiers.negative_features,
            learners.explaining,
            classifiers.linear_weights,
            classifiers.incremental,
            classifiers.fit_folds,
        ],
    ),
    "language": Suite(Subject, behaviour.contract, _ANSWERING),
    "reader": Suite(
        readers.ReaderSubject,
        readers.contract,
        [behaviour.spelling, readers.odd_files, readers.recognize, readers.reading],
    ),
    "preset": Suite(WholePreset, behaviour.contract, _LEARNING),
}
