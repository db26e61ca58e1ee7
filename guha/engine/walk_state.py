"""The cursor and the stack with which a thread begins a search."""

from typing import TYPE_CHECKING

import numpy as np

from guha.engine import layout
from guha.engine.descent import CACHE_WORDS
from guha.engine.lanes import aligned_words, padded
from guha.engine.layout import ALL, NOTHING, Ints, Records
from guha.engine.processor import use_pext

if TYPE_CHECKING:
    from guha.engine.search import Search

_MOST_COPIED_WORDS = 1 << 24  # from a larger pool, only a small context is copied into a frame


def new_cursors(search: "Search", pool_words: int) -> Records[layout.Cursor]:
    cursors, matrix, (literals, terms, parts) = layout.Cursor.zeros(1), search.matrix, search.grammar
    cursor = np.asarray(cursors)[0]  # in Python, its fields are items
    can_be_unknown, has_disjunction = (terms["surely"] != terms["possibly"]).any(), parts["disjunctive"].any()
    cursor["first_lane"] = layout.SPARE + 1 if can_be_unknown else ALL + 1
    cursor["least_length"], cursor["most_length"] = search.space.least, search.length
    cursor["missing"], cursor["complete"] = search.missing, search.is_complete
    cursor["entered"] = cursor["masked_set"] = NOTHING
    cursor["multiplied"], cursor["pext"] = matrix.has_frequencies, use_pext()
    cursor["reuses_counts"] = len(terms) > len(literals) or has_disjunction
    cursor["weight_mask"], cursor["heaviest"] = -1, 1
    if matrix.weights:
        bits = matrix.weights.rounded_total.bit_length()
        cursor["multiplied"], cursor["heaviest"] = True, matrix.weights.rounded.max()
        cursor["weight_bits"], cursor["weight_mask"] = bits, (1 << bits) - 1
    if search.sparse:
        cursor["sparse"], cursor["first_words"] = search.sparse.listed, search.sparse.first_words
    cursor["most_copied"] = np.iinfo(np.int64).max
    # Disjunctions return to the context's frame, and unknown rows are marked in it.
    if pool_words > _MOST_COPIED_WORDS and not (can_be_unknown or has_disjunction):
        share = max(_MOST_COPIED_WORDS / pool_words, 0.25)
        cursor["most_copied"] = int(share * matrix.margins[ALL]) << cursor["weight_bits"]
    return cursors


def new_stack(search: "Search", strings: int, first_lane: int) -> layout.Stack:
    lanes = padded(first_lane + len(search.targets.true) + strings)
    levels, words = search.length + 2, search.matrix.words
    has_lists = search.sparse and search.sparse.listed

    def by_level(size: int) -> Ints:
        return np.zeros((levels, size), np.int64)

    stack = layout.Stack(
        frames=layout.Frame.zeros(levels),
        arena=aligned_words(_first_arena(0 if has_lists else words, lanes)),
        multipliers=by_level(words + 1),
        lane_of=by_level(strings),
        string_of=by_level(lanes),
        live_literals=by_level(len(search.grammar.literals)),
        live_targets=by_level(len(search.targets.true)),
        cache_tags=by_level(2 * lanes),
        seen=np.zeros(strings, np.int64),
        margins=np.zeros(strings, np.int64),
        rows=np.empty(64 * words + 1 if has_lists else words, np.int64),
        tally=np.zeros(padded(strings), np.int64),
        lone_lanes=by_level(len(search.grammar.literals)),
        groups=search.groups,
        group_sizes=np.zeros_like(search.groups),
    )
    stack.frames["words"][0], stack.frames["stride"][0], stack.frames["end"][0] = words, lanes, 4 * lanes
    stack.multipliers[0, :words], stack.lane_of[0] = search.matrix.multipliers, np.arange(strings)
    if weights := search.matrix.weights:
        stack.multipliers[0, :words] = (1 << weights.rounded_total.bit_length()) + weights.rounded
    return stack


def _first_arena(words: int, lanes: int) -> int:
    """Room for two whole frames and a few caches. The walk asks for more when it needs it."""
    return 2 * (words + 8) * lanes + 4 * CACHE_WORDS
