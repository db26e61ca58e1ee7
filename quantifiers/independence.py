"""The two sides go together more than independent ones would."""

import math
from statistics import NormalDist
from typing import Annotated

import numpy as np

from guha import Bounds, Direction, Flags, Floats, FourFold, Measure, Range, classes, quantifier, tails
from quantifiers.ranges import Level

_CLASSES = [classes.FISHER_TYPE, classes.EQUIVALENCY, classes.SYMMETRIC]
_POSITIVE = Bounds(least_a=1, least_lift=1)  # ad > bc


def _log_odds_ratio(t: FourFold) -> Floats:
    return np.log(t.ratio(t.a * t.d, t.b * t.c))


@quantifier(
    formula="ad > exp(delta) · bc",
    measure=Measure("log_odds_ratio", _log_odds_ratio),
    classes=_CLASSES,
    direction=Direction.MORE,
    bounds=_POSITIVE,
)
def simple_deviation(t: FourFold, delta: Annotated[float, Range(at_least=0, at_most=100)] = 0) -> Flags:
    """The log odds ratio exceeds delta."""
    return t.ratio(t.a * t.d, t.b * t.c) > math.exp(delta)


def _fisher_bounds(log10_p: float) -> Bounds:
    # The tail is at least the table's own chance. With G/2 ≤ χ² for the deviance, that is at least
    # exp(−χ²) / (e √n) by Stirling's formula, and 1 + ln √n stays below 20 for any n that floats can count.
    return Bounds(least_chi_square=max(-log10_p * tails.LN_10 - 20, 0))


def _fisher_log10_p(t: FourFold) -> Floats:
    return tails.fisher_log_tail(t) / tails.LN_10


@quantifier(
    formula="ad > bc and P(X ≥ a) ≤ alpha, X hypergeometric",
    measure=Measure(
        "fisher_log10_p",
        _fisher_log10_p,
        higher_is_better=False,
        bounds=_fisher_bounds,
        optimistic=_fisher_log10_p,
    ),
    classes=_CLASSES,
    direction=Direction.MORE,
    bounds=lambda alpha: _POSITIVE & _fisher_bounds(math.log10(alpha)),
)
def fisher(t: FourFold, alpha: Level = 0.05) -> Flags:
    """Fisher's one-sided exact test rejects independence."""
    return tails.fisher_tail_within(t, alpha)


def _signed_chi_square(t: FourFold) -> Floats:
    """Negative where ad < bc, so that it ranks tables as the quantifier does."""
    determinant = t.determinant
    return t.n * determinant * abs(determinant) / ((t.r * t.s) * (t.k * t.l))


def _critical_chi_square(alpha: float, halve_alpha: bool) -> float:
    return NormalDist().inv_cdf(alpha / 2 if halve_alpha else alpha) ** 2


@quantifier(
    formula="ad > bc and n (ad − bc)² / (r s k l) ≥ the 1 − 2 alpha quantile of χ²(1)",
    measure=Measure(
        "chi_square",
        _signed_chi_square,
        bounds=lambda value: _POSITIVE & Bounds(least_chi_square=value) if value > 0 else Bounds(),
        optimistic=_signed_chi_square,
    ),
    classes=_CLASSES,
    direction=Direction.MORE,
    bounds=lambda alpha, halve_alpha: (
        _POSITIVE & Bounds(least_chi_square=_critical_chi_square(alpha, halve_alpha))
    ),
)
def chi_square(t: FourFold, alpha: Level = 0.05, halve_alpha: bool = False) -> Flags:
    """The one-sided chi-square test rejects independence; `halve_alpha` uses the 1 − alpha quantile."""
    statistic = _signed_chi_square(t)
    return (statistic > 0) & (statistic >= _critical_chi_square(alpha, halve_alpha))
