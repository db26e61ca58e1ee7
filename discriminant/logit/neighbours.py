"""Models close to a fitted one, as without a term or without a fold, all fitted in the same few passes.

Each keeps the curvature that it starts with, so a pass takes no product of two columns. A model whose steps
do not then shrink quickly is given up, and is left to Newton's method.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from discriminant.frames import Floats, Integers
from discriminant.logit.likelihood import Likelihood, row_terms

_LEAST_SHRINKING = 10  # of the gain, from one step to the next
_ACCURACY = 1e-7  # of a deviance, as a share of the model's `distance`
_ROUNDING = 1e-18
_MOST_AT_ONCE, _CELLS_AT_ONCE = 64, 1 << 22


class Neighbour(NamedTuple):
    start: Floats
    covariance: Floats  # times the score, this gives a step
    distance: float  # of its start from the fitted model, as a χ²
    fold: int = -1  # whose rows it leaves out


class Maximum(NamedTuple):
    coordinates: Floats
    deviance: float


def maxima(
    likelihood: Likelihood, neighbours: Iterable[Neighbour | None], folds: Integers | None = None
) -> Iterator[Maximum | None]:
    """The maximum of each neighbour in turn. It is None for one that is missing or was given up."""
    remaining, size = iter(neighbours), likelihood.basis.size
    at_once = min(max(_CELLS_AT_ONCE // (size + 1) ** 2, 1), _MOST_AT_ONCE)
    while some := list(islice(remaining, at_once)):
        found = iter(_climb(likelihood, list(filter(None, some)), folds))
        yield from (each and next(found) for each in some)


def _climb(
    likelihood: Likelihood, neighbours: Sequence[Neighbour], folds: Integers | None
) -> list[Maximum | None]:
    found: list[Maximum | None] = [None] * len(neighbours)
    points = np.array([each.start for each in neighbours])
    left_out = np.array([each.fold for each in neighbours])
    gains, climbing = np.full(len(neighbours), np.inf), list(range(len(neighbours)))
    while climbing:
        measured = _measure(likelihood, points[climbing], left_out[climbing], folds)
        for place, deviance, score in zip(list(climbing), *measured, strict=True):
            step = neighbours[place].covariance @ score
            points[place] += step
            gain = abs(float(score @ step))
            # The root of this ratio is the share by which the curvature, and so the gain, is wrong.
            ratio = gain / gains[place] if np.isfinite(gains[place]) else 1
            if gain * ratio**0.5 < _ACCURACY * neighbours[place].distance + _ROUNDING:
                found[place] = Maximum(points[place], deviance - gain)
            if found[place] or not gain * _LEAST_SHRINKING < gains[place]:
                climbing.remove(place)
            gains[place] = gain
    return found


def _measure(
    likelihood: Likelihood, points: Floats, left_out: Integers, folds: Integers | None
) -> tuple[Floats, Floats]:
    """The deviance and the score at each point."""
    basis, signs = likelihood.basis, likelihood.signs
    slopes = points @ basis.whitening.T

    def of_block(rows: slice, block: Floats) -> tuple[Floats, Floats]:
        weights = basis.design.row_weights(rows)
        block *= signs[rows, None]
        losses, misses = row_terms(slopes @ block.T)
        if folds is not None:
            is_counted = folds[rows] != left_out[:, None]
            losses *= is_counted
            misses *= is_counted
        misses *= weights
        return 2 * (losses @ weights), misses @ block

    deviances, scores = basis.total(of_block)
    return deviances, scores @ basis.whitening
