"""Searching for one histogram, or one cross-table, under each condition."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.threads import Runner
from guha.language.roles import CONDITION
from guha.plugins.criteria import Criteria
from guha.plugins.registry import Registry
from guha.procedures.procedure import SearchPass
from guha.procedures.tabulation.contrasting import ContrastProcedure
from guha.procedures.tabulation.grids import Grids
from guha.procedures.tabulation.slots import count_product, free_of_clashes, product
from guha.procedures.tabulation.target_batch import TargetBatch, slots_in_a_pass
from guha.rules.counting import CheckTime
from guha.rules.findings import Ranking
from guha.rules.table import CedentsByRole, Columns, Rules, take_cedents
from guha.tables import Tables
from guha.task.searches import CrossTableTask, HistogramTask


class OneTableProcedure(ContrastProcedure):
    grids: ClassVar[type[Grids]]

    task: HistogramTask | CrossTableTask
    criteria: Criteria

    def _fit(self, registry: Registry) -> None:
        self.criteria = registry.criteria(self.task.quantifiers, table=self.grids.table, rows=self.rows)
        self.kind = self.grids(self.task, self.catalog, self.criteria.members)
        self.spaces = self.kind.spaces | self._resolve(CONDITION)

    @property
    def ranking(self) -> Ranking:
        """By the first quantifier that measures more than a table's size."""
        for member, column in self.criteria.columns.items():
            if member.measure and column != self.kind.usual_measure:
                return Ranking.by(column, member.measure)
        return Ranking(self.kind.usual_measure)

    def passes(self, runner: Runner) -> Iterator[SearchPass]:
        matrix, bounds = self.matrix, self.kind.walk_bounds(self.criteria.bounds)
        walk = self.kind.walk(matrix, self.spaces[CONDITION.name], 1, runner)
        groups = self.kind.groups(matrix, bounds.least_rows, runner)
        total, done = sum(count_product(group.factors) * group.width for group in groups), 0
        for group in groups:
            size, room = count_product(group.factors), slots_in_a_pass(matrix, group)
            for start in range(0, size, room):
                began, done = done, done + min(room, size - start) * group.width
                slots = product(group.factors, start, start + room)
                if len(allowed := free_of_clashes(matrix, slots)):
                    targets = TargetBatch(self.kind, walk, group, [take_cedents(slots, allowed)])
                    judge = _OneTableJudge(targets, self)
                    yield SearchPass(targets.search(bounds), judge, (began / total, done / total))

    def no_rules(self) -> Rules:
        return self.rules_of(self._no_cedents(), self._as_weighted(self.kind.no_tables()))

    def rules_of(self, cedents: CedentsByRole, tables: Tables, *, for_test: bool = False) -> Rules:
        counts = self._counts(tables, for_test=for_test)
        return self._rules(cedents, counts, self.kind.totals(tables), self.criteria.measures(tables))

    def _counts(self, tables: Tables, *, for_test: bool) -> Columns:
        return self.kind.counts(tables)

    def _cell_rows(self, matrix: BitMatrix, cedents: CedentsByRole) -> Columns:
        return self.kind.rows(matrix, cedents)

    def _recount(self, matrix: BitMatrix, cedents: CedentsByRole, check_time: CheckTime) -> Rules:
        return self.rules_of(cedents, self.kind.recount(matrix, cedents), for_test=True)


@dataclass(frozen=True)
class _OneTableJudge:
    """Makes the true rules of a batch of candidates."""

    targets: TargetBatch
    procedure: OneTableProcedure

    def __call__(self, batch: Candidates) -> Rules:
        [counted] = self.targets.read(batch)
        true = counted.passing(self.procedure.criteria)
        cedents = self.targets.walk.cedents(batch, true.nodes) | take_cedents(
            self.targets.slots[0], true.slots
        )
        return self.procedure.rules_of(cedents, true.tables)
