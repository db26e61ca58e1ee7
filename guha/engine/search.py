"""One search: a space of cedents, walked in each context and counted against each target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from guha.bounds import Bounds
from guha.engine import layout, walk
from guha.engine.gap_sets import new_gap_sets
from guha.engine.grammars import without_unknown_rows
from guha.engine.lanes import LANES, aligned_words, padded
from guha.engine.layout import (
    ALL,
    Contexts,
    Floats,
    Found,
    Grammar,
    Ids,
    Ints,
    LiteralRecord,
    Targets,
)
from guha.engine.matrix import BitMatrix
from guha.engine.pool import PoolStrings, for_kernels
from guha.engine.projection import STEPS
from guha.engine.reach import rival_groups
from guha.engine.sparse_table import NO_LISTS, SparseTable, as_sparse
from guha.engine.targets import PooledTargets
from guha.engine.units import Cutter, Unit
from guha.engine.walk_state import new_cursors, new_stack
from guha.language.cedent import CedentSpace

_CONTEXT_WORDS_AT_ONCE = 1 << 20
ROUNDING = 1e-9  # bounds are loosened by this much, so that they never decide a tie


class Scope(NamedTuple):
    """The contexts of a search. Their masks are made a few at a time."""

    rows: Ints
    attribute_keys: Ints
    masks: Callable[[slice], Ints]

    @classmethod
    def whole(cls, matrix: BitMatrix) -> "Scope":
        return cls(matrix.margins[[ALL]], np.empty((1, 0), np.int64), lambda _: matrix.bit_strings[[ALL]])


class Candidates(NamedTuple):
    """A batch of tables within the bounds. The arrays are reused for the next batch: copy what you keep."""

    contexts: Ids  # [node]
    cedents: Ids  # [node, length]
    nodes: Ids  # [candidate], ascending
    targets: Ids  # [candidate], ascending within a node
    cells: Floats  # [cell, candidate], as in `layout.Found`


class Threshold:
    """Bounds that rise while searches run, as when the worst of the best rules so far improves.

    Each value that it has had is valid to the end. So any thread may set it, and a walk may see it late.
    """

    def __init__(self, *, rises: bool = True) -> None:
        self.bounds = Bounds()
        self.rises = rises  # if so, candidates may come in any order

    def at(self, target: int) -> Bounds:
        """The bounds for one target, which may be higher than those for all."""
        return self.bounds

    def rise_to(self, bounds: Bounds) -> None:
        if bounds != self.bounds:  # each new object makes the walks read it again
            self.bounds = bounds


class Counter(Protocol):
    """Works through the units of a search, in one thread."""

    @property
    def verified(self) -> int: ...

    def walk(self, unit: Unit, checkpoint: Callable[[], None]) -> Iterator[Candidates]: ...


@dataclass
class Search:
    matrix: BitMatrix
    space: CedentSpace
    pooled: PooledTargets
    scope: Scope
    bounds: Bounds
    missing: int = layout.DELETE
    needs_c_and_d: bool = True  # otherwise, on complete cases, those cells are left wrong to save time
    at_once: int = 1 << 15  # about the most candidates in a batch

    def __post_init__(self) -> None:
        self.length = self.space.width
        self.gapped = len(self.matrix.with_gaps(self.space))
        self.is_complete = self.matrix.is_complete and self.gapped > 0
        grammar = self.matrix.grammar(self.space)
        self.grammar, self._supports = _rare_first(
            self.matrix, without_unknown_rows(grammar) if self.is_complete else grammar
        )
        self.sparse = self._as_sparse()
        if self.sparse:
            self.grammar, self._supports = self.sparse.grammar, self._supports[self.sparse.positions]
        self.groups = rival_groups(self.grammar, self.space)

    @property
    def pool(self) -> PoolStrings:
        return self.pooled.pool

    @property
    def targets(self) -> Targets:
        return self.pooled.targets

    @property
    def batches_whole_nodes(self) -> bool:
        """Whether a node's candidates always come in one batch."""
        return True

    def new_counter(self, threshold: Threshold) -> Counter:
        return Walker(self, threshold)

    def _as_sparse(self) -> SparseTable | None:
        # Disjunctions return to the context's frame, and only the matrix knows its strings' sizes.
        if self.grammar.parts["disjunctive"].any() or self.pool is not self.matrix.bit_strings:
            return None
        return as_sparse(self.matrix, self.space, self.grammar, self.targets, self._live_supports())

    def _live_supports(self) -> Ints:
        least = max(self.bounds.least_a, self.bounds.least_rows) * (1 - ROUNDING)
        return np.where(self._supports >= least, self._supports, 0)

    def cutter(self) -> Cutter:
        most_contexts = max(1, _CONTEXT_WORDS_AT_ONCE // max(1, self.pool.shape[1]))
        return Cutter(self.scope.rows, self._live_supports(), self.length, most_contexts)


class Walker:
    """The memory with which one thread works through units."""

    def __init__(self, search: Search, threshold: Threshold) -> None:
        self._search, self._threshold = search, threshold
        if sparse := search.sparse:
            self._targets, strings, by_row = sparse.targets, sparse.strings, sparse.by_row
        else:
            self._targets, strings, by_row = search.targets, for_kernels(np.asarray(search.pool)), NO_LISTS
        self._pool = layout.Pool(strings, strings.bits.reshape(-1), *by_row)
        self._cursors = new_cursors(search, strings.bits.size)
        self._cursor = np.asarray(self._cursors)[0]  # in Python, its fields are items
        gapped = search.gapped if search.is_complete and search.needs_c_and_d else 0
        self._gap_sets = new_gap_sets(gapped, search.length, self._targets, strings)
        self._stack = new_stack(search, len(strings.places), int(self._cursor["first_lane"]))
        self._weights, lanes = search.matrix.weights, self._stack.string_of.shape[1]
        words = padded(search.pool.shape[1])
        self._plan = layout.Projection(
            *(np.zeros(size, np.int64) for size in (lanes, *[words] * 3, STEPS * LANES))
        )
        room = search.at_once + len(search.targets.true)
        self._found = Found(
            np.empty((room, 1 + search.length), np.int32),
            np.empty(room, np.int32),
            np.empty(room, np.int32),
            np.empty((4 if search.missing == layout.DELETE else 9, room)),
        )
        self._covered: tuple[slice, Contexts] | None = None  # most units lie in the same context as the last
        self._threshold_seen: Bounds | None = None
        self._linear = np.empty((0, 5))

    @property
    def verified(self) -> int:
        return int(self._cursor["verified"])

    def walk(self, unit: Unit, checkpoint: Callable[[], None]) -> Iterator[Candidates]:
        """The unit's candidates. `checkpoint` is called several times a second, and may raise."""
        search, cursor = self._search, self._cursor
        for end, position in (("start", unit.start), ("stop", unit.stop)):
            for name, value in zip(position._fields, position, strict=True):
                cursor[f"{end}_{name}"] = value
        cursor["level"], cursor["context"] = 0, unit.start.context
        covered = slice(unit.start.context, min(unit.stop.context + 1, len(search.scope.rows)))
        if self._covered is None or self._covered[0] != covered:
            self._covered = (
                covered,
                Contexts(search.scope.masks(covered), search.scope.attribute_keys[covered]),
            )
        contexts = self._covered[1]
        status = walk.PAUSED
        while status != walk.DONE:
            checkpoint()
            if (risen := self._threshold.bounds) is not self._threshold_seen:
                self._threshold_seen = risen
                self._set_bounds(search.bounds & risen)
            problem = search.grammar, self._targets, self._pool, contexts, self._linear
            status = walk.walk(*problem, self._stack, self._plan, self._gap_sets, self._cursors, self._found)
            if status == walk.ARENA_FULL:
                self._grow_arena()
            elif status != walk.PAUSED and cursor["found"]:
                yield self._candidates()
                cursor["found"] = cursor["nodes"] = 0

    def _candidates(self) -> Candidates:
        found, size = self._found, self._cursor["found"]
        paths = found.paths[: self._cursor["nodes"]]
        return Candidates(
            paths[:, 0], paths[:, 1:], found.nodes[:size], found.targets[:size], found.cells[:, :size]
        )

    def _set_bounds(self, bounds: Bounds) -> None:
        cursor, rows = self._cursor, float(self._search.matrix.margins[ALL])
        for name in ("least_a", "least_rows"):
            cursor[name] = np.ceil(np.clip(getattr(bounds, name) * (1 - ROUNDING), 0, rows + 1))
            cursor[name] <<= cursor["weight_bits"]
        if self._weights:
            bounds, rows = bounds.loosened(self._weights.slack), self._weights.rounded_total
        for name in ("least_support", "least_confidence", "least_lift", "least_chi_square"):
            cursor[name] = np.clip(getattr(bounds, name) * (1 - ROUNDING), 0, rows + 1)
        cursor["most_lift"] = min(bounds.most_lift * (1 + ROUNDING), rows + 1)  # no lift is larger than n
        self._linear = np.array(bounds.linear, np.float64).reshape(-1, 5)
        self._linear[:, 4] -= ROUNDING * rows * np.abs(self._linear[:, :4]).sum(axis=1)

    def _grow_arena(self) -> None:
        used, arena = self._stack.frames["end"].max(), aligned_words(2 * len(self._stack.arena))
        arena[:used] = self._stack.arena[:used]
        self._stack = self._stack._replace(arena=arena)


def _rare_first(matrix: BitMatrix, grammar: Grammar) -> tuple[Grammar, Ints]:
    """Order each part's literals by their support: the largest branches then get the smallest frames."""
    supports = matrix.supports(grammar, possibly=True)
    order = np.lexsort((supports, grammar.literals["part"]))
    return grammar._replace(literals=LiteralRecord.array(np.asarray(grammar.literals).take(order))), supports[
        order
    ]
