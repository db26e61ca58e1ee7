"""Four-fold tables within sets of rows, and in the states of a change. The antecedent is walked."""

from collections.abc import Iterator

import numpy as np

from guha.engine.layout import ALL, NOTHING, SECURED, Ids, Ints
from guha.engine.listing import Listed, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.threads import Runner
from guha.engine.truth import Truth, batches, nine_fold
from guha.plugins.bounds import Bounds
from guha.plugins.tables import Floats, FourFold, Tables
from guha.procedures.roles import Positions, Roles, conjunction, count, each, take
from guha.procedures.tabulation.kind import WITHIN, Counted, Subjects, TableKind
from guha.rules.table import Cedents

ANTECEDENT = ("antecedent", "antecedent_before", "antecedent_after")
SUCCEDENT = ("succedent", "succedent_before", "succedent_after")


class FourFolds(TableKind):
    """The engine leaves out a target's unknown rows, so it confines a table to a set if told the rest are."""

    table = FourFold
    walked = "antecedent"
    usual_measure = "confidence"

    def subjects(self, matrix: BitMatrix, least_rows: float, runner: Runner) -> list[Subjects]:
        listed = list_cedents(matrix, self.spaces["succedent"], least_rows, runner, "succedent")
        return [Subjects({"succedent": each(listed.space, listed.ids)}, cells=4, width=self._width(matrix))]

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

    def strings(self, matrix: BitMatrix, slots: Roles) -> tuple[Ints, Ints]:
        return _confined(
            matrix, conjunction(matrix, slots, SUCCEDENT), conjunction(matrix, slots, WITHIN).sure
        )

    def read(self, batch: Candidates, slots: Roles, contexts: Listed) -> Counted:
        return Counted(batch.nodes, batch.targets, FourFold(*batch.cells))

    def recount(self, matrix: BitMatrix, rules: Roles) -> FourFold:
        antecedent, succedent, rows = (
            conjunction(matrix, rules, roles) for roles in (ANTECEDENT, SUCCEDENT, WITHIN)
        )
        return FourFold(*nine_fold(matrix, antecedent, succedent, rows.sure)[::2, ::2].reshape(4, -1))

    def alike(self, rules: Roles) -> list[Positions]:
        return [np.arange(count(rules))]

    def samples(self) -> Iterator[Tables]:
        yield FourFold(1, 1, 1, 1)

    def counts(self, tables: Tables) -> dict[str, Floats]:
        return {cell: getattr(tables, cell) for cell in "abcd"}

    def _width(self, matrix: BitMatrix) -> int:
        return 1


class StateFolds(FourFolds):
    """Tables whose antecedent is the walked cedent and a state.

    Confined to the state, the engine gives a and b. The cells c and d are the succedent's margins less the
    rows in which the antecedent may hold, so a state that can be unknown has a second target for those.
    """

    mode = SECURED  # for its counts of unknown rows; it does not change a

    def walk_bounds(self, *tables: Bounds) -> Bounds:
        bounds = super().walk_bounds(*tables)
        return Bounds(least_a=bounds.least_a, least_rows=max(bounds.least_rows, 1))

    def strings(self, matrix: BitMatrix, slots: Roles) -> tuple[Ints, Ints]:
        succedent = conjunction(matrix, slots, SUCCEDENT)
        states = conjunction(matrix, slots, ANTECEDENT)[: self._width(matrix)]
        true, unknown = zip(*(_confined(matrix, succedent, rows) for rows in states), strict=True)
        words = matrix.strings.shape[1]
        return np.hstack(true).reshape(-1, words), np.hstack(unknown).reshape(-1, words)

    def read(self, batch: Candidates, slots: Roles, contexts: Listed) -> Counted:
        width = self._width(contexts.matrix)
        # A slot's second target holds its first, so both are within the bounds where the first is.
        sure = np.flatnonzero((batch.targets % width == 0) & (batch.cells[0] + batch.cells[1] > 0))
        nodes, which = batch.nodes[sure], batch.targets[sure] // width
        a, b = batch.cells[:2].take(sure, axis=1)
        may_hold = (batch.cells[:2] + batch.cells[5:7]).take(sure + width - 1, axis=1)
        c, d = _margins(contexts, batch.contexts[nodes], slots, which) - may_hold
        return Counted(nodes, which, FourFold(a, b, c, d))

    def _width(self, matrix: BitMatrix) -> int:
        changing = self.spaces["antecedent_before"].attributes
        return 1 + any(matrix.unknown[attribute] != NOTHING for attribute in changing)


def _confined(matrix: BitMatrix, succedent: Truth, rows: Ints) -> tuple[Ints, Ints]:
    outside = rows ^ matrix.strings[ALL]
    return (
        succedent.sure & rows,
        outside if succedent.sure is succedent.possible else outside | succedent.unknown,
    )


def _margins(contexts: Listed, context: Ids, slots: Roles, slot: Ids) -> Ints:
    """[true or false, table]: the succedent's cases under the condition. Few pairs of them differ."""
    matrix, sides = contexts.matrix, {role: slots[role] for role in SUCCEDENT if role in slots}
    pairs = context.astype(np.int64)
    for cedents in sides.values():
        pairs = pairs * len(cedents.shared) + cedents.which[slot]
    _, firsts, places = np.unique(pairs, return_index=True, return_inverse=True)
    margins = np.empty((2, len(firsts)), np.int64)
    for part in batches(matrix, len(firsts)):
        condition = Cedents(contexts.space, contexts.ids, context[firsts[part]])
        rules = take(sides, slot[firsts[part]]) | {"condition": condition}
        succedent, rows = conjunction(matrix, rules, SUCCEDENT), conjunction(matrix, rules, WITHIN).sure
        margins[:, part] = matrix.count(rows & succedent.sure), matrix.count(rows & ~succedent.possible)
    return margins.take(places, axis=1)
