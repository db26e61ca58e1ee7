"""A fitted equation applied to rows."""

from collections.abc import Iterator

import numpy as np

from discriminant.design import Design
from discriminant.frames import Floats
from discriminant.regression.model import LeastSquares
from discriminant.regression.refinement import Solution, refined
from discriminant.scatter import column_squares
from discriminant.significance import ratio

# Extended precision has no fast routines, so it is spent only where rows times columns² is below this.
_REFINED_WORK = 200_000


class Equation:
    """The estimates of a model as it stands. It works about the means, so large offsets cost no digits."""

    def __init__(self, model: LeastSquares, design: Design) -> None:
        self.columns = list(model.space.inside)
        self._response = model.response
        used = [*self.columns, model.response]
        solution = Solution(model.origin[used], model.slopes(), model.space.inverse, model.error_squares)
        if design.weights is None and len(design.rows) * len(used) ** 2 < _REFINED_WORK:
            solution = refined(solution, design.matrix(used, slice(None)), centred=model.intercept)
        origin, level = solution.origin[:-1], solution.origin[-1]
        self._origin, self._level = origin.astype(float), float(level)
        self.slopes, self._inverse = solution.slopes.astype(float), solution.inverse.astype(float)
        self._least_leverage = model.intercept / model.scatter.n
        self.estimates, unit_variances = self.slopes, column_squares(self._inverse.T)
        if model.intercept:
            at_zero = self._least_leverage + float(np.square(origin @ solution.inverse).sum())
            self.estimates = np.append(float(level - origin @ solution.slopes), self.slopes)
            unit_variances = np.append(at_zero, unit_variances)
        self.std_errors = np.sqrt(ratio(solution.error_squares, model.error_df) * unit_variances)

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
        residuals: Floats = design.column(self._response) - self._level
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
