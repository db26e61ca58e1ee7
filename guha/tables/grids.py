"""The tables that have a cell for each category, or for each pair of categories."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from guha.errors import TaskError, suggest
from guha.tables.batch import Batch, Floats, Selection, cells_from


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


def _table_by_table(counts: ArrayLike) -> Floats:
    """NumPy adds in the order of memory, so one layout gives a table the same last digit in any batch."""
    return cells_from(np.ascontiguousarray(counts, dtype=np.float64))


def _number(label: str) -> float:
    try:
        return float(label)
    except ValueError:
        return np.nan
