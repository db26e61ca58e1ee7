"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counts, which threads would fight over.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS))


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls, and keep it on disk where there is a place to write."""
    # numba watches only the function's own file. The cache is named after the function, so a name that
    # changes with any file of the engine keeps a stale callee out.
    function.__qualname__ += f"_{fingerprint()}"
    compiled = njit(function, **_OPTIONS)
    with suppress(RuntimeError):
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads a kernel without first setting up numba's compiler, which takes a third of a small run."""

    def load_overload(self, signature: object, context: object) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def fingerprint() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()[:12]


@contextmanager
def on_first_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if, inside the block, a kernel is not in the cache."""
    pending = [announce]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
