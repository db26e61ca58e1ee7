"""The best rules of a search, in bounded memory."""

from threading import Lock

import numpy as np

from guha.engine.layout import Ints
from guha.plugins.bounds import Bounds
from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.keeper import Keeper
from guha.rules.order import Floor, Order
from guha.rules.table import Cedents, Rules


def compacted(rules: Rules, positions: Ints) -> Rules:
    """Some of the rules, with nothing left in memory of the others' cedents."""
    rules = rules.take(positions)
    own = np.arange(len(positions), dtype=np.int32)
    cedents = {
        role: Cedents(side.space, side.ids, own) if len(side.shared) > len(own) else side
        for role, side in rules.cedents.items()
    }
    return Rules(cedents, rules.counts, rules.values)


class Best:
    """Takes batches from any thread and in any order. Its floor rises as better rules come."""

    def __init__(self, order: Order, count: int, nothing: Rules, keeper: Keeper) -> None:
        self._order, self._count, self._keeper = order, count, keeper
        self._pieces, self._held = [nothing], 0
        self._lock = Lock()
        self.floor: Floor | None = None

    def contenders(self, rules: Rules) -> Rules:
        """Those that may yet be among the best."""
        floor = self.floor
        return compacted(rules, np.flatnonzero(self._order.reach(rules, floor))) if floor else rules

    def offer(self, rules: Rules) -> None:
        if not len(rules):
            return
        with self._lock:
            self._pieces.append(rules)
            self._held += len(rules)
            if self._held >= self._count * (2 if self.floor else 1):
                self._cut()
            elif not self.floor:
                self._keeper.keep(rules)

    def rules(self) -> Rules:
        """Best first."""
        rules = Rules.join(self._pieces)
        return compacted(rules, self._order.best(rules, self._count))

    def _cut(self) -> None:
        rules = Rules.join(self._pieces)
        self.floor = self._order.floor(rules, self._count)
        rules = self.contenders(rules)
        self._pieces = [rules]
        if len(rules) > 1.5 * self._count:  # ties, which only the whole order can settle
            self._pieces = [self.rules()]
        self._held = len(self._pieces[0])


def bounds_at(floor: Floor, order: Order, procedure: FourFoldProcedure) -> Bounds:
    """What every table satisfies that reaches the floor."""
    column, higher = order.ranking
    value, bounds = floor.score if higher else -floor.score, Bounds()
    if not np.isfinite(value):
        return bounds
    if column == "lift":
        bounds = Bounds(least_lift=value) if higher else Bounds(most_lift=value)
    elif column == "a" and higher:
        bounds = Bounds(least_a=value)
    elif column == "confidence" and higher:
        # At a confidence of 1 only more rows can do better, and that cuts whole branches.
        bounds = Bounds(least_confidence=value, least_a=floor.size if value == 1 and order.size == "a" else 0)
    for member, name in procedure.criteria.columns.items():
        if name == column and member.measure and member.measure.higher_is_better == higher:
            bounds &= member.measure.bounds_at(value)
    if procedure.task.missing in ("secured", "optimistic"):
        # The walk then bounds a completed table, whose a alone is no less than that of the ranked one.
        return Bounds(least_a=bounds.least_a)
    return bounds
