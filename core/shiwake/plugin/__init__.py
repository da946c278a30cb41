"""Helpers for the authors of plugins. docs/reference/plugin-helpers.md describes each."""

from shiwake._util.arrays import (
    Array,
    Bytes,
    Float32Matrix,
    Float32s,
    Float64Matrix,
    Float64s,
    Int32Matrix,
    Int32s,
    Int64s,
    checked_array,
    code_points,
    offsets_of,
    select_runs,
)
from shiwake._util.decoding import detect_encoding
from shiwake._util.files import file_errors
from shiwake._util.kernels import kernel
from shiwake._util.parallel import count_workers, in_threads, split_runs
from shiwake._util.progress import track, watch_progress
from shiwake._util.sampling import sample_pairs
from shiwake._util.wording import FirstFew, counted, listed, option
from shiwake.contracts.capabilities import FieldDescription
from shiwake.contracts.protocols import NumberedRow, TrialClassifier
from shiwake.data.columns import ColumnRequest
from shiwake.data.inputs import TEXT_LIMIT
from shiwake.data.source import NotTextError
from shiwake.errors import FieldValueError
from shiwake.pipeline.masking import Masker
from shiwake.plugin.morphology.tokenizer import IpadicTokenizer
from shiwake.plugin.morphology.words import Morpheme, UserWord
from shiwake.reading.formats import readers_of

__all__ = [
    "TEXT_LIMIT",
    "Array",
    "Bytes",
    "ColumnRequest",
    "FieldDescription",
    "FieldValueError",
    "FirstFew",
    "Float32Matrix",
    "Float32s",
    "Float64Matrix",
    "Float64s",
    "Int32Matrix",
    "Int32s",
    "Int64s",
    "IpadicTokenizer",
    "Masker",
    "Morpheme",
    "NotTextError",
    "NumberedRow",
    "TrialClassifier",
    "UserWord",
    "checked_array",
    "code_points",
    "count_workers",
    "counted",
    "detect_encoding",
    "file_errors",
    "in_threads",
    "kernel",
    "listed",
    "offsets_of",
    "option",
    "readers_of",
    "sample_pairs",
    "select_runs",
    "split_runs",
    "track",
    "watch_progress",
]
