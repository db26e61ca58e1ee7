"""How kernels are compiled and cached."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import config, njit
from numba.core import event
from numba.core.caching import FunctionCache

from guha.engine.pipelines import EntryCompiler, KernelCompiler
from guha.engine.references import as_passed
from guha.language import clashes

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counts, which threads would fight over.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_LONG_SECONDS = 2.0


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    compiled = njit(
        function, pipeline_class=KernelCompiler, forceinline=True, no_cpython_wrapper=True, **_OPTIONS
    )
    type_call = compiled.get_call_template
    compiled.get_call_template = lambda given, named: type_call(tuple(map(as_passed, given)), named)
    return cast(Function, compiled)


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls, and keep it on disk where there is a place to write."""
    # numba watches only the function's own file. The cache is named after the function, so a name that
    # changes with any file of the engine keeps a stale callee out.
    function.__qualname__ += f"_{fingerprint()}{'_checked' * bool(config.BOUNDSCHECK)}"
    compiled = njit(function, pipeline_class=EntryCompiler, **_OPTIONS)
    with suppress(RuntimeError):  # numba finds no folder to write in
        compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, for which any fault is a miss.

    It rests on private members of numba. So pyproject.toml bounds numba's version, and the tests of the
    cache fail if a new one changes them.
    """

    hits = 0  # in this process, of all kernels

    def load_overload(self, signature: object, context: object) -> Any:
        # numba's own method first sets up the compiler, which would take a third of a small run.
        try:
            compiled = self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file may raise anything
            with suppress(OSError):
                self.flush()  # a damaged index would also keep the new code from being saved
            return None
        _KernelCache.hits += compiled is not None
        return compiled

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(signature, compiled)


@cache
def fingerprint() -> str:
    """Changes with any file that holds compiled code."""
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(clashes.__file__)]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]


@contextmanager
def on_first_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if the block compiles: at once on a first run, and otherwise if it takes long."""
    pending, hits = [announce], _KernelCache.hits

    class Listener(event.Listener):  # type: ignore[misc]
        began: float | None = None

        def on_start(self, _: object) -> None:
            self.began = self.began or time.monotonic()
            if pending and (_KernelCache.hits == hits or time.monotonic() - self.began > _LONG_SECONDS):
                pending.pop()()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
