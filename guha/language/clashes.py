"""Which attributes may meet in one rule.

Two attributes clash if they come from one column, unless they are different parts of a date. The question is
asked of an attribute's *key*, a number, so that Python, NumPy and the compiled walk can share the answer.
"""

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


def attribute_keys(attributes: Iterable[Attribute]) -> dict[Attribute, int]:
    columns: dict[str, int] = {}
    return {
        each: DATE_PART_SLOTS * columns.setdefault(each.column, len(columns)) + _SLOT_OF[each.date_part]
        for each in attributes
    }


def keys_clash(first: Key, second: Key) -> Key:
    """Whether the attributes of two keys clash. A negative key stands for no attribute."""
    same_column = (first >= 0) & (second >= 0) & ((first ^ second) < DATE_PART_SLOTS)
    is_whole_column = (first & (DATE_PART_SLOTS - 1) == 0) | (second & (DATE_PART_SLOTS - 1) == 0)
    clashes: Key = same_column & ((first == second) | is_whole_column)
    return clashes


def clash(first: Attribute, second: Attribute) -> bool:
    keys = attribute_keys([first, second])
    return bool(keys_clash(keys[first], keys[second]))
