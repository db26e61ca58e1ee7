"""One quantifier with its parameters set. Every call into a plugin's code goes through here."""

from collections.abc import Mapping
from dataclasses import dataclass
from traceback import extract_tb
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from guha.errors import GuhaError, KeyPath, PluginError, TaskError
from guha.plugins.bounds import Bounds
from guha.plugins.classes import IMPLICATIONAL, SYMMETRIC, WEAKLY_IMPLICATIONAL
from guha.plugins.parameters import Parameter, check_arguments, spell_value
from guha.plugins.quantifier import Direction, Function, Measure, Quantifier
from guha.plugins.tables import Flags, Floats, Tables


@dataclass(frozen=True, eq=False)
class BoundMeasure:
    """A quantifier's measure with the parameters that it needs. Call it on a batch of tables."""

    quantifier: Quantifier
    name: str
    function: Function | None
    higher_is_better: bool
    arguments: Mapping[str, Any]
    at: KeyPath

    @classmethod
    def of(
        cls, quantifier: Quantifier, measure: Measure, arguments: Mapping[str, Any], higher: bool, at: KeyPath
    ) -> Self:
        needed = {name: arguments[name] for name in quantifier.asked_by(measure.function)}
        return cls(quantifier, measure.name, measure.function, higher, needed, at)

    def __call__(self, tables: Tables) -> Floats:
        if self.function is None:
            values = getattr(tables, self.name)
        else:
            values = _call(self.quantifier, self.at, self.function, tables, **self.arguments)
        checked = _one_each(values, tables, "biuf", "a number from its measure", self.quantifier, self.at)
        return checked.astype(np.float64, copy=False)


class Criterion:
    def __init__(
        self, quantifier: Quantifier, raw: object, rows: int | None = None, at: KeyPath = ()
    ) -> None:
        self.quantifier = quantifier
        self.name = quantifier.name
        self.ordered = quantifier.ordered
        self.at = at
        self.arguments = check_arguments(quantifier.parameters, raw, rows, at)
        try:
            self._resolve(quantifier.check)
        except PluginError as error:
            if isinstance(error.__cause__, ValueError):
                raise TaskError(str(error.__cause__), at=at) from None
            raise
        self.measure = self._bind(quantifier.measure) if quantifier.measure else None
        self.extra_measures = tuple(map(self._bind, quantifier.extra_measures))
        self.classes = quantifier.as_classes(self._resolve(quantifier.classes))
        self.direction: Direction | None = self._resolve(quantifier.direction)
        self.bounds: Bounds = self._resolve(quantifier.bounds)
        if not isinstance(self.direction, Direction | None):
            raise PluginError(f"The direction of quantifier {self.name!r} should be a guha.Direction.", at=at)
        if not isinstance(self.bounds, Bounds):
            raise PluginError(f"The bounds of quantifier {self.name!r} should be a guha.Bounds.", at=at)

    def verdict(self, tables: Tables) -> Flags:
        verdict = _call(self.quantifier, self.at, self.quantifier.function, tables, **self.arguments)
        return _one_each(verdict, tables, "b", "True or False", self.quantifier, self.at)

    @property
    def text(self) -> str:
        """Such as `founded_implication(p=0.9)`. Parameters left at their default are not shown."""
        shown = [
            f"{parameter.name}={spell_value(self.arguments[parameter.name])}"
            for parameter in self.quantifier.parameters
            if self.arguments[parameter.name] != parameter.default
        ]
        return f"{self.name}({', '.join(shown)})"

    @property
    def implicational(self) -> bool:
        """Whether it is at least weakly implicational, so that a weaker succedent follows from a rule."""
        return IMPLICATIONAL in self.classes or WEAKLY_IMPLICATIONAL in self.classes

    @property
    def symmetric(self) -> bool:
        return SYMMETRIC in self.classes

    def _bind(self, measure: Measure) -> BoundMeasure:
        higher = bool(self._resolve(measure.higher_is_better))
        return BoundMeasure.of(self.quantifier, measure, self.arguments, higher, self.at)

    def _resolve(self, declared: Any) -> Any:
        """A declaration, which may be a function of the parameters."""
        if not callable(declared):
            return declared
        asked = {name: self.arguments[name] for name in self.quantifier.asked_by(declared)}
        return _call(self.quantifier, self.at, declared, **asked)


class Comparison:
    """A quantifier's measure, and the limits on its difference or ratio between two tables.

    `raw` is the lower limit, or a mapping of `at_least`, `at_most` and the parameters of the measure.
    """

    def __init__(
        self, quantifier: Quantifier, raw: object, rows: int | None = None, at: KeyPath = ()
    ) -> None:
        self.name = quantifier.name
        self.ordered = quantifier.ordered
        if not (measure := quantifier.measure):
            raise TaskError(f"Quantifier {self.name!r} declares no measure to compare.", at=at)
        needed = [
            each for each in quantifier.parameters if each.name in quantifier.asked_by(measure.function)
        ]
        threshold = next((each.name for each in quantifier.parameters if each not in needed), None)
        if isinstance(raw, Mapping) and "at_least" not in raw and threshold != "at_most":
            raw = {"at_least" if key == threshold else key: value for key, value in raw.items()}
        limits = [Parameter("at_least", float, -np.inf), Parameter("at_most", float, np.inf)]
        arguments = check_arguments(limits + needed, raw, rows, at)
        self.measure = BoundMeasure.of(quantifier, measure, arguments, higher=True, at=at)
        self.at_least: float = arguments["at_least"]
        self.at_most: float = arguments["at_most"]
        if np.isinf(self.at_least) and np.isinf(self.at_most):
            raise TaskError("Give a number, or a mapping with at_least or at_most.", at=at)

    def verdict(self, compared: Floats) -> Flags:
        """Whether each difference or ratio is within the limits. An undefined one is not."""
        return (compared >= self.at_least) & (compared <= self.at_most)


def describe_failure(error: BaseException, file: str) -> str:
    """An exception in one line, with the last line of `file` that it passed through."""
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == file]
    place = f" ({file}, line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {error}{place}"


def _call(
    quantifier: Quantifier, at: KeyPath, function: Function, /, *tables: Tables, **arguments: Any
) -> Any:
    try:
        with np.errstate(all="ignore"):
            return function(*tables, **arguments)
    except GuhaError as error:
        error.at = error.at or at
        raise
    except (Exception, SystemExit) as error:
        file = function.__code__.co_filename if hasattr(function, "__code__") else ""
        message = f"Quantifier {quantifier.name!r} failed with {describe_failure(error, file)}"
        if "truth value of an" in str(error):
            message += ". It gets many tables at once: write &, | and ~ for and, or and not."
        raise PluginError(message, at=at) from error


def _one_each(
    result: object, tables: Tables, kinds: str, expected: str, quantifier: Quantifier, at: KeyPath
) -> NDArray[Any]:
    if isinstance(result, np.ndarray) and result.shape == (len(tables),) and result.dtype.kind in kinds:
        return result
    if isinstance(result, np.ndarray):
        got = f"a {result.dtype} array of shape {result.shape}"
    else:
        got = "nothing" if result is None else f"a {type(result).__name__}"
    raise PluginError(
        f"Quantifier {quantifier.name!r} returned {got} for {len(tables)} tables; "
        f"it should return a NumPy array with {expected} for each.",
        at=at,
    )
