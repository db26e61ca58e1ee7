"""What the procedures for histograms, cross-tables and pairs of tables have in common."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod

import numpy as np

from guha.engine.listing import Listed, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.engine.truth import batches
from guha.language.cedent import EMPTY, CedentSpace
from guha.language.resolve import resolve_cedent
from guha.plugins.criterion import Comparison, Criterion
from guha.plugins.tables import Floats, Tables
from guha.procedures.procedure import Procedure
from guha.procedures.roles import Roles, each, take
from guha.procedures.tabulation.axes import resolve_axis
from guha.procedures.tabulation.grids import Grids
from guha.procedures.tabulation.kind import TableKind
from guha.rules.table import Column, Rules
from guha.task.schema import CONDITION_LENGTH, TabulatingTask

Columns = Mapping[str, Floats]


class TabulatingProcedure(Procedure):
    task: TabulatingTask
    kind: TableKind
    null: str  # what holds in the population if a rule is false, in words that follow "A rule is false if"

    def no_rules(self) -> Rules:
        cedents = {
            role: each(space, np.empty((0, max(space.most, 1)), np.int32))
            for role, space in self.spaces.items()
        }
        return self._rules_without_rows(cedents, next(self.kind.samples()).take(slice(0)))

    def counted_in(self, matrix: BitMatrix, rules: Rules, runner: Runner) -> Rules:
        """The same rules with the counts and measures of other cases."""
        if not len(rules):
            return self.no_rules()
        cells = prod(next(iter(rules.counts.values())).shape[1:])
        size = max(next(batches(matrix, 1)).stop // cells, 1)
        parts = [
            alike[start : start + size]
            for alike in self.kind.alike(rules.cedents)
            for start in range(0, len(alike), size)
        ]
        pieces = []
        for part in parts:
            runner.check_time()
            pieces.append(self._recount(matrix, take(rules.cedents, part)))
        recounted = Rules.join(pieces).take(np.argsort(np.concatenate(parts)))
        return replace(recounted, cedents=rules.cedents)

    @abstractmethod
    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        """ln p on the held-out counts, for one rule or more, in the direction that the search rows gave."""

    @abstractmethod
    def _rules_without_rows(self, cedents: Roles, tables: Tables) -> Rules: ...

    @abstractmethod
    def _recount(self, matrix: BitMatrix, rules: Roles) -> Rules: ...

    def _assemble(self, cedents: Roles, counts: Columns, totals: Columns, measures: Columns) -> Rules:
        others = {name: column for name, column in measures.items() if name not in {*counts, *totals}}
        in_order = {role: cedents[role] for role in self.spaces}
        return Rules(in_order, self._whole_numbers(counts), self._whole_numbers(totals) | others)

    def _with_counts(self, rules: Rules, counts: Columns) -> Rules:
        return replace(rules, counts={**rules.counts, **self._whole_numbers(counts)})

    def _whole_numbers(self, columns: Columns) -> dict[str, Column]:
        return {name: column.astype(self.count_type) for name, column in columns.items()}

    def _fit(self, kind: TableKind, sets: Mapping[str, CedentSpace]) -> None:
        self.kind = kind
        condition = resolve_cedent(self.task.condition, self.catalog, "condition", CONDITION_LENGTH)
        self.spaces = {**kind.spaces, **sets, "condition": condition}

    def _grids(self, kind: type[Grids], members: Sequence[Criterion | Comparison]) -> Grids:
        """Histograms or cross-tables along the task's axes, once the quantifiers are found to suit them."""
        ordered_for = next((member.name for member in members if member.ordered), None)
        axes = {
            key: resolve_axis(getattr(self.task, key), self.catalog, key, ordered_for) for key in kind.axes
        }
        grids = kind(axes, self.catalog.table.height)
        # A quantifier may name a category that a target lacks, which is better said before the search.
        for sample, member in product(grids.samples(), members):
            (member.verdict if isinstance(member, Criterion) else member.measure)(sample)
        return grids

    def _contexts(self, least_rows: float, runner: Runner) -> Listed:
        space = EMPTY if self.kind.walked == "condition" else self.spaces["condition"]
        return list_cedents(self.matrix, space, max(least_rows, 1), runner, "condition")
