"""Which attributes may meet in one rule.

Two attributes clash if they come from one column, unless they are different parts of a date, or if the
column of one was computed from that of the other. The question is asked of an attribute's *key*, a number, so
that Python, NumPy and the compiled walk can share the answer.
"""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.task.attributes import DatePart

Key = TypeVar("Key", int, NDArray[np.int64])

# A key is a column's number times this, plus 0 for the whole column or the number of a date part.
DATE_PART_SLOTS = 8
_SLOT_OF = {part: slot for slot, part in enumerate((None, *get_args(DatePart)))}
# Above that stands the number of a computed column, from 1, and above that a bit for each that it went into.
_COMPUTED_SHIFT, _USES_SHIFT, _COMPUTED_MASK = 24, 30, 63


def attribute_keys(attributes: Iterable[Attribute]) -> dict[Attribute, int]:
    columns: dict[str, int] = {}
    attributes, links = list(attributes), Counter[str]()
    computed = {each.column: each.made_from for each in attributes if each.made_from}
    for number, (column, sources) in enumerate(computed.items(), start=1):
        links[column] += number << _COMPUTED_SHIFT
        links.update(dict.fromkeys(sources, 1 << (_USES_SHIFT + number)))
    return {
        each: links[each.column]
        + DATE_PART_SLOTS * columns.setdefault(each.column, len(columns))
        + _SLOT_OF[each.date_part]
        for each in attributes
    }


def keys_clash(first: Key, second: Key) -> Key:
    """Whether the attributes of two keys clash. A negative key stands for no attribute."""
    same_column = (first >= 0) & (second >= 0) & ((first ^ second) < DATE_PART_SLOTS)
    is_whole_column = (first & (DATE_PART_SLOTS - 1) == 0) | (second & (DATE_PART_SLOTS - 1) == 0)
    first_uses, second_uses = first >> _USES_SHIFT & -2, second >> _USES_SHIFT & -2
    uses = first_uses >> (second >> _COMPUTED_SHIFT & _COMPUTED_MASK)
    uses = uses | second_uses >> (first >> _COMPUTED_SHIFT & _COMPUTED_MASK)
    is_computed_from = (first >= 0) & (second >= 0) & (uses & 1 == 1)
    clashes: Key = (same_column & ((first == second) | is_whole_column)) | is_computed_from
    return clashes


def may_have_rivals(keys: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which keys may clash with another of them. It spares comparing all pairs."""
    _, column_of, uses = np.unique(keys // DATE_PART_SLOTS, return_inverse=True, return_counts=True)
    return np.asarray((uses[column_of] > 1) | (keys >> _COMPUTED_SHIFT > 0))


def clash(first: Attribute, second: Attribute) -> bool:
    keys = attribute_keys([first, second])
    return bool(keys_clash(keys[first], keys[second]))
