"""Numbers for distinct rows of ids: a hash table that takes many keys at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from guha.engine.compiling import entry, kernel
from guha.engine.layout import NOTHING, Ids, Ints

_SCRAMBLER = 0x5851F42D4C957F2D


class Numbering:
    """Gives each new key the next number. Within each of the `sets` of columns, order does not matter."""

    def __init__(self, width: int, room: int, sets: Sequence[slice] = ()) -> None:
        self.size = 0
        self._sets = np.array([(columns.start, columns.stop) for columns in sets], np.int64).reshape(-1, 2)
        self._allocate(room, width)

    def numbers(self, keys: Ids) -> Ints:
        """The number of each key. Sorts the keys' sets in place, largest id first."""
        if self.size + len(keys) > len(self.keys):
            held = self.keys[: self.size]
            self._allocate(2 * self.size + len(keys), keys.shape[1])
            self.size = 0
            self.numbers(held)
        numbers = np.empty(len(keys), np.int64)
        self.size = _number(keys, self._sets, self.keys, self.size, self._slots, numbers)
        return numbers

    def _allocate(self, room: int, width: int) -> None:
        self.keys: Ids = np.empty((room, width), np.int32)  # by number
        self._slots = np.full(2 << room.bit_length(), NOTHING, np.int32)


def numbered(rows: NDArray[np.integer]) -> Ints:
    """For each row of small integers, a number that only equal rows share. They count up from 0."""
    return Numbering(rows.shape[1], len(rows)).numbers(np.ascontiguousarray(rows, np.int32))


@kernel
def _sort(keys: Ids, start: int, stop: int) -> None:
    """An insertion sort of all the keys in step, which needs no branch that depends on a key."""
    for last in range(start + 1, stop):
        for place in range(last, start, -1):
            left, right, swapped = keys[:, place - 1], keys[:, place], False
            for row in range(len(keys)):
                swapped |= left[row] < right[row]
                left[row], right[row] = max(left[row], right[row]), min(left[row], right[row])
            if not swapped:
                break


@kernel
def hash_of(key: Ids) -> int:
    mixed = 0
    for column in range(len(key)):
        mixed = (mixed + key[column]) * _SCRAMBLER
    return mixed >> 32


@kernel
def equal(first: Ids, second: Ids) -> bool:
    differences = 0
    for column in range(len(first)):
        differences |= first[column] ^ second[column]
    return differences == 0


@kernel
def number_of(key: Ids, slot: int, held: Ids, size: int, slots: Ids) -> int:
    """A key's row in `held`, sought from the slot of its hash on. A new key is put in the row `size`."""
    while slots[slot] != NOTHING and not equal(held[slots[slot]], key):
        slot = (slot + 1) & (len(slots) - 1)
    if slots[slot] == NOTHING:
        slots[slot] = size
        for column in range(len(key)):
            held[size, column] = key[column]
    return int(slots[slot])


@entry
def _number(keys: Ids, sets: Ints, held: Ids, size: int, slots: Ids, numbers: Ints) -> int:
    for index in range(len(sets)):
        _sort(keys, sets[index, 0], sets[index, 1])
    # With the slots known beforehand, the processor fetches several at once.
    for row in range(len(keys)):
        numbers[row] = hash_of(keys[row]) & (len(slots) - 1)
    for row in range(len(keys)):
        numbers[row] = number_of(keys[row], numbers[row], held, size, slots)
        size += numbers[row] == size
    return size
