"""The rows that the next frame keeps: those in which the literals just visited may hold."""

from guha.engine.compiling import kernel
from guha.engine.lanes import peek, poke
from guha.engine.layout import (
    NOTHING,
    SPARE,
    SURE,
    Cursor,
    Grammar,
    Ints,
    LiteralRecord,
    Projection,
    Stack,
)


@kernel
def _literal_rows(
    grammar: Grammar, stack: Stack, level: int, literal: LiteralRecord, surely: bool, out: Ints
) -> None:
    """The rows of a frame in which a literal is surely or possibly true."""
    source = stack.frames[level]
    words, step = source.words, source.stride
    kept = 0  # the first term replaces what `out` held
    for position in range(literal.first_term, literal.end_term):
        term = grammar.terms[position]
        lane = stack.lane_of[level, term.string]
        if lane != NOTHING and (term.surely if surely else term.possibly):
            at = source.at + lane
            for word in range(words):
                poke(out, word, peek(out, word) & kept ^ peek(stack.arena, at + word * step))
            kept = -1
    for word in range(0 if kept else words):
        poke(out, word, 0)


@kernel
def mask_part(
    grammar: Grammar, stack: Stack, cursor: Cursor, plan: Projection, origin: int, level: int
) -> None:
    """Mask the rows of frame `origin` in which one of the literals visited from there to `level` may hold."""
    source, arena = stack.frames[origin], stack.arena
    kleene = cursor.first_lane > SURE
    for side in range(kleene + 1):
        out = plan.sure if side == SURE else plan.masks
        for step in range(origin, level + 1):
            literal = grammar.literals[stack.frames[step].literal]
            _literal_rows(grammar, stack, origin, literal, side == SURE, plan.spare if step > origin else out)
            for word in range(source.words * (step > origin)):
                poke(out, word, peek(out, word) | peek(plan.spare, word))
    for step in range(origin, level + 1 if kleene and cursor.complete else 0):
        # A disjunction that is true by one literal may still lack the value of another.
        unknown = grammar.literals[stack.frames[step].literal].unknown
        lane = stack.lane_of[origin, unknown] if unknown != NOTHING and level > origin else NOTHING
        for word in range(source.words * (lane != NOTHING)):
            poke(
                plan.sure, word, peek(plan.sure, word) & ~peek(arena, source.at + word * source.stride + lane)
            )
    for word in range(source.words * kleene):
        row = source.at + word * source.stride
        poke(arena, row + SPARE, peek(plan.sure, word) & peek(arena, row + SURE))
        if cursor.complete:  # an earlier part's doubtful rows can never count again
            poke(plan.masks, word, peek(plan.masks, word) & peek(arena, row + SURE))
