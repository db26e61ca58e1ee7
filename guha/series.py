"""Adding up the terms of a tail: one by one where they soon vanish, and by an integral where they do not."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from operator import imul

import numpy as np

from guha.tables import Floats

_NEGLIGIBLE = 1e-14
_TERMS_AT_ONCE = 2**17  # with fewer, threads mostly wait for each other between NumPy's calls
# A tail with a larger variance, whose terms also fall by a smaller share, has too many of them to add.
_WIDE_VARIANCE, _SLOW_FALL = 1e4, 0.05
_DEGREE, _GAUSS_POINTS, _LOG_DEPTH = 9, 28, 36  # enough for 12 digits of such a tail's integral


def tail_over_first(
    rising: Sequence[Floats], falling: Sequence[Floats], *odds: Floats, enough: Floats | None = None
) -> Floats:
    """A tail divided by its first term, in a time that does not grow with the counts.

    From one term to the next, some counts rise by 1 and as many fall. A term is inversely proportional to
    their factorials, and each step multiplies it by any odds.
    """
    counts, sides = [*rising, *falling], len(rising)

    def ratio(i: Floats, *columns: Floats) -> Floats:
        above = [*(count - i for count in columns[sides : 2 * sides]), *columns[2 * sides :]]
        ratios: Floats = reduce(imul, above) / reduce(imul, (count + (i + 1) for count in columns[:sides]))
        return ratios

    if min(count.max(initial=0) for count in counts) <= _WIDE_VARIANCE:
        return sum_of_series(ratio, *counts, *odds, enough=enough)
    is_wide = sum(1 / count for count in counts) * _WIDE_VARIANCE < 1
    is_wide &= ratio(np.zeros(1), *counts, *odds) > 1 - _SLOW_FALL
    sums, wide, narrow = np.empty(len(is_wide)), np.flatnonzero(is_wide), np.flatnonzero(~is_wide)
    enough = None if enough is None else enough[narrow]
    sums[narrow] = sum_of_series(ratio, *(column[narrow] for column in (*counts, *odds)), enough=enough)
    if len(wide):
        groups = ([column[wide] for column in group] for group in (rising, falling, odds))
        sums[wide] = _integrated(_log_term(*groups))
    return sums


def sum_of_series(ratio: Callable[..., Floats], *columns: Floats, enough: Floats | None = None) -> Floats:
    """1 + ratio(0) + ratio(0) ratio(1) + … for each entry of the columns, which `ratio` gets after i.

    The ratios must fall, and start below 1. With `enough`, stop once it is clear on which side of that the
    sum lies. An entry's sum does not depend on the others, so equal tables get equal values in any batch.
    """
    total = np.ones(len(columns[0]))
    active, term, done, width = np.arange(len(total)), np.ones(len(total)), 0, 8
    while len(active):
        steps = np.arange(done, done + width, dtype=np.float64)[:, None]
        going = np.empty(len(active), dtype=np.bool_)
        for start in range(0, len(active), _TERMS_AT_ONCE // width):
            part = slice(start, start + _TERMS_AT_ONCE // width)
            which = active[part]
            ratios = ratio(steps, *(column[which] for column in columns))
            added, shrunk = _running_products(ratios)
            sums = total[which] = total[which] + term[part] * added
            term[part] *= shrunk
            left = abs(term[part] * ratios[-1] / (1 - ratios[-1]))
            going[part] = left > _NEGLIGIBLE * sums
            if enough is not None:
                going[part] &= (sums <= enough[which]) & (sums + left > enough[which])
        active, term, done, width = active[going], term[going], done + width, min(done + width, 1024)
    return total


def _running_products(ratios: Floats) -> tuple[Floats, Floats]:
    """The sum of each column's running products, and the last of them. Its length is a power of two.

    Neighbours are merged in pairs, which is faster than `cumprod` and rounds alike in any batch.
    """
    sums = products = ratios
    while len(sums) > 1:
        sums, products = sums[::2] + products[::2] * sums[1::2], products[::2] * products[1::2]
    return sums[0], products[0]


def _log_term(rising: Sequence[Floats], falling: Sequence[Floats], odds: Sequence[Floats]) -> Floats:
    """[power, entry]: the Taylor series in x of ln of the term x steps on, by Stirling's formula."""
    up, down = np.add(rising, 0.5), np.add(falling, 0.5)
    series = np.zeros((_DEGREE + 1, up.shape[1]))
    series[1] = np.log(math.prod(odds) * (down / up).prod(axis=0))
    # A count c that rises adds the series of ln c! − ln (c + x)!, and one that falls does so for −x.
    for sign, middles in ((1, up), (-1, down)):
        for middle in middles:
            correction, power = 1 / (24 * middle * middle), -1 / middle
            series[1] -= sign * correction
            for k in range(2, _DEGREE + 1):
                series[k] += power * (1 / (k * (k - 1)) - correction)
                power *= -sign / middle
    return series


def _integrated(log_term: Floats) -> Floats:
    """The sum of exp(log_term) over 0, 1, 2, …, by the formula of Euler and Maclaurin."""
    from numpy.polynomial import legendre, polynomial

    _, slope, bend, skew, *_ = log_term
    # There the first two powers alone bring the logarithm down by `_LOG_DEPTH`.
    end = 2 * _LOG_DEPTH / (np.sqrt(slope * slope - 4 * bend * _LOG_DEPTH) - slope)
    integral = sum(
        weight * np.exp(polynomial.polyval(end * (point + 1) / 2, log_term, tensor=False))
        for point, weight in zip(*legendre.leggauss(_GAUSS_POINTS), strict=True)
    )
    sums: Floats = integral * end / 2 + 1 / 2 - slope / 12 + (slope**3 + 6 * slope * bend + 6 * skew) / 720
    return sums
