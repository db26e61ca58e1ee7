"""The logistic fit of one set of columns, and the tests and intervals that its likelihood gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import nan

import numpy as np
from scipy import special
from scipy.linalg import null_space, solve_triangular

from discriminant.basis import Basis
from discriminant.design import Design
from discriminant.frames import Flags, Floats
from discriminant.logit.likelihood import ROUGH, Likelihood, Point
from discriminant.logit.neighbours import Neighbour, maxima

# A long table starts from the fit of about this many of its rows, which saves half the passes.
_PILOT_ROWS = 50_000
# Of the largest part of a runaway step, the share below which another part is only rounding.
_STILL = 1e-4


@dataclass(frozen=True)
class Solution:
    """`infinite` marks the estimates for which no maximum exists. If there are any, all are Firth's."""

    likelihood: Likelihood
    point: Point
    infinite: Flags

    @property
    def basis(self) -> Basis:
        return self.likelihood.basis

    @property
    def estimates(self) -> Floats:
        estimates: Floats = self.basis.to_estimates @ self.point.coordinates
        return estimates

    @property
    def std_errors(self) -> Floats:
        turn = self.basis.to_estimates
        errors: Floats = np.sqrt(((turn @ self.point.covariance) * turn).sum(axis=1))
        return errors

    @property
    def is_regular(self) -> bool:
        """Whether its curvature is a guide to the models close to it."""
        return not (self.infinite.any() or self.point.is_extreme)

    def log_odds(self, design: Design | None = None) -> Floats:
        return (self.basis.on(design) if design else self.basis).combine(self.point.coordinates)

    def wald(self, places: Sequence[int]) -> float:
        """The χ² for the estimates in these places being zero, from their covariance alone."""
        return self._held(places, 0).distance

    def score_test(self, columns: Sequence[int]) -> float:
        """The χ² for adding these columns of the design, without a fit."""
        scores, information = self._scores_of_all_columns
        own = scores[list(columns)]
        return float(own @ np.linalg.lstsq(information[np.ix_(columns, columns)], own)[0])

    def likelihood_ratios(self, blocks: Sequence[Sequence[int]]) -> list[float]:
        """The χ² for each block of places holding zeros. Their models are fitted together."""
        if not self.is_regular:
            return [self.likelihood_ratio(places) for places in blocks]
        found = maxima(self.likelihood, (self._held(places, 0) for places in blocks))
        return [
            max(maximum.deviance - self.point.objective, 0) if maximum else self.likelihood_ratio(places)
            for places, maximum in zip(blocks, found, strict=True)
        ]

    def likelihood_ratio(self, places: Sequence[int], value: float = 0) -> float:
        """The χ² for holding the estimates in these places at a value, and fitting the others again."""
        held, targets = self._constraints(places, value)
        starts = [self._held(places, value).start]
        if self.point.is_extreme:  # then that guess may be far out
            starts.append(held.T @ targets)
        lower = self.likelihood.maximum(*starts, free=null_space(held), precision=ROUGH)
        return max(lower.objective - self.point.objective, 0)

    def profile_interval(self, place: int, alpha: float) -> tuple[float, float]:
        """The values of an estimate that the likelihood-ratio test does not reject."""
        from scipy.optimize import brentq  # slow to import, and needed only under separation

        estimate, error, z = self.estimates[place], self.std_errors[place], -special.ndtri(alpha / 2)

        @cache
        def excess(errors: float) -> float:
            return float(np.sqrt(self.likelihood_ratio([place], estimate + errors * error)) - z)

        def limit(side: float) -> float:
            inner = 0.0
            for outer in side * z * 1.5 ** np.arange(12):
                if excess(outer) > 0:
                    return float(estimate + error * brentq(excess, inner, outer, xtol=1e-7))
                inner = outer
            return nan

        return limit(-1), limit(1)

    @cached_property
    def _scores_of_all_columns(self) -> tuple[Floats, Floats]:
        """Their scores and information, less what the fitted columns account for."""
        basis, design, outcomes = self.basis, self.basis.design, self.likelihood.outcomes

        def of_block(rows: slice, centred: Floats) -> tuple[Floats, Floats]:
            fitted, weights = basis.whitened(centred), design.row_weights(rows)
            others = design.matrix(range(len(design.columns)), rows) - basis.origins
            both, chances = np.hstack([fitted, others]), special.expit(fitted @ self.point.coordinates)
            variances = weights * chances * (1 - chances)
            return (weights * (outcomes[rows] - chances)) @ both, (both.T * variances) @ others

        (own_scores, scores), (shared, information) = (
            np.split(sums, [basis.size]) for sums in basis.total(of_block)
        )
        slopes = shared.T @ self.point.covariance
        return scores - slopes @ own_scores, information - slopes @ shared

    def _constraints(self, places: Sequence[int], value: float) -> tuple[Floats, Floats]:
        """Orthonormal rows, and what they make of any coordinates whose estimates there have this value."""
        held, scales = np.linalg.qr(self.basis.to_estimates[list(places)].T)
        return held.T, np.linalg.solve(scales.T, np.full(len(places), float(value)))

    def _held(self, places: Sequence[int], value: float) -> Neighbour:
        """The model with these estimates at a value, as it would be if the deviance were quadratic."""
        (held, targets), covariance = self._constraints(places, value), self.point.covariance
        along, gaps = held @ covariance, held @ self.point.coordinates - targets
        pull = np.linalg.inv(along @ held.T)
        start = self.point.coordinates - gaps @ pull @ along
        return Neighbour(start, covariance - along.T @ pull @ along, float(gaps @ pull @ gaps))


def solve(basis: Basis, near: Solution | None, precision: float) -> Solution:
    """Fit the design's last column. A `near` solution, of other columns or rows, saves steps."""
    likelihood = Likelihood(basis)
    point = likelihood.maximum(_start(likelihood, near), precision=precision)
    if point.runaway is None:
        return Solution(likelihood, point, np.zeros(basis.size, dtype=bool))
    moves = np.abs(basis.to_estimates @ point.runaway) / np.linalg.norm(basis.to_estimates, axis=1)
    penalised = replace(likelihood, penalised=True)
    return Solution(penalised, penalised.maximum(np.zeros(basis.size)), moves > _STILL * moves.max())


def _start(likelihood: Likelihood, near: Solution | None) -> Floats:
    basis, zero = likelihood.basis, np.zeros(likelihood.basis.size)
    if near is None and (stride := len(basis.design.rows) // _PILOT_ROWS) > 2:
        pilot = likelihood.of_rows(slice(None, None, stride)).maximum(zero, precision=ROUGH)
        return pilot.coordinates if pilot.runaway is None else zero
    if near is None or near.infinite.any() or not set(near.basis.columns) <= set(basis.columns):
        return zero
    estimates = zero
    estimates[[0] * basis.intercept + basis.places(near.basis.columns)] = near.estimates
    start: Floats = solve_triangular(basis.to_estimates, estimates)
    return start
