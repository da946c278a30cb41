"""The names that `shiwake` exports."""

from shiwake._util.cluster import on_cluster
from shiwake.contracts.hookspecs import hookimpl
from shiwake.contracts.presets import OptionalNormalizer, Preset, Survey
from shiwake.contracts.protocols import (
    Classifier,
    Language,
    Normalizer,
    Reader,
    Selector,
    Stateful,
    TextNormalizer,
    Tokenizer,
    TokenNormalizer,
    Vectorizer,
    Verdict,
)
from shiwake.data.batch import Batch
from shiwake.data.dataset import Dataset
from shiwake.data.features import Block
from shiwake.data.levels import LabelPath
from shiwake.data.predictions import Assessment, Result
from shiwake.data.rows import Rows
from shiwake.data.source import Source
from shiwake.data.tokens import Token, Tokens
from shiwake.discovery import Discovery, Group, discover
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
from shiwake.evaluation.metrics import Evaluation
from shiwake.experiments import CandidateResult, Comparison, Tuning, compare, tune
from shiwake.experiments.evaluating import evaluate, evaluate_batches
from shiwake.explaining import Explanation, FieldWeight, Span
from shiwake.explaining.trace import Trace
from shiwake.labelling import Audit, Suspect, audit, suggest
from shiwake.model import TextClassifier, TextVectorizer, load
from shiwake.monitoring import Drift, drift
from shiwake.plugin import (
    Array,
    FirstFew,
    IpadicTokenizer,
    Morpheme,
    checked_array,
    in_threads,
    kernel,
    offsets_of,
    track,
)
from shiwake.reading.inputs import read, read_batches
from shiwake.registry import Registry, register, unregister
from shiwake.reports import report

__all__ = [
    "Array",
    "Assessment",
    "Audit",
    "Batch",
    "Block",
    "CandidateResult",
    "Classifier",
    "ClusterError",
    "Comparison",
    "DataError",
    "Dataset",
    "Discovery",
    "Drift",
    "Evaluation",
    "Explanation",
    "FieldWeight",
    "FileError",
    "FirstFew",
    "Group",
    "IpadicTokenizer",
    "LabelPath",
    "Language",
    "MissingDependencyError",
    "MissingFileError",
    "ModelFileError",
    "Morpheme",
    "Normalizer",
    "NotFittedError",
    "OptionalNormalizer",
    "PluginError",
    "Preset",
    "Reader",
    "Registry",
    "Result",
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
    "TextVectorizer",
    "Token",
    "TokenNormalizer",
    "Tokenizer",
    "Tokens",
    "Trace",
    "Tuning",
    "Vectorizer",
    "Verdict",
    "audit",
    "checked_array",
    "compare",
    "discover",
    "drift",
    "evaluate",
    "evaluate_batches",
    "hookimpl",
    "in_threads",
    "kernel",
    "load",
    "offsets_of",
    "on_cluster",
    "read",
    "read_batches",
    "register",
    "report",
    "suggest",
    "track",
    "tune",
    "unregister",
]
