"""The procedure 4ft: rules between an antecedent and a succedent, under a condition."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from guha.bounds import Bounds
from guha.completions.nine_fold import NineFold
from guha.engine import layout
from guha.engine.layout import Ids
from guha.engine.listing import Listed, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.merging import merge_equal_rows
from guha.engine.search import Candidates, Search
from guha.engine.threads import Runner
from guha.language.cedent import Cedents
from guha.language.roles import ANTECEDENT, CONDITION, SUCCEDENT
from guha.plugins.criteria import Criteria
from guha.plugins.registry import Registry
from guha.procedures.procedure import Columns, Procedure, SearchPass
from guha.rules.counting import CheckTime, four_folds, nine_folds_of_unknown_condition
from guha.rules.effects import effects
from guha.rules.findings import Ranking
from guha.rules.order import Floor, Order
from guha.rules.significance import fisher_log_p
from guha.rules.table import CedentsByRole, Rules
from guha.tables import Floats, FourFold
from guha.task.schema import FourFoldTask

_MODES = {"secured": layout.SECURED, "optimistic": layout.OPTIMISTIC}
# Where the engine's cells stand in a nine-fold table.
_NINE_FOLD = np.array([[0, 4, 1], [5, 8, 6], [2, 7, 3]])


class FourFoldProcedure(Procedure):
    roles = ANTECEDENT, SUCCEDENT, CONDITION
    mirrored = ANTECEDENT, SUCCEDENT
    test = "Fisher's one-sided exact test"

    task: FourFoldTask
    criteria: Criteria

    def _fit(self, registry: Registry) -> None:
        self.criteria = registry.criteria(self.task.quantifiers, missing=self.task.missing, rows=self.rows)
        self.spaces = self._resolve(*self.roles)
        self._mode = _MODES.get(self.task.missing, layout.DELETE)
        conditional = " where its condition holds" if self.spaces["condition"].most else ""
        self.null = f"its antecedent and succedent are unrelated{conditional}"

    @property
    def association(self) -> Criteria:
        return self.criteria

    @property
    def ranking(self) -> Ranking:
        """By the first quantifier that measures more than a rule's size."""
        for member, column in self.criteria.columns.items():
            if member.measure and member.direction is not None:
                return Ranking.by(column, member.measure)
        return Ranking("lift")

    def passes(self, runner: Runner) -> Iterator[SearchPass]:
        bounds, matrix = self._bounds(), merge_equal_rows(self.matrix)
        conditions, succedents = (
            list_cedents(
                matrix,
                self.spaces[role],
                bounds.least_a,
                runner,
                count_possible=self._mode == layout.OPTIMISTIC,
            )
            for role in ("condition", "succedent")
        )
        scope, total = conditions.as_scope(), len(succedents.cedents)
        for some, targets in succedents.as_targets():
            search = Search(matrix, self.spaces["antecedent"], targets, scope, bounds, self._mode)
            judge = _FourFoldJudge(self, conditions, succedents, some.start)
            yield SearchPass(search, judge, (some.start / total, some.stop / total), len(some) == total)

    def no_rules(self) -> Rules:
        tables = FourFold(*np.empty((4, 0))) if self._mode == layout.DELETE else NineFold(np.empty((3, 3, 0)))
        return self.rules_of(self._no_cedents(), tables)

    def rules_of(self, cedents: CedentsByRole, tables: FourFold | NineFold) -> Rules:
        known = tables.known if isinstance(tables, NineFold) else tables
        counts = {cell: getattr(known, cell) for cell in "abcd"}
        return self._rules(cedents, counts, {}, self.criteria.measures(tables))

    def _recount(self, matrix: BitMatrix, cedents: CedentsByRole, check_time: CheckTime) -> Rules:
        return self.rules_of(cedents, four_folds(matrix, cedents, check_time))

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        return fisher_log_p(held_out.four_folds(), self.criteria.signs(found.four_folds()))

    def effects(self, held_out: Rules, alpha: float) -> Columns:
        return effects(held_out.four_folds(), alpha)

    @cached_property
    def counts_unknown_conditions(self) -> bool:
        return self._mode != layout.DELETE and bool(self.matrix.with_gaps(self.spaces["condition"]))

    def _bounds(self) -> Bounds:
        bounds = self.criteria.bounds
        if self._mode != layout.OPTIMISTIC:
            return bounds
        # The engine tries one completion, with the most a and the least b, which is the best for these alone.
        if self.counts_unknown_conditions:
            return Bounds(least_a=bounds.least_a)
        return Bounds(
            least_a=bounds.least_a,
            least_support=bounds.least_support,
            least_confidence=bounds.least_confidence,
        )

    def bounds_at(self, floor: Floor, order: Order) -> Bounds:
        column, higher, _ = order.ranking
        value, bounds = floor.score if higher else -floor.score, Bounds()
        if not np.isfinite(value):
            return bounds
        if column == "lift":
            bounds = Bounds(least_lift=value) if higher else Bounds(most_lift=value)
        elif column == "a" and higher:
            bounds = Bounds(least_a=value)
        elif column == "confidence" and higher:
            # At a confidence of 1 only more rows can do better, and that cuts whole branches.
            bounds = Bounds(
                least_confidence=value, least_a=floor.size if value == 1 and order.size == "a" else 0
            )
        for member, name in self.criteria.columns.items():
            if name == column and member.measure and member.measure.higher_is_better == higher:
                bounds &= member.measure.bounds_at(value)
        # Otherwise the walk bounds a completed table, whose a alone is no less than that of the ranked one.
        return bounds if self._mode == layout.DELETE else Bounds(least_a=bounds.least_a)


@dataclass(frozen=True)
class _FourFoldJudge:
    """Makes the true rules of a batch of candidates."""

    procedure: FourFoldProcedure
    conditions: Listed
    succedents: Listed
    first_succedent: int  # of this pass

    def __call__(self, batch: Candidates) -> Rules:
        nodes, targets, tables = batch.nodes, batch.targets, self._tables(batch)
        verdict = self.procedure.criteria.verdict(tables)
        if verdict.all():
            antecedents, contexts, nodes = batch.cedents.copy(), batch.contexts, nodes.copy()
        else:
            accepted = np.flatnonzero(verdict)
            tables, nodes, targets = tables.take(accepted), nodes.take(accepted), targets.take(accepted)
            antecedents, contexts = batch.cedents.take(nodes, axis=0), batch.contexts.take(nodes)
            nodes = np.arange(len(nodes), dtype=np.int32)
        return self.procedure.rules_of(self._cedents(antecedents, contexts, nodes, targets), tables)

    def _cedents(self, antecedents: Ids, contexts: Ids, nodes: Ids, targets: Ids) -> CedentsByRole:
        return {
            "antecedent": Cedents(self.procedure.spaces["antecedent"], antecedents, nodes),
            "succedent": self.succedents.at(targets + self.first_succedent),
            "condition": self.conditions.at(contexts.take(nodes)),
        }

    def _tables(self, batch: Candidates) -> FourFold | NineFold:
        if len(batch.cells) == 4:
            return FourFold(*batch.cells)
        counted = batch.cells[_NINE_FOLD]
        if not self.procedure.counts_unknown_conditions:
            return NineFold(counted)
        # The walk keeps to one set of rows for a condition, so its unknown rows are counted rule by rule.
        cedents = self._cedents(batch.cedents, batch.contexts, batch.nodes, batch.targets)
        doubtful = nine_folds_of_unknown_condition(self.procedure.matrix, cedents)
        return NineFold(counted - doubtful if self.conditions.count_possible else counted, doubtful)
