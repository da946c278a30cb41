"""The forms in which a user may give a component, and how their options go on top of a preset's."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from shiwake.contracts.presets import Spec


def is_pair(spec: Spec) -> bool:
    return (
        isinstance(spec, tuple | list)
        and len(spec) == 2
        and isinstance(spec[1], Mapping)
        and (isinstance(spec, tuple) or "name" not in spec[1])
    )


def split_spec(spec: Spec) -> tuple[Any, dict[str, Any]]:
    """A spec's name or object, which is None if it is left to the preset, and its options."""
    if is_pair(spec):
        return spec[0], dict(spec[1])
    if isinstance(spec, Mapping):
        options = dict(spec)
        return options.pop("name", None), options
    return spec, {}


def list_specs(specs: Spec) -> list[Spec]:
    """Several specs, from one or from a list of them."""
    return list(specs) if isinstance(specs, list | tuple) and not is_pair(specs) else [specs]


def overlay(chosen: Spec, proposed: Spec, has_option: Callable[[Any, str], bool]) -> list[Spec]:
    """The chosen components if they are named, or else the proposed ones with the chosen options.

    Each option goes to the components that have it. If none has, all get it, and one refuses it.
    """
    specs = list_specs(chosen)
    if len(specs) != 1 or split_spec(specs[0])[0] is not None:
        return specs
    pairs = [split_spec(spec) for spec in list_specs(proposed) or [None]]
    for option, value in split_spec(specs[0])[1].items():
        owners = [pair for pair in pairs if len(pairs) > 1 and has_option(pair[0], option)]
        for _, options in owners or pairs:
            options[option] = value
    return [(name, options) for name, options in pairs if name is not None or options]


def as_builtin(value: Any) -> Any:
    """Python's own numbers in place of NumPy's, which a search over `np.arange` gives."""
    if type(value) in (list, tuple):
        return type(value)(map(as_builtin, value))
    return value.item() if isinstance(value, np.generic) else value
