"""Effect sizes of four-fold tables and of sums, with their intervals."""

from statistics import NormalDist

import numpy as np

from guha.rules.significance import mean_gaps
from guha.tables import Floats, FourFold, Sums


def effects(tables: FourFold, alpha: float) -> dict[str, Floats]:
    """Wilson's interval for the confidence, and the odds ratio with Woolf's. Each covers 1 − alpha."""
    z = _two_sided(alpha)
    a, b, c, d, r = tables.a, tables.b, tables.c, tables.d, tables.r
    with np.errstate(divide="ignore", invalid="ignore"):
        centre, margin = (a + z * z / 2) / (r + z * z), z * np.sqrt(a * b / r + z * z / 4) / (r + z * z)
        ratio = a * d / (b * c)
        # Half a case in each cell gives a table with an empty cell one finite limit.
        cells = np.array([a, b, c, d]) + 0.5 * (a * b * c * d == 0)
        low, high = _log_normal(cells[0] * cells[3] / (cells[1] * cells[2]), (1 / cells).sum(axis=0), z)
    return {
        "confidence_low": np.clip(centre - margin, 0, 1),
        "confidence_high": np.clip(centre + margin, 0, 1),
        "odds_ratio": ratio,
        "odds_ratio_low": np.minimum(low, ratio),
        "odds_ratio_high": np.maximum(high, ratio),
    }


def adjusted_effects(layers: FourFold, alpha: float) -> dict[str, Floats]:
    """Mantel and Haenszel's odds ratio over tables [layer, rule], with Robins' interval."""
    n = np.maximum(layers.n, 1)
    agreeing, disagreeing = layers.a * layers.d / n, layers.b * layers.c / n
    on_diagonal = (layers.a + layers.d) / n
    above, below = agreeing.sum(axis=0), disagreeing.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = on_diagonal / above + (1 - on_diagonal) / below
        variance = (shares * (agreeing / above + disagreeing / below)).sum(axis=0) / 2
        ratio = above / below
        low, high = _log_normal(ratio, variance, _two_sided(alpha))
    return {"adjusted_odds_ratio": ratio, "adjusted_odds_ratio_low": low, "adjusted_odds_ratio_high": high}


def differences(layers: Sums, alpha: float, name: str = "difference") -> dict[str, Floats]:
    """The group's mean less the rest's, over sums [layer, rule], with Welch's interval.

    Layers are weighted as in a regression on the group and the layers. A side with one case takes its
    layer's variance.
    """
    from scipy.special import stdtrit

    everyone = layers.n + layers.rest_n
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = np.nan_to_num(layers.n * layers.rest_n / everyone)
        weights /= weights.sum(axis=0)
        gaps = mean_gaps(layers)
        common = (layers.squares + layers.rest_squares + gaps**2 * layers.n * layers.rest_n / everyone) / (
            everyone - 1
        )
        sizes, squares = np.array([layers.n, layers.rest_n]), np.array([layers.squares, layers.rest_squares])
        parts = np.nan_to_num(
            weights**2 * np.where(sizes > 1, squares / (sizes - 1), common) / sizes, posinf=0
        )
        variance = parts.sum(axis=(0, 1))
        freedom = variance**2 / (parts**2 / np.maximum(sizes - 1, 1)).sum(axis=(0, 1))
        estimate, margin = (weights * gaps).sum(axis=0), stdtrit(freedom, 1 - alpha / 2) * np.sqrt(variance)
    return {name: estimate, f"{name}_low": estimate - margin, f"{name}_high": estimate + margin}


def _two_sided(alpha: float) -> float:
    return -NormalDist().inv_cdf(alpha / 2)


def _log_normal(ratio: Floats, log_variance: Floats, z: float) -> tuple[Floats, Floats]:
    factor = np.exp(z * np.sqrt(log_variance))
    return ratio / factor, ratio * factor
