"""Making the next frame: from the pool for a context, and from a frame for each literal."""

from guha.engine.compiling import kernel
from guha.engine.lanes import LANES, padded, peek, poke, popcount
from guha.engine.layout import (
    ALL,
    NOTHING,
    SPARE,
    SURE,
    Contexts,
    Cursor,
    Grammar,
    Projection,
    Stack,
    Strings,
    Targets,
)
from guha.engine.liveness import clash, target_clashes, weight_in

# The room for a frame's cache of counts, in words. Past it, lanes share slots and may be counted again.
CACHE_WORDS = 1 << 18


_padded = kernel(padded)


@kernel
def count_pool(pool: Strings, contexts: Contexts, stack: Stack, plan: Projection, context: int) -> None:
    """Take the context as the mask, and count each string of the pool in it: the margins."""
    words, masks, multipliers = stack.frames[0].words, plan.masks, stack.multipliers[0]
    for word in range(words):
        masks[word] = contexts.masks[context, word]
    for string in range(len(stack.margins)):
        total, place = 0, pool.places[string]
        if place != NOTHING:
            bits = pool.bits[place]
            for word in range(words):
                total += popcount(peek(bits, word) & peek(masks, word)) * peek(multipliers, word)
        else:  # lists have no weights
            for index in range(pool.spans[string, 0], pool.spans[string, 1]):
                row = pool.rows[index]
                total += peek(masks, row >> 6) >> (row & 63) & 1
        stack.margins[string] = stack.arena[string] = total


@kernel
def list_for_context(
    grammar: Grammar, targets: Targets, contexts: Contexts, stack: Stack, cursor: Cursor, context: int
) -> None:
    """Put at level 0 the targets and literals that share no attribute with the context."""
    root, attribute_keys = stack.frames[0], contexts.attribute_keys[context]
    root.targets = root.literals = root.next = 0
    unknown_in_target = unknown_in_literal = 0
    for target in range(len(targets.true)):
        clashes = False
        for which in range(len(attribute_keys)):
            clashes |= target_clashes(targets, target, attribute_keys[which])
        stack.live_targets[0, root.targets] = target
        root.targets += not clashes
        if targets.unknown[target] != NOTHING:
            unknown = weight_in(cursor, stack.margins[targets.unknown[target]])
            unknown_in_target = max(unknown_in_target, unknown)
    for position in range(int(cursor.least_length > 0), len(grammar.literals)):
        literal, clashes = grammar.literals[position], False
        for which in range(len(attribute_keys)):
            clashes |= bool(clash(literal.attribute_key, attribute_keys[which]))
        stack.live_literals[0, root.literals] = position
        stack.lone_lanes[0, root.literals] = ALL
        root.literals += not clashes
        if literal.unknown != NOTHING:
            unknown_in_literal = max(unknown_in_literal, weight_in(cursor, stack.margins[literal.unknown]))
    # No table in this context has fewer rows, so a least support gives a least `a`.
    known = (
        weight_in(cursor, stack.margins[ALL]) - unknown_in_target - cursor.most_length * unknown_in_literal
    )
    cursor.known_rows = known // cursor.heaviest


@kernel
def locate_lanes(stack: Stack, cursor: Cursor, plan: Projection, origin: int, level: int) -> None:
    """Say where each lane of the frame at `level` is read from."""
    source, frame = stack.frames[origin], stack.frames[level]
    spacing = source.words if origin == 0 else 1  # the pool is stored string by string
    at, lane_of, strings = source.at, stack.lane_of[origin], stack.string_of[level]
    for lane in range(frame.stride):
        poke(plan.offsets, lane, at + peek(lane_of, peek(strings, lane)) * spacing)
    if origin > 0 and cursor.first_lane > SURE:
        plan.offsets[SURE] = source.at + SPARE


@kernel
def size_frame(stack: Stack, cursor: Cursor, level: int) -> None:
    """Pad the chosen lanes with ALL, and size the cache of their counts."""
    frame = stack.frames[level]
    frame.stride = _padded(frame.lanes)
    for lane in range(frame.lanes, frame.stride):
        stack.string_of[level, lane] = ALL
    # The last literal of a cedent starts no frame, so only its targets need counts.
    frame.width = _padded(frame.unknowns_end) if level == cursor.most_length else frame.stride
    slot_words, slots = frame.width << frame.doubtful, 1
    is_cached = cursor.reuses_counts or frame.width <= 2 * LANES  # a narrow one may be counted ahead
    while is_cached and slots < frame.lanes and 2 * slots * slot_words <= CACHE_WORDS:
        slots *= 2
    frame.cache_mask = slots - 1
    frame.cache_at = stack.frames[level - 1].end
    frame.at = frame.cache_at + slots * slot_words
