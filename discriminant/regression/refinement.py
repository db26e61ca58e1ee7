"""One step of iterative refinement, in `longdouble`.

On Windows and Apple silicon that is a plain double, so the step gains little there.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from discriminant.frames import Floats

Reals = NDArray[np.floating[Any]]


class Solution(NamedTuple):
    origin: Reals  # of the columns, then of the response
    slopes: Reals
    inverse: Reals  # makes the columns orthonormal about the origin
    error_squares: float


def refined(solution: Solution, rows: Floats, *, centred: bool) -> Solution:
    """A more accurate solution for `rows`, whose last column is the response. An exact fit stays exact."""
    wide = rows.astype(np.longdouble)
    origin = solution.origin.astype(np.longdouble)
    wide -= origin
    if centred:
        shift = wide.mean(axis=0)
        wide -= shift
        origin += shift
    columns, response = wide[:, :-1], wide[:, -1]
    basis = columns @ solution.inverse
    # Newton's step towards an orthonormal basis. It is nearly one already, so its products lose nothing.
    correction = (3 * np.eye(basis.shape[1]) - basis.T @ basis) / 2
    inverse = solution.inverse @ correction
    slopes = solution.slopes + inverse @ ((response - columns @ solution.slopes) @ basis @ correction)
    residuals = response - columns @ slopes
    return Solution(origin, slopes, inverse, solution.error_squares and float(residuals @ residuals))
