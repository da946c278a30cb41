"""The optional attributes and methods of each kind of component, as hooks.md explains them.

A component declares one by having an attribute of the same name.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, Self, TypedDict

from shiwake._util.arrays import Array
from shiwake._util.signatures import parameters_of
from shiwake.data.batch import Batch
from shiwake.data.rows import Rows
from shiwake.data.source import Source
from shiwake.data.tokens import Tokens

DescribeThreshold = Callable[[int, float], tuple[str, str]]
"""From a feature's index and a value, to "at most" and "above" that value in words."""

ContactDetail = tuple[int, int, str]
"""The start and the end of an address or the like in a text, and the token for its kind."""

_ABSENT = object()


class FieldDescription(TypedDict):
    """What a form needs to ask for a field.

    `values` are the categories or tags that may be shown. If `complete`, no other is known.
    """

    kind: str
    values: list[str]
    complete: bool
    separator: str


@dataclass(frozen=True)
class Capabilities:
    @classmethod
    def of(cls, instance: Any, **defaults: Any) -> Self:
        found = {each.name: getattr(instance, each.name, _ABSENT) for each in fields(cls)}
        declared = {name: value for name, value in found.items() if value is not _ABSENT}
        return cls(**defaults | declared | cls._derived(instance))

    @staticmethod
    def _derived(instance: Any) -> dict[str, Any]:
        """The fields that are not simply an attribute's value."""
        return {}


@dataclass(frozen=True)
class _PerLanguage(Capabilities):
    languages: Collection[str] | None = None

    def serves(self, code: str) -> bool:
        return self.languages is None or code in self.languages


@dataclass(frozen=True)
class TokenizerCapabilities(_PerLanguage):
    tokenize_batch: Callable[[list[str]], Tokens] | None = None
    characters_per_second: float | None = None
    releases_gil: bool = False
    saved_files: Collection[str] = ()


@dataclass(frozen=True)
class NormalizerCapabilities(_PerLanguage):
    normalize_text: Callable[[str], str] | None = None
    normalize_token: Callable[[str], str | None] | None = None
    other_languages: Collection[str] = ()
    find_contact_details: Callable[[str], Iterable[ContactDetail]] | None = None
    fit_texts: Callable[[list[str]], object] | None = None
    find_edits: Callable[[str], Iterable[tuple[int, int, str]]] | None = None
    normalize_for_copies: Callable[[str], str] | None = None


@dataclass(frozen=True)
class LearnerCapabilities(Capabilities):
    field_names: Sequence[str] = ()
    describe_fields: Callable[[], dict[str, FieldDescription]] | None = None
    incremental: bool = False
    costly: bool = False


@dataclass(frozen=True)
class VectorizerCapabilities(LearnerCapabilities):
    takes: Literal["batch", "texts"] = "batch"
    uses_labels: bool = True
    releases_gil: bool = False
    serves_fields: bool = False
    signed: bool = False
    fixed_width: bool = False
    max_features: bool = False
    locate: Callable[[Batch], tuple[Array, Array, bool]] | None = None
    strongest: Callable[[Array, int], list[tuple[str, float]]] | None = None
    describe_threshold: DescribeThreshold | None = None
    feature_name: Callable[[int], str] | None = None

    @staticmethod
    def _derived(instance: Any) -> dict[str, Any]:
        return {"max_features": hasattr(instance, "max_features")}


@dataclass(frozen=True)
class ClassifierCapabilities(LearnerCapabilities):
    takes: Literal["matrix", "dense", "blocks", "rows"] = "matrix"
    needs_nonnegative: bool = False
    online: bool = False
    multilabel: bool = False
    dense_weights: bool = False
    wide_features: bool = False
    cased: bool = False
    sample_weight: bool = False
    logit_scale: float = 1.0
    decision_function: Callable[[Any], Any] | None = None
    predict_proba: Callable[[Any], Any] | None = None
    fit_folds: Callable[..., Array] | None = None
    familiarity: Callable[[Rows], Array] | None = None
    linear_weights: Callable[[int], tuple[Array, float]] | None = None
    weights_of_features: Callable[[int, Array], Array] | None = None
    name_features: Callable[[DescribeThreshold], object] | None = None

    @staticmethod
    def _derived(instance: Any) -> dict[str, Any]:
        return {
            "sample_weight": "sample_weight"
            in parameters_of(getattr(type(instance), "fit", instance.fit)).defaults
        }


@dataclass(frozen=True)
class ReaderCapabilities(Capabilities):
    suffixes: Collection[str] = ()
    labels_as_text: bool = False
    group_column: str | None = None
    recognize: Callable[[Source], float] | None = None
    sheets: Callable[[Source], Sequence[str]] | None = None
    data_sheets: Callable[[Source], Sequence[str]] | None = None


CAPABILITIES: dict[str, type[Capabilities]] = {
    "tokenizer": TokenizerCapabilities,
    "normalizer": NormalizerCapabilities,
    "vectorizer": VectorizerCapabilities,
    "classifier": ClassifierCapabilities,
    "reader": ReaderCapabilities,
}
"""The other kinds have nothing optional."""
