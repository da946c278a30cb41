"""Hot loops, written once in Python and compiled by Numba when that pays."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

SMALL_INPUT = 4_000
PATIENCE_SECONDS = 0.03

_compiling = threading.Lock()

if hasattr(os, "register_at_fork"):  # Or a child could wait for a thread that it does not have.
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


@dataclass(eq=False)
class Kernel[**P, R]:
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
        from shiwake._util.compiling import compile_function

        with _compiling:
            if self.compiled is None:
                self.compiled = compile_function(
                    self.function, self.writes, self.helpers, exact=self.exact
                )
        return self.compiled


def compile_at_first_call() -> None:
    """For a process that will run long, and would rather pay at its start than in its work."""
    global PATIENCE_SECONDS
    PATIENCE_SECONDS = 0


def kernel[**P, R](
    *, writes: Sequence[str] = (), helpers: Sequence[Callable[..., Any]] = (), exact: bool = True
) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Make a function a `Kernel`. Nothing checks its indices, so check what it is given.

    Args:
        writes: The array parameters that it changes.
        helpers: The plain functions that it calls.
        exact: False lets the compiler reorder arithmetic; such a kernel is always compiled.
    """
    return lambda function: Kernel(function, writes, helpers, exact)
