"""The arrays that kernels share, and the meaning of each field.

A *bit string*, or here just a string, is a set of rows with one bit for each. A *frame* is what the walk
holds at one depth: the strings that still matter, squeezed down to the rows in which the cedent so far may be
true. It is stored word by word, with the strings side by side as *lanes*, so that one vector instruction
counts eight of them.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol, Self, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Ids = NDArray[np.int32]
Floats = NDArray[np.float64]

NOTHING = -1  # in place of a string or a lane that holds no row
ALL = 0  # the string, and the lane, of all rows
# Two more lanes, only where the walked cedent can be unknown.
SURE = 1  # the rows in which the cedent so far is surely true
SPARE = 2  # where the next frame's SURE is prepared
TRUE = 0  # the id, and the position, of the literal that stands for the empty cedent

# What unknown values do to the table that the bounds see.
DELETE, SECURED, OPTIMISTIC = range(3)


class Record:
    """Describes a row of a structured array, in which numba reads the fields as attributes."""

    @classmethod
    def array(cls, rows: Sequence[tuple[int, ...]] | NDArray[Any]) -> "Records[Self]":
        return cast("Records[Self]", np.asarray(rows, cls._dtype()))

    @classmethod
    def of_rows(cls, rows: Ints) -> "Records[Self]":
        """From whole numbers, with a column for each field."""
        return cls.array(np.ascontiguousarray(rows, np.int64).view(cls._dtype())[:, 0])

    @classmethod
    def zeros(cls, count: int) -> "Records[Self]":
        return cls.array(np.zeros(count, cls._dtype()))

    @classmethod
    @cache
    def _dtype(cls) -> np.dtype[Any]:
        return np.dtype(
            [(name, "f8" if kind is float else "i8") for name, kind in cls.__annotations__.items()]
        )


Row = TypeVar("Row", bound=Record, covariant=True)


class Records(Protocol[Row]):
    """A structured array. Kernels take its rows, and Python takes its fields."""

    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, row: int, /) -> Row: ...
    @overload
    def __getitem__(self, field: str, /) -> Ints: ...
    @overload
    def __getitem__(self, rows: NDArray[np.integer], /) -> Self: ...


class Term(Record):
    """Categories are disjoint, so a literal is a signed sum of strings: its terms. A sign is -1, 0 or 1."""

    string: int
    surely: int  # the sign in the sum for the rows in which the literal is surely true
    possibly: int  # and in that for the rows in which it is true or unknown


class LiteralRecord(Record):
    id: int
    part: int
    attribute_key: int  # see `language.clashes`
    exclusive: int
    basic: int
    size: int
    unknown: int  # the string of the rows in which its attribute has no value, or NOTHING
    first_term: int
    end_term: int


class PartRecord(Record):
    least: int
    most: int
    disjunctive: int
    end: int  # the position past its last literal
    reach: int  # the position past the next part that may not be left out
    owed: int  # the least number of literals that the later parts need


class Frame(Record):
    at: int  # where its strings begin in the arena
    end: int
    words: int  # in each string
    lanes: int
    stride: int  # the lanes with their padding
    targets: int  # these take the first ordinary lanes
    unknowns_end: int  # the lane past the targets' unknown strings, which follow the targets
    width: int  # the lanes against which a literal is counted
    cache_at: int  # where those counts are kept in the arena
    cache_mask: int  # a lane's slot in that cache is `lane & cache_mask`
    serial: int  # tells this frame from the earlier ones of its level
    doubtful: int  # whether SURE is less than ALL
    in_order: int  # on a sparse table, whether each listed string has the lane of its own number
    literals: int  # how many are live
    visitable: int  # how many of those may come next
    next: int  # those from `next` to `stop` are left to visit
    stop: int
    literal: int  # the position of the one being visited
    length: int  # of the cedent so far, in which a band counts twice
    # The last part of that cedent.
    part: int
    in_part: int  # its length
    has_basic: int
    origin: int  # the level of the frame that this one is cut from: for a disjunction, where that began


class Cursor(Record):
    # The work unit.
    start_context: int
    start_first: int
    start_second: int
    stop_context: int
    stop_first: int
    stop_second: int
    # Where the walk is.
    level: int
    context: int
    entered: int  # the context whose frame stands at level 1
    serial: int  # that of the latest frame
    in_place: int  # whether this context has only its mask, and its strings are read from the pool
    known_rows: int  # no table of this context weighs less than so many of the heaviest rows
    gap_sets: int  # the filled rows of `GapSets`
    masked_set: int  # the gap set whose rows `GapSets.mask` holds
    # What it has done.
    nodes: int  # the filled rows of `Found.paths`
    found: int  # the filled entries of the rest of `Found`
    verified: int  # tables counted
    # Fixed for a search.
    least_length: int
    most_length: int
    first_lane: int  # the first ordinary one: past SURE and SPARE, if there are such lanes
    missing: int  # DELETE, SECURED or OPTIMISTIC
    complete: int  # whether a cedent holds only in rows that have a value for each of its attributes
    multiplied: int  # whether any row adds more than 1 to a count
    # Under sampling weights a count has respondents in its upper bits, and their rounded weight below.
    weight_bits: int
    weight_mask: int  # all ones without weights, where a count is its own weight
    heaviest: int  # the largest rounded weight
    pext: int
    reuses_counts: int  # whether a lane may be counted for several literals, so that a cache pays
    sparse: int  # how many of the first strings are in the rows' lists; 0 unless the table is sparse
    most_copied: int  # a context with a larger count stays in place
    first_words: int  # on a sparse table, the most that a first literal's frame can have
    # The fields of `Bounds`. The first two are counts, and the others concern weights.
    least_a: int
    least_rows: int
    least_support: float
    least_confidence: float
    least_lift: float
    most_lift: float
    least_chi_square: float


class Grammar(NamedTuple):
    """The cedents to walk. Literals stand in the order of the walk, part by part."""

    literals: Records[LiteralRecord]
    terms: Records[Term]
    parts: Records[PartRecord]


class Targets(NamedTuple):
    """What each cedent is counted against: strings of the pool, and the attributes that they use."""

    true: Ints
    unknown: Ints  # the rows to leave out of the target's tables, or NOTHING
    attribute_keys: Ints  # [target, any], padded with NOTHING


class Contexts(NamedTuple):
    """The sets of rows in which the walk is repeated, such as conditions, from the unit's first on."""

    masks: Ints  # [context, word]
    attribute_keys: Ints  # [context, any], padded with NOTHING


class Strings(NamedTuple):
    """The pool as kernels read it. A string of very few rows may be only a list of them."""

    bits: Ints  # [any, word]
    places: Ints  # [string]: its place in `bits`, or NOTHING if it is a list
    spans: Ints  # [string, begin or end]: its stretch of `rows`; empty if there is no list
    rows: Ids


class Pool(NamedTuple):
    """All strings at full length. A sparse table also lists the strings that each row lies in."""

    strings: Strings
    bits: Ints  # those of `strings`, in one row
    starts: Ids  # [row]: where its list begins; empty unless the table is sparse
    lists: Ids


class Stack(NamedTuple):
    """One thread's frames. Level 0 describes the pool, level 1 is the context, and each literal adds one."""

    frames: Records[Frame]
    arena: Ints  # two pairs of vectors of counts, then the frames with their caches
    multipliers: Ints  # [level, word]: what a row in this word adds to a count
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
    groups: Ints  # [position]: as `reach.rival_groups` gives them
    group_sizes: Ints  # [group]: the serial of the last frame that met it, and its longest literal there


class GapSets(NamedTuple):
    """One thread's margins under `missing: complete`, for each set of attributes with gaps that it met."""

    keys: Ids  # [set, 1 + length]: a context, then the set's unknown strings, descending and padded with 0
    slots: Ids  # a hash table of the sets; empty if no margin has to be counted
    strings: Ints  # [column, word]: those that the targets use, of which ALL is the first
    columns: Ints  # [string]: the column of a string of the pool
    visits_left: Ints  # [set]: how often its mask may yet be made before all its margins are counted
    margins: Ints  # [set, column]: counts among the set's complete cases, or NOTHING until one is needed
    mask: Ints  # [word]: the complete cases of one set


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
