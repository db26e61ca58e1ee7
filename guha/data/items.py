"""The baskets of each item as a list of rows, which for most items is far smaller than a bit string."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from guha.data.bits import Codes, Positions, Words, word_count


@dataclass(frozen=True, eq=False)
class RowLists:
    """Sets of rows, one after the other. Each is ascending."""

    starts: NDArray[np.int64]  # of each set in `rows`, and then the end of the last
    rows: NDArray[np.int32]
    height: int

    @classmethod
    def of_pairs(cls, sets: Codes, rows: Codes, count: int, height: int) -> "RowLists":
        """`count` sets, in which `rows[i]` is in set `sets[i]`, once. A set number of `count` means none."""
        shift = height.bit_length()
        # Narrow numbers sort twice as fast.
        keys: Codes = sets.astype(np.uint32 if (count + 1) << shift <= 1 << 32 else np.int64)
        keys <<= shift
        np.bitwise_or(keys, rows, out=keys, dtype=keys.dtype, casting="unsafe")
        keys.sort()
        if (is_repeat := keys[1:] == keys[:-1]).any():
            keys = keys[np.append(True, ~is_repeat)]
        starts = keys.searchsorted(np.arange(count + 1, dtype=keys.dtype) << shift)
        keys &= (1 << shift) - 1
        return cls(starts, keys[: starts[-1]].astype(np.int32), height)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def rows_of(self, sets: Positions) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The rows of some sets together, and how many each has."""
        begins, ends = self.starts[sets], self.starts[sets + 1]
        runs = [self.rows[begin:end] for begin, end in zip(begins.tolist(), ends.tolist(), strict=True)]
        return np.concatenate([self.rows[:0], *runs]), ends - begins

    def bit_strings(self, sets: Positions) -> Words:
        strings = np.zeros((len(sets), word_count(self.height)), np.int64)
        rows, sizes = self.rows_of(sets)
        words = (np.arange(len(sets)) * strings.shape[1]).repeat(sizes) + (rows >> 6)
        np.add.at(strings.reshape(-1), words, np.int64(1) << (rows & 63))
        return strings.view(np.uint64)

    def count_within(self, flags: NDArray[np.bool_]) -> NDArray[np.int64]:
        """How many rows of each set are flagged."""
        return np.diff(np.flatnonzero(flags[self.rows]).searchsorted(self.starts))

    def take(self, rows: Codes) -> "RowLists":
        """The same sets in a table of only these rows, which must ascend."""
        renumbered = np.full(self.height, -1, np.int32)
        renumbered[rows] = np.arange(len(rows))
        moved = renumbered[self.rows]
        kept = np.flatnonzero(moved >= 0)
        return RowLists(kept.searchsorted(self.starts), moved[kept], len(rows))


@dataclass(frozen=True, eq=False)
class Items:
    names: Sequence[str]
    baskets: RowLists  # by item

    def take(self, rows: Codes) -> "Items | None":
        """The items of some baskets. None if those change their order or repeat, which lists cannot show."""
        return replace(self, baskets=self.baskets.take(rows)) if (rows[1:] > rows[:-1]).all() else None
