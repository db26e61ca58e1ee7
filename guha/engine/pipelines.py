"""What numba is spared when it compiles kernels.

Left alone, it optimises each function together with all that it calls, and makes machine code of it. A kernel
three calls below an entry would go through that four times, though only the entry is ever run. Like the
cache, this rests on private members of numba.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import BuiltinFunctionType, SimpleNamespace
from typing import Any

from llvmlite import binding
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _EntryCode(JITCodeLibrary):  # type: ignore[misc]
    """Optimised once, with all its kernels linked in."""

    def _optimize_functions(self, module: Any) -> None:
        """Only tidy up: numba keeps every variable in memory, and inlining would copy all that."""
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class _KernelCode(_EntryCode):
    """Left as it is, for an entry to link in."""

    codegen = SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to give an environment

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _KernelCode(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class EntryCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _EntryCode(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with _without_garbage_collection(), _remembering_signatures(self.state.typingctx):
            return super().compile_extra(function)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """The compiler keeps most of its millions of objects, so looking for garbage would only cost time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


@contextmanager
def _remembering_signatures(typing: Any) -> Iterator[None]:
    """For each `+` or `[]`, numba would try dozens of definitions, several times over."""
    resolve = typing.resolve_function_type
    remembered = cache(lambda function, arguments: resolve(function, arguments, {}))

    def resolve_once(function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or not isinstance(function, types.Function | BuiltinFunctionType):
            return resolve(function, arguments, keywords)
        return remembered(function, tuple(arguments))

    typing.resolve_function_type = resolve_once
    try:
        yield
    finally:
        typing.resolve_function_type = resolve
