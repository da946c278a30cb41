"""Compiles a function with Numba, whatever state Numba's cache and settings are in."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FunctionType
from typing import Any, get_args, get_type_hints
from zlib import crc32

import numba
import numpy as np
from numba.extending import register_jitable

_known_helpers: set[Callable[..., Any]] = set()


def compile_function(
    function: Any, writes: Sequence[str], helpers: Sequence[Callable[..., Any]], *, exact: bool
) -> Any:
    options = {"nogil": True, "fastmath": not exact, "error_model": "numpy"}
    signature, renamed = _signature(function, writes), _named_by_its_imports(function, helpers)
    with _jit_enabled():
        for helper in set(helpers) - _known_helpers:
            _known_helpers.add(register_jitable(helper))
        for repair in (False, True):
            # A damaged file raises errors of any type. A true fault is raised again below.
            with suppress(Exception):
                dispatcher = numba.njit(cache=True, **options)(renamed)
                if repair:
                    dispatcher.recompile()  # This empties its cache.
                dispatcher.compile(signature)
                break
        else:  # The cache cannot be written.
            dispatcher = numba.njit(**options)(function)
            dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging one's own code. Some kernels cannot run as Python."""
    disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = disabled


def _named_by_its_imports(function: Any, helpers: Sequence[Callable[..., Any]]) -> Any:
    """A copy whose name changes with what it takes from other files, as Numba's key does not."""
    used = [*helpers]
    for each in (function, *helpers):
        used += [each.__globals__[x] for x in each.__code__.co_names if x in each.__globals__]
    files = {inspect.getfile(inspect.unwrap(x)) for x in used if _is_function(x)}
    constants = [each for each in used if isinstance(each, int | float)]
    version = crc32(repr(constants).encode())
    for file in sorted(files - {inspect.getfile(function)}):
        with suppress(OSError):
            version = crc32(Path(file).read_bytes(), version)
    copy = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    copy.__qualname__ = f"{function.__qualname__}_{version:08x}"
    copy.__defaults__ = function.__defaults__
    return copy


def _is_function(value: Any) -> bool:
    return callable(value) and inspect.isfunction(inspect.unwrap(value))


def _signature(function: Any, writes: Sequence[str]) -> tuple[Any, ...]:
    def numba_type(name: str, hint: Any) -> Any:
        if hint in (int, float, bool):
            return numba.from_dtype(np.dtype(hint))
        shape, dtype = get_args(hint)
        element = numba.from_dtype(np.dtype(get_args(dtype)[0]))
        return numba.types.Array(element, len(get_args(shape)), "C", readonly=name not in writes)

    hints = get_type_hints(function)
    return tuple(numba_type(name, hint) for name, hint in hints.items() if name != "return")
