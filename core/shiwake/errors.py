"""Every error that a user can cause. Each is also the built-in type that Python code expects."""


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
    """A model was used before it had learned anything."""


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
