"""The depth-first walk over cedents. All its state is in arrays, so it can pause at any node."""

from guha.engine.ahead import count_ahead, pays_to_count_ahead
from guha.engine.compiling import entry, kernel
from guha.engine.counting import conjunct_counts, disjunct_counts
from guha.engine.descent import (
    CACHE_WORDS,
    count_pool,
    list_for_context,
    locate_lanes,
    size_frame,
)
from guha.engine.emission import emit
from guha.engine.in_place import keep_context, mask_first_literal
from guha.engine.lanes import LANES, peek
from guha.engine.layout import (
    ALL,
    TRUE,
    Contexts,
    Cursor,
    Floats,
    Found,
    Frame,
    GapSets,
    Grammar,
    LiteralRecord,
    Pool,
    Projection,
    Records,
    Stack,
    Targets,
)
from guha.engine.liveness import choose_literals, choose_targets
from guha.engine.masking import mask_part
from guha.engine.projection import project
from guha.engine.reach import can_be_whole
from guha.engine.sparse import project_by_lists

# Why the walk returns. A pause lets Python see to time limits, Ctrl-C and a risen threshold.
DONE, PAUSED, OUTPUT_FULL, ARENA_FULL = range(4)

_WORDS_BETWEEN_PAUSES = 1 << 27  # about a tenth of a second at the slowest


@kernel
def _first_from(stack: Stack, level: int, position: int) -> int:
    """The index of the first visitable literal at or after a position."""
    index = 0
    while index < stack.frames[level].visitable and stack.live_literals[level, index] < position:
        index += 1
    return index


@kernel
def _at_start(stack: Stack, cursor: Cursor) -> bool:
    return bool(cursor.context == cursor.start_context and stack.frames[1].literal == cursor.start_first)


@kernel
def _confine_to_unit(stack: Stack, cursor: Cursor, level: int) -> None:
    """Set the literals to visit. A unit is a range of (context, first literal, second literal)."""
    frame = stack.frames[level]
    frame.next, frame.stop = 0, frame.visitable
    if level == 1:
        if cursor.context == cursor.start_context:
            frame.next = _first_from(stack, level, cursor.start_first)
        if cursor.context == cursor.stop_context:
            frame.stop = _first_from(stack, level, cursor.stop_first + (cursor.stop_second > 0))
    elif level == 2:
        if _at_start(stack, cursor):
            frame.next = _first_from(stack, level, cursor.start_second)
        if cursor.context == cursor.stop_context and stack.frames[1].literal == cursor.stop_first:
            frame.stop = _first_from(stack, level, cursor.stop_second)


@kernel
def _contexts_left(cursor: Cursor) -> bool:
    return bool(cursor.context < cursor.stop_context + (cursor.stop_first + cursor.stop_second > 0))


@kernel
def _extend_cedent(grammar: Grammar, frame: Frame, child: Frame, literal: LiteralRecord, level: int) -> None:
    """Note in `child` what the cedent is with `literal` added."""
    same_part = literal.part == frame.part and literal.id != TRUE
    child.part = literal.part
    child.in_part = frame.in_part * same_part + literal.size
    child.length = frame.length + literal.size if level > 0 else 0
    child.has_basic = frame.has_basic * same_part | literal.basic
    child.origin = frame.origin if same_part and grammar.parts[literal.part].disjunctive else level


@kernel
def _make_frame(
    grammar: Grammar,
    targets: Targets,
    pool: Pool,
    stack: Stack,
    plan: Projection,
    cursor: Cursor,
    level: int,
    counts: tuple[int, int],
) -> bool:
    """Make the frame below `level`, unless nothing in it could lead to a rule."""
    frame, child = stack.frames[level], stack.frames[level + 1]
    literal, part = grammar.literals[frame.literal], grammar.parts[child.part]
    is_open = part.disjunctive != 0 and child.in_part < part.most
    cursor.serial = child.serial = cursor.serial + 1
    child.visitable = 0
    if not is_open and peek(stack.arena, counts[1] + ALL) < cursor.least_rows:
        return False
    choose_targets(targets, stack, cursor, level, literal.attribute_key, counts, is_open)
    if child.targets > 0:
        choose_literals(grammar, stack, cursor, level, literal, counts, is_open)
    if len(stack.groups) and child.visitable > 0 and not can_be_whole(grammar, stack, cursor, level + 1):
        child.visitable = 0
    if child.visitable == 0:
        return False
    child.doubtful = peek(stack.arena, counts[0] + ALL) < peek(stack.arena, counts[1] + ALL)
    size_frame(stack, cursor, level + 1)
    child.end = child.at + _fill_frame(grammar, pool, stack, plan, cursor, level, counts)
    return True


@kernel
def _fill_frame(
    grammar: Grammar,
    pool: Pool,
    stack: Stack,
    plan: Projection,
    cursor: Cursor,
    level: int,
    counts: tuple[int, int],
) -> int:
    """Give the frame below `level` its rows, in the quickest way. Gives the room that they take."""
    child = stack.frames[level + 1]
    if level == 0:
        cursor.in_place = cursor.sparse > 0 or stack.margins[ALL] > cursor.most_copied
        if cursor.in_place:
            return keep_context(stack, plan, cursor)
    if cursor.in_place and level == 1:
        string = mask_first_literal(grammar, pool, stack, plan, cursor)
        if cursor.sparse:
            child.words = project_by_lists(pool, stack, plan, cursor, string)
            return int(child.words * child.stride)
    origin = 0 if cursor.in_place and level == 1 else child.origin
    source = stack.frames[origin]
    locate_lanes(stack, cursor, plan, origin, level + 1)
    if origin > 0:
        mask_part(grammar, stack, cursor, plan, origin, level)
        if pays_to_count_ahead(stack, cursor, level + 1):
            count_ahead(stack, cursor, plan, level, counts)
            child.words = 0
            return 0
    bits, step = (stack.arena, source.stride) if origin > 0 else (pool.bits, 1)
    multipliers = stack.multipliers[origin, : source.words]
    child.words = project(
        bits, step, multipliers, plan, stack.arena, child, stack.multipliers[level + 1], cursor.pext
    )
    return int(child.words * child.stride)


@kernel
def _has_room(grammar: Grammar, stack: Stack, cursor: Cursor, level: int) -> bool:
    """Whether the arena holds any frame that may be made next. None is larger than its source."""
    frame, lanes = stack.frames[level], stack.string_of.shape[1]
    source = stack.frames[frame.origin if grammar.parts[frame.part].disjunctive else level]
    size = (source.words + 2) * source.stride
    if cursor.sparse and level < 2:
        size = (cursor.first_words + 2) * source.stride if level > 0 else source.words + LANES
    return bool(frame.end + size + CACHE_WORDS + 4 * lanes <= len(stack.arena))


@entry
def walk(
    grammar: Grammar,
    targets: Targets,
    pool: Pool,
    contexts: Contexts,
    linear: Floats,
    stack: Stack,
    plan: Projection,
    gap_sets: GapSets,
    cursors: Records[Cursor],
    found: Found,
) -> int:
    """Go on with the cursor's unit, and say why it stopped."""
    cursor, effort = cursors[0], 0
    while effort < _WORDS_BETWEEN_PAUSES:
        level = cursor.level
        frame, child = stack.frames[level], stack.frames[level + 1]
        if level > 0 and frame.next >= frame.stop:
            cursor.context += level == 1
            cursor.level -= 1
            continue
        if level == 0 and not _contexts_left(cursor):
            return DONE
        if cursor.found + frame.targets >= len(found.targets):
            return OUTPUT_FULL
        if level < cursor.most_length and not _has_room(grammar, stack, cursor, level):
            return ARENA_FULL

        if level == 0:
            counts, descends = (0, 0), cursor.entered != cursor.context
            if descends:
                cursor.entered = cursor.context
                count_pool(pool.strings, contexts, stack, plan, cursor.context - cursor.start_context)
                list_for_context(
                    grammar, targets, contexts, stack, cursor, cursor.context - cursor.start_context
                )
                _extend_cedent(grammar, frame, child, grammar.literals[TRUE], level)
        else:
            frame.literal = stack.live_literals[level, frame.next]
            frame.next += 1
            literal = grammar.literals[frame.literal]
            part = grammar.parts[literal.part]
            _extend_cedent(grammar, frame, child, literal, level)
            if child.origin == level:
                counts = conjunct_counts(grammar, pool, stack, cursor, level, literal)
            else:
                counts = disjunct_counts(grammar, pool, stack, cursor, level, frame.literal)
            is_whole = child.length >= cursor.least_length and child.in_part >= part.least and part.owed == 0
            is_ours = level > 1 or cursor.start_second == 0 or not _at_start(stack, cursor)
            if (
                is_whole
                and child.has_basic
                and is_ours
                and peek(stack.arena, counts[0] + ALL) >= cursor.least_rows
            ):
                counted = (counts[0], counts[0]) if cursor.complete else counts
                emit(grammar, targets, pool, contexts, linear, stack, gap_sets, cursor, level, counted, found)
            owed = max(part.least - child.in_part, 0) + part.owed
            descends = literal.id != TRUE and child.length + max(owed, 1) <= cursor.most_length

        effort += frame.end - frame.at + frame.words + 4 * frame.lanes + 64
        made = descends and _make_frame(grammar, targets, pool, stack, plan, cursor, level, counts)
        if made or level == 0:  # a context's frame outlasts its unit
            cursor.level += 1
            _confine_to_unit(stack, cursor, level + 1)
    return PAUSED
