"""The procedures CF and KL: a histogram, or a cross-table, under each condition."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from guha.data.catalog import Catalog
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.threads import Runner
from guha.plugins.criteria import Criteria
from guha.plugins.registry import Registry
from guha.plugins.tables import Floats, Histogram, Tables
from guha.procedures import contrasts
from guha.procedures.procedure import Turn
from guha.procedures.roles import ANSWERED, Roles, clashing, count_product, footprints, product, take, without
from guha.procedures.tabulating import TabulatingProcedure
from guha.procedures.tabulation.grids import CrossTables, Grids, Histograms
from guha.procedures.tabulation.sheets import Sheets, slots_in_a_turn
from guha.rules.findings import Ranking
from guha.rules.table import Rules
from guha.task.schema import CrossTableTask, HistogramTask


@dataclass(frozen=True)
class _Judge:
    """Makes the true rules of a batch of candidates."""

    sheets: Sheets
    procedure: "OneTableProcedure"

    def __call__(self, batch: Candidates) -> Rules:
        [counted] = self.sheets.read(batch)
        true = counted.passing(self.procedure.criteria)
        cedents = self.sheets.node_cedents(batch, true.nodes) | take(self.sheets.slots[0], true.slots)
        return self.procedure.rules_of(cedents, true.tables)


class OneTableProcedure(TabulatingProcedure):
    criteria: Criteria
    grids: ClassVar[type[Grids]]

    def __init__(self, task: HistogramTask | CrossTableTask, catalog: Catalog, registry: Registry) -> None:
        super().__init__(catalog)
        self.task = task
        self.criteria = registry.criteria(task.quantifiers, table=self.grids.table, rows=self.rows)
        self._fit(self._grids(self.grids, self.criteria.members), {})

    @property
    def quantifiers(self) -> tuple[str, ...]:
        return tuple(member.text for member in self.criteria.members)

    @property
    def ranking(self) -> Ranking:
        """By the first quantifier that measures more than a table's size."""
        for member, column in self.criteria.columns.items():
            if member.measure and column != self.kind.usual_measure:
                return Ranking(column, member.measure.higher_is_better)
        return Ranking(self.kind.usual_measure)

    def turns(self, runner: Runner) -> Iterator[Turn]:
        bounds, contexts = self.kind.walk_bounds(self.criteria.bounds), self._contexts(1, runner)
        groups = self.kind.subjects(self.matrix, bounds.least_rows, runner)
        total, done = sum(count_product(group.factors) * group.width for group in groups), 0
        for group in groups:
            size, room = count_product(group.factors), slots_in_a_turn(self.matrix, group)
            for start in range(0, size, room):
                began, done = done, done + min(room, size - start) * group.width
                slots = product(group.factors, start, start + room)
                if len(allowed := np.flatnonzero(~clashing(footprints(self.matrix, slots)))):
                    sheets = Sheets(
                        self.kind, self.spaces["condition"], contexts, group, [take(slots, allowed)]
                    )
                    yield Turn(sheets.search(bounds), _Judge(sheets, self), (began / total, done / total))

    def rules_of(self, cedents: Roles, tables: Tables) -> Rules:
        return self._assemble(
            cedents, self.kind.counts(tables), self.kind.totals(tables), self.criteria.measures(tables)
        )

    def _rules_without_rows(self, cedents: Roles, tables: Tables) -> Rules:
        return self.rules_of(cedents, tables)

    def _recount(self, matrix: BitMatrix, rules: Roles) -> Rules:
        return self.rules_of(rules, self.kind.recount(matrix, rules))


class HistogramProcedure(OneTableProcedure):
    grids = Histograms
    null = (
        "the categories that stood out under its condition are together no more common there than elsewhere"
    )

    @property
    def details(self) -> dict[str, Any]:
        """The whole table's histogram of each target."""
        targets = self.spaces["target"].attributes
        return {"whole": {target.name: self.catalog.counts(target)[:-1].tolist() for target in targets}}

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        searched, tested = (rules.counts["histogram"] for rules in (found, held_out))
        wholes = np.zeros((len(self.spaces["target"].literals) + 1, searched.shape[1]), np.int64)
        for whole, counts in zip(wholes[1:], self.details["whole"].values(), strict=True):
            whole[: len(counts)] = counts[: len(whole)]
        rest = wholes[found.cedents["target"].ids[:, 0]] - searched
        return contrasts.two_histograms((searched, rest), (tested, held_out.counts["rest"]))

    def _recount(self, matrix: BitMatrix, rules: Roles) -> Rules:
        tables = self.kind.recount(matrix, rules)
        assert isinstance(tables, Histogram)
        whole = tables.whole
        if ANSWERED in rules:
            whole = self.kind.counts(self.kind.recount(matrix, without(rules, "condition")))["histogram"]
        return self._with_counts(self.rules_of(rules, tables), {"rest": whole - tables.counts})


class CrossTableProcedure(OneTableProcedure):
    grids = CrossTables
    null = "the rows and columns of its table that went together most clearly do not go together"

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        tables = found.counts["table"], held_out.counts["table"]
        return contrasts.cross_tables(*tables, ordered=bool(self.criteria.ordered))
