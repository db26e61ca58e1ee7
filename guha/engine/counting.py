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
    LiteralRecord,
    Pool,
    Stack,
)
from guha.engine.sparse import count_by_lists

# A frame of more words than this is read once from start to end, not once for each eight lanes.
_CACHED_WORDS = 8192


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
def conjunct_counts(
    grammar: Grammar, pool: Pool, stack: Stack, cursor: Cursor, level: int, literal: LiteralRecord
) -> tuple[int, int]:
    """The counts of `the cedent so far and literal`, in the cache or else in the arena's first vectors."""
    arena, width = stack.arena, stack.frames[level].width
    kleene = cursor.first_lane > SURE
    sure, possible = 0, width * kleene
    first_lane = stack.lane_of[level, grammar.terms[literal.first_term].string]
    alone = literal.end_term - literal.first_term == 1 and first_lane != NOTHING
    if not alone:
        for first in range(0, width << kleene, LANES):
            store(arena, first, repeat(0))
    for position in range(literal.first_term, literal.end_term):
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
def disjunct_counts(
    grammar: Grammar, pool: Pool, stack: Stack, cursor: Cursor, level: int, position: int
) -> tuple[int, int]:
    """The counts of `D or L`, where D is the disjunction so far and L the literal at `position`.

    They are those of D, less those of `D and L`, plus those of L in the frame where D began. On complete
    cases, L surely adds only the rows in which D is false, and takes away those in which L is unknown.
    """
    frame = stack.frames[level]
    kleene = cursor.first_lane > SURE
    out = 2 * stack.string_of.shape[1]
    for first in range(0, frame.width << kleene, LANES):
        store(stack.arena, out + first, repeat(0))
    for step in range(3):
        literal = grammar.literals[TRUE if step == 0 else position]
        counts = conjunct_counts(grammar, pool, stack, cursor, frame.origin if step == 2 else level, literal)
        for side in range(kleene + 1):
            if step == 2:
                _add_from_origin(stack, level, out + side * frame.width, counts[side])
            else:
                overlap = counts[side | (cursor.complete & step)]
                _add(stack.arena, out + side * frame.width, overlap, 1 - 2 * step, frame.width)
    unknown = grammar.literals[position].unknown
    if cursor.complete and unknown != NOTHING and stack.lane_of[level, unknown] != NOTHING:
        # The possible counts of `D and L`, which stood for the overlap, held L's unknown rows too.
        sure, possible = _lane_counts(pool, stack, cursor, level, stack.lane_of[level, unknown])
        _add(stack.arena, out, possible, 1, frame.width)
        _add(stack.arena, out, sure, -1, frame.width)
    return out, out + frame.width * kleene
