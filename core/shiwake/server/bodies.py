"""The bodies of requests and responses.

One definition both validates a request and gives its schema. The names and docstrings of the
TypedDicts are published in the OpenAPI schema.
"""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NoReturn, TypedDict

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    with_config,
)

from shiwake._util.wording import listed
from shiwake.contracts.capabilities import FieldDescription
from shiwake.data.labels import Label

Scalar = str | bool | int | float
FieldValue = Scalar | list[Scalar | None] | None
MinConfidence = Annotated[
    float | None,
    Field(None, ge=0, le=1, description="Give no label with less confidence than this."),
]
ExplainedLabel = Annotated[
    Scalar | None, Field(None, description="Explain this label, not the best one.")
]

Cause = Literal["unknown_text", "below_threshold", "out_of_reach", "no_label_applies"]

_STRICT = ConfigDict(strict=True, extra="forbid")


class RequestError(Exception):
    """A request that is refused, with what `error_response` takes."""

    def __init__(self, status: int, cause: str, code: str = "invalid", **values: object) -> None:
        super().__init__(cause)
        self.status, self.code, self.values = status, code, values


def row_type(text_keys: Sequence[str], field_names: Sequence[str]) -> Any:
    """The type of one row: an object if the model has fields, and otherwise also a string."""
    if field_names:
        keys = dict.fromkeys([*text_keys, "text"] if text_keys else [], str | None)
        return _object_type(keys | dict.fromkeys(field_names, FieldValue), total=False)
    if tuple(text_keys) == ("text",):
        return str

    def as_object(row: object) -> object:
        return dict.fromkeys(text_keys) | {text_keys[0]: row} if isinstance(row, str) else row

    row = _object_type(dict.fromkeys(text_keys, str | None), total=True)
    return Annotated[row, BeforeValidator(as_object, json_schema_input_type=str | row)]


def _object_type(keys: dict[str, Any], *, total: bool) -> Any:
    return with_config(_STRICT)(TypedDict("Row", keys, total=total))  # type: ignore[operator]


class RequestBody:
    """A kind of body: `texts`, which is a list of at most `most` rows, and some options."""

    def __init__(self, name: str, row: Any, most: int, **options: Any) -> None:
        texts = Annotated[list[row], Field(max_length=most, fail_fast=True)]
        self.model: type[BaseModel] = create_model(name, __config__=_STRICT, texts=texts, **options)

    def schema(self) -> dict[str, Any]:
        schema = self.model.model_json_schema()
        if definitions := schema.pop("$defs", None):  # OpenAPI would look for them at its own root.
            texts, row = schema["properties"]["texts"], definitions["Row"]
            takes_strings = "anyOf" in texts["items"]
            texts["items"] = {"anyOf": [{"type": "string"}, row]} if takes_strings else row
        return schema

    def read(self, body: bytes) -> dict[str, Any]:
        if not isinstance(value := _parse_json(body), dict):
            raise RequestError(422, 'The body must be an object, as in {"texts": [...]}.')
        try:
            return vars(self.model.model_validate(value))
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
        if first["type"] == "too_long":
            size, limit = first["ctx"]["actual_length"], first["ctx"]["max_length"]
            cause = f"There are {size:,} texts; the limit is {limit:,}."
            raise RequestError(422, cause, "too_many_texts", size=size, limit=limit)
        raise RequestError(422, self._format_error(first))

    def _format_error(self, error: Any) -> str:
        match error["type"], error["loc"]:
            case "extra_forbidden", [key]:
                return f"There is no key {listed([key])}. Use {listed(self.model.model_fields)}."
            case "extra_forbidden", [_, row, key]:
                keys = self.model.model_json_schema()["$defs"]["Row"]["properties"]
                return f"texts[{row}] has the unknown key {listed([key])}. Use {listed(keys)}."
            case "missing", [_, row, key]:
                return f"texts[{row}] has no {listed([key])}. Give null if it is empty."
            case "missing", _:
                return 'The body has no "texts". Send {"texts": [...]}.'
            case "dict_type", [_, row]:
                if "anyOf" in self.schema()["properties"]["texts"]["items"]:
                    return f"texts[{row}] should be a valid string, or an object."
                return f"texts[{row}] must be an object, since this model has fields."
            case _, ["texts", row, key, _, *_]:
                return f"texts[{row}][{key!r}] must be one plain value, or a flat list of them."
            case _, ["label", *_]:
                return "label must be a string, a number or a boolean."
        name, *path = error["loc"] or ["A key"]
        where = name + "".join(f"[{step!r}]" for step in path)
        return f"{where} {error['msg'].removeprefix('Input ')}."


def _parse_json(body: bytes) -> Any:
    # Unlike pydantic's parser, this takes the escaped half of an emoji that was cut in two.
    try:
        return _DECODER.decode(body.decode().removeprefix("\ufeff"))
    except UnicodeDecodeError as error:
        cause = f"is not UTF-8, at byte {error.start:,}"
    except json.JSONDecodeError as error:
        cause = f"is not JSON. {error}"
    except RecursionError:
        cause = "is nested too deeply"
    except ValueError:
        cause = "holds a number with too many digits"
    raise RequestError(400, f"The body {cause}.", "not_json")


def _refuse_constant(name: str) -> NoReturn:
    cause = f"The body holds {name}, which is not JSON. Use null for a gap."
    raise RequestError(400, cause, "not_json")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


class Abstention(TypedDict):
    """Why no label is given. `threshold` is the confidence that was needed, if that is why."""

    cause: Cause
    threshold: float | None
    set_by: Literal["request", "server", "model"] | None


class Prediction(TypedDict):
    """`label` is null if the model abstains, and `labels` has every label given, best first.

    `confidence` is the chance that the best label is right. `scores` has the probability of every
    label, best first.
    """

    label: Label | None
    labels: list[Label]
    confidence: float
    scores: dict[str, float]
    abstention: Abstention | None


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
    """If there are `fields`, each row is an object with those keys and `text_keys`.

    If not, it is a string. It may also be an object with `text_keys`, unless that is just "text".
    """

    labels: list[Label]
    multilabel: bool
    text_keys: list[str]
    fields: list[str]
    field_descriptions: dict[str, FieldDescription]


class Health(TypedDict):
    status: Literal["ok"]


class Refusal(TypedDict):
    """`detail` names the cause in English. `code` and `values` name it for a program."""

    detail: str
    code: str
    values: dict[str, str | int]
