"""The succedent is more or less common with the antecedent than in general."""

from typing import Annotated

import numpy as np

from guha import Bounds, Direction, Flags, Floats, FourFold, Measure, Range, classes, quantifier
from quantifiers.ranges import COMPARISONS, Comparison, Fraction, NonNegative


def _excess(t: FourFold) -> Floats:
    """lift − 1 by a single division, so that it meets a threshold exactly at a tie."""
    return t.ratio(t.determinant, t.r * t.k)


@quantifier(
    formula="lift ≥ 1 + p",
    measure="lift",
    classes=[classes.HIGH_LIFT, classes.SYMMETRIC],
    direction=Direction.MORE,
    bounds=lambda p: Bounds(least_a=1, least_lift=1 + p),
)
def above_average(t: FourFold, p: NonNegative) -> Flags:
    """The succedent is more common than usual, by a share p."""
    return _excess(t) >= p


@quantifier(
    formula="a n / (r k) ≥ p",
    measure="lift",
    classes=[classes.HIGH_LIFT, classes.SYMMETRIC],
    direction=Direction.MORE,
    bounds=lambda p: Bounds(least_a=1, least_lift=p),
)
def lift(t: FourFold, p: Annotated[float, Range(at_least=1)]) -> Flags:
    """The succedent is at least p times as common as usual."""
    return t.lift >= p


@quantifier(
    formula="lift ≤ 1 − p",
    measure=Measure("lift", higher_is_better=False),
    classes=[classes.LOW_LIFT, classes.SYMMETRIC],
    direction=Direction.LESS,
    # 1 − p loses digits when p is near 1; the addition makes up for them.
    bounds=lambda p: Bounds(most_lift=1 - p + 1e-15),
)
def below_average(t: FourFold, p: Fraction) -> Flags:
    """The succedent is less common than usual, by a share p."""
    return _excess(t) <= -p


def _distance(t: FourFold) -> Floats:
    return abs(_excess(t))


@quantifier(
    formula="abs(lift − 1) ≥ p",
    measure=Measure("lift_distance", _distance),
    classes=[classes.OUTSIDE_LIFT, classes.SYMMETRIC],
    direction=Direction.EITHER,
)
def outside_average(t: FourFold, p: Fraction) -> Flags:
    """The succedent is more or less common than usual, by a share p."""
    return _distance(t) >= p


def _difference_bounds(p: float, compare: str) -> Bounds:
    lower, upper = Bounds(least_lift=max(1 + p - 1e-15, 0)), Bounds(most_lift=1 + p + 1e-15)
    return {">": lower, "<": upper, "=": lower & upper, "!": Bounds()}[compare[0]]


@quantifier(
    formula="lift − 1 compared with p",
    measure=Measure("lift", higher_is_better=lambda compare: compare[0] != "<"),
    classes=lambda compare: [
        *{">": [classes.HIGH_LIFT], "<": [classes.LOW_LIFT]}.get(compare[0], []),
        classes.SYMMETRIC,
    ],
    direction=lambda compare: {">": Direction.MORE, "<": Direction.LESS}.get(compare[0], Direction.EITHER),
    bounds=_difference_bounds,
)
def average_difference(
    t: FourFold, p: Annotated[float, Range(at_least=-1)], compare: Comparison = ">="
) -> Flags:
    """The relative difference from the succedent's usual share, under any comparison."""
    excess = _excess(t)
    holds: Flags = COMPARISONS[compare](excess, p) & ~np.isnan(excess)
    return holds
