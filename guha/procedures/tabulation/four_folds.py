"""Four-fold tables within sets of rows, and in the states of a change. The antecedent is walked."""

import numpy as np

from guha.bounds import Bounds
from guha.data.bits import Positions
from guha.engine.evaluation import Truth
from guha.engine.layout import ALL, SECURED, Ids, Ints
from guha.engine.listing import Listed, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.threads import Runner
from guha.language.roles import ANTECEDENT, CONDITION, SUCCEDENT, Use
from guha.procedures.tabulation.kind import Counted, TableGroup, TableKind, Walk
from guha.rules.counting import counted_rows, four_fold_rows, four_folds, rows_where, size_of
from guha.rules.table import CedentsByRole, four_fold_cells, used_as, with_weighted
from guha.tables import Floats, FourFold, Tables

_RULES_AT_ONCE = 1 << 14


class FourFolds(TableKind):
    """The walk leaves out unknown rows, so a table is kept to a set by calling the rest unknown."""

    table = FourFold
    walked = ANTECEDENT
    usual_measure = "confidence"

    def groups(self, matrix: BitMatrix, least_rows: float, runner: Runner) -> list[TableGroup]:
        succedents = list_cedents(matrix, self.spaces[SUCCEDENT.name], least_rows, runner).cedents
        return [TableGroup({SUCCEDENT.name: succedents}, cells=4, width=self._width(matrix))]

    def walk_bounds(self, *tables: Bounds) -> Bounds:
        return Bounds(
            least_a=min(bounds.least_a for bounds in tables),
            least_rows=max(bounds.least_a for bounds in tables),
            least_support=min(bounds.least_support for bounds in tables),
            least_confidence=min(bounds.least_confidence for bounds in tables),
            least_lift=min(bounds.least_lift for bounds in tables),
            most_lift=max(bounds.most_lift for bounds in tables),
            least_chi_square=min(bounds.least_chi_square for bounds in tables),
        )

    def target_rows(self, matrix: BitMatrix, slots: CedentsByRole) -> tuple[Ints, Ints]:
        return _confined(matrix, rows_where(matrix, slots, Use.SUCCEDENT), counted_rows(matrix, slots))

    def _read(self, batch: Candidates, slots: CedentsByRole, walk: Walk) -> Counted:
        return Counted(batch.nodes, batch.targets, FourFold(*batch.cells))

    def batches(self, matrix: BitMatrix, cedents: CedentsByRole) -> list[Positions]:
        return np.array_split(np.arange(size_of(cedents)), 1 + size_of(cedents) // _RULES_AT_ONCE)

    def recount(self, matrix: BitMatrix, cedents: CedentsByRole) -> FourFold:
        return four_folds(matrix, cedents)

    def weighted(self, matrix: BitMatrix, cedents: CedentsByRole, counts: FourFold) -> FourFold:
        return four_folds(matrix, cedents, counts=counts)

    def rows(self, matrix: BitMatrix, cedents: CedentsByRole) -> dict[str, Ints]:
        return dict(zip("ab", four_fold_rows(matrix, cedents), strict=True))

    def no_tables(self) -> Tables:
        return FourFold(*np.empty((4, 0)))

    def counts(self, tables: Tables) -> dict[str, Floats]:
        return with_weighted(four_fold_cells, tables)

    def _width(self, matrix: BitMatrix) -> int:
        return 1


class StateFourFolds(FourFolds):
    """Tables whose antecedent is the walked cedent and a state.

    A target confined to the state gives a and b. The cells c and d are the succedent's margins less the rows
    in which the whole antecedent may hold. Where that has gaps, each slot needs a second target:

    - On complete cases it is confined to the rows in which the state is known, and gives the margins.
    - Otherwise it is confined to those in which the state may hold, and gives what to take from the margins.
    """

    mode = SECURED  # for its counts of unknown rows; it does not change a

    def walk_bounds(self, *tables: Bounds) -> Bounds:
        bounds = super().walk_bounds(*tables)
        return Bounds(least_a=bounds.least_a, least_rows=max(bounds.least_rows, 1))

    def target_rows(self, matrix: BitMatrix, slots: CedentsByRole) -> tuple[Ints, Ints]:
        succedent, state = (rows_where(matrix, slots, use) for use in (Use.SUCCEDENT, Use.ANTECEDENT))
        wider = state.unknown ^ matrix.bit_strings[ALL] if matrix.is_complete else state.possible
        targets = (_confined(matrix, succedent, rows) for rows in (state.sure, wider)[: self._width(matrix)])
        true, unknown = (np.hstack(each).reshape(-1, matrix.words) for each in zip(*targets, strict=True))
        return true, unknown

    def _read(self, batch: Candidates, slots: CedentsByRole, walk: Walk) -> Counted:
        matrix = walk.contexts.matrix
        width = self._width(matrix)
        # A slot's second target holds its first, so both are within the bounds where the first is.
        first = np.flatnonzero((batch.targets % width == 0) & (batch.cells[0] + batch.cells[1] > 0))
        nodes, which = batch.nodes[first], batch.targets[first] // width
        own, second = batch.cells[:2].take(first, axis=1), batch.cells.take(first + width - 1, axis=1)
        if matrix.is_complete and width > 1:
            others = second[:2] + second[2:4] - own
        else:
            others = _margins(walk.contexts, batch.contexts[nodes], slots, which) - second[:2] - second[5:7]
        return Counted(nodes, which, FourFold(*own, *others))

    def _width(self, matrix: BitMatrix) -> int:
        left = [space for space in self.spaces.values() if space.role.use is Use.ANTECEDENT]
        # By Kleene's logic, the engine itself reports the rows in which the walked cedent may hold.
        return 1 + bool(
            matrix.with_gaps(*(space for space in left if matrix.is_complete or space.role.change))
        )


def _confined(matrix: BitMatrix, succedent: Truth, rows: Ints) -> tuple[Ints, Ints]:
    """The true and the unknown rows of a target that is the succedent within these rows."""
    outside = rows ^ matrix.bit_strings[ALL]
    return (
        succedent.sure & rows,
        outside if succedent.sure is succedent.possible else outside | succedent.unknown,
    )


def _margins(contexts: Listed, context: Ids, slots: CedentsByRole, slot: Ids) -> Floats:
    """[true or false, table]: the succedent's cases under the condition. Few pairs of them differ."""
    succedents, pairs = used_as(slots, Use.SUCCEDENT), context.astype(np.int64)
    for cedents in succedents:
        pairs = pairs * len(cedents.shared) + cedents.which[slot]
    _, firsts, places = np.unique(pairs, return_index=True, return_inverse=True)
    distinct = {each.role.name: each.take(slot[firsts]) for each in succedents}
    tables = four_folds(
        contexts.matrix, distinct | {CONDITION.name: contexts.at(context[firsts])}
    ).respondents
    return np.array([tables.a, tables.b]).take(places, axis=1)
