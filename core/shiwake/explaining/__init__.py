"""Why a model gave a label: the parts of the text that speak for and against it."""

from shiwake.explaining.attribution import explain
from shiwake.explaining.explanation import Explanation, FieldWeight, Span
from shiwake.explaining.strongest import strongest_words

__all__ = ["Explanation", "FieldWeight", "Span", "explain", "strongest_words"]
