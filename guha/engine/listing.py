"""Cedents that are listed before a search, to serve as its contexts or its targets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from guha.bounds import Bounds
from guha.engine.evaluation import truth
from guha.engine.layout import ALL, DELETE, NOTHING, OPTIMISTIC, Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates, Scope, Search
from guha.engine.targets import PooledTargets, TargetBuilder, targets_in_a_pass
from guha.engine.threads import Runner
from guha.errors import LimitError
from guha.language.cedent import Cedents, CedentSpace, in_declared_order

MOST_LISTED = 5_000_000
_TARGET_WORDS_IN_A_PASS = 1 << 22


class Listed(NamedTuple):
    """Cedents of one space, with the number of rows in which each holds."""

    matrix: BitMatrix
    cedents: Cedents
    rows: Ints
    count_possible: bool  # whether a row counts where a cedent is only possibly true

    def at(self, positions: Ids) -> Cedents:
        return Cedents(self.cedents.space, self.cedents.shared, positions)

    def with_candidates(self, batch: Candidates, walked: CedentSpace, targets: Cedents) -> dict[str, Cedents]:
        """The cedents of each candidate by role, where these ones were the search's contexts."""
        sides = (
            Cedents.of(walked, batch.cedents[batch.nodes]),
            targets.take(batch.targets % len(targets)),
            self.at(batch.contexts[batch.nodes]),
        )
        return {side.role.name: side for side in sides}

    def as_scope(self) -> Scope:
        if not self.cedents.space.most and len(self.cedents):
            return Scope.whole(self.matrix)

        def masks(which: slice) -> Ints:
            holds = truth(self.matrix, self.cedents.take(which))
            return holds.possible if self.count_possible else holds.sure

        return Scope(self.rows, attribute_keys_of(self.matrix, self.cedents), masks)

    def as_targets(self) -> Iterator[tuple[range, PooledTargets]]:
        """For each pass of a search, the positions of its cedents and their targets."""
        grammar, ids = self.matrix.grammar(self.cedents.space), self.cedents.ids
        literals, keys = grammar.literals[ids[:, 0]], attribute_keys_of(self.matrix, self.cedents)
        # A lone category has its string in the pool already.
        terms = literals["end_term"] - literals["first_term"] - (literals["unknown"] != NOTHING)
        is_compound = (terms > 1) | ids[:, 1:].any(axis=1)
        true, unknown = grammar.terms["string"][literals["first_term"]], literals["unknown"].copy()
        size = targets_in_a_pass(self.matrix, _TARGET_WORDS_IN_A_PASS) if is_compound.any() else len(ids)
        for start in range(0, len(ids), max(1, size)):
            some, builder = slice(start, start + size), TargetBuilder(self.matrix)
            if len(compound := start + np.flatnonzero(is_compound[some])):
                holds = truth(self.matrix, self.cedents.take(compound))
                true[compound], unknown[compound] = (
                    builder.add(holds.sure),
                    builder.add_unknown(holds.unknown),
                )
            yield range(len(ids))[some], builder.build(true[some], unknown[some], keys[some])


def attribute_keys_of(matrix: BitMatrix, *cedents: Cedents) -> Ints:
    """[entry, any]: the keys of the attributes that these cedents use, padded with NOTHING."""
    return np.hstack([matrix.grammar(each.space).literals["attribute_key"][each.ids] for each in cedents])


def are_opposites(matrix: BitMatrix, succedents: Cedents) -> bool:
    """Whether there are just two, on one attribute, and each is the other's negation in every row."""
    if len(succedents) != 2 or len(succedents.space.attributes) != 1:
        return False
    sure, possible = truth(matrix, succedents)
    return bool(((sure[0] ^ possible[1]) == matrix.bit_strings[ALL]).all())


def list_cedents(
    matrix: BitMatrix, space: CedentSpace, least_rows: float, runner: Runner, *, count_possible: bool = False
) -> Listed:
    """The cedents of a space that hold in enough rows, shortest first."""
    if space.most <= 1:
        ids, rows = _single_literals(matrix, space, least_rows, count_possible)
    else:
        ids, rows = _walked(matrix, space, least_rows, runner, count_possible)
    ids = in_declared_order(ids)
    order = np.lexsort((*ids.T[::-1], np.count_nonzero(ids, axis=1)))
    return Listed(matrix, Cedents.of(space, ids[order]), rows[order], count_possible)


def _single_literals(
    matrix: BitMatrix, space: CedentSpace, least_rows: float, count_possible: bool
) -> tuple[Ids, Ints]:
    literals, _, parts = grammar = matrix.grammar(space)
    rows = matrix.supports(grammar, possibly=count_possible)
    stands_alone = (literals["basic"] != 0) & (parts["least"][literals["part"]] == parts["least"].sum())
    ids = np.flatnonzero(stands_alone & (rows > least_rows - 1)).astype(np.int32)
    ids = ids[ids >= space.least]
    return ids[:, None], rows[ids]


def _walked(
    matrix: BitMatrix, space: CedentSpace, least_rows: float, runner: Runner, count_possible: bool
) -> tuple[Ids, Ints]:
    sizes: list[int] = []

    def judge(batch: Candidates) -> tuple[Ids, Ints]:
        # Against all rows, the cells a and X1 are the true and the unknown rows.
        rows = batch.cells[0] + batch.cells[5] if count_possible else batch.cells[0]
        return batch.cedents.copy(), rows.astype(np.int64)

    def keep(listed: tuple[Ids, Ints]) -> tuple[Ids, Ints]:
        sizes.append(len(listed[0]))
        if sum(sizes) > MOST_LISTED:
            raise LimitError(
                f"more than {MOST_LISTED:,} of these cedents are frequent. Shorten them, or raise `base`.",
                at=(space.role.key,),
            )
        return listed

    search = Search(
        matrix,
        space,
        PooledTargets.all_rows(matrix),
        Scope.whole(matrix),
        Bounds(least_a=least_rows),
        OPTIMISTIC if count_possible else DELETE,
        needs_c_and_d=False,
    )
    pieces = [(Cedents.none(space).shared, np.empty(0, np.int64)), *runner.aside().run(search, judge, keep)]
    return np.concatenate([ids for ids, _ in pieces]), np.concatenate([rows for _, rows in pieces])
