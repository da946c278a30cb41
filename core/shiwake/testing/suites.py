"""The checks of each kind of component, in order."""

from collections.abc import Iterator
from dataclasses import dataclass

from shiwake.testing import behaviour, learners, normalizers, readers, tokenizers
from shiwake.testing.outcomes import Check, Outcome
from shiwake.testing.subjects import (
    ModelSubject,
    NormalizerSubject,
    PresetSubject,
    Subject,
    TokenizerSubject,
    VectorizerSubject,
)


@dataclass(frozen=True)
class Suite:
    """The checks of one kind. If the first fails, the others could only repeat its fault."""

    subject: type[Subject]
    others: list[Check]
    first: Check = behaviour.contract

    def run(self, subject: Subject) -> Iterator[Outcome]:
        outcome = self.first.run(subject)
        yield outcome
        if outcome.status == "passed":
            yield from (check.run(subject) for check in self.others if check.applies(subject))


_COMMON = [
    behaviour.spelling,
    behaviour.odd_text,
    behaviour.determinism,
    behaviour.batch_against_single,
    behaviour.threads,
    behaviour.pickling,
    behaviour.another_process,
]
_SAVED = [*_COMMON, behaviour.save_and_load]
_LEARNING = [*_SAVED, behaviour.odd_training_text]

_NORMALIZER = [
    *_SAVED,
    normalizers.odd_training_text,
    normalizers.fit_texts,
    normalizers.find_edits,
]
_VECTORIZER = [
    *_LEARNING,
    learners.multilabel,
    learners.explaining,
    learners.signed,
    learners.uses_labels,
    learners.incremental_vectorizer,
]
_CLASSIFIER = [
    *_LEARNING,
    learners.predict_agrees,
    learners.two_labels,
    learners.multilabel,
    learners.dense_features,
    learners.negative_features,
    learners.explaining,
    learners.weights_give_scores,
    learners.incremental_classifier,
    learners.fit_folds,
]
_READER = [behaviour.spelling, readers.odd_files, readers.recognize, readers.reading]

SUITES = {
    "tokenizer": Suite(TokenizerSubject, [*_SAVED, tokenizers.spans, tokenizers.tokenize_batch]),
    "normalizer": Suite(NormalizerSubject, _NORMALIZER),
    "vectorizer": Suite(VectorizerSubject, _VECTORIZER),
    "selector": Suite(ModelSubject, [*_LEARNING, learners.multilabel, learners.dense_features]),
    "classifier": Suite(ModelSubject, _CLASSIFIER),
    "language": Suite(Subject, _COMMON),
    "reader": Suite(readers.ReaderSubject, _READER, first=readers.reader_contract),
    "preset": Suite(PresetSubject, _LEARNING),
}
