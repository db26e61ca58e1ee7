"""Upper tails of the binomial, hypergeometric and chi-square distributions, as natural logarithms.

Probabilities are built from deviances and Stirling's series, as in Loader's saddle-point method, since
differences of log-factorials lose half their digits on large tables.
"""

import math
from statistics import NormalDist

import numpy as np

from guha.series import sum_of_series, tail_over_first
from guha.tables import Flags, Floats, FourFold, as_counts

# A tail this close to alpha, relatively, equals it: Fisher's p of (3, 0, 0, 3) is exactly 0.05.
TIE = 1e-11
LN_10 = math.log(10)


@np.errstate(all="ignore")
def binomial_log_tail(x: Floats, m: Floats, p: float) -> Floats:
    """ln P(X ≥ x) for m trials with chance p.

    >>> np.exp(binomial_log_tail(np.array([3.0]), np.array([3.0]), 0.5)).round(9).tolist()
    [0.125]
    """
    beyond_mean = x > m * p
    # Sum the side whose terms shrink. For the lower one, count failures.
    start = np.where(beyond_mean, x, np.minimum(m - x + 1, m))
    chance, other = np.where(beyond_mean, p, 1 - p), np.where(beyond_mean, 1 - p, p)
    rest = m - start
    log_first = _remainder(m) - _remainder(start) - _remainder(rest)
    log_first -= _deviance(start, m * chance) + _deviance(rest, m * other)
    terms = tail_over_first([start], [rest], chance / other)
    return np.where(x > 0, _either_side(log_first + np.log(terms), beyond_mean), 0.0)


@np.errstate(all="ignore")
def binomial_tail_within(x: Floats, m: Floats, p: float, alpha: float) -> Flags:
    """Whether P(X ≥ x) ≤ alpha.

    By the inequality of Zubkov and Serov, the tail lies between the normal tails of the signed root
    deviances at x and at x − 1. So only tables within one count of the critical value need it summed.

    >>> binomial_tail_within(np.array([4.0, 5.0]), np.array([4.0, 5.0]), 0.5, alpha=0.05).tolist()
    [False, True]
    """
    z = -NormalDist().inv_cdf(alpha)
    slack = 1e-6
    within: Flags = (x > 0) & (_root_deviance(np.maximum(x - 1, 0), m, p) > z + slack)
    doubtful = np.flatnonzero(~within & (x > 0))
    doubtful = doubtful[_root_deviance(x[doubtful], m[doubtful], p) > z - slack]
    within[doubtful] = binomial_log_tail(x[doubtful], m[doubtful], p) <= math.log(alpha) + TIE
    return within


@np.errstate(all="ignore")
def fisher_log_tail(t: FourFold) -> Floats:
    """ln of the chance of at least a rows in the first cell, given the margins.

    >>> np.exp(fisher_log_tail(FourFold(3, 0, 0, 3))).round(9).tolist()
    [0.05]
    """
    beyond_mean = t.determinant > 0
    if beyond_mean.all():
        return _shrinking_fisher_tail(t)
    # Below the mean, sum the other side: the upper tail of the next table down, with its columns swapped.
    summed = beyond_mean | (t.a * t.d > 0)
    swapped = (t.b + 1, t.a - 1, t.d - 1, t.c + 1)
    start = FourFold(*np.where(beyond_mean, (t.a, t.b, t.c, t.d), swapped)).take(summed)
    log_tail = np.zeros(len(t))
    log_tail[summed] = _either_side(_shrinking_fisher_tail(start), beyond_mean[summed])
    return log_tail


@np.errstate(all="ignore")
def fisher_tail_within(t: FourFold, alpha: float) -> Flags:
    """Whether ad > bc and Fisher's tail is at most alpha.

    The tail's terms shrink ever faster, so it lies between the first and a geometric series from there.

    >>> fisher_tail_within(FourFold(a=[3, 2], b=[0, 1], c=[0, 1], d=[3, 2]), alpha=0.05).tolist()
    [True, False]
    """
    limit = math.log(alpha) + TIE
    is_positive = t.determinant > 0
    within: Flags = is_positive & (_chernoff_log_bound(t) <= limit)
    positive = np.flatnonzero(is_positive & ~within)
    tables = t.take(positive)
    log_first = _hypergeometric_log_chance(tables)
    ratio = tables.b * tables.c / ((tables.a + 1) * (tables.d + 1))
    settled = log_first - np.log(1 - ratio) <= limit
    doubtful = np.flatnonzero(~settled & (log_first <= limit))
    enough = np.exp(limit - log_first[doubtful])
    settled[doubtful] = _fisher_series(tables.take(doubtful), enough) <= enough
    within[positive] = settled
    return within


@np.errstate(all="ignore")
def chi_square_log_tail(statistic: Floats, freedom: Floats) -> Floats:
    """ln P(X ≥ statistic) for a chi-square distribution. Only this one imports SciPy.

    >>> chi_square_log_tail(np.array([6.0]), np.array([2.0])).round(9).tolist()
    [-3.0]
    """
    from scipy.special import gammaincc, gammaln

    shape, x = freedom / 2, statistic / 2
    log_tail: Floats = np.log(gammaincc(shape, x))
    far = np.flatnonzero(log_tail < -600)  # near underflow, where the asymptotic series is accurate
    shape, x = shape[far], x[far]
    terms = sum_of_series(lambda i, shape, x: (shape - 1 - i) / x, shape, x)
    log_tail[far] = (shape - 1) * np.log(x) - x - gammaln(shape) + np.log(terms)
    return log_tail


def _either_side(log_sum: Floats, is_upper: Flags) -> Floats:
    return log_sum if is_upper.all() else np.where(is_upper, log_sum, np.log1p(-np.exp(log_sum)))


def _chernoff_log_bound(t: FourFold) -> Floats:
    """At least ln of Fisher's tail where ad > bc. Hoeffding showed that it holds without replacement."""
    r, determinant = t.r, t.determinant
    return -(_times_log1p(t.a, determinant / (r * t.k)) + _times_log1p(t.b, -determinant / (r * t.l)))


def _shrinking_fisher_tail(t: FourFold) -> Floats:
    return _hypergeometric_log_chance(t) + np.log(_fisher_series(t))


def _fisher_series(t: FourFold, enough: Floats | None = None) -> Floats:
    return tail_over_first([t.a, t.d], [t.b, t.c], enough=enough)


def _hypergeometric_log_chance(t: FourFold) -> Floats:
    r, s, k, n = t.r, t.s, t.k, t.n
    l = n - k  # noqa: E741
    log_chance = _remainder(r) + _remainder(s) + _remainder(k) + _remainder(l) - _remainder(n)
    # Each cell is off its expected count by the same amount, so these excesses cancel among the deviances.
    over = t.determinant
    under = -over
    for cell, excess, margins in (
        (t.a, over, r * k),
        (t.b, under, r * l),
        (t.c, under, s * k),
        (t.d, over, s * l),
    ):
        log_chance -= _remainder(cell) + _times_log1p(cell, excess / margins)
    return log_chance


def _stirling_remainder(x: Floats) -> Floats:
    inverse = 1 / x
    remainder: Floats = 0.5 * np.log(2 * np.pi * x) + inverse * (1 / 12 - inverse * inverse / 360)
    return remainder


# Stirling's series is accurate from 100 on; beyond that the table only saves logarithms.
_REMAINDERS = np.concatenate(
    [
        [0.0, *(math.lgamma(x + 1) - x * math.log(x) + x for x in range(1, 100))],
        _stirling_remainder(np.arange(100.0, 2**16)),
    ]
)


def _remainder(x: Floats) -> Floats:
    """ln x! − (x ln x − x). Exact tests count cases, so a sum of sampling weights is refused here."""
    remainder = _REMAINDERS.take(as_counts(x), mode="clip")
    if x.max(initial=0) < len(_REMAINDERS):
        return remainder
    return np.where(x < len(_REMAINDERS), remainder, _stirling_remainder(x))


def _deviance(observed: Floats, expected: Floats) -> Floats:
    """observed ln(observed / expected) − (observed − expected)."""
    excess = observed - expected
    return _times_log1p(observed, excess / expected) - excess


def _times_log1p(factor: Floats, x: Floats) -> Floats:
    """The floor turns 0 · ln 0 into 0."""
    product: Floats = factor * np.log1p(np.fmax(x, -1 + 2**-53))
    return product


def _root_deviance(x: Floats, m: Floats, p: float) -> Floats:
    mean = m * p
    return np.copysign(np.sqrt(2 * abs(_deviance(x, mean) + _deviance(m - x, m * (1 - p)))), x - mean)
