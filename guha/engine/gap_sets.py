"""The margins of a table under `missing: complete`.

Such a table keeps to the rows that have a value for each attribute of its rule. The walk gives a and b, and
c and d follow from the target's margins among those rows. The margins depend only on the cedent's *gap set*:
its attributes that have gaps. There are far fewer such sets than cedents, so each margin is counted once.
"""

from math import comb

import numpy as np

from guha.engine.bit_strings import assign, count_both, subtract
from guha.engine.compiling import kernel
from guha.engine.lanes import aligned_words, padded
from guha.engine.layout import ALL, NOTHING, Contexts, Cursor, GapSets, Grammar, Pool, Stack, Strings, Targets
from guha.engine.numbering import hash_of, number_of

_MOST_MARGINS, _MOST_SETS = 1 << 21, 1 << 18
_MARGINS_FOR_A_VISIT = 48


def new_gap_sets(attributes: int, length: int, targets: Targets, pool: Strings) -> GapSets:
    """Room for the sets of up to `length` of so many attributes with gaps, as far as memory allows."""
    strings = np.unique(np.r_[ALL, targets.true, targets.unknown].clip(ALL) if attributes else [ALL])
    columns = np.zeros(len(pool.places), np.int64)
    columns[strings] = range(len(strings))
    sets = sum(comb(attributes, size) for size in range(1, length + 1))
    room = min(sets, _MOST_SETS, _MOST_MARGINS // max(len(strings), 1) + 1)
    # The mask and a copy of each string, which take half the time to count when they begin on a cache line.
    words = padded(pool.bits.shape[1]) * bool(room)
    rows = aligned_words((1 + len(strings)) * words).reshape(1 + len(strings), words)
    rows[:, pool.bits.shape[1] :] = 0
    rows[1:, : pool.bits.shape[1]] = pool.bits[pool.places[strings], :words]
    return GapSets(
        keys=np.empty((room + 1, 1 + length), np.int32),  # the last row is scratch space
        slots=np.full(2 << room.bit_length() if room else 0, NOTHING, np.int32),
        strings=rows[1:],
        columns=columns,
        visits_left=np.empty(room, np.int64),
        margins=np.empty((room, len(strings)), np.int64),
        mask=rows[0],
    )


@kernel
def gap_set_of(grammar: Grammar, stack: Stack, cursor: Cursor, sets: GapSets, level: int) -> int:
    """The number of the gap set of the cedent being visited, or NOTHING if no attribute of it has gaps."""
    key = sets.keys[len(sets.keys) - 1]
    key[0] = cursor.context
    for step in range(1, len(key)):
        key[step] = max(grammar.literals[stack.frames[step].literal].unknown, 0) if step <= level else 0
        for place in range(step, 1, -1):
            key[place - 1], key[place] = max(key[place - 1], key[place]), min(key[place - 1], key[place])
    if key[1] == 0:
        return NOTHING
    first_slot = hash_of(key) & (len(sets.slots) - 1)
    number = number_of(key, first_slot, sets.keys, cursor.gap_sets, sets.slots)
    if number == len(sets.margins):  # there is no room for it, so all the earlier sets are forgotten
        for slot in range(len(sets.slots)):
            sets.slots[slot] = NOTHING
        cursor.gap_sets, cursor.masked_set = 0, NOTHING
        number = number_of(key, first_slot, sets.keys, cursor.gap_sets, sets.slots)
    if number == cursor.gap_sets:
        cursor.gap_sets += 1
        sets.visits_left[number] = 1 + len(sets.strings) // _MARGINS_FOR_A_VISIT
        for column in range(sets.margins.shape[1]):
            sets.margins[number, column] = NOTHING
    return number


@kernel
def count_margins(
    pool: Pool,
    contexts: Contexts,
    stack: Stack,
    cursor: Cursor,
    sets: GapSets,
    number: int,
    wanted: tuple[int, int, int],
) -> None:
    """Count the cases of some strings that lie in the context and are complete for a gap set.

    A set that keeps coming back for more gets all its margins at once, which spares making its mask again.
    """
    words, margins = stack.frames[0].words, sets.margins[number]
    mask, multipliers = sets.mask[:words], stack.multipliers[0, : words * cursor.multiplied]
    if cursor.masked_set != number:
        cursor.masked_set = number
        sets.visits_left[number] -= 1
        assign(mask, contexts.masks[cursor.context - cursor.start_context])
        for place in range(1, sets.keys.shape[1]):
            string = sets.keys[number, place]
            if string != 0:
                subtract(mask, pool.strings.bits[pool.strings.places[string]])
    counts_all = sets.visits_left[number] == 0
    for index in range(len(margins) if counts_all else len(wanted)):
        column = index if counts_all else sets.columns[wanted[index]]
        if margins[column] == NOTHING:
            margins[column] = count_both(
                mask if cursor.multiplied else sets.mask, sets.strings[column], multipliers
            )
