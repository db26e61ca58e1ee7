"""Tests that neighbouring residuals are independent."""

from collections.abc import Iterable
from math import nan

import numpy as np

from discriminant.design import Design
from discriminant.frames import Floats
from discriminant.regression.equation import Equation
from discriminant.regression.model import LeastSquares
from discriminant.significance import Significance, ratio, z_test

# The exact distribution needs the eigenvalues of an n × n matrix.
EXACT_ROWS = 500


def count_runs(residuals: Floats) -> int:
    return 1 + int(np.count_nonzero(np.diff(residuals >= 0)))


def runs_test(residuals: Floats) -> Significance:
    """Wald and Wolfowitz's z for the runs of equal sign, without a continuity correction."""
    n, above = len(residuals), int(np.count_nonzero(residuals >= 0))
    pairs = 2 * above * (n - above)
    variance = pairs * (pairs - n) / (n * n * (n - 1))
    return z_test(ratio(count_runs(residuals) - 1 - pairs / n, variance**0.5))


def durbin_watson(residuals: Floats) -> float:
    return ratio(np.square(np.diff(residuals)).sum(), np.square(residuals).sum())


def durbin_watson_p(statistic: float, model: LeastSquares, equation: Equation, design: Design) -> float:
    """The two-sided p-value given the predictors: exact for few rows, else from a normal distribution."""
    n, df = model.scatter.n, model.error_df
    if df < 2 or np.isnan(statistic):
        return nan
    blocks = (block for _, block in equation.basis(design))
    if n > EXACT_ROWS:
        mean = (2 * (n - 1) - _roughness(blocks)) / df
        return z_test((statistic - mean) * np.sqrt(df + 2) / 2).p
    columns = np.column_stack([np.ones((n, int(model.intercept))), np.vstack(list(blocks))])
    steps = np.diff(np.linalg.qr(columns, mode="complete").Q[:, n - df :], axis=0)
    weights = np.linalg.eigvalsh(steps.T @ steps) - statistic
    tail = _chance_negative(weights if weights.sum() > 0 else -weights)
    return 2 * min(tail, 1 - tail)


def _roughness(blocks: Iterable[Floats]) -> float:
    """The sum of the squared differences between neighbouring rows."""
    total, last = 0.0, None
    for block in blocks:
        steps = block[1:] - block[:-1]
        total += np.einsum("ij,ij->", steps, steps) + (
            0 if last is None else np.square(block[0] - last).sum()
        )
        last = block[-1]
    return total


def _chance_negative(weights: Floats) -> float:
    """P(Σ w z² < 0) for independent standard normal z, by inverting the moment generating function.

    The path of integration runs through the saddle point, so even a tiny tail keeps its digits.
    """
    if weights.min() >= 0:
        return 0.0

    candidates = np.linspace(0, -0.5 / weights.min(), 202)[1:-1]
    log_sizes = -np.log1p(2 * np.outer(candidates, weights)).sum(axis=1) / 2 - np.log(candidates)
    saddle = candidates[log_sizes.argmin()]
    # At saddle · (1 + it), each factor of the integrand is its value at the saddle times 1 + it · slope.
    slopes = 2 * saddle * weights / (1 + 2 * saddle * weights)
    # With t = eᵘ the integrand dies off at both ends, where the trapezoid rule converges fast.
    step = 0.05
    heights = np.exp(np.arange(-32, 32, step))
    tangents = np.outer(heights, slopes)
    sizes = np.exp(log_sizes.min() - np.log1p(tangents**2).sum(axis=1) / 4 - np.log1p(heights**2) / 2)
    angles = np.arctan(tangents).sum(axis=1) / 2 + np.arctan(heights)
    return float((sizes * np.cos(angles) * heights).sum() * saddle * step / np.pi)
