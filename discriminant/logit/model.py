"""A logistic model on a changing set of columns: the criterion of selection."""

from collections.abc import Sequence
from math import inf, nan

import numpy as np
from scipy.special import expit, xlogy

from discriminant.basis import Basis
from discriminant.design import Design
from discriminant.frames import Floats
from discriminant.linearisation import Linearised, linearise
from discriminant.logit.likelihood import PRECISE, ROUGH
from discriminant.logit.solution import Solution, solve
from discriminant.sampling import Sampling
from discriminant.significance import f_tail
from discriminant.subspace import Subspace
from discriminant.thresholds import Thresholds

# Wald's χ² is at most a few times the likelihood ratio's, even for rare events.
_WALD_MARGIN = 5


class Logit:
    """Columns enter by the score test and leave by the likelihood ratio. Under a design both are Wald's.

    A χ² is given to selection as F = χ² / df, with an infinite df2. A fold's model only predicts, so
    given `fold_thresholds` it takes fewer steps, and makes no refit for a term that is far from leaving.
    """

    def __init__(
        self,
        design: Design,
        intercept: bool,
        sampling: Sampling | None,
        near: Solution | None = None,
        fold_thresholds: Thresholds | None = None,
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
        self._solution, self._fold_thresholds = near, fold_thresholds
        self._variance: Linearised | None = None

    @property
    def solution(self) -> Solution:
        """Of the columns that are in. It is fitted when first asked for, starting from the one before."""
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
        basis = Basis(self.design, self.scatter, columns, self.intercept)
        return solve(basis, self._solution, ROUGH if self._fold_thresholds else PRECISE)

    def add(self, columns: Sequence[int]) -> None:
        self.space.add(columns)

    def remove(self, columns: Sequence[int]) -> None:
        self.space.remove(columns)

    def column_tests(self, columns: Sequence[int]) -> Floats:
        return self.tests([[column] for column in columns])

    def block_test(self, columns: Sequence[int]) -> tuple[float, float, float]:
        f, df1, df2 = self.tests([columns])[:, 0].tolist()
        return f, df1, df2

    def tests(self, blocks: Sequence[Sequence[int]]) -> Floats:
        """Rows of F, df1 and df2: for each block's removal if it is in, and its entry if it is out."""
        if self._sampling:
            return np.array([self._design_test(columns) for columns in blocks], float).reshape(-1, 3).T
        solution = self.solution
        statistics = [self._without_refit(columns) for columns in blocks]
        refitted = [columns for columns, known in zip(blocks, statistics, strict=True) if known is None]
        ratios = iter(solution.likelihood_ratios(list(map(solution.basis.places, refitted))))
        counts = np.array(list(map(len, blocks)), float)
        chi_squares = [next(ratios) if known is None else known for known in statistics]
        return np.array([chi_squares / counts, counts, np.full(len(blocks), inf)])

    def merit(self) -> float:
        """McFadden's R²."""
        return max(1 - self.solution.point.deviance / self.null_deviance, 0) if self.null_deviance else nan

    def _without_refit(self, columns: Sequence[int]) -> float | None:
        """The score test's χ² for columns that are out, and Wald's for a fold's that are far from leaving."""
        if columns[0] not in self.space.inside:
            return self.solution.score_test(columns)
        if not self._fold_thresholds:
            return None
        wald = self.solution.wald(self.solution.basis.places(columns))
        least = wald / len(columns) / _WALD_MARGIN
        return None if self._fold_thresholds.removes(least, f_tail(least, len(columns), inf)) else wald

    def _design_test(self, columns: Sequence[int]) -> tuple[float, float, float]:
        is_inside = columns[0] in self.space.inside
        solution = self.solution if is_inside else self.solve([*self.space.inside, *columns])
        if solution.infinite[solution.basis.places(columns)].any():
            return nan, len(columns), nan  # their residuals are all near zero, and so is their error
        return (self.variance if is_inside else self._linearise(solution)).test(columns)

    def _linearise(self, solution: Solution) -> Linearised:
        assert self._sampling
        residuals, point = solution.likelihood.outcomes - expit(solution.log_odds()), solution.point
        return linearise(self._sampling, solution.basis, point.coordinates, residuals, point.covariance)
