"""Why a model gave a label: the parts of the text that speak for and against it."""

from shiwake.explaining.attribution import explain
from shiwake.explaining.description import describe
from shiwake.explaining.explanation import Explanation, FieldWeight, Span

__all__ = ["Explanation", "FieldWeight", "Span", "describe", "explain"]
