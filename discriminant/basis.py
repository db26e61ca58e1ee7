"""Some columns of a design, with the intercept, in coordinates that make them orthonormal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import reduce
from itertools import starmap
from operator import add
from typing import Any

import numpy as np
from scipy.linalg import block_diag, solve_triangular

from discriminant.design import Design
from discriminant.frames import Floats
from discriminant.scatter import Scatter, triangle
from discriminant.threads import over_spans


class Basis:
    """Products of these columns lose no digits, however the user's are scaled, shifted or correlated.

    `to_estimates` turns coordinates into the user's coefficients, the intercept first.
    """

    def __init__(self, design: Design, scatter: Scatter, columns: Sequence[int], intercept: bool) -> None:
        self.design, self.columns, self.intercept = design, list(columns), intercept
        self.size = intercept + len(columns)
        self.origins: Floats = scatter.mean * intercept  # of all the design's columns
        self.origin = self.origins[self.columns]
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

    def centred_blocks(self, span: slice = slice(None)) -> Iterator[tuple[slice, Floats]]:
        """The rows about the origin, after any column of ones."""
        for rows, block in self.design.blocks(self.columns, span, ones=self.intercept):
            block[:, self.intercept :] -= self.origin
            yield rows, block

    def whitened(self, centred: Floats) -> Floats:
        rows: Floats = np.matmul(centred, self.whitening, order="F")
        return rows

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """The rows in these coordinates."""
        return ((rows, self.whitened(block)) for rows, block in self.centred_blocks())

    def total(self, of_block: Callable[[slice, Floats], Sequence[Any]]) -> list[Any]:
        """The sums, over all the centred blocks, of each thing that the function makes of one."""

        def added(parts: Iterable[Sequence[Any]]) -> list[Any]:
            return list(reduce(lambda sums, more: list(map(add, sums, more)), parts))

        def of_span(span: slice) -> list[Any]:
            return added(starmap(of_block, self.centred_blocks(span)))

        return added(over_spans(of_span, range(len(self.design.rows)), self.size))

    def combine(self, coordinates: Floats) -> Floats:
        """The linear predictor of each row."""
        slopes = self.whitening @ coordinates
        return np.concatenate([np.empty(0), *(block @ slopes for _, block in self.centred_blocks())])
