"""Hot loops, written once in Python and compiled by Numba when that pays."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar, get_args, get_type_hints

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

SMALL_INPUT = 4_000
PATIENCE_SECONDS = 0.03

_compiling = threading.Lock()
_known_helpers: set[Callable[..., Any]] = set()


@dataclass(eq=False)
class Kernel(Generic[P, R]):
    """A function over arrays that runs without the GIL once compiled.

    Importing Numba takes far longer than classifying a few texts, so the function runs as plain
    Python while its first argument is small, until that has cost a moment in all. It must give the
    same result both ways. Its annotations are its one signature, because processes that cache
    different signatures at the same time can corrupt Numba's cache.
    Have it write to arrays that it is given: returning one costs more than most small inputs do.
    """

    function: Callable[P, R]
    writes: Sequence[str]
    helpers: Sequence[Callable[..., Any]]
    exact: bool
    compiled: Callable[P, R] | None = None
    seconds_interpreted: float = 0.0

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self.compiled is not None:
            return self.compiled(*args, **kwargs)
        small = np.size(args[0]) <= SMALL_INPUT  # type: ignore[arg-type]
        if not (self.exact and small and self.seconds_interpreted < PATIENCE_SECONDS):
            return self._compile()(*args, **kwargs)
        started = time.perf_counter()
        with np.errstate(over="ignore"):  # Hashes wrap around on purpose.
            result = self.function(*args, **kwargs)
        self.seconds_interpreted += time.perf_counter() - started
        return result

    def _compile(self) -> Callable[P, R]:
        import numba
        from numba.extending import register_jitable

        with _compiling:
            if self.compiled is None:
                for helper in set(self.helpers) - _known_helpers:
                    _known_helpers.add(register_jitable(helper))
                options = {"nogil": True, "fastmath": not self.exact, "error_model": "numpy"}
                try:
                    dispatcher = numba.njit(cache=True, **options)(self.function)
                except RuntimeError:  # There is nowhere to write a cache.
                    dispatcher = numba.njit(**options)(self.function)
                dispatcher.compile(self._signature())
                dispatcher.disable_compile()
                self.compiled = dispatcher
        return self.compiled

    def _signature(self) -> tuple[Any, ...]:
        import numba

        def numba_type(name: str, hint: Any) -> Any:
            if hint in (int, float, bool):
                return numba.from_dtype(np.dtype(hint))
            shape, dtype = get_args(hint)
            element = numba.from_dtype(np.dtype(get_args(dtype)[0]))
            readonly = name not in self.writes
            return numba.types.Array(element, len(get_args(shape)), "C", readonly=readonly)

        hints = get_type_hints(self.function)
        return tuple(numba_type(name, hint) for name, hint in hints.items() if name != "return")


def compile_at_first_call() -> None:
    """For a process that will run long, and would rather pay at its start than in its work."""
    global PATIENCE_SECONDS
    PATIENCE_SECONDS = 0


def kernel(
    *, writes: Sequence[str] = (), helpers: Sequence[Callable[..., Any]] = (), exact: bool = True
) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Make a function a `Kernel`. Nothing checks its indices, so check what it is given.

    Args:
        writes: The array parameters that it changes.
        helpers: The plain functions that it calls.
        exact: False lets the compiler reorder arithmetic; such a kernel is always compiled.
    """
    return lambda function: Kernel(function, writes, helpers, exact)
