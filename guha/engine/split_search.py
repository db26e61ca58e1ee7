"""A search whose judge needs all of a node's candidates together, though its targets fill several passes.

The walk is cut into stretches. For each stretch the targets are made and counted a pass at a time, and the
candidates are held until the last pass has been through. So no more than one pass's strings exist at once.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from guha.bounds import Bounds
from guha.engine.layout import Floats, Ids
from guha.engine.listing import Listed
from guha.engine.numbering import Numbering
from guha.engine.search import Candidates, Search, Threshold
from guha.engine.targets import PooledTargets
from guha.engine.threads import Runner
from guha.engine.units import Cutter, Unit
from guha.language.cedent import CedentSpace

_MOST_HELD = 1 << 22  # candidates, in each thread
# Each stretch makes all the targets anew, so a walk is cut for the threads' sake only down to this size.
_FEW_NODES, _STRETCHES_FOR_THREADS = 64, 16


@dataclass
class Splitter:
    """Makes the split searches of one walk."""

    space: CedentSpace
    contexts: Listed
    bounds: Bounds
    runner: Runner
    _cutter: Cutter | None = None  # at the start of the walk, whose positions are the same in every pass

    def search(self, passes: Sequence[Callable[[], Search]], targets: int, at_once: int) -> Search:
        """`passes` make searches of this walk, which have so many `targets` between them."""
        bare, room = self._bare, max(_MOST_HELD // targets, 1)
        # Stretches hold their shares of the nodes only roughly, so half the room is left spare.
        count = max(2 * self._nodes / room, min(self._nodes // _FEW_NODES, _STRETCHES_FOR_THREADS), 1)
        self._cutter = self._cutter or passes[0]().cutter()
        cutter = copy(self._cutter)
        return SplitSearch(
            bare.matrix,
            bare.space,
            bare.pooled,
            bare.scope,
            self.bounds,
            at_once=at_once,
            passes=passes,
            stretches=list(iter(lambda: cutter.cut(1 / count), None)),
            room=room,
        )

    @cached_property
    def _bare(self) -> Search:
        """The walk with one target of all rows, which has a candidate at every node."""
        matrix, least = self.contexts.matrix, max(self.bounds.least_a, self.bounds.least_rows, 1)
        scope, everything = self.contexts.as_scope(), PooledTargets.all_rows(matrix)
        return Search(matrix, self.space, everything, scope, Bounds(least_a=least), needs_c_and_d=False)

    @cached_property
    def _nodes(self) -> int:
        return sum(self.runner.aside().run(self._bare, lambda batch: len(batch.nodes)))


@dataclass(kw_only=True)
class SplitSearch(Search):
    """A position's context is a stretch. The targets of the passes are numbered on from one to the next."""

    passes: Sequence[Callable[[], Search]]
    stretches: Sequence[Unit]
    room: int  # the most nodes whose candidates are held

    def __post_init__(self) -> None:
        """Each pass prepares its own walk."""

    def cutter(self) -> Cutter:
        return Cutter(np.ones(len(self.stretches), np.int64), np.ones(1, np.int64), 1, most_contexts=1)

    def new_counter(self, threshold: Threshold) -> "_Gatherer":
        return _Gatherer(self, threshold)


@dataclass
class _Gatherer:
    _search: SplitSearch
    _threshold: Threshold
    verified: int = 0

    def walk(self, unit: Unit, checkpoint: Callable[[], None]) -> Iterator[Candidates]:
        search = self._search
        for stretch in search.stretches[unit.start.context : unit.stop.context]:
            nodes, done = Numbering(1 + search.space.width, room=0), 0
            # A stretch with more nodes than there is room for is walked again for the others.
            while done < max(nodes.size, 1):
                held = list(self._count(stretch, nodes, range(done, done + search.room), checkpoint))
                for batch in _by_node(held, nodes.keys, search.at_once) if held else ():
                    checkpoint()
                    yield batch
                done += search.room

    def _count(
        self, stretch: Unit, nodes: Numbering, wanted: range, checkpoint: Callable[[], None]
    ) -> Iterator[tuple[Ids, Ids, Floats]]:
        """The nodes, targets and cells of the wanted nodes' candidates, a pass at a time."""
        first_target = 0
        for make_search in self._search.passes:
            search = make_search()
            counter, kept_cells = search.new_counter(self._threshold), None if search.needs_c_and_d else 2
            for batch in counter.walk(stretch, checkpoint):
                numbers = nodes.numbers(np.column_stack([batch.contexts, batch.cedents])).astype(np.int32)
                kept = np.flatnonzero(((numbers >= wanted.start) & (numbers < wanted.stop))[batch.nodes])
                cells = batch.cells[:kept_cells].take(kept, axis=1)
                yield numbers[batch.nodes[kept]], batch.targets[kept] + first_target, cells
            first_target += len(search.targets.true)
            self.verified += counter.verified


def _by_node(held: list[tuple[Ids, Ids, Floats]], paths: Ids, at_once: int) -> Iterator[Candidates]:
    """Batches of whole nodes. Empties `held`, so that its memory is free while they are judged."""
    nodes, targets, cells = map(np.hstack, zip(*held, strict=True))
    held.clear()
    order = nodes.argsort(kind="stable")
    nodes = nodes[order]
    starts = np.unique(nodes.searchsorted(nodes[::at_once]))
    for start, stop in pairwise([*starts, len(nodes)]):
        some, own = order[start:stop], paths[nodes[start] : nodes[stop - 1] + 1]
        yield Candidates(
            own[:, 0], own[:, 1:], nodes[start:stop] - nodes[start], targets[some], cells.take(some, axis=1)
        )
