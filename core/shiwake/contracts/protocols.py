"""What each kind of component must have. Nobody has to inherit from these.

What is optional is in `capabilities`. Wherever a component gets `labels`, they are (n_rows,), or
(n_rows, n_classes) booleans for multi-label data.
"""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any, Protocol, Self, runtime_checkable

from shiwake._util.arrays import Array
from shiwake.data.batch import Batch
from shiwake.data.source import Source
from shiwake.data.tokens import Token
from shiwake.evaluation.metrics import Evaluation

NumberedRow = tuple[int, dict[str, Any]]
"""The number of a row's line, or of the row itself, and its values by column."""


@runtime_checkable
class Tokenizer(Protocol):
    def tokenize(self, text: str) -> Iterable[str | Token]:
        """Give each token as a string, or as a `Token` if it is not a piece of the text."""


@runtime_checkable
class TextNormalizer(Protocol):
    def normalize_text(self, text: str) -> str:
        """Rewrite a text, before its language is decided."""


@runtime_checkable
class TokenNormalizer(Protocol):
    def normalize_token(self, token: str) -> str | None:
        """Give the token's new form, or None to drop it. Called once for each distinct token."""


Normalizer = TextNormalizer | TokenNormalizer


@runtime_checkable
class Vectorizer(Protocol):
    def fit(self, batch: Batch, labels: Array) -> object: ...

    def transform(self, batch: Batch) -> Any:
        """Give (n_rows, n_features): a SciPy sparse matrix, an array or a `Block`."""


class TrialClassifier(Protocol):
    """The pipeline's classifier, as a selector gets it. Each `fit` starts afresh."""

    def fit(self, features: Any, labels: Array) -> Self: ...

    def predict(self, features: Any) -> Array: ...

    def cross_validator(
        self, features: Any, labels: Array, folds: int, random_state: int | None
    ) -> Callable[[Array], Evaluation | None]:
        """A function that scores a subset of the columns, always on the same folds.

        It gives None if no row can be held out, or if the classifier cannot learn from the columns.
        """


@runtime_checkable
class Selector(Protocol):
    def select(self, features: Any, labels: Array, classifier: TrialClassifier) -> Any:
        """Give the indices of the columns to keep. It is called anew in each fold."""


@runtime_checkable
class Classifier(Protocol):
    """As in scikit-learn. A row gets the label with the highest score."""

    def fit(self, features: Any, labels: Array, /) -> object: ...

    def predict(self, features: Any, /) -> Any: ...


class Verdict(Enum):
    """Whether a text is in a language."""

    YES = auto()
    MAYBE = auto()
    """Nothing tells it from a lookalike, as with kanji alone. The training data decides."""
    LOOKALIKE = auto()
    """Another language in the same script, as Chinese is to Japanese."""
    NO = auto()


@runtime_checkable
class Language(Protocol):
    def recognize(self, text: str) -> Verdict: ...


@runtime_checkable
class Reader(Protocol):
    def read(self, source: Source) -> Iterable[NumberedRow]:
        """Yield each row, blank ones too. For a fault, raise `source.error(cause, number)`.

        It is called again for a large input, and must then give the same rows.
        """


@runtime_checkable
class Stateful(Protocol):
    """A component that says what a model file keeps of it, beyond its options."""

    def get_state(self) -> dict[str, Any]: ...

    def set_state(self, state: dict[str, Any]) -> None:
        """Restore a new component made with the same options. Raise ValueError if it is unsound."""


PROTOCOLS: dict[str, tuple[Any, str]] = {
    "tokenizer": (Tokenizer, "tokenize"),
    "normalizer": (Normalizer, "normalize_text or normalize_token"),
    "vectorizer": (Vectorizer, "fit and transform"),
    "selector": (Selector, "select"),
    "classifier": (Classifier, "fit and predict"),
    "language": (Language, "recognize"),
    "reader": (Reader, "read"),
}
"""For each kind of component, its protocol and its methods in words."""
