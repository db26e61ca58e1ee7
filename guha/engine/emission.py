"""From a cedent's counts to candidates: its four-fold tables that are within the bounds."""

from guha.engine.compiling import kernel
from guha.engine.gap_sets import count_margins, gap_set_of
from guha.engine.lanes import lowest_bit, peek
from guha.engine.layout import (
    ALL,
    DELETE,
    NOTHING,
    OPTIMISTIC,
    SECURED,
    Contexts,
    Cursor,
    Floats,
    Found,
    GapSets,
    Grammar,
    Pool,
    Stack,
    Targets,
)
from guha.engine.liveness import count_of, least_a, reaching, target_clashes, weight_in

Table = tuple[int, int, int, int]
Unknowns = tuple[int, int, int, int, int]


@kernel
def _nine_fold(
    stack: Stack, level: int, counts: tuple[int, int], lane: int, unknown: int, margins: tuple[int, int, int]
) -> tuple[Table, Unknowns]:
    """The cells a, b, c, d, and those with an unknown side: 1X, X1, X0, 0X, XX."""
    arena, (sure, possible) = stack.arena, counts
    a, sure_unknown = peek(arena, sure + lane), count_of(stack, level, sure, unknown)
    b = peek(arena, sure + ALL) - a - sure_unknown
    possible_true, possible_unknown = peek(arena, possible + lane), count_of(stack, level, possible, unknown)
    possible_false = peek(arena, possible + ALL) - possible_true - possible_unknown
    rows, all_true, all_unknown = margins
    all_false = rows - all_true - all_unknown
    return (a, b, all_true - possible_true, all_false - possible_false), (
        sure_unknown,
        possible_true - a,
        possible_false - b,
        all_unknown - possible_unknown,
        possible_unknown - sure_unknown,
    )


@kernel
def _completed(table: Table, unknowns: Unknowns, missing: int) -> Table:
    """The table that the bounds see. A secured rule holds in any completion, so a bad one will do."""
    a, b, c, d = table
    f1x, fx1, fx0, f0x, fxx = unknowns
    if missing == SECURED:
        return a, b + f1x + fx0 + fxx, c + fx1 + f0x, d
    if missing == OPTIMISTIC:
        return a + f1x + fx1 + fxx, b, c, d + fx0 + f0x
    return table


@kernel
def _within_bounds(table: Table, cursor: Cursor, linear: Floats) -> bool:
    a, b = float(weight_in(cursor, table[0])), float(weight_in(cursor, table[1]))
    c, d = float(weight_in(cursor, table[2])), float(weight_in(cursor, table[3]))
    r, k, n = a + b, a + c, a + b + c + d
    within = (
        (table[0] >= cursor.least_a) & (a >= cursor.least_confidence * r) & (a >= cursor.least_support * n)
    )
    within &= (a * n >= cursor.least_lift * r * k) & (a * n <= cursor.most_lift * r * k)
    if cursor.least_chi_square > 0:
        within &= n * (a * d - b * c) ** 2 >= cursor.least_chi_square * r * k * (n - r) * (n - k)
    for row in range(len(linear)):
        within &= (
            linear[row, 0] * a + linear[row, 1] * b + linear[row, 2] * c + linear[row, 3] * d
            >= linear[row, 4]
        )
    return bool(within)


@kernel
def _first_sieve(stack: Stack, cursor: Cursor, level: int, counts: tuple[int, int]) -> tuple[int, int]:
    """A vector of counts, and the floor below which a target in it cannot be within the bounds."""
    frame = stack.frames[level]
    vector = counts[1] if cursor.missing == OPTIMISTIC else counts[0]
    most_unknown = 0
    for lane in range(cursor.first_lane + frame.targets, frame.unknowns_end):
        most_unknown = max(most_unknown, peek(stack.arena, vector + lane))
    if cursor.missing == OPTIMISTIC:
        return vector, least_a(cursor) - most_unknown
    if cursor.weight_bits:  # counts are ordered by their respondents, which do not bound a weighted share
        return vector, least_a(cursor)
    confident = cursor.least_confidence * (peek(stack.arena, vector + ALL) - most_unknown)
    return vector, max(least_a(cursor), int(confident))


@kernel
def _count_margins(
    grammar: Grammar,
    targets: Targets,
    pool: Pool,
    contexts: Contexts,
    stack: Stack,
    cursor: Cursor,
    sets: GapSets,
    level: int,
    counts: int,
    floor: int,
) -> int:
    """Count the complete cases' margins that the cedent's candidates lack. Gives its gap set, or NOTHING.

    A table that fails the bound on confidence gets none, since it fails whatever its c and d are.
    """
    first, count, gap_set = counts + cursor.first_lane, stack.frames[level].targets, NOTHING
    for chunk in range(0, count, 64):
        passed = reaching(stack.arena, first + chunk, count - chunk, floor)
        if passed and gap_set == NOTHING:
            gap_set = gap_set_of(grammar, stack, cursor, sets, level)
            if gap_set == NOTHING or sets.visits_left[gap_set] == 0:
                break
        while passed:
            index = chunk + lowest_bit(passed)
            passed &= passed - 1
            target = peek(stack.live_targets[level], index)
            true, unknown = peek(targets.true, target), peek(targets.unknown, target)
            margins, columns = sets.margins[gap_set], sets.columns
            if (
                min(peek(margins, peek(columns, true)), peek(margins, peek(columns, max(unknown, ALL))))
                == NOTHING
            ):
                rows = peek(stack.arena, counts + ALL) - count_of(stack, level, counts, unknown)
                a = weight_in(cursor, peek(stack.arena, first + index))
                if a >= cursor.least_confidence * weight_in(cursor, rows):
                    count_margins(
                        pool, contexts, stack, cursor, sets, gap_set, (true, max(unknown, ALL), ALL)
                    )
    return gap_set


@kernel
def _record_node(grammar: Grammar, stack: Stack, cursor: Cursor, level: int, found: Found) -> None:
    found.paths[cursor.nodes, 0] = cursor.context
    for step in range(1, found.paths.shape[1]):
        found.paths[cursor.nodes, step] = (
            grammar.literals[stack.frames[step].literal].id if step <= level else 0
        )
    cursor.nodes += 1


@kernel
def emit(
    grammar: Grammar,
    targets: Targets,
    pool: Pool,
    contexts: Contexts,
    linear: Floats,
    stack: Stack,
    sets: GapSets,
    cursor: Cursor,
    level: int,
    counts: tuple[int, int],
    found: Found,
) -> None:
    """Add the candidates of the cedent being visited to `found`, which has room for every target."""
    vector, floor = _first_sieve(stack, cursor, level, counts)
    first, count, size = cursor.first_lane, stack.frames[level].targets, cursor.found
    attribute_key = grammar.literals[stack.frames[level].literal].attribute_key
    gap_set = NOTHING
    if len(sets.slots):
        gap_set = _count_margins(grammar, targets, pool, contexts, stack, cursor, sets, level, vector, floor)
    margins, places = (
        (stack.margins, stack.lane_of[0]) if gap_set == NOTHING else (sets.margins[gap_set], sets.columns)
    )
    for chunk in range(0, count, 64):
        passed = reaching(stack.arena, vector + first + chunk, count - chunk, floor)
        while passed:
            index = chunk + lowest_bit(passed)
            passed &= passed - 1
            target = stack.live_targets[level, index]
            true, unknown = peek(targets.true, target), peek(targets.unknown, target)
            all_unknown = peek(margins, peek(places, unknown)) if unknown != NOTHING else 0
            totals = peek(margins, ALL), peek(margins, peek(places, true)), all_unknown
            table, unknowns = _nine_fold(stack, level, counts, first + index, unknown, totals)
            found.nodes[size], found.targets[size] = cursor.nodes, target
            for cell in range(len(table)):
                found.cells[cell, size] = table[cell] >> cursor.weight_bits
            if cursor.missing != DELETE:
                for cell in range(len(unknowns)):
                    found.cells[len(table) + cell, size] = unknowns[cell] >> cursor.weight_bits
            within = _within_bounds(_completed(table, unknowns, cursor.missing), cursor, linear)
            size += within & (not target_clashes(targets, target, attribute_key))
    if size > cursor.found:
        _record_node(grammar, stack, cursor, level, found)
    cursor.found = size
    cursor.verified += count
