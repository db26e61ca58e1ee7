"""Necessary conditions of a quantifier, which let the search skip tables that it would reject."""

import math
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

from guha.errors import PluginError


@dataclass(frozen=True)
class Bounds:
    """What every accepted table satisfies. Bounds only save time: the quantifier gives the verdict.

    All are inclusive, and the search allows for their rounding. They are tested without division
    (`a >= least_confidence * r`), so a table whose ratio is 0/0 passes them.
    """

    least_a: float = 0
    least_rows: float = 0  # the total of a histogram or a cross-table
    least_support: float = 0  # a / n
    least_confidence: float = 0  # a / r
    least_lift: float = 0  # a n / (r k)
    most_lift: float = math.inf
    least_chi_square: float = 0  # n (a d - b c)² / (r s k l)
    # Each (wa, wb, wc, wd, least) says that wa a + wb b + wc c + wd d >= least.
    linear: tuple[tuple[float, float, float, float, float], ...] = ()

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name != "linear" and (not isinstance(value, Real) or math.isnan(value)):
                raise PluginError(f"The bound {name} should be a number, not {value!r}.")
        object.__setattr__(self, "linear", _five_numbers_each(self.linear))

    def __and__(self, other: "Bounds") -> "Bounds":
        """The bounds of tables that satisfy both."""
        return Bounds(
            least_a=max(self.least_a, other.least_a),
            least_rows=max(self.least_rows, other.least_rows),
            least_support=max(self.least_support, other.least_support),
            least_confidence=max(self.least_confidence, other.least_confidence),
            least_lift=max(self.least_lift, other.least_lift),
            most_lift=min(self.most_lift, other.most_lift),
            least_chi_square=max(self.least_chi_square, other.least_chi_square),
            linear=self.linear + other.linear,
        )


def _five_numbers_each(linear: Any) -> tuple[tuple[float, ...], ...]:
    with suppress(TypeError, ValueError):
        rows = tuple(tuple(map(float, row)) for row in linear)
        if all(len(row) == 5 and all(map(math.isfinite, row)) for row in rows):
            return rows
    raise PluginError(
        f"The bound linear should list rows (wa, wb, wc, wd, least) of finite numbers, not {linear!r}."
    )
