"""Categories that are sets of values."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from guha.data.bits import Codes
from guha.data.cells import BOOLEANS, MISSING_MARKERS, clean, label_key, parse_number
from guha.data.column import Column

# A number, or a label of a range of numbers such as `9+`, `18-24` or `<5`.
_QUANTITY = re.compile(r"^[-+]?[\d.]+(e[-+]?\d+)?$|\d ?(\+|[-–:,]|\.\.|to )|[<>≤≥]=? ?-?\d")
TRUTH_SYNONYMS = {"0": BOOLEANS[0], "1": BOOLEANS[1], BOOLEANS[0]: "0", BOOLEANS[1]: "1"}


@dataclass(frozen=True)
class Values:
    labels: tuple[str, ...]
    members: tuple[tuple[str, ...], ...]  # the values of each category
    ordered: bool
    numeric: bool = False  # values are equal if their numbers are, and `NA` is missing
    merge_case: bool = False
    other: int | None = None  # the category of all values that are not listed
    markers_are_missing: bool = False  # `NA` is missing although the values are text, as among codes
    is_ticked_box: bool = False  # a missing value is known, and in no category
    codes: tuple[float | None, ...] | None = None  # of value labels; None for one such as "Refused"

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
        outside = len(self.labels) + 1
        unknown = outside if self.is_ticked_box else len(self.labels)
        by_key, hides_markers = (
            self._by_key,
            (self.numeric or self.markers_are_missing) and not column.labelled,
        )

        def category(text: str, number: float) -> int:
            if not text:
                return unknown
            for key in (
                label_key(text, self.merge_case),
                number,
                label_key(column.alias(text), self.merge_case),
            ):
                if key in by_key:
                    return by_key[key]
            if hides_markers and text.lower() in MISSING_MARKERS:
                return unknown
            return outside if self.other is None else self.other

        return np.array(list(map(category, column.texts(), column.numbers.tolist())), np.intp)

    @cached_property
    def numbers(self) -> tuple[float, ...] | None:
        """The number that each category stands for, or NaN. None for words, which only have an order."""
        if self.codes:
            return tuple(math.nan if code is None else code for code in self.codes)
        numbers = tuple(map(parse_number, self.labels))
        quantities = (*self.labels, *(value for values in self.members for value in values))
        return numbers if any(map(_QUANTITY.search, quantities)) else None

    def span(self, first: int, last: int) -> str:
        return self.labels[first] if first == last else f"{self.labels[first]}..{self.labels[last]}"
