"""A search for the tables of some slots, and the reading of its batches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from guha.engine.layout import NOTHING, Ids, Targets
from guha.engine.listing import Listed
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates, Search
from guha.language.cedent import CedentSpace
from guha.plugins.bounds import Bounds
from guha.procedures.roles import Roles, count, footprints
from guha.procedures.tabulation.kind import Counted, Subjects, TableKind
from guha.rules.table import Cedents

# The size of a turn keeps frames in the processor's cache, and that of a batch bounds its memory.
_WORDS_IN_A_TURN, _TARGETS_IN_A_TURN = 1 << 20, (64, 2048)
_CELLS_IN_A_BATCH = 1 << 22


def slots_in_a_turn(matrix: BitMatrix, subjects: Subjects) -> int:
    targets = int(np.clip(_WORDS_IN_A_TURN // matrix.strings.shape[1], *_TARGETS_IN_A_TURN))
    return max(targets // subjects.width, 1)


class Sheets(NamedTuple):
    """The slots of one turn: a sheet of them for each of a rule's tables."""

    kind: TableKind
    walked: CedentSpace
    contexts: Listed
    subjects: Subjects
    slots: Sequence[Roles]

    def search(self, bounds: Bounds, partners: int = 1) -> Search:
        """`partners` is the most rules that one table can be part of."""
        matrix, width = self.contexts.matrix, self.subjects.width
        true, unknown = zip(*(self.kind.strings(matrix, sheet) for sheet in self.slots), strict=True)
        pool = np.concatenate([matrix.strings, *true, *(rows for rows in unknown if rows is not None)])
        size = sum(map(len, true))
        strings = len(matrix.strings) + np.arange(size)
        used = [footprints(matrix, sheet) for sheet in self.slots]
        most = max(sheet.shape[1] for sheet in used)
        padded = [
            np.pad(sheet, [(0, 0), (0, most - sheet.shape[1])], constant_values=NOTHING) for sheet in used
        ]
        left_out = np.full(size, NOTHING) if unknown[0] is None else strings + size
        targets = Targets(strings, left_out, np.concatenate(padded).repeat(width, axis=0))
        search = Search(matrix, self.walked, pool, targets, self.contexts.as_scope(), bounds, self.kind.mode)
        search.at_once = min(
            search.at_once, max(_CELLS_IN_A_BATCH // (self.subjects.cells // width * partners), 1)
        )
        return search

    def read(self, batch: Candidates) -> Iterator[Counted]:
        """The tables of each sheet."""
        start = 0
        for sheet in self.slots:
            stop, part = start + count(sheet) * self.subjects.width, batch
            if len(self.slots) > 1:
                own = np.flatnonzero((batch.targets >= start) & (batch.targets < stop))
                part = batch._replace(
                    nodes=batch.nodes[own], targets=batch.targets[own] - start, cells=batch.cells.take(own, 1)
                )
            yield self.kind.read(part, sheet, self.contexts)
            start = stop

    def node_cedents(self, batch: Candidates, nodes: Ids) -> dict[str, Cedents]:
        """The condition and the walked cedent of some nodes, given in ascending order."""
        is_new = np.diff(nodes, prepend=-1) != 0
        walked = Cedents(self.walked, batch.cedents[nodes[is_new]], is_new.cumsum(dtype=np.int32) - 1)
        condition = Cedents(self.contexts.space, self.contexts.ids, batch.contexts[nodes])
        return {"condition": condition, self.kind.walked: walked}
