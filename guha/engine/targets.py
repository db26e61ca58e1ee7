"""Making a search's targets. Those that are more than one category get bit strings of their own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from guha.engine.layout import ALL, NOTHING, Floats, Ints, Targets
from guha.engine.matrix import BitMatrix, pack_flags
from guha.engine.pool import PoolStrings

# Many targets are searched in several passes, so that frames stay of a moderate size.
_TARGETS_IN_A_PASS = 64, 2048


class PooledTargets(NamedTuple):
    pool: PoolStrings  # the matrix's strings, and after them any that only the targets use
    targets: Targets

    @classmethod
    def all_rows(cls, matrix: BitMatrix) -> "PooledTargets":
        return cls(
            matrix.bit_strings, Targets(np.array([ALL]), np.array([NOTHING]), np.empty((1, 0), np.int64))
        )


class TargetBuilder:
    def __init__(self, matrix: BitMatrix) -> None:
        self._pieces: list[PoolStrings] = [matrix.bit_strings]

    def add(self, strings: Ints) -> Ints:
        """Put strings in the pool, and give their numbers."""
        start = sum(map(len, self._pieces))
        self._pieces.append(strings)
        return start + np.arange(len(strings))

    def add_unknown(self, strings: Ints) -> Ints:
        """The same for the rows that targets leave out. An empty string takes no room."""
        numbers, has_rows = np.full(len(strings), NOTHING), strings.any(axis=1)
        numbers[has_rows] = self.add(strings[has_rows])
        return numbers

    def build(self, true: Ints, unknown: Ints, attribute_keys: Ints) -> PooledTargets:
        pool = np.concatenate(self._pieces) if len(self._pieces) > 1 else self._pieces[0]
        return PooledTargets(pool, Targets(true, unknown, attribute_keys))


def targets_in_a_pass(matrix: BitMatrix, words: int) -> int:
    """How many targets with strings of their own fit in about so many words."""
    return int(np.clip(words // max(1, matrix.words), *_TARGETS_IN_A_PASS))


def with_a_value(matrix: BitMatrix, values: Sequence[Floats]) -> Ints:
    """For numbers by bit, the strings of the rows that have one."""
    known: Ints = pack_flags(np.array([~np.isnan(each) for each in values])) & matrix.bit_strings[ALL]
    return known


def numeric_targets(matrix: BitMatrix, values: Sequence[Floats], attribute_keys: Ints) -> PooledTargets:
    builder, known = TargetBuilder(matrix), with_a_value(matrix, values)
    true = builder.add(known)
    return builder.build(true, builder.add_unknown(known ^ matrix.bit_strings[ALL]), attribute_keys)
