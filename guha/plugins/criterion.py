"""One quantifier with its parameters set."""

import math
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any, Self

import numpy as np

from guha.bounds import Bounds
from guha.completions.classes import IMPLICATIONAL, WEAKLY_IMPLICATIONAL
from guha.errors import KeyPath, PluginError, TaskError
from guha.plugins.calls import Caller
from guha.plugins.parameters import Parameter, check_arguments, format_value
from guha.plugins.quantifier import Direction, Function, Measure, Quantifier, asked_by
from guha.tables import Flags, Floats, Tables

_SIZES = {*"abcdrskln", "rest_n"}  # as measures these count rows, also under sampling weights


@dataclass(frozen=True, eq=False)
class BoundMeasure:
    """A quantifier's measure with the parameters that it needs. Call it on a batch of tables."""

    quantifier: Quantifier
    name: str
    function: Function | None
    higher_is_better: bool
    arguments: Mapping[str, Any]
    at: KeyPath
    bounds: Callable[..., Bounds] | None = None
    absolute: bool = False
    optimistic: Function | None = None

    @classmethod
    def of(
        cls, quantifier: Quantifier, measure: Measure, arguments: Mapping[str, Any], higher: bool, at: KeyPath
    ) -> Self:
        needed = _asked(measure.function, arguments, skipped=1)
        bounds = measure.bounds and partial(measure.bounds, **_asked(measure.bounds, arguments, skipped=1))
        absolute = measure.absolute
        if callable(absolute):
            absolute = Caller(quantifier.name, at).call(absolute, _asked(absolute, arguments))
        estimate = measure.optimistic
        estimate = estimate and partial(estimate, **_asked(estimate, arguments, skipped=1))
        return cls(
            quantifier, measure.name, measure.function, higher, needed, at, bounds, bool(absolute), estimate
        )

    def __call__(self, tables: Tables) -> Floats:
        function = self.function or attrgetter(
            f"respondents.{self.name}" if self.name in _SIZES else self.name
        )
        return Caller(self.quantifier.name, self.at).floats(function, self.arguments, tables)

    def scores(self, tables: Tables, *, optimistic: bool = False) -> Floats:
        """The measure or its estimate, such that higher is better. An undefined estimate is the best."""
        if optimistic and self.optimistic:
            values = Caller(self.quantifier.name, self.at).floats(self.optimistic, {}, tables)
        else:
            values = self(tables)
        values = (abs(values) if self.absolute else values) * (1 if self.higher_is_better else -1)
        return np.where(np.isnan(values), np.inf if optimistic else -np.inf, values)

    def bounds_at(self, value: float) -> Bounds:
        """What every table satisfies whose measure is `value` or better."""
        if not self.bounds or not math.isfinite(value):
            return Bounds()
        caller = Caller(self.quantifier.name, self.at)
        return _as_bounds(caller.call(self.bounds, {}, float(value)), caller)


class Criterion:
    def __init__(
        self, quantifier: Quantifier, raw: object, rows: int | None = None, at: KeyPath = ()
    ) -> None:
        self.quantifier = quantifier
        self.name = quantifier.name
        self.ordered = quantifier.ordered
        self.at = at
        self._is_waived = False
        self._caller = Caller(self.name, at)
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
        self.bounds = _as_bounds(self._resolve(quantifier.bounds), self._caller)
        if not isinstance(self.direction, Direction | None):
            raise PluginError(
                f"The direction of quantifier {self.name!r} should be guha.Direction.MORE, LESS or EITHER.",
                at=at,
            )

    def verdict(self, tables: Tables) -> Flags:
        if self._is_waived:
            return np.ones(len(tables), np.bool_)
        return self._caller.flags(self.quantifier.function, self.arguments, tables)

    def waived(self, floor: float) -> Self:
        """A copy that accepts every table but still measures it. It may prune below `floor` rows."""
        waived, bounds = copy(self), self.bounds
        waived._is_waived = True
        waived.bounds = Bounds(least_a=min(bounds.least_a, floor), least_rows=min(bounds.least_rows, floor))
        return waived

    @property
    def text(self) -> str:
        """Such as `founded_implication(p=0.9)`. Parameters left at their default are not shown."""
        shown = [
            f"{parameter.name}={format_value(self.arguments[parameter.name])}"
            for parameter in self.quantifier.parameters
            if self.arguments[parameter.name] != parameter.default
        ]
        return f"{self.name}({', '.join(shown)})"

    @property
    def implicational(self) -> bool:
        """Whether it is at least weakly implicational, so that a weaker succedent follows from a rule."""
        return IMPLICATIONAL in self.classes or WEAKLY_IMPLICATIONAL in self.classes

    def _bind(self, measure: Measure) -> BoundMeasure:
        higher = bool(self._resolve(measure.higher_is_better))
        return BoundMeasure.of(self.quantifier, measure, self.arguments, higher, self.at)

    def _resolve(self, declared: Any) -> Any:
        """A declaration, which may be a function of the parameters."""
        if not callable(declared):
            return declared
        return self._caller.call(declared, _asked(declared, self.arguments))


class Comparison:
    """A quantifier's measure, and the limits on its difference or ratio between two tables.

    `raw` is the lower limit, or a mapping of `at_least`, `at_most` and the parameters of the measure.
    """

    def __init__(
        self, quantifier: Quantifier, raw: object, rows: int | None = None, at: KeyPath = ()
    ) -> None:
        self.quantifier, self.name, self.at = quantifier, quantifier.name, at
        self.ordered = quantifier.ordered
        if not (measure := quantifier.measure):
            raise TaskError(f"Quantifier {self.name!r} declares no measure to compare.", at=at)
        asked = asked_by(measure.function, skipped=1) + asked_by(measure.absolute)
        needed = [each for each in quantifier.parameters if each.name in asked]
        threshold = next((each.name for each in quantifier.parameters if each not in needed), None)
        if isinstance(raw, Mapping) and "at_least" not in raw and threshold != "at_most":
            raw = {"at_least" if key == threshold else key: value for key, value in raw.items()}
        limits = [Parameter("at_least", float, -np.inf), Parameter("at_most", float, np.inf)]
        arguments = check_arguments(limits + needed, raw, rows, at)
        self.measure = BoundMeasure.of(
            quantifier, replace(measure, bounds=None), arguments, higher=True, at=at
        )
        self.at_least: float = arguments["at_least"]
        self.at_most: float = arguments["at_most"]
        if np.isinf(self.at_least) and np.isinf(self.at_most):
            raise TaskError("Give a number, or a mapping with at_least or at_most.", at=at)

    def verdict(self, compared: Floats) -> Flags:
        """Whether each difference or ratio is within the limits. An undefined one is not."""
        return (compared >= self.at_least) & (compared <= self.at_most)

    def waived(self) -> Self:
        """A copy without limits."""
        waived = copy(self)
        waived.at_least, waived.at_most = -math.inf, math.inf
        return waived


def _asked(declared: object, arguments: Mapping[str, Any], skipped: int = 0) -> dict[str, Any]:
    return {name: arguments[name] for name in asked_by(declared, skipped)}


def _as_bounds(declared: object, caller: Caller) -> Bounds:
    if not isinstance(declared, Bounds):
        raise PluginError(
            f"The bounds of quantifier {caller.name!r} should be a guha.Bounds(...), not {declared!r}.",
            at=caller.at,
        )
    return declared
