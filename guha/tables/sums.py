"""The table of a numeric target."""

from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from guha.tables.batch import Batch, Floats, Selection, cells_from


class Sums(Batch):
    """A numeric target in a group of rows, and in the rest of the rows that the rule counts.

    Each side has its number of cases, the total of its values, and their `squares`: the sum of the squared
    deviations from that side's own mean. Their `respondents` hold only `n` and `rest_n`.
    """

    kind: ClassVar[str] = "means"
    n: Floats
    total: Floats
    squares: Floats
    rest_n: Floats
    rest_total: Floats
    rest_squares: Floats

    def __init__(
        self,
        n: ArrayLike,
        total: ArrayLike,
        squares: ArrayLike,
        rest_n: ArrayLike,
        rest_total: ArrayLike,
        rest_squares: ArrayLike,
    ) -> None:
        self.n, self.total, self.squares = map(cells_from, (n, total, squares))
        self.rest_n, self.rest_total, self.rest_squares = map(cells_from, (rest_n, rest_total, rest_squares))

    def __len__(self) -> int:
        return len(self.n)

    def __repr__(self) -> str:
        return f"Sums(n={self.n}, total={self.total}, rest_n={self.rest_n}, rest_total={self.rest_total})"

    def _take(self, which: Selection) -> Self:
        return type(self)(*self.cells[:, which])

    @cached_property
    def cells(self) -> Floats:
        """The six arrays as one."""
        return np.array([self.n, self.total, self.squares, self.rest_n, self.rest_total, self.rest_squares])

    @property
    def mean(self) -> Floats:
        return _over(self.total, self.n)

    @property
    def rest_mean(self) -> Floats:
        return _over(self.rest_total, self.rest_n)

    @property
    def overall_mean(self) -> Floats:
        return _over(self.total + self.rest_total, self.n + self.rest_n)

    @property
    def deviation(self) -> Floats:
        """The sample's standard deviation, with n − 1."""
        return _deviation(self.squares, self.n, self.respondents.n)

    @property
    def rest_deviation(self) -> Floats:
        return _deviation(self.rest_squares, self.rest_n, self.respondents.rest_n)

    @property
    def share_of_total(self) -> Floats:
        """Undefined unless the whole total is positive."""
        return _over(self.total, self.total + self.rest_total)


def _deviation(squares: Floats, weight: Floats, respondents: Floats) -> Floats:
    # The rest's squares come from a subtraction, which can leave those of a constant just below 0.
    return np.sqrt(_over(np.maximum(squares, 0), _over(weight, respondents) * (respondents - 1)))


def _over(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)
