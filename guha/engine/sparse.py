"""The first level of the walk on a table whose rows each lie in few strings, such as baskets.

A frame of such a table is nearly all zeros. So the context stays in place, and the first
literal is counted and projected from a list of each row's strings. Deeper frames are small, and as usual.
"""

import numpy as np

from guha.engine.compiling import entry, kernel
from guha.engine.lanes import LANES, gather, lowest_bit, peek, poke, prefetch, store
from guha.engine.layout import (
    ALL,
    NOTHING,
    SURE,
    Cursor,
    Ids,
    Ints,
    Pool,
    Projection,
    Stack,
    Strings,
)
from guha.engine.pool import clear

_ROWS_AHEAD = 8


@entry
def fill_lists(strings: Strings, listed: int, starts: Ids, lists: Ids, rows: Ints) -> None:
    """A counting sort by row. The lengths stand two places on, so that filling leaves each start in place."""
    for is_filling in range(2):
        for string in range(ALL + 1, listed):
            for index in range(_rows_of(strings, string, strings.bits[ALL], rows)):
                place = np.uint64(peek(rows, index) + 2 - is_filling)
                if is_filling:
                    lists[np.uint64(starts[place])] = string
                starts[place] += 1
        for row in range(1, 0 if is_filling else len(starts)):
            starts[row] += starts[row - 1]


@kernel
def _rows_of(strings: Strings, string: int, mask: Ints, rows: Ints) -> int:
    """Put in `rows` those of a string that are in the mask, and say how many."""
    count = 0
    if strings.places[string] != NOTHING:
        words = strings.bits[strings.places[string]]
        for word in range(len(mask)):
            bits = peek(words, word) & peek(mask, word)
            while bits:
                poke(rows, count, 64 * word + lowest_bit(bits))
                bits, count = bits & (bits - 1), count + 1
        return count
    for place in range(strings.spans[string, 0], strings.spans[string, 1]):
        row = strings.rows[np.uint64(place)]
        poke(rows, count, row)
        count += peek(mask, row >> 6) >> (row & 63) & 1
    return count


@kernel
def _tally_row(pool: Pool, rows: Ints, index: int, count: int, tally: Ints, amount: int) -> None:
    # The lists lie far apart, and waiting for each would take most of the time.
    prefetch(pool.starts, peek(rows, min(index + 2 * _ROWS_AHEAD, count - 1)))
    soon = np.uint64(peek(rows, min(index + _ROWS_AHEAD, count - 1)))
    prefetch(pool.lists, pool.starts[soon])
    prefetch(pool.lists, pool.starts[soon + np.uint64(1)])
    row = peek(rows, index)
    for place in range(pool.starts[np.uint64(row)], pool.starts[np.uint64(row + 1)]):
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
    context = stack.arena[frame.at : frame.at + frame.words]
    count = _rows_of(pool.strings, stack.string_of[1, lane], context, stack.rows)
    tally = stack.arena[out : out + frame.width] if frame.in_order else stack.tally
    for index in range(min(count, 2 * _ROWS_AHEAD)):  # most items have so few rows that the first ones matter
        prefetch(pool.lists, pool.starts[np.uint64(peek(stack.rows, index))])
    clear(tally)
    for index in range(count):
        weight = peek(stack.multipliers[0], peek(stack.rows, index) >> 6)
        _tally_row(pool, stack.rows, index, count, tally, weight)
        total += weight
    tally[ALL] = total
    _copy_tally(stack, 1, 0 if frame.in_order else frame.width, out)


@kernel
def project_by_lists(pool: Pool, stack: Stack, plan: Projection, cursor: Cursor, string: int) -> int:
    """Fill the frame of the first literal, from what `mask_first_literal` gave. Gives its number of words."""
    child, multipliers, kleene = stack.frames[2], stack.multipliers[0], cursor.first_lane > SURE
    frame = stack.frames[1]
    mask = plan.masks[: frame.words] if string == ALL else stack.arena[frame.at : frame.at + frame.words]
    count = _rows_of(pool.strings, string, mask, stack.rows)
    index = words = 0
    while index < count:
        for lane in range(child.lanes):
            poke(stack.tally, peek(stack.string_of[2], lane), 0)
        multiplier, filled, sure = peek(multipliers, peek(stack.rows, index) >> 6), 0, 0
        while filled < 64 and index < count and peek(multipliers, peek(stack.rows, index) >> 6) == multiplier:
            row = peek(stack.rows, index)
            _tally_row(pool, stack.rows, index, count, stack.tally, 1 << filled)
            sure |= (peek(plan.sure, row >> 6) >> (row & 63) & 1) << filled
            filled, index = filled + 1, index + 1
        stack.tally[ALL], stack.multipliers[2, words] = (2 << (filled - 1)) - 1, multiplier
        _copy_tally(stack, 2, child.stride, child.at + words * child.stride)
        if kleene:
            stack.arena[child.at + words * child.stride + SURE] = sure
        words += 1
    return words
