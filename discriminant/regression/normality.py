"""Tests that residuals are normal."""

from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from discriminant.frames import Floats
from discriminant.significance import UNDEFINED, Significance, chi_square_test

# The range of Royston's approximation (Applied Statistics algorithm R94), and its polynomials.
SHAPIRO_WILK_ROWS = range(3, 5001)
_END_WEIGHTS = (
    (0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)
_SMALL_BOUND = (-2.273, 0.459)
_SMALL_MEAN = (0.544, -0.39978, 0.025054, -6.714e-4)
_SMALL_LOG_DEVIATION = (1.3822, -0.77857, 0.062767, -0.0020322)
_LARGE_MEAN = (-1.5861, -0.31082, -0.083751, 0.0038915)
_LARGE_LOG_DEVIATION = (-0.4803, -0.082676, 0.0030302)


def normal_scores(ranks: Any, n: int) -> Floats:
    """Blom's expected normal values for ranks counted from 1."""
    scores: Floats = special.ndtri((ranks - 3 / 8) / (n + 1 / 4))
    return scores


@np.errstate(all="ignore")
def shapiro_wilk(residuals: Floats) -> Significance:
    """SciPy has this test too, but with rougher normal scores, and `scipy.stats` takes a second to import."""
    n = len(residuals)
    if n not in SHAPIRO_WILK_ROWS:
        return UNDEFINED
    w = min(float(np.corrcoef(_weights(n), np.sort(residuals))[0, 1] ** 2), 1.0)
    if n == 3:
        return Significance(w, p=max(float(6 / np.pi * np.arcsin(np.sqrt(w)) - 2), 0.0))
    gap = np.log1p(-w)
    if n <= 11:
        gap = -np.log(max(polyval(n, _SMALL_BOUND) - gap, 0))
        z = (gap - polyval(n, _SMALL_MEAN)) / np.exp(polyval(n, _SMALL_LOG_DEVIATION))
    else:
        z = (gap - polyval(np.log(n), _LARGE_MEAN)) / np.exp(polyval(np.log(n), _LARGE_LOG_DEVIATION))
    return Significance(w, p=float(special.ndtr(-z)))


def _weights(n: int) -> Floats:
    scores = normal_scores(np.arange(1, n + 1), n)
    if n == 3:
        return scores
    count = 2 if n > 5 else 1
    corrections = [polyval(n**-0.5, polynomial) for polynomial in _END_WEIGHTS[:count]]
    ends = scores[:count] / np.linalg.norm(scores) - corrections
    middle = scores[count:-count]
    return np.concatenate([ends, middle * np.sqrt((1 - 2 * ends @ ends) / (middle @ middle)), -ends[::-1]])


@np.errstate(all="ignore")
def jarque_bera(residuals: Floats) -> Significance:
    z = (residuals - residuals.mean()) / residuals.std()
    squares = z * z
    skewness, kurtosis = np.mean(squares * z), np.mean(squares * squares)
    return chi_square_test(len(z) / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4), 2)
