"""Rows summarised by their count, their mean and a triangular factor of their sums of squares.

Everything but the casewise results follows from these, so a fit reads its rows once. The factor
comes from Householder QR: forming XᵀX would square the condition number.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.linalg.lapack import dgeqrt

from discriminant.frames import Floats
from discriminant.threads import threads_for

_PANEL = 16


def triangle(matrix: Floats) -> Floats:
    """The R of a QR decomposition. The matrix may be overwritten."""
    if not matrix.size:
        return matrix[:0]
    with threads_for(*matrix.shape):
        packed, _, _ = dgeqrt(min(_PANEL, *matrix.shape), matrix, overwrite_a=True)
    factor: Floats = np.triu(packed[: matrix.shape[1]])
    return factor


def column_squares(matrix: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->j", matrix, matrix)
    return squares


@dataclass(frozen=True)
class Scatter:
    """`factor.T @ factor` is the matrix of sums of squares and products about `mean`.

    `weight` is the sum of the rows' weights, or `n` if they have none.
    """

    n: int
    weight: float
    mean: Floats
    factor: Floats

    @property
    def squares(self) -> Floats:
        return column_squares(self.factor)

    @property
    def divisor(self) -> float:
        """What turns sums of squares into variances: n − 1, on the scale of the weights."""
        return self.weight * (self.n - 1) / self.n

    @property
    def deviations(self) -> Floats:
        return np.sqrt(self.squares / self.divisor)

    @property
    def noise(self) -> Floats:
        """For each column, the length that rounding may leave of a residual that is truly zero."""
        length = np.sqrt(self.squares)
        stored, computed = np.hypot(length, self.mean * np.sqrt(self.weight)), length
        noise: Floats = np.finfo(float).eps * (2 * stored + 64 * computed)
        return noise

    def about_origin(self) -> Floats:
        """The factor of the uncentred sums of squares and products."""
        return triangle(np.vstack([self.factor, np.sqrt(self.weight) * self.mean]))


def summarise(parts: Iterable[Scatter]) -> Scatter:
    """The scatter of all the parts' rows, of which only one part is held at a time."""
    return reduce(lambda whole, part: merge([whole, part]), parts)


def scatter_of(block: Floats, weights: Floats | None = None) -> Scatter:
    """The block is overwritten."""
    shares = None if weights is None else weights / weights.sum()

    def centre() -> Floats:
        mean: Floats = block.mean(axis=0) if shares is None else shares @ block
        block[:] -= mean
        return mean

    # The second centring removes the first one's rounding, so a constant column becomes exactly zero.
    mean = centre() + centre()
    if weights is None:
        return Scatter(len(block), len(block), mean, triangle(block))
    block *= np.sqrt(weights)[:, None]
    return Scatter(int(np.count_nonzero(weights)), float(weights.sum()), mean, triangle(block))


def between(parts: Sequence[Scatter]) -> tuple[Floats, Floats]:
    """The grand mean, and a factor of the sums of squares and products between the parts."""
    sizes = np.array([part.weight for part in parts])
    offsets = np.array([part.mean - parts[0].mean for part in parts])
    shift = sizes @ offsets / sizes.sum()
    return parts[0].mean + shift, np.sqrt(sizes)[:, None] * (offsets - shift)


def merge(parts: Sequence[Scatter]) -> Scatter:
    mean, spread = between(parts)
    factor = triangle(np.vstack([*(part.factor for part in parts), spread]))
    return Scatter(sum(part.n for part in parts), sum(part.weight for part in parts), mean, factor)


@np.errstate(all="ignore")
def correlations(factor: Floats) -> Floats:
    unit = factor / np.sqrt(column_squares(factor))
    return np.clip(unit.T @ unit, -1, 1)
