"""Learns to sort documents into categories. Everything public is exported here."""

from shiwake.arrays import (
    Array,
    Bytes,
    Float32Matrix,
    Float32s,
    Float64Matrix,
    Float64s,
    Int32s,
    Int64s,
    code_points,
    offsets_of,
)
from shiwake.batch import Batch
from shiwake.contracts import (
    Classifier,
    Language,
    Normalizer,
    Stateful,
    TextNormalizer,
    Tokenizer,
    TokenNormalizer,
    Vectorizer,
    Verdict,
)
from shiwake.errors import (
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
from shiwake.files import file_errors
from shiwake.hookspecs import hookimpl
from shiwake.reading import (
    ColumnRequest,
    Dataset,
    NotTextError,
    Reader,
    Row,
    Source,
    counted,
    listed,
    option,
    read,
)
from shiwake.registry import Registry, register
from shiwake.reporting import track, watch_progress
from shiwake.tokens import Token, Tokens
