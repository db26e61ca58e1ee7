"""Calls into a plugin's code, and what its author is told when one goes wrong."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from traceback import extract_tb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guha.errors import GuhaError, KeyPath, PluginError
from guha.tables import Flags, Floats, Tables, columns_of

_MANY = "It gets many tables at once, so each count is an array:"
# Advice on the usual slips, by a part of the message that NumPy gives for each.
_ADVICE = {
    "truth value of an": f"{_MANY} write & for and, | for or, ~ for not, and np.where for if.",
    "converted to Python scalars": f"{_MANY} use NumPy's functions, such as np.sqrt for math.sqrt.",
    "ufunc 'bitwise_": "Put each comparison in brackets, as in (t.a > 5) & (t.b < 2).",
    "is read-only": "Other quantifiers share the counts: write x = t.a + 1, and leave t.a as it is.",
    "ndarray' object is not callable": "Counts and ratios take no brackets: write t.lift, not t.lift().",
}


@dataclass(frozen=True)
class Caller:
    """Runs one quantifier's functions. `at` is its place in the task."""

    name: str
    at: KeyPath

    def call(self, function: Any, arguments: Mapping[str, Any], *first: object) -> Any:
        try:
            with np.errstate(all="ignore"):
                return function(*first, **arguments)
        except GuhaError as error:
            error.at = error.at or self.at
            raise
        except (Exception, SystemExit) as error:
            failure = describe_failure(error, source_file(function))
            message = f"Quantifier {self.name!r} failed with {failure}. {_advice(error, first)}"
            raise PluginError(message.rstrip(), at=self.at) from error

    def flags(self, function: Any, arguments: Mapping[str, Any], tables: Tables) -> Flags:
        wanted = "True or False for each table, as in `return t.a / t.r >= p`"
        return self._one_each(function, arguments, tables, "b", wanted)

    def floats(self, function: Any, arguments: Mapping[str, Any], tables: Tables) -> Floats:
        values = self._one_each(function, arguments, tables, "biuf", "a number for each table as its measure")
        return values.astype(np.float64, copy=False)

    def _one_each(
        self, function: Any, arguments: Mapping[str, Any], tables: Tables, kinds: str, wanted: str
    ) -> NDArray[Any]:
        if not len(tables):  # sound code may fail on no tables, as np.vectorize does
            return np.empty(0, dtype=np.bool_)
        result = self.call(function, arguments, copy(tables))  # a copy, in case it assigns to t.a
        with suppress(ValueError):  # a ragged list
            array = np.asarray(result)
            if array.shape == (len(tables),) and array.dtype.kind in kinds:
                return array
        raise PluginError(
            f"Quantifier {self.name!r} returned {_describe_result(result)} for {len(tables)} tables. "
            f"It should return an array with {wanted}.",
            at=self.at,
        )


def source_file(function: object) -> str:
    return getattr(getattr(function, "__code__", None), "co_filename", "")


def describe_failure(error: BaseException, file: str) -> str:
    """An exception in one line, with the last line of `file` that it passed through."""
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == file]
    place = f" ({file}, line {lines[-1]})" if lines else ""
    kind = "" if isinstance(error, GuhaError) else f"{type(error).__name__}: "
    # NumPy's own advice would turn many verdicts into one.
    text = str(error).removesuffix(" Use a.any() or a.all()").removesuffix(".")
    return f"{kind}{text}{place}"


def _advice(error: BaseException, first: tuple[object, ...]) -> str:
    for tables in first:
        if isinstance(tables, Tables) and type(tables).__name__ in str(error):
            return f"The tables offer {', '.join(f't.{name}' for name in columns_of(type(tables)))}."
    return next((advice for sign, advice in _ADVICE.items() if sign in str(error)), "")


def _describe_result(result: object) -> str:
    if isinstance(result, np.ndarray):
        return f"an array of {result.dtype} with shape {result.shape}"
    return "nothing" if result is None else f"one {type(result).__name__}"
