"""The bodies of responses. Their names and docstrings are published in the OpenAPI schema."""

from typing import Literal

from typing_extensions import TypedDict  # Before Python 3.12, pydantic takes no other.

from shiwake.data.labels import Label


class Prediction(TypedDict):
    """`label` is null if the model abstains, and `labels` has every label given, best first.

    `confidence` is the chance that the best label is right. `scores` has the probability of every
    label, best first.
    """

    label: Label | None
    labels: list[Label]
    confidence: float
    scores: dict[str, float]


class Predictions(TypedDict):
    """One for each text, in order."""

    predictions: list[Prediction]


class Span(TypedDict):
    """Part of a text, counted in Unicode code points. A positive weight speaks for the label."""

    start: int
    end: int
    weight: float


class FieldWeight(TypedDict):
    """What the score would lose if this field were missing."""

    name: str
    weight: float


class Explanation(TypedDict):
    """The reasons for `label` rather than `rival`. The weights and `bias` add up to `score`."""

    text: str
    label: Label | None
    rival: Label | None
    confidence: float
    score: float
    bias: float
    exact: bool
    spans: list[Span]
    fields: list[FieldWeight]


class Explanations(TypedDict):
    """One for each text, in order."""

    explanations: list[Explanation]


class Info(TypedDict):
    """If there are `fields`, each row is an object with those keys and `text_keys`."""

    labels: list[Label]
    multilabel: bool
    text_keys: list[str]
    fields: list[str]


class Health(TypedDict):
    status: Literal["ok"]


class Refusal(TypedDict):
    """`detail` names the cause."""

    detail: str
