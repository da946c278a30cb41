"""Comparing models, and choosing their settings. See docs/experiments.md."""

from shiwake.experiments.comparing import compare
from shiwake.experiments.comparison import CandidateResult, Comparison
from shiwake.experiments.tuning import Tuning, tune

__all__ = ["CandidateResult", "Comparison", "Tuning", "compare", "tune"]
