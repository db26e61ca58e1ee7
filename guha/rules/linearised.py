"""Tests and intervals under a sampling design, by Taylor linearisation.

A statistic is taken for a weighted total of one score for each row. Its variance is then that between the
clusters' totals within their strata. Every score here is a linear function of the row's outcome, so the
totals of a few terms over each cluster give them all.
"""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from guha.engine.layout import ALL, Floats, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.summing import totals_by_unit, weights_by_bit
from guha.engine.targets import with_a_value
from guha.rules.groups import Groups
from guha.rules.significance import ratio

LEAST_FREEDOM = 3  # with fewer degrees of freedom there is no test or interval
_TOTALS_AT_ONCE, _FEWEST_RULES = 1 << 17, 6
ROUNDING = 1e-13  # the difference of two totals may be off by this share of them
# The terms, for a row's weight w and outcome y. The last two are needed only without clusters.
_ROWS, _W, _WY, _WYY, _WW, _WWY, _WWYY = range(7)


class Units:
    """The rows in the finest sets that a variance tells apart: each lies in one cluster and one *layer*.

    Layers are what a statistic is adjusted for. Without clusters, a stratum takes the cluster's place.
    """

    def __init__(self, matrix: BitMatrix, layers: NDArray[np.integer] | None = None) -> None:
        """`layers` are by bit. A row whose layer is negative is left out."""
        assert matrix.sample
        self.is_layered = layers is not None
        layers = np.zeros(64 * matrix.words, np.intp) if layers is None else layers
        self.matrix, sample = matrix, matrix.sample
        self.is_clustered = sample.is_clustered
        strata = sample.sampling.strata
        clusters = sample.clusters if self.is_clustered else strata[sample.clusters]
        clusters = matrix.laid_out(clusters, clusters[0])  # the padding weighs nothing, so may go anywhere
        count = int(layers.max()) + 1
        pairs, by_bit = np.unique(clusters * count + layers.clip(0), return_inverse=True)
        self.by_bit, self.layers = by_bit.astype(np.int32), np.unique(pairs % count, return_inverse=True)[1]
        clusters, self._clusters = np.unique(pairs // count, return_inverse=True)
        strata, self._strata = np.unique(
            strata[clusters] if self.is_clustered else clusters, return_inverse=True
        )
        self.stratum_sizes = sample.stratum_sizes[strata, None]
        self.weights = weights_by_bit(matrix, matrix.bit_strings[ALL]) * (layers >= 0)

    def batches(self, rules: int) -> list[slice]:
        """Slices of so many rules that their totals can be held at once."""
        size = max(_TOTALS_AT_ONCE // max(len(self.layers), self.matrix.words), _FEWEST_RULES)
        return [slice(start, start + size) for start in range(0, rules, size)]

    def by_layer(self, totals: Floats) -> Floats:
        return _added_up(totals, self.layers)

    def by_cluster(self, totals: Floats) -> Floats:
        return _added_up(totals, self._clusters)

    def by_stratum(self, totals: Floats) -> Floats:
        """From totals by cluster."""
        return _added_up(totals, self._strata)

    def totals(self, values: Floats, strings: Ints) -> Floats:
        """[side, rule, term, unit], for strings [side, rule, word]. Equal strings are added up once."""
        w, y = self.weights, np.nan_to_num(values)
        terms = [w > 0, w, w * y, w * y * y, w * w] + [w * w * y, w * w * y * y] * (not self.is_clustered)
        listed = strings.reshape(-1, strings.shape[2])
        _, firsts, places = np.unique(
            listed.view(f"V{8 * listed.shape[1]}"), return_index=True, return_inverse=True
        )
        totals = totals_by_unit(listed[firsts], np.column_stack(terms), self.by_bit, len(self.layers))
        return totals.take(places.reshape(strings.shape[:2]), axis=0)


def _added_up(totals: Floats, owners: NDArray[np.intp]) -> Floats:
    """Along the last axis but one."""
    if not owners.any():
        return np.asarray(totals.sum(axis=-2, keepdims=True))
    if (owners == np.arange(len(owners))).all():
        return totals
    if (np.diff(owners) < 0).any():
        order = np.argsort(owners, kind="stable")
        totals, owners = totals.take(order, axis=-2), owners[order]
    return np.add.reduceat(totals, np.flatnonzero(np.diff(owners, prepend=-1)), axis=-2)


class Linearised:
    """An outcome on the sides of some rules: in the group, and in the rest. Arrays end in [layer, rule]."""

    def __init__(self, units: Units, totals: Floats, origin: float = 0) -> None:
        """`totals` are those of `Units.totals`, for the outcome less `origin`."""
        totals = totals.transpose(2, 0, 3, 1)  # [term, side, unit, rule]. The many units stay side by side.
        self._units, self._totals, self.origin = units, totals, origin
        self._by_layer = units.by_layer(totals)
        self.weights, self.sums = self._by_layer[_W], self._by_layer[_WY]
        self.means = ratio(self.sums, self.weights)
        self.whole = self.weights.sum(axis=0)
        self.overall_mean = ratio(self.sums.sum(axis=0), self.whole)

    @classmethod
    def of_groups(cls, units: Units, values: Floats, groups: Groups) -> "Linearised":
        """`values` are by bit, and rows without one are left out."""
        known = with_a_value(units.matrix, [values])
        # About the middle value a large mean swamps no spread. Zeros and ones stay as they are.
        present = values[~np.isnan(values)]
        origin = float(np.median(present)) if ((present != 0) & (present != 1)).any() else 0
        totals = units.totals(values - origin, np.array(groups) & known)
        totals[1] -= totals[0]
        return cls(units, totals, origin)

    @classmethod
    def of_cells(cls, units: Units, cells: Ints) -> "Linearised":
        """From strings [cell, rule, word] that hold, for each side, its rows with an outcome and without."""
        ones = np.ones(len(units.weights))
        return cls(units, units.totals(ones, cells[::2]) + units.totals(0 * ones, cells[1::2]))

    @property
    def respondents(self) -> Floats:
        respondents: Floats = self._by_layer[_ROWS]
        return respondents

    @property
    def squared_weights(self) -> Floats:
        squares: Floats = self._by_layer[_WW]
        return squares

    @cached_property
    def freedom(self) -> Floats:
        return self.freedom_of(slice(None))

    def freedom_of(self, sides: slice) -> Floats:
        """The clusters that hold rows of these sides, less their strata."""
        rows = self._units.by_cluster(self._totals[_ROWS, sides].sum(axis=0))
        clusters = self._units.by_stratum(np.sign(rows) if self._units.is_clustered else rows)
        freedom: Floats = np.maximum(clusters - 1, 0).sum(axis=0)
        return freedom

    def variance(self, intercepts: Floats, slopes: Floats, added: Floats | float = 0) -> Floats:
        """Of the weighted total of the scores intercept + slope × outcome, which add up to 0.

        A stratum's only cluster is measured from that 0, which overstates its share. In a clustered sample,
        `added` may correct each unit's total.
        """
        units, totals, sizes = self._units, self._totals, self._units.stratum_sizes
        if intercepts.shape[1] > 1:
            intercepts, slopes = intercepts[:, units.layers], slopes[:, units.layers]
        scores = units.by_cluster((intercepts * totals[_W] + slopes * totals[_WY]).sum(axis=0) + added)
        squares = scores**2
        if not units.is_clustered:
            by_unit = (
                intercepts**2 * totals[_WW]
                + 2 * intercepts * slopes * totals[_WWY]
                + slopes**2 * totals[_WWYY]
            )
            squares = units.by_cluster(by_unit.sum(axis=0))
        about_means = units.by_stratum(squares) - (sizes > 1) * units.by_stratum(scores) ** 2 / sizes
        variance: Floats = np.maximum((about_means * sizes / np.maximum(sizes - 1, 1)).sum(axis=0), 0)
        return variance

    @cached_property
    def contrasts(self) -> Floats:
        """[side, layer, rule]: being in the group, as 1 or 0, less the group's share of the layer."""
        return np.array([ratio(self.weights[1], self.whole), -ratio(self.weights[0], self.whole)])

    def log_p(self, signs: ArrayLike) -> Floats:
        """ln p of the score test for a higher outcome in the group (+1), or a lower one (−1)."""
        contrasts, mean = self.contrasts, self.overall_mean
        # Where the outcome is constant, rounding errors must not be measured against a spread of 0.
        spread = np.maximum(ratio(self._by_layer[_WYY].sum(axis=0), self.whole) - mean**2, ROUNDING * mean**2)
        return self.score_log_p(-contrasts * mean, contrasts, contrasts**2 * spread, signs)

    def score_log_p(self, intercepts: Floats, slopes: Floats, spreads: Floats, signs: ArrayLike) -> Floats:
        """For scores that have mean 0 and the variance `spreads` under the null hypothesis.

        A search finds the groups whose clusters happen to agree, or that have no event at all. So the
        variance is never taken for less than the weights alone would give.
        """
        from scipy.special import stdtr

        total = (intercepts * self.weights + slopes * self.sums).sum(axis=(0, 1))
        # Residuals about a layer's own mean are too small, by much where the layer has few rows.
        gain = ratio(self.whole**2, self.whole**2 - self.squared_weights.sum(axis=0))
        floor = (gain * spreads * self.squared_weights).sum(axis=(0, 1))
        variance = self.variance(intercepts * gain**0.5, slopes * gain**0.5, self._absorbed(gain))
        errors = ratio(total, np.sqrt(np.maximum(variance, floor))) * np.asarray(signs)
        p = stdtr(np.maximum(self.freedom, 1), -errors).clip(np.finfo(float).tiny)
        return np.where((errors > 0) & (self.freedom >= LEAST_FREEDOM), np.log(p), 0)

    def _absorbed(self, gain: Floats) -> Floats | float:
        """[unit, rule]: what the means of a layer take from the score of a cluster that makes up much of it.

        As in Bell and McCaffrey's correction, the part of a score that comes from the unit's own means is
        divided by √(1 − h), for its share h of the layer's weight. The `gain` has done some of that.
        """
        units, totals = self._units, self._totals
        if not (units.is_clustered and len(self.whole) > 1):
            return 0
        weights, whole = totals[_W].sum(axis=0), self.whole[units.layers]
        contrasts = ratio((self.contrasts[:, units.layers] * totals[_W]).sum(axis=0), weights)
        residuals = totals[_WY].sum(axis=0) - self.overall_mean[units.layers] * weights
        lacking = np.sqrt(ratio(whole, whole - weights)) - np.sqrt(gain[units.layers])
        absorbed: Floats = contrasts * residuals * np.maximum(lacking, 0)
        return absorbed
