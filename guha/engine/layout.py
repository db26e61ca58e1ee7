"""The arrays that kernels share, and the meaning of each field.

A *string* is a set of rows, one bit for each. A *frame* is what the walk holds at one depth: the strings
that still matter, squeezed down to the rows in which the cedent so far may be true. It is stored word by
word, with the strings side by side as *lanes*, so one vector instruction counts eight of them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Ids = NDArray[np.int32]
Floats = NDArray[np.float64]
Records = NDArray[Any]
Record = Any

NOTHING = -1  # in place of a string or a lane that holds no row
ALL = 0  # the string, and the lane, of all rows
# Two more lanes, only where the walked cedent can be unknown.
SURE = 1  # the rows in which the cedent so far is surely true
SPARE = 2  # where the next frame's SURE is prepared

TRUE = 0  # the id, and the position, of the literal that stands for the empty cedent

# What unknown values do to the table that the bounds see.
DELETE, SECURED, OPTIMISTIC = range(3)

# A footprint is a column's number times FACETS, plus 0 for the whole column or the number of a date part.
FACETS = 8


def _record(integers: str, reals: str = "") -> np.dtype[Any]:
    return np.dtype([(name, "i8") for name in integers.split()] + [(name, "f8") for name in reals.split()])


# Categories are disjoint, so a literal is a signed sum of strings, its terms: one sum for the rows in
# which it is surely true, one for those in which it possibly is. Each sign is -1, 0 or 1.
TERM = _record("string surely possibly")
LITERAL = _record("id part footprint exclusive basic unknown first_term end_term")
# `end` and `reach` are literal positions: past this part, and past the next part that may not be left out.
# `owed` is the least number of literals that the later parts need.
PART = _record("least most disjunctive end reach owed")

FRAME = _record(
    "at words stride"  # its place in the arena, words in a string, and lanes with padding
    " lanes targets unknowns_end"  # targets take the first ordinary lanes; their unknown strings follow
    " width cache_at cache_mask end serial"  # lanes that are counted, and the cache of those counts
    " doubtful"  # whether SURE is less than ALL
    " literals visitable next stop"  # live literals; those that may come next; those left to visit
    " part in_part has_basic origin"  # the cedent so far: its last part, and the level at which that began
    " literal"  # the one being visited
)

CURSOR = _record(
    "start_context start_first start_second stop_context stop_first stop_second"  # the work unit
    " level context entered serial known_rows"
    " nodes found verified"  # filled rows of the output, and tables counted so far
    " least_length most_length first_lane missing weighted pext sparse"  # fixed for a search
    " least_a least_rows",
    "least_support least_confidence least_lift most_lift least_chi_square",
)


class Grammar(NamedTuple):
    """The cedents to walk. Literals stand in the order of the walk, part by part."""

    literals: Records
    terms: Records
    parts: Records


class Targets(NamedTuple):
    """What each cedent is counted against: strings of the pool, and the attributes that they use."""

    true: Ints
    unknown: Ints
    footprints: Ints  # [target, any], padded with NOTHING


class Contexts(NamedTuple):
    """The sets of rows in which the walk is repeated, from the unit's first on: conditions, as a rule."""

    masks: Ints  # [context, word]
    footprints: Ints  # [context, any], padded with NOTHING


class Pool(NamedTuple):
    """All strings at full length. A sparse table also lists the strings that each row lies in."""

    bits: Ints  # string after string
    starts: Ints  # [row]: where its list begins; empty unless the table is sparse
    lists: Ids


class Stack(NamedTuple):
    """One thread's frames. Level 0 describes the pool, level 1 is the context, and each literal adds one."""

    frames: Records
    arena: Ints  # two pairs of vectors of counts, then the frames with their caches
    shifts: Ints  # [level, word]: a row in this word stands for 2 ** shift rows
    lane_of: Ints  # [level, string]
    string_of: Ints  # [level, lane]
    live_literals: Ints  # [level, any]
    live_targets: Ints  # [level, any]
    cache_tags: Ints  # [level, any]
    seen: Ints  # [string]: the serial of the last frame that gave it a lane
    margins: Ints  # [string]: its count in the context
    rows: Ints  # scratch space for a sparse table: the rows whose lists are read
    tally: Ints  # [string]: what those lists add up to
    lone_lanes: Ints  # [level, any]: beside `live_literals`, the lane of each that is one category, or ALL


class Projection(NamedTuple):
    """Scratch space for making one frame from another."""

    offsets: Ints  # [lane]: where its string begins in the source
    masks: Ints  # [word]: the rows to keep
    sure: Ints  # [word]: those of them in which the last literals are surely true
    spare: Ints  # [word]
    moves: Ints  # the portable squeeze's steps for eight masks


class Found(NamedTuple):
    """Candidates that passed the bounds. A node is a cedent in a context, shared by its candidates."""

    paths: Ids  # [node, 1 + length]: the context, then literal ids padded with 0
    nodes: Ids
    targets: Ids
    cells: Floats  # [cell, candidate]: a, b, c, d and, if asked for, 1X, X1, X0, 0X, XX
