"""One pass of a search for the tables of some slots, and the reading of its candidates."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from guha.bounds import Bounds
from guha.engine.layout import NOTHING
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates, Search
from guha.engine.split_search import Splitter
from guha.engine.targets import TargetBuilder, targets_in_a_pass
from guha.procedures.tabulation.kind import Counted, TableGroup, TableKind, Walk
from guha.procedures.tabulation.slots import slot_keys
from guha.rules.counting import size_of
from guha.rules.table import CedentsByRole, take_cedents

# The first keeps frames in the processor's cache, and the second bounds the memory of the candidates.
_WORDS_IN_A_PASS, _CELLS_AT_ONCE = 1 << 20, 1 << 22


def slots_in_a_pass(matrix: BitMatrix, group: TableGroup) -> int:
    return max(targets_in_a_pass(matrix, _WORDS_IN_A_PASS) // group.width, 1)


class TargetBatch(NamedTuple):
    kind: TableKind
    walk: Walk
    group: TableGroup
    slots: Sequence[CedentsByRole]  # for each of a rule's tables

    def search(self, bounds: Bounds, partners: int = 1) -> Search:
        """`partners` is the most rules that one table can be part of."""
        kind, (space, contexts), width = self.kind, self.walk, self.group.width
        builder, true, unknown = TargetBuilder(contexts.matrix), [], []
        for slots in self.slots:
            rows, left_out = kind.target_rows(contexts.matrix, slots)
            true.append(builder.add(rows))
            unknown.append(np.full(len(rows), NOTHING) if left_out is None else builder.add_unknown(left_out))
        keys = [slot_keys(contexts.matrix, slots) for slots in self.slots]
        most = max(each.shape[1] for each in keys)
        padded = [np.pad(each, [(0, 0), (0, most - each.shape[1])], constant_values=NOTHING) for each in keys]
        targets = builder.build(np.hstack(true), np.hstack(unknown), np.vstack(padded).repeat(width, axis=0))
        return Search(
            contexts.matrix,
            space,
            targets,
            contexts.as_scope(),
            bounds,
            kind.mode,
            kind.needs_c_and_d,
            self._at_once(partners),
        )

    def split_search(self, splitter: Splitter, partners: int) -> Search:
        """The same for any number of slots. If they fill more than two passes, they are counted in turn."""
        room, size = slots_in_a_pass(self.walk.contexts.matrix, self.group), sum(map(size_of, self.slots))
        if size <= 2 * room:
            return self.search(splitter.bounds, partners)
        parts = (
            self._replace(slots=[take_cedents(slots, slice(start, start + room))])
            for slots in self.slots
            for start in range(0, size_of(slots), room)
        )
        passes = [partial(part.search, splitter.bounds) for part in parts]
        return splitter.search(passes, size * self.group.width, self._at_once(partners))

    def read(self, batch: Candidates) -> Iterator[Counted]:
        """The first tables of the rules, and then any second ones."""
        start = 0
        for slots in self.slots:
            stop, part = start + size_of(slots) * self.group.width, batch
            if len(self.slots) > 1:
                own = np.flatnonzero((batch.targets >= start) & (batch.targets < stop))
                part = batch._replace(
                    nodes=batch.nodes[own], targets=batch.targets[own] - start, cells=batch.cells.take(own, 1)
                )
            yield self.kind.read(part, slots, self.walk)
            start = stop

    def _at_once(self, partners: int) -> int:
        cells = self.group.cells // self.group.width * partners
        return min(Search.at_once, max(_CELLS_AT_ONCE // cells, 1))
