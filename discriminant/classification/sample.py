"""The rows of an analysis, sorted into cells: one for each group in each fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from discriminant.classification.groups import Groups
from discriminant.design import Design
from discriminant.errors import DiscriminantError, listed
from discriminant.folds import assign_folds
from discriminant.frames import Floats, Integers
from discriminant.sampling import Sampling
from discriminant.scatter import Scatter, merge


@dataclass(frozen=True)
class Cell:
    group: int
    fold: int
    span: slice
    scatter: Scatter


def deal(groups: Groups, sampling: Sampling | None, folds: int, seed: int) -> tuple[Integers, Integers]:
    """The table's rows in the order of their cells, and the sizes of the cells as groups × folds.

    Every training set holds some of every group.
    """
    fold = np.zeros(len(groups.rows), dtype=np.intp)
    if folds > 1:
        fold = assign_folds(groups.codes, sampling.clusters[groups.rows] if sampling else None, folds, seed)
    used = int(fold.max()) + 1
    count = len(groups.levels) * used
    cells = (groups.codes * used + fold).astype(np.min_scalar_type(count))  # small integers sort by radix
    sizes = np.bincount(cells, minlength=count).reshape(-1, used)
    if folds > 1 and (confined := list(compress(groups.labels, np.count_nonzero(sizes, axis=1) < 2))):
        raise DiscriminantError(
            f"There are too few clusters to cross-validate: all rows of {listed(confined)} fall into one "
            "fold. A group must occur in several clusters; drop it, or join it to another."
        )
    return groups.rows[cells.argsort(kind="stable")], sizes


class Sample:
    """Each cell is summarised once; the scatter of any training set is a merger of cells."""

    def __init__(self, design: Design, cell_sizes: Integers) -> None:
        self.design = design
        self.group_count, self.folds = cell_sizes.shape
        self.cells = []
        start = 0
        for (group, fold), size in np.ndenumerate(cell_sizes):
            if size:
                span = slice(start, start := start + int(size))
                self.cells.append(Cell(group, fold, span, design.scatter(span)))
        self.codes = np.arange(self.group_count).repeat(cell_sizes.sum(axis=1))

    def scatters(self, without_fold: int | None = None) -> list[Scatter]:
        parts: list[list[Scatter]] = [[] for _ in range(self.group_count)]
        for cell in self.cells:
            if cell.fold != without_fold:
                parts[cell.group].append(cell.scatter)
        return list(map(merge, parts))

    def blocks(self, columns: Sequence[int], fold: int | None = None) -> Iterator[tuple[int, slice, Floats]]:
        """Blocks of one fold's rows, or of all. Each lies within a group, which comes with it."""
        for cell in self.cells:
            if fold in (None, cell.fold):
                for rows, block in self.design.blocks(columns, cell.span):
                    yield cell.group, rows, block
