"""Every error that a user can cause. Each is also the built-in type that Python code expects."""

import sys
from functools import cache
from typing import Any, Self


class ShiwakeError(Exception):
    """The base of all the errors below. Its message names the cause, and is fit to show."""


class DataError(ShiwakeError, ValueError):
    """Texts, labels or a data file cannot be used as they are."""


class FieldValueError(DataError):
    """A row has a value that its `field` cannot take."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class SettingsError(ShiwakeError, ValueError):
    """A name, an option or a pairing of components cannot work."""


class NotFittedError(ShiwakeError, ValueError, AttributeError):
    """A model was used before it had learned anything.

    It is also scikit-learn's error of this name, in any program that has imported that.
    """

    def __new__(cls, *args: object) -> Self:
        # Inheriting from it outright would add a second to every start.
        theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
        both: Any = _also(theirs) if theirs and cls is NotFittedError else cls
        error: Self = super().__new__(both, *args)
        return error

    def __reduce__(self) -> tuple[Any, ...]:
        return NotFittedError, self.args, vars(self)


@cache
def _also(other: type) -> type:
    return type(NotFittedError.__name__, (NotFittedError, other), {})


class ModelFileError(ShiwakeError, ValueError):
    """A model cannot be written to, or read from, a file."""


class PluginError(ShiwakeError, TypeError):
    """A component broke its contract."""


class MissingDependencyError(ShiwakeError, ImportError):
    """A package or its data is not installed. The message says how to get it."""


class FileError(ShiwakeError, OSError):
    """The system refused to read or write a file."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or folder does not exist."""


class ClusterError(ShiwakeError, RuntimeError):
    """A Dask cluster cannot be reached, or cannot do the work."""


class ShiwakeWarning(UserWarning):
    """Something deserves a look, but the work goes on."""
