"""Keeps the folders of the user's machine out of a model file."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Any

from shiwake.config.component import TokenizerComponent

ShorterPaths = Mapping[tuple[str, str], str]
"""What to save in place of each option and path."""


def shorter_paths(
    tokenizers: Iterable[TokenizerComponent],
) -> Iterator[tuple[tuple[str, str], str]]:
    """The items of `ShorterPaths`. A path within the working folder stays, to train with again."""
    for tokenizer in tokenizers:
        for option in tokenizer.capabilities.saved_files:
            if given := tokenizer.options.get(option):
                path = PurePath(given)
                if path.anchor or ".." in path.parts:
                    yield (option, os.fspath(given)), path.name


def with_paths(tree: Any, shorter: ShorterPaths) -> Any:
    """An option is in the tree once for its component, and again in the settings of each model."""
    if isinstance(tree, list):
        return [with_paths(item, shorter) for item in tree]
    if not isinstance(tree, dict):
        return tree
    return {
        key: shorter.get((key, item), item) if isinstance(item, str) else with_paths(item, shorter)
        for key, item in tree.items()
    }
