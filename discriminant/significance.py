"""Test statistics with their upper tails."""

from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np
from scipy import special

from discriminant.errors import DiscriminantError


@dataclass(frozen=True)
class Significance:
    """A test's result. What the test lacks, or the data leave undefined, is NaN."""

    statistic: float = nan
    df1: float = nan
    df2: float = nan
    p: float = nan


UNDEFINED = Significance()


def f_tail(f: Any, df1: Any, df2: Any) -> Any:
    """With an infinite df2, F is a chi-square divided by df1."""
    return np.where(np.isinf(df2), special.chdtrc(df1, f * df1), special.fdtrc(df1, df2, f))


def critical_t(df: float, alpha: float) -> float:
    """The multiple of a standard error that gives a 1 − alpha interval. `df` may be infinite."""
    return float(-special.stdtrit(df, alpha / 2))


def f_test(statistic: float, df1: float, df2: float) -> Significance:
    return Significance(float(statistic), float(df1), float(df2), float(special.fdtrc(df1, df2, statistic)))


def chi_square_test(statistic: float, df: float) -> Significance:
    return Significance(float(statistic), float(df), p=float(special.chdtrc(df, max(statistic, 0))))


def z_test(statistic: float) -> Significance:
    return Significance(float(statistic), p=float(2 * special.ndtr(-abs(statistic))))


@np.errstate(all="ignore")
def ratio(numerator: float, denominator: float) -> float:
    """A quotient that is infinite or NaN where Python's would raise."""
    return float(np.divide(numerator, denominator))


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise DiscriminantError(f"alpha must lie between 0 and 1, not {alpha!r}.")
