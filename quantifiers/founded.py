"""Implication, double implication and equivalence: a share of agreeing rows reaches p."""

from guha import Bounds, Direction, Flags, Floats, FourFold, Measure, classes, quantifier
from quantifiers.ranges import Share


@quantifier(
    formula="a / (a + b) ≥ p",
    measure="confidence",
    classes=[classes.IMPLICATIONAL],
    direction=Direction.MORE,
    bounds=lambda p: Bounds(least_a=1, least_confidence=p),
)
def founded_implication(t: FourFold, p: Share) -> Flags:
    """Most rows with the antecedent have the succedent."""
    return t.a / t.r >= p


def double_implication_bounds(p: float, least_a: float = 1) -> Bounds:
    return Bounds(least_a=least_a, least_confidence=p, linear=((1 - p, -p, -p, 0, 0),))


def equivalence_bounds(p: float) -> Bounds:
    return Bounds(linear=((1 - p, -p, -p, 1 - p, 0),))


def _double_confidence(t: FourFold) -> Floats:
    return t.a / (t.a + t.b + t.c)


def _agreement(t: FourFold) -> Floats:
    return (t.a + t.d) / t.n


@quantifier(
    formula="a / (a + b + c) ≥ p",
    measure=Measure("double_confidence", _double_confidence),
    classes=[classes.DOUBLE_IMPLICATIONAL, classes.SYMMETRIC],
    direction=Direction.MORE,
    bounds=lambda p: double_implication_bounds(p),
)
def double_founded_implication(t: FourFold, p: Share) -> Flags:
    """Most rows with either side have both (the Jaccard index)."""
    return _double_confidence(t) >= p


@quantifier(
    formula="(a + d) / n ≥ p",
    measure=Measure("agreement", _agreement),
    classes=[classes.SUM_EQUIVALENCY, classes.SYMMETRIC],
    direction=Direction.MORE,
    bounds=equivalence_bounds,
)
def founded_equivalence(t: FourFold, p: Share) -> Flags:
    """The two sides agree in most rows."""
    return _agreement(t) >= p
