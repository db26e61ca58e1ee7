"""Whether a cedent can still reach the least lengths of the whole and of its parts.

Without this test, the one cedent of 30 literals out of 30 would be sought among 2^30 prefixes.
"""

import numpy as np

from guha.engine.compiling import kernel
from guha.engine.layout import NOTHING, Cursor, Grammar, Ints, Stack
from guha.language.cedent import CedentSpace
from guha.language.clashes import keys_clash, may_have_rivals

_SHORT = 3  # cedents no longer than this have few prefixes to waste time on
_SIZE_BITS = 2


def rival_groups(grammar: Grammar, space: CedentSpace) -> Ints:
    """For each literal, a group of one part's literals, of which a cedent can take only one.

    It is empty where every prefix is about as likely to end well as not.
    """
    literals = grammar.literals
    if space.most <= _SHORT or (space.least <= 1 and literals["basic"].all()):
        return np.zeros(0, np.int64)
    traits = np.column_stack([literals["part"], literals["attribute_key"], literals["exclusive"]])
    kinds, kind_of = np.unique(traits, axis=0, return_inverse=True)
    parts, keys, classes = kinds.T

    def rivals_of(kind: int) -> np.ndarray:
        same_class = (classes == classes[kind]) & (classes != NOTHING)
        return np.asarray((parts == parts[kind]) & (same_class | keys_clash(keys, keys[kind])))

    groups = np.arange(len(kinds))
    is_free = may_have_rivals(keys) | (classes != NOTHING)
    for first in np.flatnonzero(is_free).tolist():
        joining = is_free & rivals_of(first) if is_free[first] else is_free[:0]
        while joining.any():
            member = int(joining.argmax())
            groups[member], is_free[member] = first, False
            joining &= is_free & rivals_of(member)
    return groups[kind_of.ravel()]


@kernel
def can_be_whole(grammar: Grammar, stack: Stack, cursor: Cursor, level: int) -> bool:
    """Whether the live literals of a new frame may be enough. A group counts as its longest literal."""
    frame, index = stack.frames[level], 0
    length, unused = frame.length, frame.serial << _SIZE_BITS
    for number in range(frame.part, len(grammar.parts)):
        part, is_begun = grammar.parts[number], number == frame.part
        held = frame.in_part * is_begun
        most, has_basic = held, frame.has_basic * is_begun
        while index < frame.literals and stack.live_literals[level, index] < part.end:
            position = stack.live_literals[level, index]
            literal, group = grammar.literals[position], stack.groups[position]
            before = max(stack.group_sizes[group], unused)
            stack.group_sizes[group] = max(before, unused + literal.size)
            most += stack.group_sizes[group] - before
            has_basic, index = has_basic | literal.basic, index + 1
        most = min(most, part.most) * has_basic
        if most < max(part.least, held):
            return False
        length += most - held
    return bool(length >= cursor.least_length)
