"""The first level of the walk in a context that has only its mask, and no frame.

Each thread's frame would be a copy of the pool. That is too much memory if the pool is very large, and
nearly all zeros if the table is sparse.
"""

from guha.engine.bit_strings import count_both
from guha.engine.compiling import kernel
from guha.engine.lanes import LANES, peek, poke
from guha.engine.layout import ALL, SURE, Cursor, Grammar, Pool, Projection, Stack
from guha.engine.pool import clear, toggle_string


@kernel
def keep_context(stack: Stack, plan: Projection, cursor: Cursor) -> int:
    """Keep the context's mask in place of its frame. Gives the room that it takes."""
    frame = stack.frames[1]
    frame.words = stack.frames[0].words
    for word in range(frame.words):
        stack.arena[frame.at + word] = plan.masks[word]
    frame.in_order = frame.lanes == cursor.sparse <= frame.width
    for lane in range(frame.lanes):
        frame.in_order &= stack.string_of[1, lane] == lane
    return int((frame.words + LANES - 1) & -LANES)


@kernel
def mask_first_literal(grammar: Grammar, pool: Pool, stack: Stack, plan: Projection, cursor: Cursor) -> int:
    """Mask the rows of the context in which the literal being visited may hold, and give ALL.

    On a sparse table, a literal that is one string needs no mask, and that string is given.
    """
    frame, kleene = stack.frames[1], cursor.first_lane > SURE
    literal = grammar.literals[frame.literal]
    if cursor.sparse and literal.end_term - literal.first_term == 1 and not kleene:
        return int(grammar.terms[literal.first_term].string)
    for side in range(kleene + 1):
        rows = plan.sure if side == SURE else plan.masks
        clear(rows)
        for position in range(literal.first_term, literal.end_term):
            term = grammar.terms[position]
            if term.surely if side == SURE else term.possibly:
                toggle_string(rows[: frame.words], pool.strings, term.string)
    for word in range(frame.words):
        poke(plan.masks, word, peek(plan.masks, word) & peek(stack.arena, frame.at + word))
    return ALL


@kernel
def count_in_pool(pool: Pool, stack: Stack, cursor: Cursor, lane: int, out: int) -> None:
    frame, strings = stack.frames[1], pool.strings.bits
    rows, multipliers = stack.rows[: frame.words], stack.multipliers[0, : frame.words * cursor.multiplied]
    own = strings[peek(stack.string_of[1], lane)]
    for word in range(frame.words):
        poke(rows, word, peek(own, word) & peek(stack.arena, frame.at + word))
    for other in range(frame.width):
        poke(
            stack.arena, out + other, count_both(rows, strings[peek(stack.string_of[1], other)], multipliers)
        )
