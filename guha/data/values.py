"""Categories that are sets of values."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from guha.data.bits import Codes
from guha.data.cells import BOOLEANS, MISSING_MARKERS, clean, label_key, parse_number
from guha.data.column import Column

TRUTH_SYNONYMS = {"0": BOOLEANS[0], "1": BOOLEANS[1], BOOLEANS[0]: "0", BOOLEANS[1]: "1"}


@dataclass(frozen=True)
class Values:
    labels: tuple[str, ...]
    members: tuple[tuple[str, ...], ...]  # the values of each category
    ordered: bool
    numeric: bool = False  # values are equal if their numbers are, and `NA` is missing
    merge_case: bool = False
    other: int | None = None  # the category of all values that are not listed

    @cached_property
    def _by_key(self) -> dict[str | float, int]:
        by_key: dict[str | float, int] = {}
        for category, values in enumerate(self.members):
            for value in map(clean, values):
                by_key[label_key(value, self.merge_case)] = category
                if self.numeric and not math.isnan(number := parse_number(value)):
                    by_key[number] = category
        keys = {key for key in by_key if isinstance(key, str)}
        if keys <= TRUTH_SYNONYMS.keys():  # flags may be 0 and 1 in one table, and Booleans in the next
            by_key = {**{TRUTH_SYNONYMS[key]: by_key[key] for key in keys}, **by_key}
        return by_key

    def assign(self, column: Column) -> Codes:
        unknown = len(self.labels)
        unlisted = unknown + 1 if self.other is None else self.other
        by_key = self._by_key

        def category(text: str, number: float) -> int:
            if not text:
                return unknown
            found = by_key.get(label_key(text, self.merge_case), by_key.get(number))
            if found is not None:
                return found
            is_marker = self.numeric and not column.labelled and text.lower() in MISSING_MARKERS
            return unknown if is_marker else unlisted

        return np.array(list(map(category, column.texts(), column.numbers.tolist())), np.intp)

    def span(self, first: int, last: int) -> str:
        return self.labels[first] if first == last else f"{self.labels[first]}..{self.labels[last]}"
