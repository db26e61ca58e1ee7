"""Histograms and cross-tables. The condition is walked, and each cell is a target."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator
from itertools import product
from math import prod
from typing import ClassVar

import numpy as np

from guha.data.attribute import Attribute
from guha.engine.layout import Ids, Ints
from guha.engine.listing import Listed
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.threads import Runner
from guha.errors import LimitError
from guha.language.cedent import CedentSpace, clash
from guha.plugins.bounds import Bounds
from guha.plugins.tables import CrossTable, Floats, Histogram, Tables
from guha.procedures.roles import Positions, Roles, conjunction, count, each
from guha.procedures.tabulation.kind import WITHIN, Counted, Subjects, TableKind

MAX_CELLS = 10_000
MAX_CELL_BITS = 1 << 32  # a table's cells times the rows: each cell is a bit string


class Grids(TableKind):
    """Tables with a cell for each combination of the categories of their axes."""

    walked = "condition"
    usual_measure = "n"
    axes: ClassVar[tuple[str, ...]]
    column: ClassVar[str]

    def __init__(self, spaces: dict[str, CedentSpace], rows: int) -> None:
        super().__init__(spaces)
        # For each axis, its literals' ids in groups that make tables of one sort.
        self._sorts: dict[str, list[Ids]] = {role: self._by_sort(space) for role, space in spaces.items()}
        self._check_size(min(MAX_CELLS, MAX_CELL_BITS // rows))

    @abstractmethod
    def _sort_of(self, attribute: Attribute) -> Hashable: ...

    @abstractmethod
    def _tables(self, matrix: BitMatrix, counts: Floats, slots: Roles, which: Ids) -> Tables:
        """A batch of the counts, which are those of the slots `which`."""

    def subjects(self, matrix: BitMatrix, least_rows: float, runner: Runner) -> list[Subjects]:
        subjects = []
        for sorts in product(*self._sorts.values()):
            axes = zip(self.spaces.items(), sorts, strict=True)
            factors = {role: each(space, ids[:, None]) for (role, space), ids in axes}
            cells = prod(self._shape(factors))
            subjects.append(Subjects(factors, cells, width=cells))
        return subjects

    def walk_bounds(self, *tables: Bounds) -> Bounds:
        # With no bound on a cell, the engine reports every table whole.
        return Bounds(least_rows=max(1, *(bounds.least_rows for bounds in tables)))

    def strings(self, matrix: BitMatrix, slots: Roles) -> tuple[Ints, None]:
        words = matrix.strings.shape[1]
        cells = conjunction(matrix, slots, WITHIN).sure[:, None]
        for role in self.spaces:
            categories = matrix.strings[_category_strings(matrix, slots, role)]
            cells = (cells[:, :, None] & categories[:, None]).reshape(len(cells), -1, words)
        return cells.reshape(-1, words), None

    def read(self, batch: Candidates, slots: Roles, contexts: Listed) -> Counted:
        shape = self._shape(slots)
        width, counts = prod(shape), batch.cells[0].reshape(-1, *shape)
        which = batch.targets[::width] // width
        return Counted(batch.nodes[::width], which, self._tables(contexts.matrix, counts, slots, which))

    def recount(self, matrix: BitMatrix, rules: Roles) -> Tables:
        counts = matrix.count(self.strings(matrix, rules)[0]).reshape(-1, *self._shape(rules))
        return self._tables(matrix, counts.astype(np.float64), rules, np.arange(len(counts), dtype=np.int32))

    def alike(self, rules: Roles) -> list[Positions]:
        groups = np.zeros(count(rules), np.int64)
        for role, sorts in self._sorts.items():
            sort_of = np.zeros(len(self.spaces[role].literals) + 1, np.int64)
            for number, ids in enumerate(sorts):
                sort_of[ids] = number
            groups = groups * len(sorts) + sort_of[rules[role].ids[:, 0]]
        return [np.flatnonzero(groups == group) for group in np.unique(groups)]

    def counts(self, tables: Tables) -> dict[str, Floats]:
        assert isinstance(tables, Histogram | CrossTable)
        return {self.column: tables.counts}

    def totals(self, tables: Tables) -> dict[str, Floats]:
        return {"n": tables.n}

    def _shape(self, slots: Roles) -> tuple[int, ...]:
        return tuple(len(slots[role].attribute(0).labels) for role in self.spaces)

    def _by_sort(self, space: CedentSpace) -> list[Ids]:
        ids: dict[Hashable, list[int]] = {}
        for number, literal in enumerate(space.literals, start=1):
            ids.setdefault(self._sort_of(literal.attribute), []).append(number)
        return [np.array(alike, np.int32) for alike in ids.values()]

    def _check_size(self, most_cells: int) -> None:
        # An attribute is never crossed with itself, so the two largest of each axis are tried.
        largest = (
            sorted(space.attributes, key=lambda attribute: -len(attribute.labels))[:2]
            for space in self.spaces.values()
        )
        for axes in product(*largest):
            cells = prod(len(attribute.labels) for attribute in axes)
            if cells > most_cells and not (len(axes) > 1 and clash(*axes)):
                raise LimitError(
                    f"the table of {' by '.join(repr(attribute.name) for attribute in axes)} has {cells:,} "
                    f"cells, and the limit is {most_cells:,}. Merge categories with `groups` or bins, or "
                    "leave an attribute out with `except`.",
                    at=(next(iter(self.spaces)),),
                )


class Histograms(Grids):
    table = Histogram
    axes = ("target",)
    column = "histogram"

    def samples(self) -> Iterator[Tables]:
        for ids in self._sorts["target"]:
            labels = self.spaces["target"].literals[ids[0] - 1].attribute.labels
            yield Histogram(np.ones(len(labels)), np.ones(len(labels)), labels)

    def _sort_of(self, attribute: Attribute) -> Hashable:
        return attribute.labels

    def _tables(self, matrix: BitMatrix, counts: Floats, slots: Roles, which: Ids) -> Tables:
        wholes = matrix.margins[_category_strings(matrix, slots, "target")]
        whole = wholes[0] if (wholes == wholes[0]).all() else wholes[which]
        return Histogram(counts, whole, slots["target"].attribute(0).labels)


class CrossTables(Grids):
    table = CrossTable
    axes = ("rows", "columns")
    column = "table"

    def samples(self) -> Iterator[Tables]:
        yield CrossTable(np.ones([len(space.attributes[0].labels) for space in self.spaces.values()]))

    def _sort_of(self, attribute: Attribute) -> Hashable:
        return len(attribute.labels)

    def _tables(self, matrix: BitMatrix, counts: Floats, slots: Roles, which: Ids) -> Tables:
        return CrossTable(counts)


def _category_strings(matrix: BitMatrix, slots: Roles, role: str) -> Ints:
    """[slot, category]: where the pool has the categories of each slot's axis."""
    axis = slots[role]
    literals, terms, _ = matrix.grammar(axis.space)
    firsts: Ints = terms["string"][literals["first_term"][axis.ids]]
    return firsts + np.arange(len(axis.attribute(0).labels))
