"""The procedure 4ft: rules between an antecedent and a succedent, under a condition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from guha.bounds import Bounds
from guha.completions.nine_fold import NineFold
from guha.data.bits import Positions
from guha.engine import layout
from guha.engine.cube_search import CubeSearch, quickest_search
from guha.engine.evaluation import truth
from guha.engine.layout import Ids, Ints
from guha.engine.listing import Listed, list_cedents
from guha.engine.matrix import BitMatrix, unpack_flags
from guha.engine.merging import merge_equal_rows
from guha.engine.search import Candidates
from guha.engine.summing import mean_weight
from guha.engine.threads import Runner
from guha.errors import TaskError
from guha.language.cedent import Cedents
from guha.language.roles import ANTECEDENT, CONDITION, SUCCEDENT
from guha.plugins.criteria import Criteria
from guha.plugins.quantifier import Direction
from guha.plugins.registry import Registry
from guha.procedures.grouping import GroupProcedure
from guha.procedures.optimistic import OptimisticEstimate
from guha.procedures.procedure import SearchPass
from guha.rules.counting import (
    CheckTime,
    FourFoldCounter,
    four_folds,
    four_folds_by_layer,
    nine_folds_of_unknown_condition,
)
from guha.rules.design_effects import odds_ratios, share_effects
from guha.rules.effects import adjusted_effects, effects
from guha.rules.findings import Ranking
from guha.rules.linearised import Linearised
from guha.rules.order import Floor, Order
from guha.rules.significance import fisher_log_p, oriented, ratio
from guha.rules.stratified import stratified_log_p
from guha.rules.table import CedentsByRole, Columns, Rules, four_fold_cells, take_cedents, with_weighted
from guha.tables import Floats, FourFold, Sums
from guha.task.searches import FourFoldTask

_MODES = {"secured": layout.SECURED, "optimistic": layout.OPTIMISTIC}
# Where the engine's cells stand in a nine-fold table.
_NINE_FOLD = np.array([[0, 4, 1], [5, 8, 6], [2, 7, 3]])


class FourFoldProcedure(GroupProcedure):
    roles = ANTECEDENT, SUCCEDENT, CONDITION
    outcome = SUCCEDENT
    mirrored = ANTECEDENT, SUCCEDENT
    test = "Fisher's one-sided exact test"

    task: FourFoldTask

    def _fit(self, registry: Registry) -> None:
        if self.task.missing in _MODES and getattr(self.task.design, "weight", None):
            raise TaskError(
                f"`{self.task.missing}` moves whole rows between cells, so does not hold for weighted ones. "
                "Use complete, delete or ignore.",
                at=("missing",),
            )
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
            search = quickest_search(
                matrix, self.spaces["antecedent"], targets, scope, bounds, runner, self._mode
            )
            judge = _FourFoldJudge(
                self, conditions, succedents, some.start, not isinstance(search, CubeSearch)
            )
            has_all_targets = len(some) == total and search.batches_whole_nodes
            yield SearchPass(search, judge, (some.start / total, some.stop / total), has_all_targets)

    def no_rules(self) -> Rules:
        if self._mode != layout.DELETE:
            return self.rules_of(self._no_cedents(), NineFold(np.empty((3, 3, 0))))
        return self.rules_of(self._no_cedents(), self._as_weighted(FourFold(*np.empty((4, 0)))))

    def rules_of(self, cedents: CedentsByRole, tables: FourFold | NineFold) -> Rules:
        known = tables.known if isinstance(tables, NineFold) else tables
        return self._rules(cedents, with_weighted(four_fold_cells, known), {}, self.criteria.measures(tables))

    def _recount(self, matrix: BitMatrix, cedents: CedentsByRole, check_time: CheckTime) -> Rules:
        return self.rules_of(cedents, four_folds(matrix, cedents, check_time))

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        return fisher_log_p(held_out.four_folds(), self.criteria.signs(found.four_folds()))

    def effects(self, held_out: Rules, alpha: float) -> Columns:
        return effects(held_out.four_folds(), alpha)

    @property
    def direction(self) -> Direction:
        return self.criteria.direction

    def outcomes(self, runner: Runner) -> Cedents:
        return list_cedents(
            self.matrix, self.spaces["succedent"], self.criteria.bounds.least_a, runner
        ).cedents

    def values(self, matrix: BitMatrix, outcome: Cedents) -> Floats:
        holds = truth(matrix, outcome)
        return np.where(
            unpack_flags(holds.unknown[0]), np.nan, unpack_flags(holds.sure[0]).astype(np.float64)
        )

    def true_rules(self, cedents: CedentsByRole) -> tuple[Positions, Rules]:
        tables = four_folds(self.matrix, cedents)
        true = np.flatnonzero(self.criteria.verdict(tables))
        return true, self.rules_of(take_cedents(cedents, true), tables.take(true))

    def signs(self, rules: Rules) -> Ints:
        return self.criteria.signs(rules.four_folds()).astype(np.int64)

    def sums(self, rules: Rules) -> Sums:
        t = rules.four_folds()
        cells = t.r, t.a, ratio(t.a * t.b, t.r), t.s, t.c, ratio(t.c * t.d, t.s)
        return Sums(*np.array(cells)[:, None] / mean_weight(self.matrix))

    def log_p_within(self, layers: Sums, signs: ArrayLike) -> Floats:
        cells = np.array(
            [layers.total, layers.n - layers.total, layers.rest_total, layers.rest_n - layers.rest_total]
        )
        if len(layers) == 1:
            return fisher_log_p(FourFold(*cells[:, 0]), signs)
        return stratified_log_p(oriented(FourFold(*cells), signs))

    def adjusted(
        self, layers: Sequence[BitMatrix], rules: Rules, alpha: float, check_time: CheckTime
    ) -> Columns:
        tables = four_folds_by_layer(layers, rules.cedents, check_time)
        return {
            "log_p": stratified_log_p(oriented(tables, self.signs(rules))),
            **adjusted_effects(tables, alpha),
        }

    def _design_effects(self, sides: Linearised, alpha: float, *, adjusted: bool) -> Columns:
        return odds_ratios(sides, alpha, "adjusted_odds_ratio") if adjusted else share_effects(sides, alpha)

    def count_rivals(self, counter: FourFoldCounter, keys: Ids) -> Floats:
        a, b = counter.count(keys, cells=2)
        more, less = counter.weigh(keys, cells=2) if counter.matrix.weights else (a, b)
        return np.array([a, b, self._as_weighted(FourFold(more, less, more, less)).confidence])

    def lifts_of_rivals(self, counter: FourFoldCounter, keys: Ids) -> Floats:
        return self._as_weighted(FourFold(*counter.weigh(keys))).lift

    @cached_property
    def _estimate(self) -> OptimisticEstimate:
        return OptimisticEstimate(self.matrix, self.spaces)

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
                if member.measure.optimistic and self._mode == layout.DELETE and not self.matrix.weights:
                    bounds &= Bounds(least_a=self._estimate.least_a(member.measure, floor.score))
        # Otherwise the walk bounds a completed table, whose a alone is no less than that of the ranked one.
        return bounds if self._mode == layout.DELETE else Bounds(least_a=bounds.least_a)


@dataclass(frozen=True)
class _FourFoldJudge:
    """Makes the true rules of a batch of candidates."""

    procedure: FourFoldProcedure
    conditions: Listed
    succedents: Listed
    first_succedent: int  # of this pass
    is_walked: bool  # under sampling weights, cubes count no respondents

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
        if (matrix := self.procedure.matrix).weights:  # the search had them only roughly
            cedents = self._cedents(batch.cedents, batch.contexts, batch.nodes, batch.targets)
            return four_folds(matrix, cedents, counts=FourFold(*batch.cells) if self.is_walked else None)
        if len(batch.cells) == 4:
            return FourFold(*batch.cells)
        counted = batch.cells[_NINE_FOLD]
        if not self.procedure.counts_unknown_conditions:
            return NineFold(counted)
        # The walk keeps to one set of rows for a condition, so its unknown rows are counted rule by rule.
        cedents = self._cedents(batch.cedents, batch.contexts, batch.nodes, batch.targets)
        doubtful = nine_folds_of_unknown_condition(self.procedure.matrix, cedents)
        return NineFold(counted - doubtful if self.conditions.count_possible else counted, doubtful)
