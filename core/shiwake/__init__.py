"""Learns to sort documents into categories. Everything public is exported here."""

from shiwake.arrays import (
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
from shiwake.batch import Batch
from shiwake.calibration import Assessment
from shiwake.classifier import TextClassifier
from shiwake.cluster import on_cluster
from shiwake.contracts import (
    Classifier,
    Language,
    Normalizer,
    Selector,
    Stateful,
    TextNormalizer,
    Tokenizer,
    TokenNormalizer,
    Vectorizer,
    Verdict,
)
from shiwake.errors import (
    ClusterError,
    DataError,
    FileError,
    MissingDependencyError,
    MissingFileError,
    ModelFileError,
    NotFittedError,
    PluginError,
    SettingsError,
    ShiwakeError,
    ShiwakeWarning,
)
from shiwake.evaluation import evaluate, evaluate_batches
from shiwake.experiments import CandidateResult, Comparison, Tuning, compare, tune
from shiwake.explaining import Explanation, FieldWeight, Span
from shiwake.features import Block
from shiwake.files import file_errors
from shiwake.hookspecs import hookimpl
from shiwake.kernels import kernel
from shiwake.labelling import Audit, Suspect, audit, suggest
from shiwake.metrics import Evaluation
from shiwake.morphology import IpadicTokenizer, Morpheme, UserWord
from shiwake.parallel import count_workers, in_threads, split_runs
from shiwake.presets import Preset, Survey
from shiwake.progress import track, watch_progress
from shiwake.reading import (
    ColumnRequest,
    Dataset,
    FirstFew,
    NotTextError,
    Reader,
    Row,
    Source,
    counted,
    listed,
    option,
    read,
    read_batches,
)
from shiwake.registry import Registry, register
from shiwake.reports import report
from shiwake.results import Result
from shiwake.rows import Rows
from shiwake.selection import TrialClassifier
from shiwake.storage import load
from shiwake.tokens import Token, Tokens

__all__ = [
    "Array",
    "Assessment",
    "Audit",
    "Batch",
    "Block",
    "Bytes",
    "CandidateResult",
    "Classifier",
    "ClusterError",
    "ColumnRequest",
    "Comparison",
    "DataError",
    "Dataset",
    "Evaluation",
    "Explanation",
    "FieldWeight",
    "FileError",
    "FirstFew",
    "Float32Matrix",
    "Float32s",
    "Float64Matrix",
    "Float64s",
    "Int32Matrix",
    "Int32s",
    "Int64s",
    "IpadicTokenizer",
    "Language",
    "MissingDependencyError",
    "MissingFileError",
    "ModelFileError",
    "Morpheme",
    "Normalizer",
    "NotFittedError",
    "NotTextError",
    "PluginError",
    "Preset",
    "Reader",
    "Registry",
    "Result",
    "Row",
    "Rows",
    "Selector",
    "SettingsError",
    "ShiwakeError",
    "ShiwakeWarning",
    "Source",
    "Span",
    "Stateful",
    "Survey",
    "Suspect",
    "TextClassifier",
    "TextNormalizer",
    "Token",
    "TokenNormalizer",
    "Tokenizer",
    "Tokens",
    "TrialClassifier",
    "Tuning",
    "UserWord",
    "Vectorizer",
    "Verdict",
    "audit",
    "checked_array",
    "code_points",
    "compare",
    "count_workers",
    "counted",
    "evaluate",
    "evaluate_batches",
    "file_errors",
    "hookimpl",
    "in_threads",
    "kernel",
    "listed",
    "load",
    "offsets_of",
    "on_cluster",
    "option",
    "read",
    "read_batches",
    "register",
    "report",
    "select_runs",
    "split_runs",
    "suggest",
    "track",
    "tune",
    "watch_progress",
]
