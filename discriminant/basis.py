"""Some columns of a design, with the intercept, in coordinates that make them orthonormal."""

from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np
from scipy.linalg import block_diag, solve_triangular

from discriminant.design import Design
from discriminant.frames import Floats
from discriminant.scatter import Scatter, triangle


class Basis:
    """Products of these columns lose no digits, however the user's are scaled, shifted or correlated.

    `to_estimates` turns coordinates into the user's coefficients, the intercept first.
    """

    def __init__(self, design: Design, scatter: Scatter, columns: Sequence[int], intercept: bool) -> None:
        self.design, self.columns, self.intercept = design, list(columns), intercept
        self.size = intercept + len(columns)
        self.origin = scatter.mean[self.columns] * intercept
        factor = scatter.factor if intercept else scatter.about_origin()
        inverse = solve_triangular(triangle(factor[:, self.columns]), np.eye(len(columns)))
        self.whitening: Floats = block_diag(scatter.weight**-0.5, inverse) if intercept else inverse
        self.to_estimates = self.whitening.copy()
        if intercept:
            self.to_estimates[0, 1:] = -self.origin @ inverse

    def places(self, columns: Sequence[int]) -> list[int]:
        """Where the estimates of these columns stand."""
        return [self.intercept + self.columns.index(column) for column in columns]

    def on(self, design: Design) -> "Basis":
        """The same coordinates for other rows."""
        other = copy(self)
        other.design = design
        return other

    def centred_blocks(self) -> Iterator[tuple[slice, Floats]]:
        """The rows about the origin, after any column of ones. Times `whitening` they are the `blocks`."""
        skipped = int(self.intercept)
        for rows, block in self.design.blocks(self.columns):
            centred = np.empty((len(block), self.size), order="F")
            centred[:, :skipped] = 1
            np.subtract(block, self.origin, out=centred[:, skipped:])
            yield rows, centred

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """The rows in these coordinates."""
        for rows, block in self.centred_blocks():
            yield rows, np.matmul(block, self.whitening, order="F")

    def combine(self, coordinates: Floats) -> Floats:
        """The linear predictor of each row."""
        slopes = self.whitening @ coordinates
        return np.concatenate([np.empty(0), *(block @ slopes for _, block in self.centred_blocks())])
