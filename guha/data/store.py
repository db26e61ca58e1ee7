"""Where a catalog keeps its attributes' bit strings, within the limit on their memory."""

import mmap
from threading import Lock

import numpy as np

from guha.data.attribute import Attribute
from guha.data.bits import Words, word_count
from guha.errors import LimitError

MAX_STRING_BYTES = 2 << 30
# Past this, strings get pages of their own. The allocator would keep their memory after they are freed.
_BYTES_IN_THE_HEAP = 64 << 20


class Store:
    def __init__(self, height: int) -> None:
        self._height = height
        self._strings: dict[Attribute, Words] = {}
        self._reserved = 0
        self._lock = Lock()

    def reserve(self, name: str, categories: int) -> None:
        """Count an attribute's strings against the limit, before they are made."""
        with self._lock:
            reserved = self._reserved + (categories + 1) * word_count(self._height) * 8
            if reserved > MAX_STRING_BYTES:
                raise LimitError(
                    f"With the {categories:,} categories of {name!r} on {self._height:,} rows, the bit "
                    f"strings would pass the limit of {MAX_STRING_BYTES >> 30} GB. Bin or group the columns "
                    "that have many values, or use fewer columns or rows."
                )
            self._reserved = reserved

    def put(self, attribute: Attribute, strings: Words) -> None:
        if self._reserved > _BYTES_IN_THE_HEAP and strings.nbytes > 16 * mmap.PAGESIZE:
            paged = np.ndarray(strings.shape, np.uint64, mmap.mmap(-1, strings.nbytes))
            paged[:] = strings
            strings = paged
        self._strings[attribute] = strings

    def get(self, attribute: Attribute) -> Words | None:
        strings = self._strings.get(attribute)
        if strings is not None and len(strings) == len(attribute.labels):
            return np.pad(strings, [(0, 1), (0, 0)])
        return strings

    def share(self, attribute: Attribute, strings: Words) -> None:
        """Keep this copy, which may lack an empty string of unknown values, in place of its own."""
        if attribute in self._strings:
            self._strings[attribute] = strings
