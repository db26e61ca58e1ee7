"""A factor kept triangular in a changing set of columns: the one engine of entry and selection."""

from collections.abc import Iterable, Sequence
from copy import deepcopy

import numpy as np
from scipy.linalg.lapack import dtrtri

from discriminant.errors import DiscriminantError
from discriminant.frames import Flags, Floats
from discriminant.scatter import column_squares, triangle


def check_tolerance(tolerance: float) -> None:
    if not 0 <= tolerance < 1:
        raise DiscriminantError(f"tolerance must be at least 0 and below 1, not {tolerance!r}.")


class Subspace:
    """The span of the columns `inside`, and what it leaves unexplained of the others.

    Reflections keep `rotated[:size, inside]` upper triangular, so the rows below it are residuals.
    No step touches the data's rows. `capacity` is the most columns that those rows can support.
    """

    def __init__(self, factor: Floats, noise: Floats, capacity: int) -> None:
        self.rotated = np.array(factor, order="C")
        self.noise = noise
        self.squares = column_squares(factor)
        self.capacity = min(capacity, *factor.shape)
        self.inside: list[int] = []
        self._inverse = np.zeros((self.capacity, self.capacity))

    @property
    def size(self) -> int:
        return len(self.inside)

    @property
    def inverse(self) -> Floats:
        """The inverse of the triangle. Times the data's columns, it gives orthonormal ones."""
        return self._inverse[: self.size, : self.size]

    @property
    def explained(self) -> Floats:
        return self.rotated[: self.size]

    @property
    def residuals(self) -> Floats:
        return self.rotated[self.size :]

    def add(self, columns: Iterable[int]) -> None:
        for column in columns:
            size = self.size
            _reflect(self.residuals, column)
            pivot = self.rotated[size, column]
            self._inverse[:size, size] = -(self.inverse @ self.explained[:, column]) / pivot
            self._inverse[size, size] = 1 / pivot
            self.inside.append(column)

    def remove(self, columns: Sequence[int]) -> None:
        first = min(self.places(columns))
        later = [column for column in self.inside[first:] if column not in columns]
        del self.inside[first:]
        self.add(later)

    def admit(self, columns: Iterable[int], tolerance: float) -> list[int]:
        """Add, in order, each column that passes the tolerance limit. Returns those that do not."""
        rejected, columns = [], list(columns)
        if not self.inside and self._admit_all(columns, tolerance):
            return []
        for column in columns:
            if self.admissible([column], tolerance)[0]:
                self.add([column])
            else:
                rejected.append(column)
        return rejected

    @np.errstate(all="ignore")
    def _admit_all(self, columns: list[int], tolerance: float) -> bool:
        """Take the leading triangle at once, if all its columns pass by a wide margin."""
        size = len(columns)
        corner = self.rotated[:, :size]
        if not 0 < size <= self.capacity or columns != list(range(size)) or np.tril(corner, -1).any():
            return False
        inverse, is_singular = dtrtri(corner[:size])
        unique = 1 / column_squares(inverse.T)
        # A bound on `rounding` for any of the columns, as a share of what is left of it.
        rounding = size * np.square(self.noise[:size] / np.sqrt(unique)).sum()
        if is_singular or not (rounding < 1 and (unique > 2 * tolerance * self.squares[:size]).all()):
            return False
        self._inverse[:size, :size], self.inside = inverse, columns
        return True

    def places(self, columns: Iterable[int]) -> list[int]:
        return [self.inside.index(column) for column in columns]

    def is_constant(self, column: int) -> bool:
        return bool(np.sqrt(self.squares[column]) <= self.noise[column])

    def rounding(self, columns: Sequence[int]) -> Floats:
        """The residual sum of squares that each column could show although the subspace holds it."""
        weights = self.inverse @ self.explained[:, columns]
        return np.square(self.noise[columns] + self.noise[self.inside] @ np.abs(weights))

    def spans(self, column: int) -> bool:
        left = column_squares(self.residuals[:, [column]])
        return self.size >= self.capacity or bool(left[0] <= self.rounding([column])[0])

    @np.errstate(all="ignore")
    def admissible(self, columns: Sequence[int], tolerance: float) -> Flags:
        """Whether each column, entering alone, keeps its own and every included tolerance at the limit."""
        places = np.array(columns, dtype=np.intp)
        left, squares = column_squares(self.residuals[:, places]), self.squares[places]
        inflations = column_squares(self.inverse.T)
        passes: Flags = (self.size < self.capacity) & (left >= tolerance * squares)
        # Most columns pass by bounds, which spare the product with the inverse.
        most_rounding = self.noise[places] + self.noise[self.inside] @ np.sqrt(inflations) * np.sqrt(squares)
        most_inflation = (inflations * self.squares[self.inside]).max(initial=0) * squares / left
        unsure = passes & ~((left > most_rounding**2) & (tolerance * most_inflation <= 1))
        places, left = places[unsure], left[unsure]
        weights = self.inverse @ self.explained[:, places]
        after = (inflations[:, None] + weights**2 / left) * self.squares[self.inside, None]
        passes[unsure] = (left > self.rounding(places.tolist())) & (tolerance * after <= 1).all(axis=0)
        return passes

    def admits_block(self, columns: Sequence[int], tolerance: float) -> bool:
        return not deepcopy(self).admit(columns, tolerance)

    def unique_squares(self) -> Floats:
        """Each column's residual sum of squares, given the included columns other than itself."""
        unique = column_squares(self.residuals)
        unique[self.inside] = 1 / column_squares(self.inverse.T)
        return unique

    @np.errstate(all="ignore")
    def tolerances(self) -> Floats:
        return np.minimum(self.unique_squares() / self.squares, 1)

    def unique_log_determinant(self, columns: Sequence[int]) -> float:
        """What the logarithm of `unique_squares` is to one column, for a block that is all in or all out."""
        if columns[0] in self.inside:
            return -log_determinant(self.inverse[self.places(columns)].T)
        return log_determinant(self.residuals[:, columns])


@np.errstate(divide="ignore")
def log_determinant(factor: Floats) -> float:
    """ln det(factorᵀ factor)."""
    return float(2 * np.log(np.abs(triangle(factor.copy()).diagonal())).sum())


def _reflect(rows: Floats, column: int) -> None:
    """Zero the column below its first entry by a Householder reflection of the rows that it reaches."""
    reach = np.flatnonzero(rows[:, column])[-1] + 1
    if reach > 1:
        rows = rows[:reach]
        normal = rows[:, column] / np.linalg.norm(rows[:, column])
        normal[0] += np.copysign(1, normal[0])
        rows -= np.outer(normal / abs(normal[0]), normal @ rows)
        rows[1:, column] = 0
