"""A logistic model on a changing set of columns: the criterion of selection."""

from collections.abc import Sequence
from math import inf, nan

import numpy as np
from scipy.special import expit, xlogy

from discriminant.design import Design
from discriminant.frames import Floats
from discriminant.linearisation import Linearised, linearise
from discriminant.logit.likelihood import PRECISE, ROUGH
from discriminant.logit.solution import Solution, solve
from discriminant.sampling import Sampling
from discriminant.selection import tests_one_by_one
from discriminant.significance import f_tail
from discriminant.subspace import Subspace
from discriminant.thresholds import Thresholds

# Wald's χ² is at most a few times the likelihood ratio's, even for rare events.
_WALD_MARGIN = 5


class Logit:
    """Columns enter by the score test and leave by the likelihood ratio. Under a design both are Wald's.

    A χ² is given to selection as F = χ² / df, with an infinite df2. A model that only predicts, as in a fold,
    is given the thresholds as `removal`: it takes fewer steps, and no refit for a term far from leaving.
    """

    def __init__(
        self,
        design: Design,
        intercept: bool,
        sampling: Sampling | None,
        near: Solution | None = None,
        removal: Thresholds | None = None,
    ) -> None:
        self.design, self.intercept, self._sampling = design, intercept, sampling
        self.scatter = scatter = design.scatter()
        factor = scatter.factor if intercept else scatter.about_origin()
        self.space = Subspace(factor, scatter.noise, scatter.n - intercept)
        share = float(scatter.mean[-1])
        chance = share if intercept else 0.5
        self.null_deviance = float(
            -2 * scatter.weight * (xlogy(share, chance) + xlogy(1 - share, 1 - chance))
        )
        self._solution, self._removal = near, removal
        self._variance: Linearised | None = None
        self._scores: tuple[Solution, Floats, Floats] | None = None

    @property
    def solution(self) -> Solution:
        known = self._solution
        if known is None or known.basis.design is not self.design or known.basis.columns != self.space.inside:
            known = self._solution = self.solve(self.space.inside)
        return known

    @property
    def variance(self) -> Linearised:
        """Of the estimates, under the design."""
        if self._variance is None or self._variance.basis is not self.solution.basis:
            self._variance = self._linearise(self.solution)
        return self._variance

    def solve(self, columns: Sequence[int]) -> Solution:
        precision = ROUGH if self._removal else PRECISE
        return solve(self.design, self.scatter, columns, self.intercept, self._solution, precision)

    def add(self, columns: Sequence[int]) -> None:
        self.space.add(columns)

    def remove(self, columns: Sequence[int]) -> None:
        self.space.remove(columns)

    def column_tests(self, columns: Sequence[int]) -> Floats:
        return tests_one_by_one(self, columns)

    def block_test(self, columns: Sequence[int]) -> tuple[float, float, float]:
        solution, count, is_inside = self.solution, len(columns), columns[0] in self.space.inside
        if self._sampling:
            solution = solution if is_inside else self.solve([*self.space.inside, *columns])
            if solution.infinite[solution.basis.places(columns)].any():
                return nan, count, nan  # their residuals are all near zero, and so is their linearised error
            return (self.variance if is_inside else self._linearise(solution)).test(columns)
        if is_inside:
            least = solution.wald(solution.basis.places(columns)) / count / _WALD_MARGIN
            if self._removal and not self._removal.removes(least, f_tail(least, count, inf)):
                return least * _WALD_MARGIN, count, inf
            return solution.likelihood_ratio(solution.basis.places(columns)) / count, count, inf
        scores, information = self._scores_of_others(solution)
        own = scores[list(columns)]
        return float(own @ np.linalg.lstsq(information[np.ix_(columns, columns)], own)[0]) / count, count, inf

    def merit(self) -> float:
        """McFadden's R²."""
        return max(1 - self.solution.point.deviance / self.null_deviance, 0) if self.null_deviance else nan

    def _linearise(self, solution: Solution) -> Linearised:
        assert self._sampling
        residuals, point = solution.likelihood.outcomes - expit(solution.log_odds()), solution.point
        return linearise(self._sampling, solution.basis, point.coordinates, residuals, point.covariance)

    def _scores_of_others(self, solution: Solution) -> tuple[Floats, Floats]:
        """The scores and information of all columns, less what the included ones account for."""
        if self._scores is None or self._scores[0] is not solution:
            basis, point, weights_of = solution.basis, solution.point, self.design.row_weights
            size, count = basis.size, len(self.design.columns)
            scores, information = np.zeros(size + count), np.zeros((size + count, count))
            for (rows, inside), (_, block) in zip(
                basis.blocks(), self.design.blocks(range(count)), strict=True
            ):
                weight, chances = weights_of(rows), expit(inside @ point.coordinates)
                both = np.hstack([inside, block - self.scatter.mean * self.intercept])
                scores += (weight * (block[:, -1] - chances)) @ both
                information += (both.T * (weight * chances * (1 - chances))) @ both[:, size:]
            slopes = information[:size].T @ point.covariance
            left = scores[size:] - slopes @ scores[:size], information[size:] - slopes @ information[:size]
            self._scores = solution, *left
        return self._scores[1:]
