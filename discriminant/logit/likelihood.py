"""The logistic likelihood and its maximum by Newton's method, with Firth's penalty if there is none."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from discriminant.basis import Basis
from discriminant.errors import DiscriminantError
from discriminant.frames import Floats, Integers
from discriminant.scatter import column_squares

# A step's *gain* is the fall in deviance that it promises. These limit the last step's, and Newton's method
# leaves far less after it.
PRECISE, ROUGH = 1e-14, 1e-4
# At a maximum the steps vanish. Under separation they keep moving some log odds by 1 or more, for no gain.
_LONG_STEP, _NO_GAIN = 0.1, 1e-9
_LITTLE_INFORMATION = 0.005  # of at most 0.25, in orthonormal coordinates
_MAX_PASSES = 500
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Point:
    """Some coordinates, with the likelihood there. `objective` is the deviance with any penalty."""

    coordinates: Floats
    deviance: float
    objective: float
    score: Floats
    information: Floats
    curvature: Floats  # what Newton's step divides the score by
    runaway: Floats | None = None  # a direction in which the likelihood rises without end

    @cached_property
    def is_extreme(self) -> bool:
        """Whether some combination of the estimates rests on rows whose chances are all near 0 or 1."""
        return bool(np.linalg.eigvalsh(self.information).min(initial=1) < _LITTLE_INFORMATION)

    @cached_property
    def covariance(self) -> Floats:
        return np.asarray(np.linalg.pinv(self.information, hermitian=True), float)


def row_terms(right: Floats) -> tuple[Floats, Floats]:
    """From the log odds of what happened in each row: −ln of its chance, and the chance of the opposite."""
    odds = np.abs(right)
    np.exp(np.negative(odds, out=odds), out=odds)  # of the less likely outcome, so they cannot overflow
    losses, misses = np.log1p(odds), np.maximum(odds, right <= 0)
    losses -= np.minimum(right, 0)
    odds += 1
    misses /= odds
    return losses, misses


@dataclass(frozen=True)
class Likelihood:
    """Of the last column of the basis's design."""

    basis: Basis
    penalised: bool = False

    @cached_property
    def outcomes(self) -> Floats:
        """0 or 1."""
        return self.basis.design.column(-1)

    @cached_property
    def signs(self) -> Floats:
        return 2 * self.outcomes - 1

    def of_rows(self, rows: slice | Integers) -> "Likelihood":
        return replace(self, basis=self.basis.on(self.basis.design.subset(rows)))

    def at(self, coordinates: Floats) -> Point:
        basis, signs = self.basis, self.signs

        def of_block(rows: slice, centred: Floats) -> tuple[float, Floats, Floats]:
            weights, block = basis.design.row_weights(rows), basis.whitened(centred)
            losses, misses = row_terms(signs[rows] * (block @ coordinates))
            score = (weights * signs[rows] * misses) @ block
            block *= np.sqrt(weights * misses * np.exp(-losses))[:, None]
            return 2 * float((weights * losses).sum()), score, block.T @ block

        deviance, score, information = basis.total(of_block)
        point = Point(coordinates, deviance, deviance, score, information, information)
        return self._with_penalty(point) if self.penalised else point

    def _with_penalty(self, point: Point) -> Point:
        """Firth's penalty acts as half an event and half a non-event in each row, times its leverage."""
        values, vectors = np.linalg.eigh(point.information)
        if values[0] <= 0:
            return replace(point, objective=np.inf)
        basis, root = self.basis, vectors / np.sqrt(values)

        def of_block(rows: slice, centred: Floats) -> tuple[Floats, Floats]:
            block = basis.whitened(centred)
            chances = expit(block @ point.coordinates)
            variances = chances * (1 - chances)
            leverages = basis.design.row_weights(rows) * variances * column_squares((block @ root).T)
            return (leverages * (0.5 - chances)) @ block, (block.T * (leverages * variances)) @ block

        score, curvature = basis.total(of_block)
        objective = point.deviance - float(np.log(values).sum())
        return replace(
            point, objective=objective, score=point.score + score, curvature=point.information + curvature
        )

    def maximum(self, *starts: Floats, free: Floats | None = None, precision: float = PRECISE) -> Point:
        """Climb from the best of the starts, along the orthonormal columns of `free` or in any direction."""
        free = np.eye(self.basis.size) if free is None else free
        # The penalty's curvature is approximate, so its steps converge only linearly.
        precision = min(precision, _NO_GAIN) if self.penalised else precision
        point, length = min(map(self.at, starts), key=lambda each: each.objective), 1.0
        for _ in range(_MAX_PASSES):
            step = free @ np.linalg.lstsq(free.T @ point.curvature @ free, point.score @ free)[0]
            gain = float(point.score @ step)
            is_long = not self.penalised and np.linalg.norm(step) > _LONG_STEP
            if is_long and gain < _NO_GAIN:
                return replace(point, runaway=step)
            if gain < precision and not is_long:
                last = point.coordinates + step
                return replace(point, coordinates=last, objective=point.objective - gain)
            trial = self.at(point.coordinates + length * step)
            if trial.objective <= point.objective + _ROUNDING * (1 + abs(point.objective)):
                point, length = trial, min(1.0, 4 * length)
            else:
                length /= 4
        if gain < ROUGH:  # a flat maximum
            return point
        raise DiscriminantError(
            "The logistic fit does not converge. Use fewer terms, or rescale extreme values."
        )
