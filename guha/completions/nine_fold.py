"""The four-fold tables that a table with unknown values can turn into.

A completion puts each row in one of five places: the cells a, b, c, d, or out of the table (o), if its
condition turns out false. Each row has its own choice of places. The resulting tables are the whole points
of a base polyhedron, so they are fully described by the most rows that each set of places can hold.
That stays so when a cell is limited, and filling the places greedily in any order gives a completion.
"""

from functools import cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from guha.tables import Flags, Floats, FourFold, Selection, cells_from

CELLS = "abcd"
PLACES = "abcdo"
_SETS = 2 ** len(PLACES)


class NineFold:
    """Counts `[3, 3, m]` by antecedent and succedent, each in the order true, unknown, false.

    `f` counts the rows where the condition is true, and `x` those where it is unknown (None if nowhere).
    """

    def __init__(self, f: ArrayLike, x: ArrayLike | None = None) -> None:
        self.f = np.atleast_3d(cells_from(f))
        self.x = None if x is None else np.atleast_3d(cells_from(x))

    def __len__(self) -> int:
        return int(self.f.shape[2])

    def take(self, which: Selection) -> Self:
        return type(self)(self.f[:, :, which], None if self.x is None else self.x[:, :, which])

    @property
    def known(self) -> FourFold:
        """The tables of the rows in which nothing is unknown."""
        return FourFold(self.f[0, 0], self.f[0, 2], self.f[2, 0], self.f[2, 2])


class Completions:
    """A set of completions for each table of a batch. `capacity[S]` is the most rows in the places S."""

    def __init__(self, capacity: Floats) -> None:
        self.capacity = capacity

    @classmethod
    def of(cls, tables: NineFold) -> Self:
        # The rows confined to each set, by sums over subsets: a matrix product would start BLAS's threads.
        confined = np.zeros((_SETS, len(tables)))
        confined[_CHOICES] = tables.f
        if tables.x is not None:
            confined[_CHOICES | _bits("o")] = tables.x
        for place in PLACES:
            lacking, holding = _by_membership(confined, place)
            holding += lacking
        # A set can hold every row that is not confined to the other places.
        return cls(confined[-1] - confined[::-1])

    def __len__(self) -> int:
        return int(self.capacity.shape[1])

    def take(self, which: NDArray[np.intp]) -> Self:
        return type(self)(self.capacity.take(which, axis=1))

    def most(self, places: str) -> Floats:
        most: Floats = self.capacity[_bits(places)]
        return most

    def least(self, places: str) -> Floats:
        least: Floats = self.capacity[-1] - self.capacity[_bits(PLACES) - _bits(places)]
        return least

    def may_be_empty_or_not(self, places: str) -> Flags:
        unsettled: Flags = (self.least(places) == 0) & (self.most(places) > 0)
        return unsettled

    def fill(self, order: str) -> FourFold:
        """The completion that puts as many rows as it can in each of the five places in turn."""
        return FourFold(*(self.room(cell, after=order[: order.index(cell)]) for cell in CELLS))

    def room(self, places: str, after: str) -> Floats:
        """The most rows in `places` once the places in `after` are as full as can be."""
        return self.most(after + places) - self.most(after)

    def at_most(self, cell: str, limit: Floats | float) -> Self:
        """Only the completions with at most `limit` rows in a cell. There must be some."""
        capacity = self.capacity.copy()
        lacking, holding = _by_membership(capacity, cell)
        np.minimum(holding, lacking + limit, out=holding)
        return type(self)(capacity)

    def at_least(self, cell: str, limit: Floats | float) -> Self:
        """Only the completions with at least `limit` rows in a cell. There must be some."""
        capacity = self.capacity.copy()
        lacking, holding = _by_membership(capacity, cell)
        np.minimum(lacking, holding - limit, out=lacking)
        return type(self)(capacity)


@cache
def _bits(places: str) -> int:
    return sum(1 << PLACES.index(place) for place in set(places))


def _by_membership(capacity: Floats, cell: str) -> tuple[Floats, Floats]:
    """Views of the sets that lack a cell, and of the same sets with it."""
    bit = _bits(cell)
    paired = capacity.reshape(_SETS // (2 * bit), 2, bit, capacity.shape[1])
    return paired[:, 0], paired[:, 1]


# The places open to the rows of each cell of a nine-fold table.
_CHOICES = np.array(
    [[_bits(row) & _bits(column) for column in ("ac", CELLS, "bd")] for row in ("ab", CELLS, "cd")]
)
