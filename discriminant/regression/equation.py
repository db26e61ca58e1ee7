"""A fitted equation applied to rows."""

from collections.abc import Iterator

import numpy as np

from discriminant.design import Design
from discriminant.frames import Floats
from discriminant.regression.model import LeastSquares
from discriminant.scatter import column_squares


class Equation:
    """The estimates of a model as it stands. It works about the means, so large offsets cost no digits."""

    def __init__(self, model: LeastSquares) -> None:
        self.columns = list(model.space.inside)
        self.slopes = model.slopes()
        self._response = model.response
        self._origin = model.origin[self.columns]
        self._level = model.origin[model.response]
        self._inverse = model.space.inverse
        self._least_leverage = model.intercept / model.scatter.n
        # The estimates, the intercept first, and their variances for an error variance of 1.
        self.estimates, self.unit_variances = self.slopes, column_squares(self._inverse.T)
        if model.intercept:
            at_zero = self._least_leverage + np.square(self._origin @ self._inverse).sum()
            self.estimates = np.append(self._level - self._origin @ self.slopes, self.slopes)
            self.unit_variances = np.append(at_zero, self.unit_variances)

    def _centred(self, design: Design) -> Iterator[tuple[slice, Floats]]:
        for rows, block in design.blocks(self.columns):
            block -= self._origin
            yield rows, block

    def _departures(self, design: Design) -> Floats:
        departures = np.empty(len(design.rows))
        for rows, block in self._centred(design):
            departures[rows] = block @ self.slopes
        return departures

    def fitted(self, design: Design) -> Floats:
        fitted: Floats = self._level + self._departures(design)
        return fitted

    def residuals(self, design: Design) -> Floats:
        residuals: Floats = design.matrix([self._response], slice(None))[:, 0] - self._level
        return residuals - self._departures(design)

    def basis(self, design: Design) -> Iterator[tuple[slice, Floats]]:
        """The rows in the coordinates that make the fitted columns orthonormal, without the intercept."""
        for rows, block in self._centred(design):
            yield rows, block @ self._inverse

    def leverages(self, design: Design) -> Floats:
        """xᵀ(XᵀX)⁻¹x for each row."""
        leverages = np.empty(len(design.rows))
        for rows, block in self.basis(design):
            leverages[rows] = self._least_leverage + column_squares(block.T)
        return leverages
