"""Choosing what a new frame carries: the targets and literals that can still be part of a rule."""

from guha.engine.compiling import kernel
from guha.engine.lanes import peek
from guha.engine.layout import (
    ALL,
    FACETS,
    NOTHING,
    OPTIMISTIC,
    Grammar,
    Record,
    Stack,
    Targets,
)


@kernel
def clash(first: int, second: int) -> bool:
    """Whether two footprints may not stand in one rule: one column, and not different parts of a date."""
    if (first ^ second) >= FACETS or first == NOTHING or second == NOTHING:
        return False
    return first == second or first & (FACETS - 1) == 0 or second & (FACETS - 1) == 0


@kernel
def target_clashes(targets: Targets, target: int, footprint: int) -> bool:
    clashes = False
    for which in range(targets.footprints.shape[1]):
        clashes |= clash(targets.footprints[target, which], footprint)
    return clashes


@kernel
def least_a(cursor: Record) -> int:
    return int(max(cursor.least_a, cursor.least_support * cursor.known_rows))


@kernel
def count_of(stack: Stack, level: int, counts: int, string: int) -> int:
    lane = stack.lane_of[level, string] if string != NOTHING else NOTHING
    return int(peek(stack.arena, counts + lane)) if lane != NOTHING else 0


@kernel
def _add_lane(stack: Stack, level: int, string: int) -> None:
    frame = stack.frames[level]
    stack.string_of[level, frame.lanes] = string
    if stack.seen[string] != frame.serial:
        stack.seen[string] = frame.serial
        stack.lane_of[level, string] = frame.lanes
    frame.lanes += 1


@kernel
def _carry(stack: Stack, level: int, string: int, possible: int, is_open: bool) -> None:
    """Give a string a lane in the next frame, unless it has one or will be empty there."""
    serial = stack.frames[level + 1].serial
    if string == NOTHING or stack.seen[string] == serial:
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
    cursor: Record,
    level: int,
    footprint: int,
    counts: tuple[int, int],
    is_open: bool,
) -> None:
    """Start the next frame's lanes. An open disjunction can still gain rows, so it drops nothing by count."""
    child = stack.frames[level + 1]
    sure, possible = counts
    child.lanes = child.targets = 0
    for _ in range(cursor.first_lane):
        _add_lane(stack, level + 1, ALL)
    floor = 0 if is_open else least_a(cursor)
    for index in range(stack.frames[level].targets):
        target = stack.live_targets[level, index]
        true, unknown = targets.true[target], targets.unknown[target]
        if cursor.missing == OPTIMISTIC:
            most = count_of(stack, level, possible, true) + count_of(stack, level, possible, unknown)
        else:
            most = count_of(stack, level, sure, true)
        if most >= floor and not target_clashes(targets, target, footprint):
            stack.live_targets[level + 1, child.targets] = target
            child.targets += 1
            _add_lane(stack, level + 1, true)
    for index in range(child.targets):
        _carry(stack, level, targets.unknown[stack.live_targets[level + 1, index]], possible, is_open)
    child.unknowns_end = child.lanes


@kernel
def _support(
    grammar: Grammar, stack: Stack, level: int, literal: Record, counts: tuple[int, int], optimistic: bool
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
    cursor: Record,
    level: int,
    last: Record,
    counts: tuple[int, int],
    is_open: bool,
) -> None:
    """List the literals after `last` that may join it, and give their terms lanes in the next frame."""
    frame, child = stack.frames[level], stack.frames[level + 1]
    part = grammar.parts[child.part]
    is_complete = child.in_part >= part.least and child.has_basic
    begin, reach = part.end if child.in_part == part.most else 0, part.reach if is_complete else part.end
    floor = 0 if is_open else max(least_a(cursor), cursor.least_rows)
    child.literals = child.visitable = 0
    for index in range(frame.next, frame.literals):
        position = stack.live_literals[level, index]
        literal = grammar.literals[position]
        if position < begin or clash(literal.footprint, last.footprint):
            continue
        if last.exclusive != NOTHING and literal.exclusive == last.exclusive:
            continue
        # A disjunct too rare to stand alone may still add rows to another.
        if not grammar.parts[literal.part].disjunctive and (
            _support(grammar, stack, level, literal, counts, cursor.missing == OPTIMISTIC) < floor
        ):
            continue
        stack.live_literals[level + 1, child.literals] = position
        child.literals += 1
        child.visitable += position < reach
        for term in range(literal.first_term, literal.end_term):
            _carry(stack, level, grammar.terms[term].string, counts[1], is_open)
