"""What the core expects of each kind of component. Nobody has to inherit from these.

Each protocol holds what is required, and its docstring what is optional. Two rules hold for all:

- A factory that has a parameter called `random_state`, `n_jobs` or `registry` is given the model's.
- Once fitted, a component may be pickled, and called from several threads at once.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from shiwake.data.batch import Batch
    from shiwake.data.tokens import Token
    from shiwake.pipeline.selection import TrialClassifier


@runtime_checkable
class Tokenizer(Protocol):
    """Splits a text into tokens.

    Optional:
        languages: The codes of the languages that it serves. Without it, it serves all.
        tokenize_batch(texts) -> Tokens: Fills the columns directly, with the same tokens.
        characters_per_second: Its rough speed. Long work is then spread over processes.
    """

    def tokenize(self, text: str) -> Iterable[str | Token]:
        """Give each token as a string, or as a `Token` if it is not a piece of the text."""


@runtime_checkable
class TextNormalizer(Protocol):
    """Rewrites each text, before its language is decided."""

    def normalize_text(self, text: str) -> str: ...


@runtime_checkable
class TokenNormalizer(Protocol):
    """Rewrites tokens. It is called once for each distinct token, not for each occurrence.

    Optional:
        languages: The codes of the languages that it serves. Without it, it serves all.
    """

    def normalize_token(self, token: str) -> str | None:
        """Give the token's new form, or None to drop it."""


Normalizer = TextNormalizer | TokenNormalizer


@runtime_checkable
class Vectorizer(Protocol):
    """Turns a batch into one block of features.

    Optional:
        uses_labels: False if `fit` ignores the labels, so that validation folds may share it.
        field_names: The fields that it reads from `batch.fields`. No others are there.
        signed: True if features can be negative.
        incremental: True if `partial_fit(batch, labels)` equals one `fit` on all the batches.
            New columns go after the old ones.
        fixed_width: True if `partial_fit` never adds columns, so that other blocks may follow.
        locate(batch) -> (columns, places, in_tokens): For a batch of one, each feature's column
            beside each place that it covers: a token's number if `in_tokens`, else a character's.
        strongest(weights, count) -> [(word, strength)]: Its most telling features, readably.
        describe_threshold(column, value) -> (at_most, above): A test of a feature, in words.
        notes: Sentences on what it chose, which `info` shows.
        max_features: An option that `max_size` may lower.
        costly: True if it takes long and uses every core by itself. Experiments then keep it out
            of other processes.
    """

    def fit(self, batch: Batch, labels: NDArray[Any]) -> object:
        """`labels` has one for each row or, for multi-label data, a row of booleans."""

    def transform(self, batch: Batch) -> Any:
        """Give one row for each document: a SciPy sparse matrix, a 2-D array or a `Block`."""


@runtime_checkable
class Selector(Protocol):
    """Chooses the features to keep. It is asked anew in each fold, and only its answer is saved."""

    def select(self, features: Any, labels: NDArray[Any], classifier: TrialClassifier) -> Any:
        """Give the numbers of the columns to keep.

        Args:
            features: Every block side by side: a CSR matrix, or an array if all are dense.
            labels: One for each row or, for multi-label data, a row of booleans.
            classifier: The pipeline's, unfitted, to score subsets with: by `fit` and `predict`,
                or by its `cross_validator`.
        """


@runtime_checkable
class Classifier(Protocol):
    """Learns labels, in the manner of scikit-learn.

    It also has `decision_function` or `predict_proba`, with a column for each of its `classes_`, or
    else for each label in sorted order. For two labels `decision_function` may give one number,
    positive for the second. The label of a row is the one with the highest score.

    Optional:
        takes: What it is given. "matrix" (the default) is a float64 CSR matrix with sorted 32-bit
            indices, or an array if every block is dense. "dense" is always an array. "blocks" is
            the list of each vectorizer's `Block`. "rows" is `Rows`: the list of normalized texts.
        field_names: If it takes rows, the fields that it reads from `rows.fields`.
        needs_nonnegative: True if it cannot learn from negative features.
        incremental: True if `partial_fit(features, labels)` accepts new labels and new columns
            at the end, and equals one `fit` on all the rows.
        online: As `incremental`, in fixed memory, but the result depends on the order of the rows.
            It must not forget a label that later rows lack.
        dense_weights: True if it keeps a number for every feature and label, so that too many
            are refused.
        multilabel: True if `fit` also takes a row of booleans for each row's labels. Otherwise
            a copy of it is fitted for each label of multi-label data.
        costly: True if it takes long and uses every core by itself. Validation then holds out
            only one fold, and experiments keep it out of other processes.
        logit_scale: Roughly what turns its scores into log odds, when nothing can be calibrated.
        notes: Sentences on what it chose, which `info` shows.
        fit_folds(features, labels, folds) -> scores: Does what `fit` does, and also scores each
            row whose fold is not -1 by a model that has not learned from that fold.
        familiarity(texts) -> array: If it takes rows, what `Block.familiarity` is for features.
        linear_weights(column) -> (weights, bias): If it is linear, those of one label's score.
            One number `d` for two labels stands for the scores `-d / 2` and `d / 2`.
        weights_of_features(column, features) -> weights: Only those, if that is much quicker.
        name_features(describe_threshold): Called after the last fit, if it prints features.
        A `sample_weight` parameter of the methods that learn.
    """

    def fit(self, features: Any, labels: NDArray[Any], /) -> object: ...

    def predict(self, features: Any, /) -> Any: ...


class Verdict(Enum):
    """What a language makes of a text."""

    YES = auto()
    MAYBE = auto()
    """Nothing tells it from a lookalike, as with kanji alone. The training data decides."""
    LOOKALIKE = auto()
    """Another language in the same script, as Chinese is to Japanese."""
    NO = auto()


@runtime_checkable
class Language(Protocol):
    """Recognizes the texts of one language."""

    def recognize(self, text: str) -> Verdict: ...


@runtime_checkable
class Stateful(Protocol):
    """A component that says what a model file keeps of it, beyond its options.

    State is plain data, nested at will: None, numbers, strings, bytes, lists, tuples, sets, dicts,
    NumPy arrays, SciPy sparse matrices, and whole `TextClassifier`s.
    """

    def get_state(self) -> dict[str, Any]: ...

    def set_state(self, state: dict[str, Any]) -> None:
        """Restore a new component made with the same options. Raise ValueError if it is unsound."""
