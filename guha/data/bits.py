"""Bit strings made from arrays: row i is bit i % 64 of word i // 64, and padding bits are 0."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
Codes = NDArray[np.integer[Any]]
Positions = NDArray[np.intp]


def word_count(rows: int) -> int:
    return (rows + 63) // 64


def pack(flags: NDArray[Any]) -> Words:
    """The string of the rows whose flag is not zero."""
    packed = np.packbits(flags if flags.itemsize == 1 else flags != 0, bitorder="little")
    words = np.zeros(word_count(len(flags)), np.uint64)
    words.view(np.uint8)[: len(packed)] = packed
    return words


def unpack(string: Words, rows: int) -> NDArray[np.bool_]:
    return np.unpackbits(string.view(np.uint8), count=rows, bitorder="little").view(np.bool_)


@lru_cache(maxsize=4)
def all_rows(rows: int) -> Words:
    string = pack(np.ones(rows, np.bool_))
    string.flags.writeable = False
    return string


def bit_strings_of(codes: Codes, size: int) -> Words:
    """A string for each code below `size`.

    The rows are read once for each bit of the codes, not once for each code: each bit plane splits
    the strings made so far in two.
    """
    strings = np.empty((size, word_count(len(codes))), np.uint64)
    strings[0] = all_rows(len(codes))
    for bit in range((size - 1).bit_length()):
        made = 1 << bit
        plane = pack(codes if size == 2 else codes & made)
        upper = strings[made : 2 * made]
        lower = strings[: len(upper)]
        np.bitwise_and(lower, plane, out=upper)
        lower ^= upper
    return strings


def code_type(size: int) -> type[np.unsignedinteger[Any]]:
    """The narrowest type that holds the codes below `size`."""
    return np.uint8 if size <= 1 << 8 else np.uint16 if size <= 1 << 16 else np.uint32
