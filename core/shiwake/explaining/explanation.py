"""An explanation, and how it is shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from shiwake._util import notebook

LONGEST_FIELD = 60


class Span(NamedTuple):
    """`text[start:end]` of the original text. A positive weight speaks for the label."""

    start: int
    end: int
    weight: float


class FieldWeight(NamedTuple):
    """A field of the row, and what the score loses when it is missing."""

    name: str
    value: Any
    weight: float


@dataclass(frozen=True)
class Explanation:
    """The reasons for one label. The weights of spans and fields, and `bias`, add up to `score`.

    Attributes:
        label: The label explained, or None if nothing in the text is known.
        rival: The best other label. None for a multi-label model, where labels do not compete.
        score: By how much the classifier's score for `label` exceeds that for `rival`.
        bias: The part of the score that no span or field accounts for.
        spans: In the order of the text. They do not overlap.
        exact: True if the model is linear, so that each weight is its span's exact contribution.
            Otherwise it is what the score loses when the span is left out.
    """

    text: str
    label: Any
    rival: Any
    confidence: float
    score: float
    bias: float
    spans: list[Span]
    exact: bool
    fields: Sequence[FieldWeight] = ()

    def pieces(self) -> Iterator[tuple[str, float]]:
        """The whole text in pieces, each with its strength from -1 (against) to 1 (for)."""
        strongest = max((abs(span.weight) for span in self.spans), default=1)
        done = 0
        for start, end, weight in self.spans:
            if start > done:
                yield self.text[done:start], 0.0
            yield self.text[start:end], weight / strongest
            done = end
        if done < len(self.text):
            yield self.text[done:], 0.0

    def to_dict(self) -> dict[str, Any]:
        """As plain data that JSON can hold. A field's value is given as text."""
        spans = [span._asdict() for span in self.spans]
        fields = [
            each._asdict() | {"value": None if each.value is None else str(each.value)}
            for each in self.fields
        ]
        return vars(self) | {"spans": spans, "fields": fields}

    def _repr_html_(self) -> str:
        heading = "No label" if self.label is None else f"<b>{escape(str(self.label))}</b>"
        if self.rival is not None:
            heading += f" rather than {escape(str(self.rival))}"
        marked = "".join(_marked(*piece) for piece in self.pieces())
        fields = "".join(
            f"<p>{escape(f'{name} = {value}'[:LONGEST_FIELD])}: {weight:+.2f}</p>"
            for name, value, weight in self.fields
        )
        return notebook.display(
            f"<p>{heading}, with confidence {self.confidence:.2f}</p>",
            f'<p style="white-space: pre-wrap">{marked}</p>{fields}',
        )


def _marked(piece: str, strength: float) -> str:
    if not strength:
        return escape(piece)
    colour = "0, 114, 255" if strength > 0 else "255, 110, 0"
    style = f"background: rgba({colour}, {abs(strength) * 0.55:.2f})"
    return f'<span style="{style}" title="{strength:+.2f}">{escape(piece)}</span>'
