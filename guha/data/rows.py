"""Which rows hold each distinct value of a column, in the form that is quickest for its number of values."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from guha.data.bits import Codes, Words, all_rows, bit_strings_of, code_type, pack, unpack
from guha.tables import Counts

# Up to this many values, a string for each costs less than one more pass over the rows.
MAX_PACKED = 32
# Up to this many thresholds, a comparison with each is quicker than a binary search for each row.
MAX_COMPARED = 40
_ROWS_AT_ONCE = 1 << 18

_BOTH = np.arange(2)


class Rows(Protocol):
    def codes(self) -> Codes:
        """For each row, the position of its value."""

    def counts(self) -> Counts:
        """For each value, the number of its rows."""

    def bit_strings(self, targets: Codes, size: int) -> Words:
        """`size` strings, the rows of value v being in string `targets[v]`, or in none if that is `size`."""


@dataclass(slots=True)
class FlagRows:
    """Two values, of which a wide table has thousands of columns."""

    second: Words  # the rows of the second value
    height: int

    def codes(self) -> Codes:
        return unpack(self.second, self.height).view(np.uint8)

    def counts(self) -> Counts:
        count = int(np.bitwise_count(self.second).sum())
        return np.array([self.height - count, count])

    def bit_strings(self, targets: Codes, size: int) -> Words:
        strings = np.zeros((size + 1, len(self.second)), np.uint64)
        first, second = targets.tolist()
        np.bitwise_xor(all_rows(self.height), self.second, out=strings[first])
        strings[second] = all_rows(self.height) if first == second else self.second
        return strings[:size]


@dataclass(slots=True)
class PackedRows:
    by_value: Words
    height: int

    def codes(self) -> Codes:
        codes = np.zeros(self.height, np.uint8)
        for code, string in enumerate(self.by_value):
            codes += unpack(string, self.height) * np.uint8(code)
        return codes

    def counts(self) -> Counts:
        return np.asarray(np.bitwise_count(self.by_value).sum(axis=1, dtype=np.int64))

    def bit_strings(self, targets: Codes, size: int) -> Words:
        strings = np.zeros((size, self.by_value.shape[1]), np.uint64)
        for value, target in enumerate(targets.tolist()):
            if target < size:
                strings[target] |= self.by_value[value]
        return strings


@dataclass(slots=True)
class CodedRows:
    by_row: Codes
    size: int

    def codes(self) -> Codes:
        return self.by_row

    def counts(self) -> Counts:
        counts = np.zeros(self.size, np.int64)
        for start in range(0, len(self.by_row), _ROWS_AT_ONCE):  # NumPy first widens each code to 64 bits
            counts += np.bincount(self.by_row[start : start + _ROWS_AT_ONCE], minlength=self.size)
        return counts

    def bit_strings(self, targets: Codes, size: int) -> Words:
        return bit_strings_of(targets.astype(code_type(size + 1)).take(self.by_row), size + 1)[:size]


@dataclass(slots=True)
class NumberRows:
    """Measurements, which may all differ. They go into a few bins without ever getting a code each."""

    by_row: NDArray[Any]
    distinct: NDArray[Any]  # ascending, with NaN last
    frequencies: Counts

    def codes(self) -> Codes:
        codes = np.empty(len(self.by_row), np.uint32)
        codes[self.by_row.argsort()] = np.arange(len(self.distinct), dtype=np.uint32).repeat(self.frequencies)
        return codes

    def counts(self) -> Counts:
        return self.frequencies

    def bit_strings(self, targets: Codes, size: int) -> Words:
        starts = np.flatnonzero(targets[1:] != targets[:-1]) + 1
        runs = self._runs(self.distinct[starts])
        return coded_rows(runs, len(starts) + 1).bit_strings(targets[np.append(0, starts)], size)

    def _runs(self, thresholds: NDArray[Any]) -> Codes:
        """For each row, how many thresholds it reaches. NaN reaches them all."""
        if len(thresholds) > MAX_COMPARED:
            return thresholds.searchsorted(self.by_row, side="right")
        runs = np.full(len(self.by_row), len(thresholds), np.uint8)
        for threshold in thresholds:
            below = self.by_row == self.by_row if np.isnan(threshold) else self.by_row < threshold
            runs -= below.view(np.uint8)
        return runs


def coded_rows(codes: Codes, size: int) -> PackedRows | CodedRows:
    codes = codes.astype(code_type(size), copy=False)
    return (
        PackedRows(bit_strings_of(codes, size), len(codes)) if size <= MAX_PACKED else CodedRows(codes, size)
    )


def occurring_rows(codes: Codes, size: int) -> tuple[Rows, Codes]:
    """The rows of only those codes that occur, and which codes they are."""
    if size == 2:
        flags = codes if codes.itemsize == 1 else codes != 0
        if 0 < np.count_nonzero(flags) < len(flags):
            return FlagRows(pack(flags), len(flags)), _BOTH
    rows = coded_rows(codes, size)
    if isinstance(rows, PackedRows):
        occurring = np.asarray(rows.by_value.any(axis=1)).nonzero()[0]
        if len(occurring) < size:
            rows = PackedRows(rows.by_value[occurring], rows.height)
        return rows, occurring
    occurs = rows.counts() > 0
    occurring = occurs.nonzero()[0]
    renumbered = (occurs.cumsum() - 1).astype(code_type(size))
    return rows if len(occurring) == size else coded_rows(renumbered.take(codes), len(occurring)), occurring
