"""Rows summarised by their count, their mean and a triangular factor of their sums of squares.

Everything but the casewise results follows from these, so a fit reads its rows once. The factor
comes from Householder QR: forming XᵀX would square the condition number.
"""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np
from scipy.linalg.lapack import dgeqrt
from threadpoolctl import ThreadpoolController

from discriminant.frames import Floats

_PANEL, _TALL = 16, 256
_thread_pools = cache(ThreadpoolController)


def triangle(matrix: Floats) -> Floats:
    """The R of a QR decomposition. The matrix may be overwritten."""
    if not matrix.size:
        return matrix[:0]
    # On a tall, narrow block more threads gain nothing, and on a busy machine they wait for each other.
    is_tall = len(matrix) >= _TALL > matrix.shape[1]
    with _thread_pools().limit(limits=1, user_api="blas") if is_tall else nullcontext():
        packed, _, _ = dgeqrt(min(_PANEL, *matrix.shape), matrix, overwrite_a=True)
    factor: Floats = np.triu(packed[: matrix.shape[1]])
    return factor


def column_squares(matrix: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->j", matrix, matrix)
    return squares


@dataclass(frozen=True)
class Scatter:
    """`factor.T @ factor` is the matrix of sums of squares and products about `mean`."""

    n: int
    mean: Floats
    factor: Floats

    @property
    def squares(self) -> Floats:
        return column_squares(self.factor)

    @property
    def deviations(self) -> Floats:
        return np.sqrt(self.squares / (self.n - 1))

    @property
    def noise(self) -> Floats:
        """For each column, the length that rounding may leave of a residual that is truly zero."""
        length = np.sqrt(self.squares)
        stored, computed = np.hypot(length, self.mean * np.sqrt(self.n)), length
        noise: Floats = np.finfo(float).eps * (2 * stored + 64 * computed)
        return noise

    def about_origin(self) -> Floats:
        """The factor of the uncentred sums of squares and products."""
        return triangle(np.vstack([self.factor, np.sqrt(self.n) * self.mean]))


def summarise(blocks: Iterable[Floats]) -> Scatter:
    """The scatter of all the blocks' rows. The blocks are overwritten."""
    return reduce(lambda whole, part: merge([whole, part]), map(_summarise_block, blocks))


def _summarise_block(block: Floats) -> Scatter:
    # The second centring removes the first one's rounding, so a constant column becomes exactly zero.
    mean = block.mean(axis=0)
    block -= mean
    correction = block.mean(axis=0)
    block -= correction
    return Scatter(len(block), mean + correction, triangle(block))


def between(parts: Sequence[Scatter]) -> tuple[Floats, Floats]:
    """The grand mean, and a factor of the sums of squares and products between the parts."""
    sizes = np.array([part.n for part in parts])
    offsets = np.array([part.mean - parts[0].mean for part in parts])
    shift = sizes @ offsets / sizes.sum()
    return parts[0].mean + shift, np.sqrt(sizes)[:, None] * (offsets - shift)


def merge(parts: Sequence[Scatter]) -> Scatter:
    mean, spread = between(parts)
    factor = triangle(np.vstack([*(part.factor for part in parts), spread]))
    return Scatter(sum(part.n for part in parts), mean, factor)


@np.errstate(all="ignore")
def correlations(factor: Floats) -> Floats:
    unit = factor / np.sqrt(column_squares(factor))
    return np.clip(unit.T @ unit, -1, 1)
