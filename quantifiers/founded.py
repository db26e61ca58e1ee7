"""Implication, equivalence and separation: the rows that agree, against those that do not."""

import numpy as np

from guha import Bounds, Direction, Flags, Floats, FourFold, Measure, classes, quantifier
from quantifiers.ranges import NonNegative, Probability, Share
from quantifiers.reaching import reaching

_implication = quantifier(
    formula="a / (a + b) ≥ p",
    measure="confidence",
    classes=[classes.IMPLICATIONAL],
    direction=Direction.MORE,
    bounds=lambda p: Bounds(least_a=1, least_confidence=p),
)


@_implication
def founded_implication(t: FourFold, p: Share) -> Flags:
    """Most rows with the antecedent have the succedent."""
    return t.confidence >= p


@_implication
def confidence(t: FourFold, p: Share) -> Flags:
    """The same as `founded_implication`, by its name in data mining."""
    return t.confidence >= p


# Half a row of slack in a linear bound keeps the rounding of its weights from mattering.
_SLACK = -0.5


def _double_confidence(t: FourFold) -> Floats:
    return t.ratio(t.a, t.a + t.b + t.c)


def _double_confidence_bounds(p: float) -> Bounds:
    return Bounds(least_a=1 if p > 0 else 0, least_confidence=p, linear=((1 - p, -p, -p, 0, _SLACK),))


def _agreement(t: FourFold) -> Floats:
    return t.ratio(t.a + t.d, t.n)


def _agreement_bounds(p: float) -> Bounds:
    return Bounds(linear=((1 - p, -p, -p, 1 - p, _SLACK),))


@reaching(
    "a / (a + b + c) ≥ p",
    _double_confidence,
    _double_confidence_bounds,
    [classes.DOUBLE_IMPLICATIONAL, classes.SYMMETRIC],
)
def double_founded_implication(t: FourFold, p: Share) -> Flags:
    """Most rows with either side have both (the Jaccard index)."""
    return _double_confidence(t) >= p


@reaching("(a + d) / n ≥ p", _agreement, _agreement_bounds, [classes.SUM_EQUIVALENCY, classes.SYMMETRIC])
def founded_equivalence(t: FourFold, p: Share) -> Flags:
    """The two sides agree in most rows."""
    return _agreement(t) >= p


def _worse_error(t: FourFold) -> Floats:
    return np.maximum(t.ratio(t.b, t.r), t.ratio(t.c, t.s))


@quantifier(
    formula="b / r ≤ delta and c / s ≤ delta",
    measure=Measure("worse_error", _worse_error, higher_is_better=False),
    classes=[classes.EQUIVALENCY],
    direction=Direction.MORE,
    bounds=lambda delta: Bounds(
        least_a=1, linear=((delta, delta - 1, 0, 0, _SLACK), (0, 0, delta - 1, delta, _SLACK))
    ),
)
def e_quantifier(t: FourFold, delta: Probability) -> Flags:
    """The antecedent seldom predicts the succedent wrongly, whether it holds or not."""
    return _worse_error(t) <= delta


def _separation(t: FourFold) -> Floats:
    """The largest p for which the rule holds."""
    return np.where(t.a > 0, t.ratio(t.b + t.c - t.a, t.a), np.inf)


@quantifier(
    formula="(1 + p) a ≤ b + c",
    measure=Measure("separation", _separation),
    classes=[classes.BySums(rises="bc", falls="a"), classes.SYMMETRIC],
    direction=Direction.LESS,
    bounds=lambda p: Bounds(linear=((-1 - p, 1, 1, 0, _SLACK),)),
)
def paraconsistent_separation(t: FourFold, p: NonNegative) -> Flags:
    """The two sides occur apart more than together. Set a minimum on b + c with `frequencies`."""
    return _separation(t) >= p
