"""The tables that quantifiers judge. Each object is a batch: its arrays have an entry for each table."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from functools import cached_property, reduce
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from guha.errors import TaskError, suggest

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Selection = NDArray[Any] | slice
# Numbers of cases. A table's cells are `Floats`, since they may hold sums of sampling weights. Results and
# exact tests need cases, and get them through `as_counts`.
Counts = NDArray[np.signedinteger[Any]]


def as_counts(cells: Floats, kind: type[np.signedinteger[Any]] = np.int64) -> Counts:
    """Cells as numbers of cases. A fraction shows that they are not, and is refused rather than cut off."""
    counts = cells.astype(kind)
    if not np.array_equal(counts, cells):
        raise ValueError(f"a number of cases is whole, but a cell holds {cells[counts != cells][0]:g}")
    return counts


def cells_from(values: ArrayLike) -> Floats:
    """Floats, so that products cannot overflow; read-only, so that no quantifier alters another's input."""
    counts = np.atleast_1d(np.asarray(values, dtype=np.float64)).view()
    counts.flags.writeable = False
    return counts


def _table_by_table(counts: ArrayLike) -> Floats:
    """NumPy adds in the order of memory, so one layout gives a table the same last digit in any batch."""
    return cells_from(np.ascontiguousarray(counts, dtype=np.float64))


class Batch(ABC):
    """Under sampling weights the cells are weighted totals, and the counts of rows are in `respondents`."""

    mean_weight: float = 1.0  # that of a respondent: a total over it is on the scale of counts
    _respondents: Self | None = None

    @property
    def respondents(self) -> Self:
        return self if self._respondents is None else self._respondents

    @property
    def is_weighted(self) -> bool:
        return self._respondents is not None

    def weighting(self, respondents: Self, mean_weight: float) -> Self:
        """These tables as the weighted totals of those counts."""
        weighted = copy(self)
        weighted._respondents, weighted.mean_weight = respondents, mean_weight
        return weighted

    def take(self, which: Selection) -> Self:
        taken = self._take(which)
        return taken.weighting(self.respondents.take(which), self.mean_weight) if self.is_weighted else taken

    @abstractmethod
    def _take(self, which: Selection) -> Self: ...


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
        with np.errstate(invalid="ignore"):
            return self.a / self.r

    @property
    def lift(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return self.a * self.n / (self.r * self.k)


class Histogram(Batch):
    """`counts[m, K]` of a target's categories, and `whole`, their counts in the whole table.

    `whole` is `[K]`, or `[m, K]` where each histogram has its own reference.
    """

    kind: ClassVar[str] = "cf"
    counts: Floats
    whole: Floats
    labels: tuple[str, ...]

    def __init__(
        self,
        counts: ArrayLike,
        whole: ArrayLike,
        labels: Sequence[str],
        numbers: Sequence[float] | None = None,
    ) -> None:
        self.counts = np.atleast_2d(_table_by_table(counts))
        self.whole = cells_from(whole)
        self.labels = tuple(labels)
        self.numbers = numbers  # for `values`; NaN for a category without one

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"Histogram(counts={self.counts}, whole={self.whole}, labels={self.labels})"

    def _take(self, which: Selection) -> Self:
        whole = self.whole if self.whole.ndim == 1 else self.whole[which]
        return type(self)(self.counts[which], whole, self.labels, self.numbers)

    def position(self, label: str) -> int:
        """The column of `counts` that holds a category. 1 and 1.0 name the same one."""
        if label in self.labels:
            return self.labels.index(label)
        for position, known in enumerate(self.labels):
            if _number(known) == _number(label):
                return position
        raise TaskError(f"The target has no category {label!r}. {suggest(label, self.labels)}")

    @property
    def values(self) -> Floats:
        """A number for each category: its label or its code, or 1 to K for a scale of words."""
        if self.numbers is None:
            numbers = np.array([_number(label) for label in self.labels])
            return numbers if np.isfinite(numbers).all() else np.arange(1.0, len(numbers) + 1)
        if lacking := [
            label for label, each in zip(self.labels, self.numbers, strict=True) if np.isnan(each)
        ]:
            raise TaskError(
                f"The target's category {lacking[0]!r} stands for no single number, so this would not be "
                "the column's own figure. For a numeric column, give the attribute `each_value: true` in "
                "place of bins or groups. Otherwise list the quantifier's `values`, a number for each "
                "category, or declare the category in `missing_values`."
            )
        return np.array(self.numbers)

    @property
    def n(self) -> Floats:
        totals: Floats = np.einsum("mk->m", self.counts)  # several times faster than sum on short rows
        return totals

    @property
    def shares(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return self.counts / self.n[:, None]


class CrossTable(Batch):
    """`counts[m, K, L]` of the K categories of one attribute against the L of another."""

    kind: ClassVar[str] = "kl"
    counts: Floats

    def __init__(self, counts: ArrayLike) -> None:
        array = _table_by_table(counts)
        self.counts = array[None] if array.ndim == 2 else array

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"CrossTable(counts={self.counts})"

    def _take(self, which: Selection) -> Self:
        return type(self)(self.counts[which])

    @property
    def row_totals(self) -> Floats:
        totals: Floats = np.einsum("mkl->mk", self.counts)
        return totals

    @property
    def column_totals(self) -> Floats:
        totals: Floats = np.einsum("mkl->ml", self.counts)
        return totals

    @property
    def n(self) -> Floats:
        totals: Floats = np.einsum("mkl->m", self.counts)
        return totals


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

    def as_one_layer(self) -> Self:
        """With arrays [1, rule], as the tests within layers take them."""
        return type(self)(*self.cells[:, None])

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


Tables = FourFold | Histogram | CrossTable | Sums
TABLE_KINDS: tuple[type[Tables], ...] = (FourFold, Sums, Histogram, CrossTable)


def columns_of(table: type[Tables]) -> list[str]:
    """The names of the values that a kind of table offers."""
    held = [name for name in table.__annotations__ if name != "kind"]
    return held + [name for name, member in vars(table).items() if isinstance(member, property)]


def sizes_of(n: ArrayLike, rest_n: ArrayLike) -> Sums:
    """Sums that hold only their numbers of cases."""
    unknown = np.full(np.shape(n), np.nan)
    return Sums(n, unknown, unknown, rest_n, unknown, unknown)


def _number(label: str) -> float:
    try:
        return float(label)
    except ValueError:
        return np.nan
