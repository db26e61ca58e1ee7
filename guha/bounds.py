"""Necessary conditions of a quantifier, which let the search skip tables that it would reject."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from operator import add
from typing import Any

from guha.errors import PluginError

_TIGHTER: dict[str, Callable[[Any, Any], Any]] = {"least": max, "most": min, "linear": add}


@dataclass(frozen=True)
class Bounds:
    """What every accepted table satisfies. Bounds only save time: the quantifier gives the verdict.

    All are inclusive, and the search allows for their rounding. They are tested without division
    (`a >= least_confidence * r`), so a table whose ratio is 0/0 passes them. Under sampling weights,
    `least_a` and `least_rows` count respondents, and the others concern the weighted table.
    """

    least_a: float = 0
    least_rows: float = 0  # the total of a histogram or a cross-table, or the n of a group's sums
    least_support: float = 0  # a / n
    least_confidence: float = 0  # a / r
    least_lift: float = 0  # a n / (r k)
    most_lift: float = math.inf
    least_chi_square: float = 0  # n (a d - b c)² / (r s k l)
    # Each (wa, wb, wc, wd, least) says that wa a + wb b + wc c + wd d >= least.
    linear: tuple[tuple[float, float, float, float, float], ...] = ()
    # For the sums of a group.
    least_mean: float = -math.inf
    most_mean: float = math.inf
    least_mean_lift: float = -math.inf  # mean / overall mean, where the latter is positive
    most_mean_lift: float = math.inf
    least_difference: float = -math.inf  # mean − overall mean
    most_difference: float = math.inf
    least_impact: float = 0  # √n |mean − overall mean|
    least_excess: float = 0  # n |mean − overall mean|

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name != "linear" and (not isinstance(value, Real) or math.isnan(value)):
                raise PluginError(f"The bound {name} should be a number, not {value!r}.")
        object.__setattr__(self, "linear", _five_numbers_each(self.linear))

    def __and__(self, other: "Bounds") -> "Bounds":
        """The bounds of tables that satisfy both."""
        return Bounds(
            **{
                name: _TIGHTER[name.partition("_")[0]](value, getattr(other, name))
                for name, value in vars(self).items()
            }
        )

    def loosened(self, slack: float) -> "Bounds":
        """The ratios that still hold if each cell may be up to `slack` times too large. The rest go."""
        confidence = min(max(self.least_confidence, 0), 1)
        return Bounds(
            least_support=self.least_support / slack,
            least_confidence=confidence / (confidence + slack * (1 - confidence)),
            least_lift=self.least_lift / slack**2,
            most_lift=self.most_lift * slack**2,
        )


def _five_numbers_each(linear: Any) -> tuple[tuple[float, ...], ...]:
    with suppress(TypeError, ValueError):
        rows = tuple(tuple(map(float, row)) for row in linear)
        if all(len(row) == 5 and all(map(math.isfinite, row)) for row in rows):
            return rows
    raise PluginError(
        f"The bound linear should list rows (wa, wb, wc, wd, least) of finite numbers, not {linear!r}."
    )
