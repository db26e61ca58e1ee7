"""Effect sizes under a sampling design, with the intervals of R's survey package."""

import numpy as np

from guha.rules.linearised import LEAST_FREEDOM, ROUNDING, Linearised
from guha.rules.significance import ratio
from guha.tables import Floats

_GROUP = slice(1)


def share_effects(sides: Linearised, alpha: float) -> dict[str, Floats]:
    """Korn and Graubard's interval for the confidence, and the odds ratio with Wald's."""
    from scipy.special import betaincinv

    share, error = _group_mean(sides)
    share, respondents = share.clip(0, 1), sides.respondents[0, 0]
    shrinking = _t(respondents - 1, alpha) / _t(sides.freedom_of(_GROUP), alpha)
    # Where all or none have the outcome, the weights alone say how many independent rows the group is worth.
    by_weights = ratio(sides.weights[0, 0] ** 2, sides.squared_weights[0, 0])
    size = np.where(error > 0, ratio(share * (1 - share), error**2), by_weights) * shrinking**2
    with_it, without = size * share, size * (1 - share)
    return {
        "confidence_std_error": np.where(np.isnan(size), np.nan, error),
        "confidence_low": np.where(with_it == 0, 0, betaincinv(with_it, without + 1, alpha / 2)),
        "confidence_high": np.where(without == 0, 1, betaincinv(with_it + 1, without, 1 - alpha / 2)),
        **odds_ratios(sides, alpha),
    }


def odds_ratios(sides: Linearised, alpha: float, name: str = "odds_ratio") -> dict[str, Floats]:
    """Mantel and Haenszel's over the layers, from weighted cells. With an empty cell it has no interval."""
    a, c = sides.sums
    without = sides.weights - (a, c)
    b, d = without * (without > ROUNDING * sides.whole)  # an empty cell has to be exactly 0
    a_share, b_share, c_share, d_share = ratio(np.array([a, b, c, d]), sides.whole)
    above, below = (a * d_share).sum(axis=0), (b * c_share).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = above / below
        # How a row of each cell changes the logarithms of those two sums.
        common = b_share * c_share / below - a_share * d_share / above
        with_it = np.array([d_share / above, -b_share / below]) + common
        without = np.array([-c_share / below, a_share / above]) + common
        error = np.sqrt(sides.variance(without, with_it - without))
        factor = np.exp(_t(sides.freedom, alpha) * error)
        return {name: odds, f"{name}_low": odds / factor, f"{name}_high": odds * factor}


def mean_effects(sides: Linearised, alpha: float) -> dict[str, Floats]:
    mean, error = _group_mean(sides)
    margin = _t(sides.freedom_of(_GROUP), alpha) * error
    return {
        "mean_std_error": np.where(np.isnan(margin), np.nan, error),
        "mean_low": mean - margin,
        "mean_high": mean + margin,
        **mean_differences(sides, alpha),
    }


def mean_differences(sides: Linearised, alpha: float, name: str = "difference") -> dict[str, Floats]:
    """The group's coefficient in a weighted regression on the group and the layers."""
    contrasts = sides.contrasts
    squares = (contrasts**2 * sides.weights).sum(axis=(0, 1))
    slopes = contrasts / np.where(squares > 0, squares, np.nan)
    estimate = (slopes * sides.sums).sum(axis=(0, 1))
    fitted = sides.overall_mean + estimate * contrasts
    margin = _t(sides.freedom, alpha) * np.sqrt(sides.variance(-slopes * fitted, slopes))
    return {name: estimate, f"{name}_low": estimate - margin, f"{name}_high": estimate + margin}


def _group_mean(sides: Linearised) -> tuple[Floats, Floats]:
    """With its standard error."""
    weights = sides.weights
    slopes = np.array([ratio(np.ones_like(weights[0]), weights[0]), 0 * weights[1]])
    error = np.sqrt(sides.variance(-slopes * sides.means, slopes))
    return np.where(weights[0, 0] > 0, sides.means[0, 0] + sides.origin, np.nan), error


def _t(freedom: Floats, alpha: float) -> Floats:
    """The two-sided quantile, or NaN with too few degrees of freedom."""
    from scipy.special import stdtrit

    distinct, places = np.unique(freedom, return_inverse=True)
    quantiles: Floats = stdtrit(np.where(distinct >= LEAST_FREEDOM, distinct, np.nan), 1 - alpha / 2)[places]
    return quantiles
