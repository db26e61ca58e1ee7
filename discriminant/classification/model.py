"""The within-groups and total scatter of a changing set of predictors, and Wilks' lambda from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from discriminant.frames import Floats
from discriminant.scatter import Scatter, between, triangle
from discriminant.subspace import Subspace


@np.errstate(all="ignore")
def rao(log_lambda: Any, predictors: int, groups: int, error_df: int) -> tuple[Any, float, float]:
    """Rao's F with its degrees of freedom, for a whole or a partial lambda."""
    p, h = predictors, groups - 1
    root = np.sqrt((p * p * h * h - 4) / (p * p + h * h - 5)) if p * p + h * h > 5 else 1.0
    df1 = p * h
    df2 = (error_df + (h - p - 1) / 2) * root - df1 / 2 + 1
    return np.maximum(np.expm1(-log_lambda / root), 0) * df2 / df1, df1, df2


class Separation:
    """How well the included columns separate the groups: the criterion of stepwise selection."""

    def __init__(self, groups: Sequence[Scatter]) -> None:
        self.groups = groups
        self.n = sum(group.n for group in groups)
        self.error_df = self.n - len(groups)
        mean, self.between = between(groups)
        self.within = triangle(np.vstack([group.factor for group in groups]))
        self.total = Scatter(
            self.n,
            sum(group.weight for group in groups),
            mean,
            triangle(np.vstack([self.within, self.between])),
        )
        self.space = Subspace(self.within, self.total.noise, self.error_df)
        self.total_space = Subspace(self.total.factor, self.total.noise, self.n - 1)

    @property
    def pooled_deviations(self) -> Floats:
        return np.sqrt(self.space.squares / self.error_df)

    def admit(self, columns: Sequence[int], tolerance: float) -> list[int]:
        rejected = self.space.admit(columns, tolerance)
        self.total_space.add(self.space.inside[self.total_space.size :])
        return rejected

    def add(self, columns: Sequence[int]) -> None:
        self.space.add(columns)
        self.total_space.add(columns)

    def remove(self, columns: Sequence[int]) -> None:
        self.space.remove(columns)
        self.total_space.remove(columns)

    @np.errstate(all="ignore")
    def column_tests(self, columns: Sequence[int]) -> Floats:
        gain = np.maximum(self.total_space.unique_squares() / self.space.unique_squares() - 1, 0)
        df1 = np.full(len(gain), len(self.groups) - 1)
        df2 = np.full(len(gain), self.error_df - self.space.size)
        df2[self.space.inside] += 1
        return np.array([gain * df2 / df1, df1, df2])[:, columns]

    def block_test(self, columns: Sequence[int]) -> tuple[float, float, float]:
        partial = self.space.unique_log_determinant(columns) - self.total_space.unique_log_determinant(
            columns
        )
        others = self.space.size - (len(columns) if columns[0] in self.space.inside else 0)
        return rao(partial, len(columns), len(self.groups), self.error_df - others)

    def merit(self) -> float:
        """The logarithm of Wilks' lambda."""
        pivots = self.total_space.inverse.diagonal() / self.space.inverse.diagonal()
        return float(2 * np.log(np.abs(pivots)).sum())
