"""Filling the last frame's counts from its source, which beats projecting it when it has few targets."""

from guha.engine.compiling import kernel
from guha.engine.lanes import LANES, load, peek, poke, popcounts, repeat, store
from guha.engine.layout import ALL, SPARE, SURE, Cursor, Frame, Ints, Projection, Stack
from guha.engine.liveness import count_of

_FEW_LANES = 4


@kernel
def pays_to_count_ahead(stack: Stack, cursor: Cursor, level: int) -> bool:
    """Only a cache with a slot for every lane will do, since nothing can be counted again."""
    frame = stack.frames[level]
    is_narrow = frame.unknowns_end - cursor.first_lane <= _FEW_LANES
    # On complete cases the frame leaves out its source's doubtful rows, which the counts so far include.
    is_known = not (cursor.complete and stack.frames[frame.origin].doubtful)
    return bool(
        level == cursor.most_length and is_narrow and is_known and frame.lanes <= frame.cache_mask + 1
    )


@kernel
def _count_masked(
    arena: Ints, source: Frame, multipliers: Ints, masks: Ints, multiplied: int, out: int
) -> None:
    at, stride, words = source.at, source.stride, source.words
    for first in range(0, stride, LANES):
        total, row = repeat(0), at + first
        for word in range(words):
            counts = popcounts(load(arena, row) & peek(masks, word))
            total = total + (counts * peek(multipliers, word) if multiplied else counts)
            row += stride
        store(arena, out + first, total)


@kernel
def count_ahead(stack: Stack, cursor: Cursor, plan: Projection, level: int, counts: tuple[int, int]) -> None:
    """Count each lane of the frame below `level` against each of its targets, within the plan's mask."""
    child, arena = stack.frames[level + 1], stack.arena
    source, multipliers, lanes = stack.frames[child.origin], stack.multipliers[child.origin], child.lanes
    slot_words, scratch = child.width << child.doubtful, child.at
    for gate in range(child.doubtful + 1):
        cache = child.cache_at + gate * child.width
        for lane in range(lanes):
            total = count_of(
                stack, level, counts[0] if gate == SURE else counts[1], stack.string_of[level + 1, lane]
            )
            poke(arena, cache + lane * slot_words + ALL, total)
            stack.cache_tags[level + 1, lane] = child.serial << 24 | lane
        for target in range(cursor.first_lane, child.unknowns_end):
            for word in range(source.words):
                row = word * source.stride
                mask = peek(arena, source.at + row + SPARE) if gate == SURE else peek(plan.masks, word)
                poke(plan.spare, word, mask & peek(arena, peek(plan.offsets, target) + row))
            _count_masked(arena, source, multipliers, plan.spare, cursor.multiplied, scratch)
            for lane in range(cursor.first_lane, lanes):
                total = peek(arena, scratch + peek(plan.offsets, lane) - source.at)
                poke(arena, cache + lane * slot_words + target, total)
            poke(arena, cache + ALL * slot_words + target, peek(arena, scratch + ALL))
