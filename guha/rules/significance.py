"""The tests of a four-fold table and of a group's sums that confirmation rests on."""

import numpy as np
from numpy.typing import ArrayLike

from guha.tables import Floats, FourFold, Sums
from guha.tails import chi_square_log_tail, fisher_log_tail

# Two means of one constant may differ by this share of it, since each comes from a long sum.
_ROUNDING = 1e-7


def ratio(numerators: Floats, denominators: Floats) -> Floats:
    """0 where the denominator is."""
    return numerators / np.where(denominators > 0, denominators, np.inf)


def oriented(tables: FourFold, signs: ArrayLike) -> FourFold:
    """The tables with their columns swapped where the sign is −1, so that each claims a high `a`."""
    a, b, c, d = tables.a, tables.b, tables.c, tables.d
    more = np.asarray(signs) > 0
    return FourFold(np.where(more, a, b), np.where(more, b, a), np.where(more, c, d), np.where(more, d, c))


def fisher_log_p(tables: FourFold, signs: ArrayLike) -> Floats:
    """ln p of Fisher's one-sided exact test, for more of the succedent (+1) or for less (−1)."""
    return fisher_log_tail(oriented(tables, signs))


def impact(sums: Sums) -> Floats:
    """√n × (mean − overall mean), which is NaN for an empty group."""
    impacts: Floats = np.sqrt(sums.n / sums.mean_weight) * (sums.mean - sums.overall_mean)
    return impacts


def mean_gaps(sums: Sums) -> Floats:
    """The group's mean less the rest's. It is 0 where a side is empty, or the outcome is constant."""
    gaps = np.nan_to_num(sums.mean - sums.rest_mean)
    is_constant = (sums.squares + sums.rest_squares <= 0) & (abs(gaps) < _ROUNDING * abs(sums.mean))
    return np.where(is_constant, 0, gaps)


def excess(layers: Sums) -> Floats:
    """For sums [layer, rule]: how far each group's total is above what its layers' means would give."""
    total: Floats = (ratio(layers.n * layers.rest_n, layers.n + layers.rest_n) * mean_gaps(layers)).sum(
        axis=0
    )
    return total


def standard_errors(layers: Sums) -> Floats:
    """The excess over its standard error, by the larger of two variances.

    One takes the spread to be the same on both sides, and fails where a group's is larger. The other takes
    each side's own squares about the common mean, and fails where a few large values all miss the group.
    """
    everyone = np.maximum(layers.n + layers.rest_n, 2)
    share, gap = ratio(layers.n, layers.n + layers.rest_n), mean_gaps(layers)
    inside = layers.squares + layers.n * ((1 - share) * gap) ** 2
    outside = layers.rest_squares + layers.rest_n * (share * gap) ** 2
    factor = (layers.n > 0) * (layers.rest_n > 0) * everyone / (everyone - 1)
    pooled = (factor * share * (1 - share) * (inside + outside)).sum(axis=0)
    own = (factor * ((1 - share) ** 2 * inside + share**2 * outside)).sum(axis=0)
    variance = np.maximum(pooled, own)
    return ratio((share * layers.rest_n * gap).sum(axis=0), np.sqrt(np.maximum(variance, 0)))


def score_log_p(layers: Sums, signs: ArrayLike) -> Floats:
    """ln p of the score test for a higher mean (+1) or a lower one (−1). Against the sign, p is 1."""
    errors = standard_errors(layers) * np.asarray(signs)
    return np.where(errors > 0, chi_square_log_tail(errors**2, np.ones(len(errors))) - np.log(2), 0)


def mid_ranks(values: Floats) -> Floats:
    """Equal values share the middle of their ranks."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - (counts - 1) / 2)[places]
    return ranks
