"""The hooks that a plugin may implement.

Hooks only register. Each returns `{name: factory}`, and a component's options are its factory's
keyword arguments. The first line of a factory's docstring is shown by `shiwake plugins list`.
"""

# mypy: disable-error-code="empty-body"
from collections.abc import Callable, Mapping

import pluggy

from shiwake.contracts import protocols
from shiwake.contracts.presets import Preset, Survey

hookspec = pluggy.HookspecMarker("shiwake")
hookimpl = pluggy.HookimplMarker("shiwake")


@hookspec
def shiwake_tokenizers() -> Mapping[str, Callable[..., protocols.Tokenizer]]:
    """Components that split a text into tokens."""


@hookspec
def shiwake_normalizers() -> Mapping[str, Callable[..., protocols.Normalizer]]:
    """Components that rewrite whole texts, or rewrite or drop single tokens."""


@hookspec
def shiwake_vectorizers() -> Mapping[str, Callable[..., protocols.Vectorizer]]:
    """Components that turn a batch into one block of features."""


@hookspec
def shiwake_selectors() -> Mapping[str, Callable[..., protocols.Selector]]:
    """Components that choose which features to keep."""


@hookspec
def shiwake_classifiers() -> Mapping[str, Callable[..., protocols.Classifier]]:
    """Components that learn labels from features, or from whole rows."""


@hookspec
def shiwake_languages() -> Mapping[str, Callable[[], protocols.Language]]:
    """Components that recognize a language, by its code."""


@hookspec
def shiwake_readers() -> Mapping[str, Callable[..., protocols.Reader]]:
    """Components that read rows from a file or a folder."""


@hookspec
def shiwake_presets() -> Mapping[str, Callable[[Survey], Preset]]:
    """Functions that propose a whole pipeline for the training data."""
