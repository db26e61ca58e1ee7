"""Quantifiers that keep one measure between the limits `at_least` and `at_most`."""

import inspect
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from guha import Bounds, CrossTable, Flags, Floats, Histogram, Measure, Quantifier, Sums, quantifier

# These measures take several roundings, so a value this close to a limit, relatively, meets it.
_TIE = 1e-12


class Span(NamedTuple):
    least: float
    most: float
    least_size: float  # of the absolute value


def limited(
    formula: str,
    values: Any,
    *,
    first: str = "at_least",
    ordered: bool = False,
    signed: bool = False,
    within: Callable[..., Bounds] | None = None,
) -> Callable[[Callable[..., Floats]], Quantifier]:
    """Turn a measure into a quantifier with its name and its parameters. An empty table never passes.

    `values` annotates both limits, and `first` is the one that a bare number in a task sets. A `signed`
    measure gains the parameter `absolute`, with which the limits apply to its size. `within` takes a
    `Span` and the measure's parameters, and gives the bounds of the tables whose measure lies in that span.
    """

    def decorate(measure: Callable[..., Floats]) -> Quantifier:
        def verdict(
            t: Histogram | CrossTable | Sums,
            at_least: float | None = None,
            at_most: float | None = None,
            absolute: bool = False,
            **options: Any,
        ) -> Flags:
            value, holds = measure(t, **options), t.n > 0
            value = abs(value) if absolute else value
            if at_least is not None:
                holds &= value >= at_least - _TIE * max(abs(at_least), 1)
            if at_most is not None:
                holds &= value <= at_most + _TIE * max(abs(at_most), 1)
            return holds

        table, *options = inspect.signature(measure).parameters.values()
        by_name = inspect.Parameter.KEYWORD_ONLY
        limits = [
            inspect.Parameter(name, by_name, default=None, annotation=values)
            for name in dict.fromkeys((first, "at_least", "at_most"))
        ]
        if signed:
            options.append(inspect.Parameter("absolute", by_name, default=False, annotation=bool))
        parameters = [table, *limits, *(option.replace(kind=by_name) for option in options)]

        def bounds(
            at_least: float | None, at_most: float | None, absolute: bool = False, **options: Any
        ) -> Bounds:
            least, most = (
                -math.inf if at_least is None else at_least,
                math.inf if at_most is None else at_most,
            )
            least, most = least - _TIE * max(abs(least), 1), most + _TIE * max(abs(most), 1)
            span = Span(-most, most, max(least, 0)) if absolute else Span(least, most, max(least, -most, 0))
            return Bounds(least_rows=1) & (within(span, **options) if within else Bounds())

        def bounds_at(value: float, at_least: float | None, at_most: float | None, **options: Any) -> Bounds:
            return bounds(None, value, **options) if at_least is None else bounds(value, None, **options)

        vars(verdict)["__signature__"] = vars(bounds_at)["__signature__"] = inspect.Signature(parameters)
        vars(bounds)["__signature__"] = inspect.Signature(parameters[1:])
        verdict.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        verdict.__doc__, verdict.__module__ = measure.__doc__, measure.__module__
        return quantifier(
            verdict,
            name=measure.__name__,
            formula=formula,
            measure=Measure(
                measure.__name__,
                measure,
                higher_is_better=lambda at_least: at_least is not None,
                bounds=bounds_at if within else None,
                absolute=signed and (lambda absolute: absolute),
            ),
            bounds=bounds,
            ordered=ordered,
            check=_check_limits,
        )

    return decorate


def _check_limits(at_least: float | None, at_most: float | None) -> None:
    if at_least is None and at_most is None:
        raise ValueError("Give a limit: a number, or a mapping with at_least or at_most.")
    if at_least is not None and at_most is not None and at_least > at_most:
        raise ValueError(f"Nothing is both at least {at_least:g} and at most {at_most:g}.")
