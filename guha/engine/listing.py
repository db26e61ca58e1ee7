"""Cedents that are listed before a search, to serve as its contexts or its targets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from guha.engine.layout import ALL, DELETE, NOTHING, OPTIMISTIC, Ids, Ints, Targets
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates, Scope, Search
from guha.engine.threads import Runner
from guha.engine.truth import truth
from guha.errors import LimitError
from guha.language.cedent import CedentSpace, in_declared_order
from guha.plugins.bounds import Bounds

MOST_LISTED = 5_000_000
# Targets with strings of their own are searched in turns, so that frames stay of a moderate size.
_TARGET_WORDS_AT_ONCE, _TARGETS_AT_ONCE = 1 << 22, (64, 2048)


class Listed(NamedTuple):
    """Cedents of one space, with the number of rows in which each holds."""

    matrix: BitMatrix
    space: CedentSpace
    ids: Ids
    rows: Ints
    hopeful: bool  # whether a row counts where a cedent is only possibly true

    @property
    def footprints(self) -> Ints:
        footprints: Ints = self.matrix.grammar(self.space).literals["footprint"][self.ids]
        return footprints

    def as_scope(self) -> Scope:
        def masks(which: slice) -> Ints:
            strings = truth(self.matrix, self.space, self.ids[which])
            return strings.possible if self.hopeful else strings.sure

        return Scope(self.rows, self.footprints, masks)

    def as_targets(self) -> Iterator[tuple[slice, Ints, Targets]]:
        """For each turn: the cedents that it covers, the pool with their strings, and the targets."""
        grammar, pool = self.matrix.grammar(self.space), self.matrix.strings
        literals = grammar.literals[self.ids[:, 0]]
        # A lone category has its string in the pool already.
        terms = literals["end_term"] - literals["first_term"] - (literals["unknown"] != NOTHING)
        is_compound = (terms > 1) | self.ids[:, 1:].any(axis=1)
        true, unknown = grammar.terms["string"][literals["first_term"]], literals["unknown"].copy()
        footprints, size = self.footprints, len(self.ids)
        if is_compound.any():
            size = int(np.clip(_TARGET_WORDS_AT_ONCE // max(1, pool.shape[1]), *_TARGETS_AT_ONCE))
        for start in range(0, len(self.ids), max(1, size)):
            turn, extended = slice(start, start + size), pool
            if len(compound := start + np.flatnonzero(is_compound[turn])):
                strings = truth(self.matrix, self.space, self.ids[compound])
                unknown_rows = strings.unknown
                has_unknown = unknown_rows.any(axis=1)
                true[compound] = len(pool) + np.arange(len(compound))
                unknown[compound] = np.where(has_unknown, true[compound[-1]] + has_unknown.cumsum(), NOTHING)
                extended = np.concatenate([pool, strings.sure, unknown_rows[has_unknown]])
            yield turn, extended, Targets(true[turn], unknown[turn], footprints[turn])


def list_cedents(
    matrix: BitMatrix,
    space: CedentSpace,
    least_rows: float,
    runner: Runner,
    key: str,
    *,
    hopeful: bool = False,
) -> Listed:
    """The cedents of the task's section `key` that hold in enough rows, shortest first."""
    ids, rows = (_single_literals if space.most <= 1 else _walked)(
        matrix, space, least_rows, runner, key, hopeful
    )
    ids = in_declared_order(ids)
    order = np.lexsort((*ids.T[::-1], np.count_nonzero(ids, axis=1)))
    return Listed(matrix, space, ids[order], rows[order], hopeful)


def _single_literals(
    matrix: BitMatrix, space: CedentSpace, least_rows: float, _runner: Runner, _key: str, hopeful: bool
) -> tuple[Ids, Ints]:
    rows = matrix.supports(space, possibly=hopeful)
    literals, _, parts = matrix.grammar(space)
    stands_alone = (literals["basic"] != 0) & (parts["least"][literals["part"]] == parts["least"].sum())
    ids = np.flatnonzero(stands_alone & (rows > least_rows - 1)).astype(np.int32)
    ids = ids[ids >= space.least]
    return ids[:, None], rows[ids]


def _walked(
    matrix: BitMatrix, space: CedentSpace, least_rows: float, runner: Runner, key: str, hopeful: bool
) -> tuple[Ids, Ints]:
    sizes: list[int] = []

    def judge(batch: Candidates) -> tuple[Ids, Ints]:
        # Against all rows, the cells a and X1 are the true and the unknown rows.
        rows = batch.cells[0] + batch.cells[5] if hopeful else batch.cells[0]
        return batch.cedents.copy(), rows.astype(np.int64)

    def keep(listed: tuple[Ids, Ints]) -> tuple[Ids, Ints]:
        sizes.append(len(listed[0]))
        if sum(sizes) > MOST_LISTED:
            advice = "Shorten them, or raise `base`."
            raise LimitError(f"more than {MOST_LISTED:,} of these cedents are frequent. {advice}", at=(key,))
        return listed

    everything = Targets(np.array([ALL]), np.array([NOTHING]), np.empty((1, 0), np.int64))
    bounds, missing = Bounds(least_a=least_rows), OPTIMISTIC if hopeful else DELETE
    search = Search(matrix, space, matrix.strings, everything, Scope.whole(matrix), bounds, missing)
    pieces = [
        (np.empty((0, space.most), np.int32), np.empty(0, np.int64)),
        *runner.aside().run(search, judge, keep=keep),
    ]
    return np.concatenate([ids for ids, _ in pieces]), np.concatenate([rows for _, rows in pieces])
