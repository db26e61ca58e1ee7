"""Some columns of a design, with the intercept, in coordinates that make them orthonormal."""

from collections.abc import Iterator, Sequence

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

    def blocks(self, design: Design | None = None) -> Iterator[tuple[slice, Floats]]:
        """The rows of the fitted design, or of another, in these coordinates."""
        skipped = int(self.intercept)
        for rows, block in (design or self.design).blocks(self.columns):
            block -= self.origin
            turned = np.empty((len(block), self.size), order="F")
            turned[:, :skipped] = self.whitening.diagonal()[:skipped]
            np.matmul(block, self.whitening[skipped:, skipped:], out=turned[:, skipped:])
            yield rows, turned

    def combine(self, coordinates: Floats, design: Design | None = None) -> Floats:
        """The linear predictor of each row."""
        return np.concatenate([np.empty(0), *(block @ coordinates for _, block in self.blocks(design))])
