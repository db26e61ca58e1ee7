"""The measures of interest that association-rule miners commonly offer."""

from typing import Annotated

import numpy as np

from guha import Bounds, Direction, Flags, Floats, FourFold, Measure, Range, classes, quantifier
from quantifiers.ranges import Share

_OVERLAP = [classes.OVERLAP_TYPE, classes.SYMMETRIC]
_ASSOCIATION = [classes.FISHER_TYPE, classes.EQUIVALENCY, classes.SYMMETRIC]

# Each measure ends in its only division, so it meets a threshold exactly at a tie.


def _leverage(t: FourFold) -> Floats:
    return t.ratio(t.determinant, t.n**2)


def _leverage_bounds(p: float) -> Bounds:
    return Bounds(least_a=1 if p else 0, least_support=p, least_lift=1) if p >= 0 else Bounds()


@quantifier(
    formula="(ad − bc) / n² ≥ p",
    measure=Measure("leverage", _leverage, bounds=_leverage_bounds, optimistic=lambda t: t.a / (4 * t.k)),
    classes=[classes.SYMMETRIC],
    direction=Direction.MORE,
    bounds=_leverage_bounds,
)
def leverage(t: FourFold, p: Annotated[float, Range(at_least=0, at_most=0.25)]) -> Flags:
    """The support exceeds what independence gives by p."""
    return _leverage(t) >= p


def _conviction(t: FourFold) -> Floats:
    return t.ratio(t.r * t.l, t.n * t.b)


def _conviction_bounds(p: float) -> Bounds:
    if p < 1:
        return Bounds()
    return Bounds(least_a=1 if p > 1 else 0, least_confidence=max((p - 1) / p - 1e-15, 0), least_lift=1)


@quantifier(
    formula="r l / (n b) ≥ p",
    measure=Measure("conviction", _conviction, bounds=_conviction_bounds),
    direction=Direction.MORE,
    bounds=_conviction_bounds,
)
def conviction(t: FourFold, p: Annotated[float, Range(at_least=1)]) -> Flags:
    """Independence would give p times as many exceptions."""
    return _conviction(t) >= p


def _odds_ratio(t: FourFold) -> Floats:
    return t.ratio(t.a * t.d, t.b * t.c)


@quantifier(
    formula="ad / (bc) ≥ p",
    measure=_odds_ratio,
    classes=_ASSOCIATION,
    direction=Direction.MORE,
    bounds=lambda p: Bounds(least_a=1, least_lift=1 if p >= 1 else 0),
)
def odds_ratio(t: FourFold, p: Annotated[float, Range(above=0)]) -> Flags:
    """The antecedent multiplies the odds of the succedent by p."""
    return _odds_ratio(t) >= p


def _kulczynski(t: FourFold) -> Floats:
    return t.ratio(t.a * (t.r + t.k), 2 * t.r * t.k)


def _kulczynski_bounds(p: float) -> Bounds:
    return Bounds(least_a=1, least_confidence=max(2 * p - 1 - 1e-15, 0)) if p > 0 else Bounds()


@quantifier(
    formula="(a / r + a / k) / 2 ≥ p",
    measure=Measure("kulczynski", _kulczynski, bounds=_kulczynski_bounds),
    classes=_OVERLAP,
    direction=Direction.MORE,
    bounds=_kulczynski_bounds,
)
def kulczynski(t: FourFold, p: Share) -> Flags:
    """The mean of the confidences in both directions reaches p."""
    return _kulczynski(t) >= p


def _cosine(t: FourFold) -> Floats:
    return t.ratio(t.a, np.sqrt(t.r * t.k))


def _cosine_bounds(p: float) -> Bounds:
    return Bounds(least_a=1, least_confidence=p * p) if p > 0 else Bounds()


@quantifier(
    formula="a / √(r k) ≥ p",
    measure=Measure("cosine", _cosine, bounds=_cosine_bounds),
    classes=_OVERLAP,
    direction=Direction.MORE,
    bounds=_cosine_bounds,
)
def cosine(t: FourFold, p: Share) -> Flags:
    """The geometric mean of the confidences in both directions reaches p."""
    return _cosine(t) >= p


def _kappa(t: FourFold) -> Floats:
    return t.ratio(2 * t.determinant, t.r * t.l + t.k * t.s)


def _kappa_bounds(p: float) -> Bounds:
    return Bounds(least_a=1, least_lift=1, least_confidence=p / 2) if p > 0 else Bounds()


@quantifier(
    formula="2 (ad − bc) / (r l + k s) ≥ p",
    measure=Measure("kappa", _kappa, bounds=_kappa_bounds),
    classes=_ASSOCIATION,
    direction=Direction.MORE,
    bounds=_kappa_bounds,
)
def kappa(t: FourFold, p: Share) -> Flags:
    """Cohen's agreement beyond chance reaches p."""
    return _kappa(t) >= p
