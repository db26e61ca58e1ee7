"""Adding rules to a linear model, one at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression, Ridge

from guha.estimators.search import GroupSearch
from guha.language.cedent import Cedents, CedentSpace, Part
from guha.language.roles import ANTECEDENT
from guha.tables import Floats

_RIDGE = 2.0
# Residuals are rounded to this share of the largest, so that equal ones tie whatever the order of summing.
_RESOLUTION = 2.0**-24


class Fit(NamedTuple):
    """A score for each column of `coefficients`: one, or for three classes and more, one for each."""

    intercepts: Floats
    coefficients: Floats  # [rule, score]
    residuals: Floats  # [row, score]


Fitter = Callable[[Floats, np.ndarray, Floats], Fit]  # from indicators [row, rule], outcomes and weights


def least_squares(indicators: Floats, values: Floats, weights: Floats) -> Fit:
    if indicators.size:
        model = Ridge(_RIDGE).fit(indicators, values, weights)
        intercept, coefficients = model.intercept_, model.coef_
    else:
        intercept, coefficients = np.average(values, weights=weights), np.empty(0)
    residuals = values - intercept - indicators @ coefficients
    return Fit(np.array([intercept]), coefficients[:, None], residuals[:, None])


def logistic(indicators: Floats, classes: np.ndarray, weights: Floats) -> Fit:
    """The classes are numbered from 0, and each occurs."""
    shares = np.bincount(classes, weights)
    scored = slice(int(len(shares) == 2), None)  # of two classes, the first has the score 0
    if indicators.size:
        model = LogisticRegression(C=1 / _RIDGE, solver="newton-cholesky", tol=1e-8)
        model.fit(indicators, classes, weights)
        intercepts, coefficients = model.intercept_, model.coef_.T
    else:
        intercepts = np.log(shares / shares[0])[scored]
        coefficients = np.empty((0, len(intercepts)))
    residuals = np.eye(len(shares))[classes] - probabilities(intercepts + indicators @ coefficients)
    return Fit(intercepts, coefficients, residuals[:, scored])


def probabilities(scores: Floats) -> Floats:
    chances: Floats = softmax(scores, axis=1) if scores.shape[1] > 1 else expit(scores * [-1, 1])
    return chances


def add_rules(
    search: GroupSearch, fitter: Fitter, outcomes: np.ndarray, weights: Floats, most: int
) -> tuple[Cedents, Fit]:
    """Each round adds the group that best explains the residuals of any score, and refits the model."""
    indicators, chosen = np.empty((len(weights), 0)), list[Cedents]()
    fit = fitter(indicators, outcomes, weights)
    scale = np.abs(fit.residuals).max() * _RESOLUTION
    while len(chosen) < most and scale > 0:
        rounded = (np.round(_unexplained(indicators, each, weights) / scale) for each in fit.residuals.T)
        groups = (search.best(residuals) for residuals in rounded if residuals.any())
        if not (best := max(filter(None, groups), key=lambda group: group.gain, default=None)):
            break
        chosen.append(best.cedent)
        indicators = np.column_stack([indicators, search.rows(best.cedent)])
        fit = fitter(indicators, outcomes, weights)
    return _in_one_space(chosen), fit


def _in_one_space(cedents: list[Cedents]) -> Cedents:
    """Conjunctions, each from a space of just its own literals."""
    literals = tuple(literal for each in cedents for literal in each.space.literals)
    sizes = np.array([len(each.space.literals) for each in cedents], np.int32)[:, None]
    places = np.arange(most := sizes.max(initial=1))
    ids = np.where(places < sizes, sizes.cumsum(axis=0) - sizes + places + 1, 0).astype(np.int32)
    return Cedents.of(CedentSpace(ANTECEDENT, literals, (Part(0, int(most), False),), 1, int(most)), ids)


def _unexplained(indicators: Floats, residuals: Floats, weights: Floats) -> Floats:
    """The ridge leaves some residual in the model's own groups, which must not be found again."""
    terms, roots = np.column_stack([np.ones(len(weights)), indicators]), np.sqrt(weights)
    rest: Floats = residuals - terms @ np.linalg.lstsq(terms * roots[:, None], residuals * roots)[0]
    return rest
