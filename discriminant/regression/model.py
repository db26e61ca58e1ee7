"""Least squares on a changing set of columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from discriminant.frames import Floats
from discriminant.scatter import Scatter, column_squares, triangle
from discriminant.significance import ratio
from discriminant.subspace import Subspace


class LeastSquares:
    """The regression of a scatter's last column on the included ones: the criterion of selection."""

    def __init__(self, scatter: Scatter, intercept: bool) -> None:
        self.scatter, self.intercept = scatter, intercept
        self.response = len(scatter.mean) - 1
        self.origin = scatter.mean if intercept else np.zeros_like(scatter.mean)
        self.total_df = scatter.n - intercept
        self.space = Subspace(
            scatter.factor if intercept else scatter.about_origin(), scatter.noise, self.total_df
        )
        self.total_squares = float(self.space.squares[self.response])

    @property
    def error_df(self) -> int:
        return self.total_df - self.space.size

    @property
    def error_squares(self) -> float:
        """SSE; exactly zero where only rounding is left."""
        residual = self.space.residuals[:, self.response]
        return 0.0 if self.space.spans(self.response) else float(residual @ residual)

    @property
    def model_squares(self) -> float:
        return float(np.square(self.space.explained[:, self.response]).sum())

    @property
    def variance(self) -> float:
        return ratio(self.error_squares, self.error_df)

    def slopes(self) -> Floats:
        explained = self.space.explained
        slopes: Floats = solve_triangular(explained[:, self.space.inside], explained[:, self.response])
        return slopes

    def add(self, columns: Sequence[int]) -> None:
        self.space.add(columns)

    def remove(self, columns: Sequence[int]) -> None:
        self.space.remove(columns)

    @np.errstate(all="ignore")
    def column_tests(self, columns: Sequence[int]) -> Floats:
        space = self.space
        unique, left = space.unique_squares(), space.residuals[:, self.response]
        slopes = left @ space.residuals / unique
        errors = column_squares(left[:, None] - space.residuals * slopes)
        slopes[space.inside], errors[space.inside] = self.slopes(), self.error_squares
        df2 = np.full(len(slopes), self.error_df - 1)
        df2[space.inside] += 1
        return np.array([self._f(slopes**2 * unique, errors, 1, df2), np.ones(len(slopes)), df2])[:, columns]

    def block_test(self, columns: Sequence[int]) -> tuple[float, float, float]:
        space, count = self.space, len(columns)
        if columns[0] in space.inside:
            # These rows of the inverse span what the block adds to the other columns.
            own = space.inverse[space.places(columns)].T
            parts = triangle(np.column_stack([own, space.explained[:, self.response]]))[:, -1]
            error, df2 = self.error_squares, self.error_df
        else:
            parts = triangle(space.residuals[:, [*columns, self.response]])[:, -1]
            error, df2 = float(parts[count:] @ parts[count:]), self.error_df - count
        return float(self._f(parts[:count] @ parts[:count], error, count, df2)), count, df2

    @np.errstate(all="ignore")
    def _f(self, gain: Any, error: Any, df1: int, df2: Any) -> Floats:
        """The partial F. At an exact fit it is 0 for what adds only rounding, and infinite for the rest."""
        rounding = self.space.rounding([self.response])[0]
        f = np.where(gain <= rounding, 0, gain / df1 / (np.where(error <= rounding, 0, error) / df2))
        return np.where(df2 > 0, f, np.nan)

    def merit(self) -> float:
        """R²."""
        return self.model_squares / (self.model_squares + self.error_squares)
