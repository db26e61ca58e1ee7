"""The measures of interest that association-rule miners commonly offer."""

from typing import Annotated

import numpy as np

from guha import Bounds, Direction, Flags, Floats, FourFold, Range, classes, quantifier
from quantifiers.ranges import Share
from quantifiers.reaching import reaching

_OVERLAP = [classes.OVERLAP_TYPE, classes.SYMMETRIC]
_ASSOCIATION = [classes.FISHER_TYPE, classes.EQUIVALENCY, classes.SYMMETRIC]

# Each measure ends in its only division, so it meets a threshold exactly at a tie.


def _leverage(t: FourFold) -> Floats:
    return t.ratio(t.determinant, t.n**2)


def _leverage_bounds(p: float) -> Bounds:
    return Bounds(least_a=1 if p else 0, least_support=p, least_lift=1) if p >= 0 else Bounds()


@reaching(
    "(ad − bc) / n² ≥ p",
    _leverage,
    _leverage_bounds,
    [classes.SYMMETRIC],
    optimistic=lambda t: t.a / (4 * t.k),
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


@reaching("r l / (n b) ≥ p", _conviction, _conviction_bounds)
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


@reaching("(a / r + a / k) / 2 ≥ p", _kulczynski, _kulczynski_bounds, _OVERLAP)
def kulczynski(t: FourFold, p: Share) -> Flags:
    """The mean of the confidences in both directions reaches p."""
    return _kulczynski(t) >= p


def _cosine(t: FourFold) -> Floats:
    return t.ratio(t.a, np.sqrt(t.r * t.k))


def _cosine_bounds(p: float) -> Bounds:
    return Bounds(least_a=1, least_confidence=p * p) if p > 0 else Bounds()


@reaching("a / √(r k) ≥ p", _cosine, _cosine_bounds, _OVERLAP)
def cosine(t: FourFold, p: Share) -> Flags:
    """The geometric mean of the confidences in both directions reaches p."""
    return _cosine(t) >= p


def _kappa(t: FourFold) -> Floats:
    return t.ratio(2 * t.determinant, t.r * t.l + t.k * t.s)


def _kappa_bounds(p: float) -> Bounds:
    return Bounds(least_a=1, least_lift=1, least_confidence=p / 2) if p > 0 else Bounds()


@reaching("2 (ad − bc) / (r l + k s) ≥ p", _kappa, _kappa_bounds, _ASSOCIATION)
def kappa(t: FourFold, p: Share) -> Flags:
    """Cohen's agreement beyond chance reaches p."""
    return _kappa(t) >= p
