"""Histograms and cross-tables. The condition is walked, and each cell is a target."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import Any, ClassVar

import numpy as np

from guha.bounds import Bounds
from guha.data.attribute import Attribute
from guha.data.bits import Positions
from guha.data.catalog import Catalog
from guha.engine.evaluation import batches
from guha.engine.layout import Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.summing import mean_weight, weigh
from guha.engine.threads import Runner
from guha.errors import LimitError
from guha.language.cedent import Cedents, CedentSpace
from guha.language.clashes import clash
from guha.language.roles import CONDITION, TARGET, Role, Use
from guha.plugins.criterion import Comparison, Criterion
from guha.procedures.tabulation.axes import resolve_axis
from guha.procedures.tabulation.kind import Counted, TableGroup, TableKind, Walk
from guha.rules.counting import Count, cell_rows, size_of, whole_histograms
from guha.rules.table import CedentsByRole, positions_by_value, take_cedents, with_weighted
from guha.tables import CrossTable, Floats, Histogram, Tables
from guha.task.common import Task

ROWS, COLUMNS = (Role(name, Use.AXIS) for name in ("rows", "columns"))

MAX_CELLS = 10_000
MAX_CELL_BITS = 1 << 32  # a table's cells times the rows: each cell is a bit string


class Grids(TableKind):
    """Tables with a cell for each combination of the categories of their axes."""

    walked = CONDITION
    usual_measure = "n"
    needs_c_and_d = False
    axes: ClassVar[tuple[Role, ...]]
    column: ClassVar[str]

    def __init__(self, task: Task, catalog: Catalog, members: Sequence[Criterion | Comparison]) -> None:
        """Along the task's axes, once its quantifiers are found to suit them."""
        ordered_for = next((member.name for member in members if member.ordered), None)
        super().__init__(
            {
                role.name: resolve_axis(getattr(task, role.key), catalog, role, ordered_for)
                for role in self.axes
            }
        )
        # For each axis, its literals' ids in groups whose tables can stand in one batch.
        self._sorts = {name: self._by_sort(space) for name, space in self.spaces.items()}
        self._check_size(min(MAX_CELLS, MAX_CELL_BITS // catalog.table.height))
        # A quantifier may name a category that a target lacks, which is better said before the search.
        for sample, member in product(self._samples(), members):
            (member.verdict if isinstance(member, Criterion) else member.measure)(sample)

    @abstractmethod
    def _sort_of(self, attribute: Attribute) -> Hashable: ...

    @abstractmethod
    def _samples(self) -> Iterator[Tables]:
        """One table of each sort that the quantifiers will meet."""

    @abstractmethod
    def _tables(
        self, matrix: BitMatrix, counts: Floats, cedents: Callable[[], CedentsByRole], count: Count
    ) -> Tables:
        """A batch of the counts. `cedents` gives those of each table, and `count` counts further strings."""

    def groups(self, matrix: BitMatrix, least_rows: float, runner: Runner) -> list[TableGroup]:
        groups = []
        for sorts in product(*self._sorts.values()):
            axes = zip(self.spaces.items(), sorts, strict=True)
            factors = {name: Cedents.of(space, ids[:, None]) for (name, space), ids in axes}
            cells = prod(self._shape(factors))
            groups.append(TableGroup(factors, cells, width=cells))
        return groups

    def walk_bounds(self, *tables: Bounds) -> Bounds:
        # With no bound on a cell, the engine reports every table whole.
        return Bounds(least_rows=max(1, *(bounds.least_rows for bounds in tables)))

    def target_rows(self, matrix: BitMatrix, slots: CedentsByRole) -> tuple[Ints, None]:
        return cell_rows(matrix, slots).reshape(-1, matrix.words), None

    def _read(self, batch: Candidates, slots: CedentsByRole, walk: Walk) -> Counted:
        shape = self._shape(slots)
        width, counts = prod(shape), batch.cells[0].reshape(-1, *shape)
        nodes, which = batch.nodes[::width], batch.targets[::width] // width
        if not len(nodes):
            return Counted(nodes, which, self.no_tables())
        tables = self._tables(
            walk.contexts.matrix,
            counts,
            lambda: take_cedents(slots, which) | walk.cedents(batch, nodes),
            walk.contexts.matrix.count,
        )
        return Counted(nodes, which, tables)

    def batches(self, matrix: BitMatrix, cedents: CedentsByRole) -> list[Positions]:
        groups = np.zeros(size_of(cedents), np.int64)
        for name, sorts in self._sorts.items():
            sort_of = np.zeros(len(self.spaces[name].literals) + 1, np.int64)
            for number, ids in enumerate(sorts):
                sort_of[ids] = number
            groups = groups * len(sorts) + sort_of[cedents[name].ids[:, 0]]
        parts = []
        for _, alike in positions_by_value(groups):
            cells = prod(self._shape(take_cedents(cedents, alike[:1])))
            parts += [alike[some] for some in batches(matrix, len(alike), cells)]
        return parts

    def recount(self, matrix: BitMatrix, cedents: CedentsByRole) -> Tables:
        counts = self._counted(matrix, cedents, matrix.count)
        return self.weighted(matrix, cedents, counts) if matrix.weights else counts

    def weighted(self, matrix: BitMatrix, cedents: CedentsByRole, counts: Any) -> Tables:
        return self._counted(matrix, cedents, partial(weigh, matrix)).weighting(counts, mean_weight(matrix))

    def _counted(self, matrix: BitMatrix, cedents: CedentsByRole, count: Count) -> Tables:
        shape = self._shape(cedents)
        cells = np.empty((size_of(cedents), prod(shape)))
        for some in batches(matrix, len(cells), prod(shape)):
            cells[some] = count(cell_rows(matrix, take_cedents(cedents, some)))
        return self._tables(matrix, cells.reshape(-1, *shape), lambda: cedents, count)

    def rows(self, matrix: BitMatrix, cedents: CedentsByRole) -> dict[str, Ints]:
        return {self.column: cell_rows(matrix, cedents).reshape(-1, *self._shape(cedents), matrix.words)}

    def no_tables(self) -> Tables:
        return next(self._samples()).take(slice(0))

    def counts(self, tables: Tables) -> dict[str, Floats]:
        return with_weighted(lambda each: {self.column: each.counts}, tables)

    def totals(self, tables: Tables) -> dict[str, Floats]:
        return {"n": tables.respondents.n}

    def _shape(self, cedents: CedentsByRole) -> tuple[int, ...]:
        return tuple(len(cedents[name].attribute(0).labels) for name in self.spaces)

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
    axes = (TARGET,)
    column = "histogram"

    def _sort_of(self, attribute: Attribute) -> Hashable:
        return attribute.labels, str(attribute.numbers)  # as text, in which NaN equals NaN

    def _samples(self) -> Iterator[Tables]:
        for ids in self._sorts[TARGET.name]:
            target = self.spaces[TARGET.name].literals[ids[0] - 1].attribute
            ones = np.ones(len(target.labels))
            yield Histogram(ones, ones, target.labels, target.numbers)

    def _tables(
        self, matrix: BitMatrix, counts: Floats, cedents: Callable[[], CedentsByRole], count: Count
    ) -> Tables:
        own = cedents()
        wholes = whole_histograms(matrix, own, count)
        whole = wholes[0] if (wholes == wholes[0]).all() else wholes
        target = own[TARGET.name].attribute(0)
        return Histogram(counts, whole, target.labels, target.numbers)


class CrossTables(Grids):
    table = CrossTable
    axes = ROWS, COLUMNS
    column = "table"

    def _sort_of(self, attribute: Attribute) -> Hashable:
        return len(attribute.labels)

    def _samples(self) -> Iterator[Tables]:
        yield CrossTable(np.ones([len(space.attributes[0].labels) for space in self.spaces.values()]))

    def _tables(
        self, matrix: BitMatrix, counts: Floats, cedents: Callable[[], CedentsByRole], count: Count
    ) -> Tables:
        return CrossTable(counts)
