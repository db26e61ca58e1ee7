"""The cross-validation of a logistic regression."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigvalsh

from discriminant.frames import Floats, Integers
from discriminant.logit.model import Logit
from discriminant.logit.neighbours import Neighbour, maxima
from discriminant.logit.solution import Solution
from discriminant.terms import Candidates, Choice

# A fold may hold most of the information on some column, which in the other folds is then constant or
# separates the outcomes. Above this share, the fold gets a fit of its own.
_MOST_IN_A_FOLD = 0.6


def cross_validated(candidates: Candidates, choice: Choice, whole: Solution, folds: Integers) -> Floats:
    """Each row's log odds by a model whose terms were selected, and weighed, on the other folds alone."""
    design, count = candidates.design, folds.max() + 1
    keeps_terms = choice.method == "enter" and whole.is_regular and whole.basis.size > 0
    log_odds = _with_the_same_terms(whole, folds) if keeps_terms else np.full(len(folds), np.nan)
    for fold in np.flatnonzero(np.bincount(folds, np.isnan(log_odds), count)):
        is_held_out = folds == fold
        # A weight of 0 leaves a row out without a copy of the others.
        training = replace(design, weights=~is_held_out * design.row_weights())
        model = Logit(training, candidates.intercept, candidates.sampling, whole, choice.thresholds)
        choice.within(model.space, candidates.terms).apply(model, candidates)
        log_odds[is_held_out] = model.solution.log_odds(design.subset(np.flatnonzero(is_held_out)))
    return log_odds


def _with_the_same_terms(whole: Solution, folds: Integers) -> Floats:
    """The log odds from all folds fitted together, with NaN in any fold that needs a fit of its own."""
    basis, count = whole.basis, folds.max() + 1
    found = maxima(whole.likelihood, (_without(whole, folds, fold) for fold in range(count)), folds)
    coordinates = [maximum.coordinates if maximum else np.full(basis.size, np.nan) for maximum in found]
    slopes = coordinates @ basis.whitening.T
    return np.concatenate(
        [np.einsum("ij,ij->i", block, slopes[folds[rows]]) for rows, block in basis.centred_blocks()]
    )


def _without(whole: Solution, folds: Integers, fold: int) -> Neighbour | None:
    """One step of Newton's method on the other folds, whose sums are the whole's less this one's."""
    point = whole.point
    own = whole.likelihood.of_rows(np.flatnonzero(folds == fold)).at(point.coordinates)
    if eigvalsh(own.information, point.information)[-1] > _MOST_IN_A_FOLD:
        return None
    covariance = np.asarray(np.linalg.inv(point.information - own.information), float)
    step = covariance @ -own.score  # the whole's score is zero
    return Neighbour(point.coordinates + step, covariance, float(-own.score @ step), fold)
