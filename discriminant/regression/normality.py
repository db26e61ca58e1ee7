"""Tests that residuals are normal."""

from typing import Any

import numpy as np
from scipy import special

from discriminant.frames import Floats
from discriminant.significance import UNDEFINED, Significance, chi_square_test

SHAPIRO_WILK_ROWS = range(3, 5001)  # where its p-value is accurate


def normal_scores(ranks: Any, n: int) -> Floats:
    """Blom's expected normal values for ranks counted from 1."""
    scores: Floats = special.ndtri((ranks - 3 / 8) / (n + 1 / 4))
    return scores


def shapiro_wilk(residuals: Floats) -> Significance:
    if len(residuals) not in SHAPIRO_WILK_ROWS or not np.ptp(residuals) > 0:
        return UNDEFINED
    from scipy.stats import shapiro  # slow to import

    statistic, p = shapiro(residuals)
    return Significance(float(statistic), p=float(p))


@np.errstate(all="ignore")
def jarque_bera(residuals: Floats) -> Significance:
    z = (residuals - residuals.mean()) / residuals.std()
    squares = z * z
    skewness, kurtosis = np.mean(squares * z), np.mean(squares * squares)
    return chi_square_test(len(z) / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4), 2)
