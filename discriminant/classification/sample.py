"""The rows of an analysis, sorted into cells: one for each group in each fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from discriminant.classification.groups import Groups
from discriminant.design import Design
from discriminant.frames import Floats, Integers
from discriminant.scatter import Scatter, merge, summarise


@dataclass(frozen=True)
class Cell:
    group: int
    fold: int
    span: slice
    scatter: Scatter


def deal(groups: Groups, folds: int, seed: int) -> tuple[Integers, Integers]:
    """The table's rows in the order of their cells, and the sizes of the cells as groups × folds.

    Each group's rows are dealt out evenly, so every training set holds some of every group.
    """
    fold = np.zeros(len(groups.rows), dtype=np.intp)
    if folds > 1:
        shuffled = np.random.default_rng(seed).permutation(len(fold))
        by_group = shuffled[groups.codes[shuffled].astype(np.uint8).argsort(kind="stable")]
        fold[by_group] = np.arange(len(fold)) % folds
    count = len(groups.levels) * folds
    cells = (groups.codes * folds + fold).astype(np.min_scalar_type(count))  # small integers sort by radix
    return groups.rows[cells.argsort(kind="stable")], np.bincount(cells, minlength=count).reshape(-1, folds)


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
                blocks = design.blocks(range(len(design.columns)), span)
                self.cells.append(Cell(group, fold, span, summarise(block for _, block in blocks)))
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
