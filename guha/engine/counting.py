"""Counting a literal against the lanes of a frame. Only categories are counted; literals are added up.

Counts come in pairs of vectors in the arena: among the rows in which the cedent is surely true, and among
those in which it possibly is. Where nothing is unknown the two are one.
"""

from guha.engine.compiling import kernel
from guha.engine.in_place import count_in_pool
from guha.engine.lanes import LANES, load, peek, popcounts, repeat, store
from guha.engine.layout import (
    NOTHING,
    SURE,
    TRUE,
    Cursor,
    Frame,
    Grammar,
    Ints,
    Pool,
    Stack,
)
from guha.engine.sparse import count_by_lists

# A frame of more words than this is read once from start to end, not once for each eight lanes.
_CACHED_WORDS = 8192
# The steps of counting a disjunction. The last concerns a literal's unknown rows, which are its last term.
_SO_FAR, _OVERLAP, _ALONE, _UNKNOWN = range(4)


@kernel
def _count_by_lanes(arena: Ints, frame: Frame, lane: int, gate: int, out: int) -> None:
    at, stride, words = frame.at, frame.stride, frame.words
    for first in range(0, frame.width, LANES):
        total, row = repeat(0), at
        for _ in range(words):
            mask = (
                peek(arena, row + lane) & peek(arena, row + SURE) if gate == SURE else peek(arena, row + lane)
            )
            total = total + popcounts(load(arena, row + first) & mask)
            row += stride
        store(arena, out + first, total)


@kernel
def _count_by_words(arena: Ints, frame: Frame, multipliers: Ints, lane: int, gate: int, out: int) -> None:
    at, stride, width = frame.at, frame.stride, frame.width
    for first in range(0, width, LANES):
        store(arena, out + first, repeat(0))
    for word in range(frame.words):
        row = at + word * stride
        mask, multiplier = peek(arena, row + lane) & peek(arena, row + gate), peek(multipliers, word)
        if mask != 0:
            for first in range(0, width, LANES):
                counts = popcounts(load(arena, row + first) & mask) * multiplier
                store(arena, out + first, load(arena, out + first) + counts)


@kernel
def _lane_counts(pool: Pool, stack: Stack, cursor: Cursor, level: int, lane: int) -> tuple[int, int]:
    """Where the sure and the possible counts of one lane are. They last until the next call."""
    frame = stack.frames[level]
    slot = lane & frame.cache_mask
    possible = frame.cache_at + slot * (frame.width << frame.doubtful)
    sure = possible + frame.width * frame.doubtful
    tag = frame.serial << 24 | lane
    if stack.cache_tags[level, slot] != tag:
        stack.cache_tags[level, slot] = tag
        streamed = frame.stride > 4 * LANES and frame.words * frame.stride > _CACHED_WORDS
        for gate in range(frame.doubtful + 1):
            out = sure if gate == SURE else possible
            if level == 1 and cursor.sparse:
                count_by_lists(pool, stack, lane, out)
            elif level == 1 and cursor.in_place:
                count_in_pool(pool, stack, cursor, lane, out)
            elif cursor.multiplied or streamed:
                _count_by_words(stack.arena, frame, stack.multipliers[level], lane, gate, out)
            else:
                _count_by_lanes(stack.arena, frame, lane, gate, out)
    return sure, possible


@kernel
def _add(arena: Ints, out: int, counts: int, sign: int, width: int) -> None:
    if sign != 0:
        for first in range(0, width, LANES):
            total, more = load(arena, out + first), load(arena, counts + first)
            store(arena, out + first, total + more if sign > 0 else total - more)


@kernel
def _sum_counts(
    grammar: Grammar, pool: Pool, stack: Stack, cursor: Cursor, level: int, first_term: int, end_term: int
) -> tuple[int, int]:
    """The counts of `the cedent so far and these terms`, in the cache or in the arena's first vectors."""
    arena, width = stack.arena, stack.frames[level].width
    kleene = cursor.first_lane > SURE
    sure, possible = 0, width * kleene
    first_lane = stack.lane_of[level, grammar.terms[first_term].string]
    alone = end_term - first_term == 1 and first_lane != NOTHING
    if not alone:
        for first in range(0, width << kleene, LANES):
            store(arena, first, repeat(0))
    for position in range(first_term, end_term):
        term = grammar.terms[position]
        lane = stack.lane_of[level, term.string]
        if lane != NOTHING:
            counts = _lane_counts(pool, stack, cursor, level, lane)
            if alone:
                return counts
            _add(arena, sure, counts[0], term.surely, width)
            _add(arena, possible, counts[1], term.possibly * kleene, width)
    return sure, possible


@kernel
def _add_from_origin(stack: Stack, level: int, out: int, counts: int) -> None:
    frame = stack.frames[level]
    for lane in range(min(frame.width, frame.lanes)):
        origin_lane = stack.lane_of[frame.origin, stack.string_of[level, lane]]
        if origin_lane != NOTHING:
            stack.arena[out + lane] += peek(stack.arena, counts + origin_lane)


@kernel
def cedent_counts(grammar: Grammar, pool: Pool, stack: Stack, cursor: Cursor, level: int) -> tuple[int, int]:
    """The counts of the cedent with the literal being visited, L.

    If L joins a disjunction D, they are those of D, less those of `D and L`, plus those of L in the frame
    where D began. On complete cases, L surely adds only the rows in which D is false, and takes away those in
    which L is unknown. The steps share one call, since each copy of the counting code takes long to compile.
    """
    frame, is_conjunct = stack.frames[level], stack.frames[level + 1].origin == level
    literal, kleene = grammar.literals[frame.literal], cursor.first_lane > SURE
    out, steps = 2 * stack.string_of.shape[1], _OVERLAP + 1
    if not is_conjunct:
        for first in range(0, frame.width << kleene, LANES):
            store(stack.arena, out + first, repeat(0))
        has_gaps = cursor.complete and literal.unknown != NOTHING
        steps = _UNKNOWN + (has_gaps and stack.lane_of[level, literal.unknown] != NOTHING)
    for step in range(_OVERLAP if is_conjunct else _SO_FAR, steps):
        counted = grammar.literals[TRUE] if step == _SO_FAR else literal
        first_term = counted.end_term - 1 if step == _UNKNOWN else counted.first_term
        where = frame.origin if step == _ALONE else level
        counts = _sum_counts(grammar, pool, stack, cursor, where, first_term, counted.end_term)
        if is_conjunct:
            return counts
        for side in range(kleene + 1):
            if step == _ALONE:
                _add_from_origin(stack, level, out + side * frame.width, counts[side])
            elif step == _UNKNOWN:  # the possible counts, which stood for the overlap, held these rows too
                _add(stack.arena, out, counts[side], 2 * side - 1, frame.width)
            else:
                overlap = counts[side | (cursor.complete & step)]
                _add(stack.arena, out + side * frame.width, overlap, 1 - 2 * step, frame.width)
    return out, out + frame.width * kleene
