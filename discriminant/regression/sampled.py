"""Regression under a sampling design: weighted estimates, linearised errors, and no other test."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import nan

import numpy as np
import polars as pl

from discriminant.basis import Basis
from discriminant.design import Design
from discriminant.frames import Floats
from discriminant.linearisation import Linearised, linearise
from discriminant.regression.fit import RegressionFit
from discriminant.regression.model import LeastSquares
from discriminant.report import significance_table, table
from discriminant.sampling import Sampling
from discriminant.significance import UNDEFINED, Significance, critical_t, f_test
from discriminant.terms import Candidates, Chosen


class SampledLeastSquares(LeastSquares):
    """Its tests are Wald's, each made in the model that holds the tested columns."""

    def __init__(self, design: Design, intercept: bool, sampling: Sampling) -> None:
        super().__init__(design.scatter(), intercept)
        self._design, self._sampling = design, sampling
        self._current: Linearised | None = None

    @property
    def variance_of_estimates(self) -> Linearised:
        if self._current is None or self._current.basis.columns != self.space.inside:
            self._current = self._linearise(self.space.inside)
        return self._current

    def _linearise(self, columns: Sequence[int]) -> Linearised:
        basis, response = Basis(self._design, self.scatter, columns, self.intercept), self._design.column(-1)
        weighted = response * self._design.row_weights()
        coordinates = np.sum([weighted[rows] @ block for rows, block in basis.blocks()], axis=0)
        residuals = (response - basis.combine(coordinates)) * bool(self.error_squares)
        return linearise(self._sampling, basis, coordinates, residuals, np.eye(basis.size))

    def column_tests(self, columns: Sequence[int]) -> Floats:
        return np.array([self.block_test([column]) for column in columns], float).reshape(-1, 3).T

    def block_test(self, columns: Sequence[int]) -> tuple[float, float, float]:
        if columns[0] in self.space.inside:
            return self.variance_of_estimates.test(columns)
        return self._linearise([*self.space.inside, *columns]).test(columns)


class SampledRegressionFit(RegressionFit):
    """What takes the rows for independent is NaN or absent."""

    def __init__(self, candidates: Candidates, chosen: Chosen, model: LeastSquares, alpha: float) -> None:
        super().__init__(candidates, chosen, model, alpha)
        assert isinstance(model, SampledLeastSquares)
        self._variance = model.variance_of_estimates
        self.f_test = f_test(*self._variance.test(model.space.inside))
        self.adjusted_r_squared = self.aic = self.bic = nan

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        return self._coefficients(self._variance.std_errors, self._variance.df)

    @property
    def durbin_watson(self) -> float:
        return nan

    @property
    def residual_tests(self) -> Mapping[str, Significance]:
        return {}

    @cached_property
    def casewise(self) -> pl.DataFrame:
        return table(
            row=self._design.rows + 1,
            observed=self._design.column(-1),
            fitted=self._diagnostics.fitted,
            residual=self._diagnostics.residuals,
        )

    def _fit_tables(self) -> dict[str, pl.DataFrame]:
        tests = {"All slopes are zero (adjusted Wald F)": self.f_test if self.terms else UNDEFINED}
        return {
            "Model summary": table(
                r=[self.r_squared**0.5],
                r_squared=[self.r_squared],
                std_error=[self.std_error],
                df=[self._variance.df],
            ),
            "Test of the model": significance_table(tests).drop_nulls("statistic"),
        }

    def _residual_tables(self) -> dict[str, pl.DataFrame]:
        return {}

    def _margins(self, design: Design, alpha: float) -> Floats:
        """A design says nothing of the distribution of a single case, which so has no interval."""
        margins, variance = np.full((len(design.rows), 2), nan), self._variance
        for rows, block in variance.basis.on(design).blocks():
            margins[rows, 0] = critical_t(variance.df, alpha) * variance.errors_of(block)
        return margins

    def _assumptions_answer(self) -> list[str]:
        return [
            "The errors allow for the design, and assume neither normality nor constant variance."
        ] * bool(self._variance.df)

    def _assumption_notes(self) -> list[str]:
        return [
            "The ANOVA, AIC and tests of the residuals take the rows for independent, so they are not given. "
            "The plots draw every row alike, whatever its weight."
        ]
