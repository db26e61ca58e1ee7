"""Counting many given conjunctions of a few strings, as stored rules are on a new table.

In sorted order, neighbours share all but their last strings, so most cost one pass. The rows go by in blocks
that stay in the processor's cache.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from guha.engine.bit_strings import count_both
from guha.engine.compiling import entry
from guha.engine.layout import Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.numbering import numbered
from guha.engine.threads import Runner

_BLOCK_WORDS = 256


def count_conjunctions(matrix: BitMatrix, strings: Ints, conjunctions: Ids, runner: Runner) -> Ints:
    """The cases in each conjunction: a row of positions in `strings`. String 0 holds all rows, and pads."""
    numbers = numbered(conjunctions)
    distinct = np.empty((numbers.max() + 1, conjunctions.shape[1]), np.int32)
    distinct[numbers] = conjunctions
    packed = np.take_along_axis(distinct, np.argsort(distinct == 0, axis=1, kind="stable"), axis=1)
    order = np.lexsort(packed.T[::-1])
    packed, lengths = packed[order], np.count_nonzero(packed, axis=1)[order]
    shared = np.append(0, (packed[1:] != packed[:-1]).argmax(axis=1))
    multipliers = matrix.multipliers[: matrix.words * matrix.has_frequencies]

    def count(starts: range) -> Ints:
        counts = np.zeros(len(packed), np.int64)
        prefixes = np.empty((packed.shape[1] + 1, _BLOCK_WORDS), np.int64)
        for done, start in enumerate(starts):
            runner.check_time()
            if runner.progress and not starts.start:
                runner.progress(done / len(starts))
            block = slice(start, start + _BLOCK_WORDS)
            _count(strings[:, block].copy(), multipliers[block], packed, lengths, shared, prefixes, counts)
        return counts

    starts = range(0, matrix.words, _BLOCK_WORDS)
    with ThreadPoolExecutor(runner.threads) as pool:
        parts = pool.map(count, (starts[first :: runner.threads] for first in range(runner.threads)))
        counts = np.empty(len(packed), np.int64)
        counts[order] = sum(parts)
    return counts[numbers]


@entry
def _count(
    strings: Ints,
    multipliers: Ints,
    conjunctions: Ids,
    lengths: Ints,
    shared: Ints,
    prefixes: Ints,
    counts: Ints,
) -> None:
    """`prefixes[k]` holds the rows of the first k strings. `shared` says how many the one before had too."""
    words, ready = strings.shape[1], 0
    for word in range(words):
        prefixes[0, word] = -1
    for index in range(len(conjunctions)):
        last = max(lengths[index] - 1, 0)
        for place in range(min(ready, shared[index]), last):
            before, string, after = prefixes[place], strings[conjunctions[index, place]], prefixes[place + 1]
            for word in range(words):
                after[word] = before[word] & string[word]
        ready = last
        counts[index] += count_both(strings[conjunctions[index, last]], prefixes[last], multipliers)
