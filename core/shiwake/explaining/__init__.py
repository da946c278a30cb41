"""Why a model gave a label: attributions of its score to spans of the text and to fields."""

from shiwake.explaining.attribution import explain
from shiwake.explaining.description import describe
from shiwake.explaining.explanation import Explanation, FieldWeight, Span

__all__ = ["Explanation", "FieldWeight", "Span", "describe", "explain"]
