"""The logistic fit of one set of columns, and the tests and intervals that its likelihood gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import nan

import numpy as np
from scipy import special
from scipy.linalg import null_space, solve_triangular

from discriminant.basis import Basis
from discriminant.design import Design
from discriminant.frames import Flags, Floats
from discriminant.logit.likelihood import ROUGH, Likelihood, Point
from discriminant.scatter import Scatter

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

    def log_odds(self, design: Design | None = None) -> Floats:
        return self.basis.combine(self.point.coordinates, design)

    def wald(self, places: Sequence[int]) -> float:
        """The χ² for these estimates being zero, from their covariance alone."""
        tested, _ = np.linalg.qr(self.basis.to_estimates[list(places)].T)
        values = self.point.coordinates @ tested
        return float(values @ np.linalg.solve(tested.T @ self.point.covariance @ tested, values))

    def likelihood_ratio(self, places: Sequence[int], value: float = 0) -> float:
        """The χ² for holding the estimates in these places at a value, and fitting the others again."""
        held = self.basis.to_estimates[list(places)]
        lengths = np.linalg.norm(held, axis=1)
        held, targets = held / lengths[:, None], value / lengths
        along = self.point.covariance @ held.T
        near = self.point.coordinates - along @ np.linalg.solve(
            held @ along, held @ self.point.coordinates - targets
        )
        # The quadratic guess is good, except where estimates are extreme.
        starts = [near, np.linalg.lstsq(held, targets)[0]] if self.point.is_extreme else [near]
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


def solve(
    design: Design,
    scatter: Scatter,
    columns: Sequence[int],
    intercept: bool,
    near: Solution | None,
    precision: float,
) -> Solution:
    """Fit the design's last column. A `near` solution, of other columns or rows, saves steps."""
    basis = Basis(design, scatter, columns, intercept)
    likelihood, zero = Likelihood(basis, design.column(-1)), np.zeros(basis.size)
    if (stride := len(design.rows) // _PILOT_ROWS) > 2 and near is None:
        pilot = design.subset(slice(None, None, stride))
        found = Likelihood(Basis(pilot, scatter, columns, intercept), pilot.column(-1)).maximum(
            zero, precision=ROUGH
        )
        start = zero if found.runaway is not None else found.coordinates
    elif near is None or near.infinite.any() or not set(near.basis.columns) <= set(columns):
        start = zero
    else:
        estimates = zero.copy()
        estimates[[0] * intercept + basis.places(near.basis.columns)] = near.estimates
        start = solve_triangular(basis.to_estimates, estimates)
    point = likelihood.maximum(start, precision=precision)
    if point.runaway is None:
        return Solution(likelihood, point, np.zeros(basis.size, dtype=bool))
    moves = np.abs(basis.to_estimates @ point.runaway) / np.linalg.norm(basis.to_estimates, axis=1)
    penalised = replace(likelihood, penalised=True)
    return Solution(penalised, penalised.maximum(zero), moves > _STILL * moves.max())
