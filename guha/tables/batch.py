"""What all kinds of table have in common."""

from abc import ABC, abstractmethod
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
