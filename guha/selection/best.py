"""The best rules of a search, in bounded memory."""

from threading import Lock

import numpy as np

from guha.engine.layout import Ints
from guha.language.cedent import Cedents
from guha.procedures.result_limit import ResultLimit
from guha.rules.order import Floor, Order
from guha.rules.table import Rules


def compacted(rules: Rules, positions: Ints) -> Rules:
    """Some of the rules, with nothing left in memory of the others' cedents."""
    rules = rules.take(positions)
    cedents = {
        role: Cedents.of(side.space, side.ids) if len(side.shared) > len(side) else side
        for role, side in rules.cedents.items()
    }
    return Rules(cedents, rules.counts, rules.values)


class Best:
    """Takes batches from any thread and in any order. Its floor rises as better rules come."""

    def __init__(self, order: Order, count: int, nothing: Rules, limit: ResultLimit) -> None:
        self._order, self._count, self._limit = order, count, limit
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
                self._limit.keep(rules)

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
