"""The 4ft procedure: rules between an antecedent and a succedent, under a condition."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from guha.data.catalog import Catalog
from guha.engine import layout
from guha.engine.folding import folded
from guha.engine.listing import Listed, list_cedents
from guha.engine.search import Candidates, Search
from guha.engine.threads import Runner
from guha.engine.truth import batches, nine_fold, truth
from guha.language.resolve import resolve_cedent
from guha.plugins.bounds import Bounds
from guha.plugins.completions import NineFold
from guha.plugins.criteria import Criteria
from guha.plugins.registry import Registry
from guha.plugins.tables import Floats, FourFold
from guha.procedures.procedure import Procedure, Turn
from guha.rules.findings import Ranking
from guha.rules.table import Cedents, Rules
from guha.task.schema import ANTECEDENT_LENGTH, CONDITION_LENGTH, SUCCEDENT_LENGTH, FourFoldTask

_LENGTHS = {"antecedent": ANTECEDENT_LENGTH, "succedent": SUCCEDENT_LENGTH, "condition": CONDITION_LENGTH}
_MODES = {"secured": layout.SECURED, "optimistic": layout.OPTIMISTIC}
# Where the engine's cells stand in a nine-fold table.
_NINE_FOLD = np.array([[0, 4, 1], [5, 8, 6], [2, 7, 3]])


class FourFoldProcedure(Procedure):
    task: FourFoldTask
    criteria: Criteria

    def __init__(self, task: FourFoldTask, catalog: Catalog, registry: Registry) -> None:
        super().__init__(catalog)
        self.task = task
        self.criteria = registry.criteria(task.quantifiers, missing=task.missing, rows=self.rows)
        self.spaces = {
            role: resolve_cedent(getattr(task, role), catalog, role, length)
            for role, length in _LENGTHS.items()
        }
        self._mode = _MODES.get(task.missing, layout.DELETE)

    @property
    def quantifiers(self) -> tuple[str, ...]:
        return tuple(member.text for member in self.criteria.members)

    @property
    def ranking(self) -> Ranking:
        """By the first quantifier that measures more than a rule's size."""
        for member, column in self.criteria.columns.items():
            if member.measure and member.direction is not None:
                return Ranking(column, member.measure.higher_is_better)
        return Ranking("lift")

    def turns(self, runner: Runner) -> Iterator[Turn]:
        bounds, hopeful = self._bounds(), self._mode == layout.OPTIMISTIC
        matrix = folded(self.matrix)
        conditions, succedents = (
            list_cedents(matrix, self.spaces[role], bounds.least_a, runner, role, hopeful=hopeful)
            for role in ("condition", "succedent")
        )
        scope, total = conditions.as_scope(), len(succedents.ids)
        for turn, pool, targets in succedents.as_targets():
            search = Search(matrix, self.spaces["antecedent"], pool, targets, scope, bounds, self._mode)
            judge = _Judge(self, conditions, succedents, turn.start)
            yield Turn(search, judge, (turn.start / total, min(turn.stop / total, 1)))

    def no_rules(self) -> Rules:
        nothing = np.empty(0, np.int32)
        cedents = {
            role: Cedents(space, nothing.reshape(0, max(space.most, 1)), nothing)
            for role, space in self.spaces.items()
        }
        tables = FourFold(*np.empty((4, 0))) if self._mode == layout.DELETE else NineFold(np.empty((3, 3, 0)))
        return self.rules_of(cedents, tables)

    def rules_of(self, cedents: dict[str, Cedents], tables: FourFold | NineFold) -> Rules:
        known = tables.known if isinstance(tables, NineFold) else tables
        counts = {cell: getattr(known, cell).astype(self.count_type) for cell in "abcd"}
        return Rules(cedents, counts, self.criteria.measures(tables))

    @cached_property
    def counts_unknown_conditions(self) -> bool:
        unknown = (self.matrix.unknown[attribute] for attribute in self.spaces["condition"].attributes)
        return self._mode != layout.DELETE and any(string != layout.NOTHING for string in unknown)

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


class _Judge:
    """Makes the true rules of a batch of candidates."""

    def __init__(
        self, procedure: FourFoldProcedure, conditions: Listed, succedents: Listed, first: int
    ) -> None:
        self._procedure, self._conditions, self._succedents, self._first = (
            procedure,
            conditions,
            succedents,
            first,
        )

    def __call__(self, batch: Candidates) -> Rules:
        procedure, nodes, targets = self._procedure, batch.nodes, batch.targets
        tables = self._tables(batch)
        verdict = procedure.criteria.verdict(tables)
        if verdict.all():
            antecedents, contexts, nodes = batch.cedents.copy(), batch.contexts, nodes.copy()
        else:
            accepted = np.flatnonzero(verdict)
            tables, nodes, targets = tables.take(accepted), nodes.take(accepted), targets.take(accepted)
            antecedents, contexts = batch.cedents.take(nodes, axis=0), batch.contexts.take(nodes)
            nodes = np.arange(len(nodes), dtype=np.int32)
        cedents = {
            "antecedent": Cedents(procedure.spaces["antecedent"], antecedents, nodes),
            "succedent": Cedents(self._succedents.space, self._succedents.ids, targets + self._first),
            "condition": Cedents(self._conditions.space, self._conditions.ids, contexts.take(nodes)),
        }
        return procedure.rules_of(cedents, tables)

    def _tables(self, batch: Candidates) -> FourFold | NineFold:
        if len(batch.cells) == 4:
            return FourFold(*batch.cells)
        counted = batch.cells[_NINE_FOLD]
        if not self._procedure.counts_unknown_conditions:
            return NineFold(counted)
        doubtful = self._where_condition_is_unknown(batch)
        return NineFold(counted - doubtful if self._conditions.hopeful else counted, doubtful)

    def _where_condition_is_unknown(self, batch: Candidates) -> Floats:
        """The walk keeps to one set of rows for a condition, so these are counted rule by rule."""
        matrix, spaces = self._procedure.matrix, self._procedure.spaces
        cells = np.zeros((3, 3, len(batch.nodes)))
        for part in batches(matrix, len(batch.nodes)):
            nodes = batch.nodes[part]
            rows = truth(matrix, spaces["condition"], self._conditions.ids[batch.contexts[nodes]]).unknown
            if rows.any():
                antecedents = truth(matrix, spaces["antecedent"], batch.cedents[nodes])
                succedents = truth(
                    matrix, spaces["succedent"], self._succedents.ids[batch.targets[part] + self._first]
                )
                cells[:, :, part] = nine_fold(matrix, antecedents, succedents, rows)
        return cells
