"""Choosing what a new frame carries: the targets and literals that can still be part of a rule."""

from guha.engine.compiling import kernel
from guha.engine.lanes import LANES, at_least, load, lowest_bit, peek, poke, repeat
from guha.engine.layout import (
    ALL,
    NOTHING,
    OPTIMISTIC,
    Cursor,
    Grammar,
    Ints,
    LiteralRecord,
    Stack,
    Targets,
)
from guha.language.clashes import keys_clash

_NO_FLOOR = -(1 << 63)


clash = kernel(keys_clash)


@kernel
def target_clashes(targets: Targets, target: int, attribute_key: int) -> bool:
    clashes = False
    for which in range(targets.attribute_keys.shape[1]):
        clashes |= bool(clash(targets.attribute_keys[target, which], attribute_key))
    return clashes


@kernel
def least_a(cursor: Cursor) -> int:
    return int(max(cursor.least_a, int(cursor.least_support * cursor.known_rows) << cursor.weight_bits))


@kernel
def weight_in(cursor: Cursor, count: int) -> int:
    return int(count & cursor.weight_mask)


@kernel
def reaching(arena: Ints, at: int, count: int, floor: int) -> int:
    """A bit for each of the `count` counts from `at` on, 64 at most, that reaches the floor."""
    passed, count = 0, min(64, count)
    for index in range(0, count, LANES):
        passed |= at_least(load(arena, at + index), repeat(floor)) << index
    return passed & ((2 << (count - 1)) - 1)


@kernel
def count_of(stack: Stack, level: int, counts: int, string: int) -> int:
    lane = peek(stack.lane_of[level], string) if string != NOTHING else NOTHING
    return int(peek(stack.arena, counts + lane)) if lane != NOTHING else 0


@kernel
def _add_lane(stack: Stack, level: int, string: int) -> None:
    frame = stack.frames[level]
    lane, serial = frame.lanes, frame.serial
    poke(stack.string_of[level], lane, string)
    if peek(stack.seen, string) != serial:
        poke(stack.seen, string, serial)
        poke(stack.lane_of[level], string, lane)
    frame.lanes = lane + 1


@kernel
def _carry(stack: Stack, level: int, string: int, possible: int, is_open: bool) -> None:
    """Give a string a lane in the next frame, unless it has one or will be empty there."""
    serial = stack.frames[level + 1].serial
    if string == NOTHING or peek(stack.seen, string) == serial:
        return
    if (is_open and stack.lane_of[level, string] != NOTHING) or count_of(stack, level, possible, string) > 0:
        _add_lane(stack, level + 1, string)
    else:
        stack.seen[string] = serial
        stack.lane_of[level + 1, string] = NOTHING


@kernel
def choose_targets(
    targets: Targets,
    stack: Stack,
    cursor: Cursor,
    level: int,
    attribute_key: int,
    counts: tuple[int, int],
    is_open: bool,
) -> None:
    """Start the next frame's lanes. An open disjunction can still gain rows, so it drops nothing by count."""
    child = stack.frames[level + 1]
    sure, possible = counts
    child.lanes = 0
    for _ in range(cursor.first_lane):
        _add_lane(stack, level + 1, ALL)
    floor = 0 if is_open else least_a(cursor)
    optimistic, count, kept = cursor.missing == OPTIMISTIC, stack.frames[level].targets, 0
    # A frame has its targets side by side, so most of the dead ones go eight at a time.
    sieve = floor if level > 0 and not optimistic else _NO_FLOOR
    has_unknown = False
    for chunk in range(0, count, 64):
        passed = reaching(stack.arena, sure + cursor.first_lane + chunk, count - chunk, sieve)
        while passed:
            target = peek(stack.live_targets[level], chunk + lowest_bit(passed))
            passed &= passed - 1
            true, unknown = peek(targets.true, target), peek(targets.unknown, target)
            most = floor
            if optimistic:
                most = count_of(stack, level, possible, true) + count_of(stack, level, possible, unknown)
            elif level == 0:
                most = count_of(stack, level, sure, true)
            if most >= floor and not target_clashes(targets, target, attribute_key):
                poke(stack.live_targets[level + 1], kept, target)
                kept, has_unknown = kept + 1, has_unknown | (unknown != NOTHING)
                _add_lane(stack, level + 1, true)
    child.targets = kept
    for index in range(kept * has_unknown):
        _carry(stack, level, targets.unknown[stack.live_targets[level + 1, index]], possible, is_open)
    child.unknowns_end = child.lanes


@kernel
def _support(
    grammar: Grammar,
    stack: Stack,
    level: int,
    literal: LiteralRecord,
    counts: tuple[int, int],
    optimistic: bool,
) -> int:
    total = 0
    for position in range(literal.first_term, literal.end_term):
        term = grammar.terms[position]
        sign = term.possibly if optimistic else term.surely
        total += sign * count_of(stack, level, counts[1] if optimistic else counts[0], term.string)
    return total


@kernel
def choose_literals(
    grammar: Grammar,
    stack: Stack,
    cursor: Cursor,
    level: int,
    last: LiteralRecord,
    counts: tuple[int, int],
    is_open: bool,
) -> None:
    """List the literals after `last` that may join it, and give their terms lanes in the next frame."""
    frame, child = stack.frames[level], stack.frames[level + 1]
    part = grammar.parts[child.part]
    is_complete = child.in_part >= part.least and child.has_basic
    begin, reach = part.end if child.in_part == part.most else 0, part.reach if is_complete else part.end
    floor = 0 if is_open else max(least_a(cursor), cursor.least_rows)
    optimistic, kept, visitable = cursor.missing == OPTIMISTIC, 0, 0
    positions, lone_lanes = stack.live_literals[level], stack.lone_lanes[level]
    for index in range(frame.next, frame.literals):
        lone_lane = peek(lone_lanes, index)
        if lone_lane != ALL and peek(stack.arena, counts[1] + lone_lane) < floor:
            continue
        position = peek(positions, index)
        literal = grammar.literals[position]
        if position < begin or clash(literal.attribute_key, last.attribute_key):
            continue
        if last.exclusive != NOTHING and literal.exclusive == last.exclusive:
            continue
        if literal.size > 1 and (
            child.length + literal.size > cursor.most_length
            or (literal.part == child.part and child.in_part + literal.size > part.most)
        ):
            continue
        # A disjunct too rare to stand alone may still add rows to another.
        is_conjunct = not grammar.parts[literal.part].disjunctive
        is_counted = lone_lane != ALL and counts[0] == counts[1]
        if (
            is_conjunct
            and not is_counted
            and _support(grammar, stack, level, literal, counts, optimistic) < floor
        ):
            continue
        for term in range(literal.first_term, literal.end_term):
            _carry(stack, level, grammar.terms[term].string, counts[1], is_open)
        is_lone = is_conjunct and literal.end_term - literal.first_term == 1
        lane = peek(stack.lane_of[level + 1], grammar.terms[literal.first_term].string) if is_lone else ALL
        poke(stack.live_literals[level + 1], kept, position)
        poke(stack.lone_lanes[level + 1], kept, max(lane, ALL))
        kept, visitable = kept + 1, visitable + (position < reach)
    child.literals, child.visitable = kept, visitable
