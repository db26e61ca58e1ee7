"""The pool's strings: an array of words or, for baskets, mostly lists of rows."""

from threading import Lock
from typing import Any

import numpy as np

from guha.data.bits import unpack
from guha.data.items import RowLists
from guha.data.store import MAX_STRING_BYTES
from guha.engine.bit_strings import toggle
from guha.engine.compiling import kernel
from guha.engine.layout import NOTHING, Ints, Strings
from guha.errors import LimitError

_WORDS_AT_ONCE = 1 << 16
_EXPANDING = Lock()


class SparseStrings:
    """Reads like an array of strings, but makes the words of its last ones, the items, only when asked."""

    def __init__(self, others: Ints, lists: RowLists, items: Ints) -> None:
        """`items` gives the list of each string after the `others`."""
        self._others, self._lists, self._items = len(others), lists, items
        self.shape = len(others) + len(items), others.shape[1]
        # An item with a row for each word is quicker to read as words, and takes little more room.
        common = np.flatnonzero(lists.sizes[items] >= self.shape[1])
        bits = np.concatenate(
            [others, *(self._words(items[common[some]]) for some in _batches(len(common), others))]
        )
        places, spans = np.full(len(self), NOTHING), np.zeros((len(self), 2), np.int64)
        places[: len(others)], places[len(others) + common] = np.split(np.arange(len(bits)), [len(others)])
        spans[len(others) :, 0], spans[len(others) :, 1] = lists.starts[items], lists.starts[items + 1]
        self.strings = Strings(bits, places, spans, lists.rows)
        self._whole: Ints | None = None

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, strings: Any) -> Ints:
        wanted = np.arange(*strings.indices(len(self))) if isinstance(strings, slice) else np.asarray(strings)
        self._check_size(wanted.size)
        places = self.strings.places[wanted.ravel()]
        words: Ints = self.strings.bits[places]
        if len(listed := np.flatnonzero(places == NOTHING)):
            words[listed] = self._words(self._items[wanted.ravel()[listed] % len(self) - self._others])
        return words.reshape(*wanted.shape, self.shape[1])

    def __array__(self, dtype: object = None, copy: object = None) -> Ints:
        """All strings as words, which some searches need."""
        self._check_size(len(self))
        with _EXPANDING:  # each thread of a search asks
            if self._whole is None:
                whole = np.empty(self.shape, np.int64)
                for some in _batches(len(self), whole):
                    whole[some] = self[some]
                self._whole = whole
        return self._whole

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_whole": None}

    def count_each(self, within: Ints | None) -> Ints:
        lists = self._lists
        sizes = (
            lists.sizes
            if within is None
            else lists.count_within(unpack(within.view(np.uint64), lists.height))
        )
        return np.append(count_each(self.strings.bits[: self._others], within, None), sizes[self._items])

    def _check_size(self, strings: int) -> None:
        if 8 * strings * self.shape[1] > MAX_STRING_BYTES:
            raise LimitError(
                f"This search needs a bit for each of {min(strings, len(self._items)):,} items in each of "
                f"{self._lists.height:,} baskets, which would pass the limit of {MAX_STRING_BYTES >> 30} GB. "
                "Name or group the items, or keep to `4ft` rules with one item as their succedent, and "
                "without `or`, `findings` or permutations."
            )

    def _words(self, items: Ints) -> Ints:
        return self._lists.bit_strings(items).view(np.int64)


PoolStrings = Ints | SparseStrings


def for_kernels(pool: PoolStrings) -> Strings:
    if isinstance(pool, SparseStrings):
        return pool.strings
    return Strings(pool, np.arange(len(pool)), np.empty((0, 2), np.int64), np.empty(0, np.int32))


def count_each(pool: PoolStrings, within: Ints | None, multipliers: Ints | None) -> Ints:
    """The rows of each string, or those within another, each counted by its word's multiplier if given."""
    if isinstance(pool, SparseStrings):  # whose rows have no weights
        return pool.count_each(within)
    counts = np.empty(len(pool), np.int64)
    for some in _batches(len(pool), pool):
        bits = np.bitwise_count((pool[some] if within is None else pool[some] & within).view(np.uint64))
        counts[some] = bits.sum(axis=1, dtype=np.uint32) if multipliers is None else bits @ multipliers
    return counts


def _batches(count: int, like: Ints) -> list[slice]:
    """Slices of so few strings that the work on them takes little memory."""
    size = 1 + _WORDS_AT_ONCE // max(1, like.shape[1])
    return [slice(start, start + size) for start in range(0, count, size)]


@kernel
def toggle_string(out: Ints, pool: Strings, string: int) -> None:
    """`toggle` by a string of the pool, in whichever form it is kept."""
    if pool.places[string] != NOTHING:
        toggle(out, pool.bits[pool.places[string]])
    else:
        for place in range(pool.spans[string, 0], pool.spans[string, 1]):
            out[pool.rows[place] >> 6] ^= 1 << (pool.rows[place] & 63)


@kernel
def clear(out: Ints) -> None:
    for word in range(len(out)):
        out[word] = 0
