"""The first level of the walk on a table whose rows each lie in few strings, such as baskets.

A frame of such a table is nearly all zeros. So the context gets no frame, only its mask, and the first
literal is counted and projected from a list of each row's strings. Deeper frames are small, and as usual.
"""

import numpy as np

from guha.engine.compiling import entry, kernel
from guha.engine.lanes import LANES, gather, lowest_bit, peek, poke, prefetch, repeat, store
from guha.engine.layout import (
    ALL,
    SURE,
    Cursor,
    Grammar,
    Ids,
    Ints,
    Pool,
    Projection,
    Stack,
)
from guha.engine.masking import literal_rows

_MOST_ENTRIES = 1 << 27
# What an entry of a list costs, in words of a frame: to use it, and to make it.
_USE_COST, _MAKE_COST = 6, 20
_ROWS_AHEAD = 8


def lists_pay(words: int, sizes: Ints, supports: Ints) -> bool:
    """Whether lists of strings of these sizes are the quicker way to visit literals of these supports."""
    entries, visits = int(sizes.sum()), float(np.minimum(supports / (64 * max(words, 1)), 1).sum())
    by_words = float(np.minimum(supports, words).sum()) * len(sizes)
    return entries <= _MOST_ENTRIES and entries * (_USE_COST * visits + _MAKE_COST) < by_words


def list_by_row(strings: Ints, used: Ints, entries: int) -> tuple[Ints, Ids]:
    """The `starts` and `lists` of a pool, for the `used` strings, which have `entries` bits together."""
    starts, lists = np.zeros(64 * strings.shape[1] + 2, np.int64), np.empty(entries, np.int32)
    _fill_lists(strings, used, starts, lists)
    return starts, lists


@entry
def _fill_lists(strings: Ints, used: Ints, starts: Ints, lists: Ids) -> None:
    """A counting sort by row. The lengths stand two places on, so that filling leaves each start in place."""
    for is_filling in range(2):
        for string in used:
            for word in range(strings.shape[1]):
                bits = peek(strings[string], word)
                while bits:
                    place = 64 * word + lowest_bit(bits) + 2 - is_filling
                    bits &= bits - 1
                    if is_filling:
                        lists[np.uint64(peek(starts, place))] = string
                    poke(starts, place, peek(starts, place) + 1)
        for place in range(1, 0 if is_filling else len(starts)):
            starts[place] += starts[place - 1]


@kernel
def _select_rows(stack: Stack, words: Ints, at: int) -> int:
    """Put in `stack.rows` those of a string that are in the context, and say how many. Clears the tally."""
    frame, count = stack.frames[1], 0
    for word in range(frame.words):
        bits = peek(words, at + word) & peek(stack.arena, frame.at + word)
        while bits:
            poke(stack.rows, count, 64 * word + lowest_bit(bits))
            bits, count = bits & (bits - 1), count + 1
    for string in range(0, len(stack.tally), LANES):
        store(stack.tally, string, repeat(0))
    return count


@kernel
def _tally_row(pool: Pool, stack: Stack, index: int, count: int, amount: int) -> None:
    # The lists lie far apart, and waiting for each would take most of the time.
    prefetch(pool.lists, peek(pool.starts, peek(stack.rows, min(index + _ROWS_AHEAD, count - 1))))
    row, tally = peek(stack.rows, index), stack.tally
    for place in range(peek(pool.starts, row), peek(pool.starts, row + 1)):
        string = pool.lists[np.uint64(place)]
        poke(tally, string, peek(tally, string) + amount)


@kernel
def _copy_tally(stack: Stack, level: int, width: int, out: int) -> None:
    """The tally goes by string, and a frame's vectors by lane."""
    for lane in range(0, width, LANES):
        store(stack.arena, out + lane, gather(stack.tally, 0, stack.string_of[level], lane))


@kernel
def count_by_lists(pool: Pool, stack: Stack, lane: int, out: int) -> None:
    frame, total = stack.frames[1], 0
    count = _select_rows(stack, pool.bits, stack.string_of[1, lane] * frame.words)
    for index in range(count):
        weight = peek(stack.multipliers[0], peek(stack.rows, index) >> 6)
        _tally_row(pool, stack, index, count, weight)
        total += weight
    stack.tally[ALL] = total
    _copy_tally(stack, 1, frame.width, out)


@kernel
def project_by_lists(grammar: Grammar, pool: Pool, stack: Stack, plan: Projection, cursor: Cursor) -> int:
    """Fill the frame of the first literal. Gives its number of words."""
    child, multipliers, kleene = stack.frames[2], stack.multipliers[0], cursor.first_lane > SURE
    for side in range(kleene + 1):
        out = plan.sure if side == SURE else plan.masks
        literal_rows(
            grammar, stack, pool.bits, 0, grammar.literals[stack.frames[1].literal], side == SURE, out
        )
    count, index, words = _select_rows(stack, plan.masks, 0), 0, 0
    while index < count:
        multiplier, filled, sure = peek(multipliers, peek(stack.rows, index) >> 6), 0, 0
        while filled < 64 and index < count and peek(multipliers, peek(stack.rows, index) >> 6) == multiplier:
            row = peek(stack.rows, index)
            _tally_row(pool, stack, index, count, 1 << filled)
            sure |= (peek(plan.sure, row >> 6) >> (row & 63) & 1) << filled
            filled, index = filled + 1, index + 1
        stack.tally[ALL], stack.multipliers[2, words] = (2 << (filled - 1)) - 1, multiplier
        _copy_tally(stack, 2, child.stride, child.at + words * child.stride)
        if kleene:
            stack.arena[child.at + words * child.stride + SURE] = sure
        for lane in range(child.lanes):
            poke(stack.tally, peek(stack.string_of[2], lane), 0)
        words += 1
    return words
