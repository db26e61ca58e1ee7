"""The table of two cedents."""

from functools import reduce
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from guha.tables.batch import Batch, Floats, Selection, cells_from

_DECIMALS = 13


class FourFold(Batch):
    """Rows where both sides hold (a), the antecedent alone (b), the succedent alone (c), and neither (d)."""

    kind: ClassVar[str] = "4ft"
    a: Floats
    b: Floats
    c: Floats
    d: Floats

    def __init__(self, a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike) -> None:
        self.a, self.b, self.c, self.d = map(cells_from, (a, b, c, d))

    def __len__(self) -> int:
        return len(self.a)

    def __repr__(self) -> str:
        return f"FourFold(a={self.a}, b={self.b}, c={self.c}, d={self.d})"

    def _take(self, which: Selection) -> Self:
        return type(self)(self.a[which], self.b[which], self.c[which], self.d[which])

    def total(self, cells: str) -> Floats:
        """The sum of the named cells: `total("bc")` is b + c."""
        return reduce(np.add, (getattr(self, cell) for cell in cells)) if cells else np.zeros(len(self))

    @property
    def r(self) -> Floats:
        return self.a + self.b

    @property
    def s(self) -> Floats:
        return self.c + self.d

    @property
    def k(self) -> Floats:
        return self.a + self.c

    @property
    def l(self) -> Floats:  # noqa: E743 - GUHA's name for this margin
        return self.b + self.d

    @property
    def n(self) -> Floats:
        return self.a + self.b + self.c + self.d

    @property
    def determinant(self) -> Floats:
        """ad − bc: positive where the two sides go together."""
        return self.a * self.d - self.b * self.c

    @property
    def confidence(self) -> Floats:
        return self.ratio(self.a, self.r)

    @property
    def lift(self) -> Floats:
        return self.ratio(self.a * self.n, self.r * self.k)

    def ratio(self, numerator: Floats, denominator: Floats) -> Floats:
        """A quotient of cells that meets a threshold, or an equal quotient, exactly at a tie.

        One division of whole numbers does that by itself. Sums of weights are off in their last digits.
        """
        with np.errstate(all="ignore"):
            return (numerator / denominator).round(_DECIMALS) if self.is_weighted else numerator / denominator
