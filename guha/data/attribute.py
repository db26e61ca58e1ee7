"""An attribute: a column's categories, apart from any rows."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from guha.data.bins import Bins
from guha.data.bits import Codes, Words
from guha.data.cells import Names, clean, format_number, label_key, parse_number, without_point_zero
from guha.data.column import Column
from guha.data.dates import DateParts
from guha.data.filling import filled
from guha.data.kinds import (
    refuse_doubtful_points,
    refuse_mixed_case,
    refuse_other_notation,
    require_numbers,
    strays,
)
from guha.data.rows import Rows
from guha.data.table import Table
from guha.data.values import TRUTH_SYNONYMS, Values

# Each kind has `labels`, `ordered`, `numbers`, `span` and `assign`. For K categories, `assign` gives each
# value its category, K if the value is unknown, or K + 1 if it is known but in no category.
Categories = Values | Bins | DateParts

_KINDS: dict[str, type[Categories]] = {"values": Values, "bins": Bins, "date_parts": DateParts}
_OPTIONAL = ("title", "made_from", "is_item")


@dataclass(eq=False, slots=True)
class Attribute:
    name: str
    column: str
    categories: Categories
    missing_values: tuple[str, ...] = ()
    missing_as: str | None = None
    # Whether `missing_as` is the label of a category for the gaps. Otherwise it is a value for their cells.
    labels_gaps: bool = False
    title: str | None = None  # what people read in place of the name
    made_from: tuple[str, ...] = ()  # if its column is computed
    is_item: bool = False  # of a basket

    def __repr__(self) -> str:
        return f"Attribute({self.name!r}, {len(self.labels)} categories)"

    @property
    def caption(self) -> str:
        """What a sentence calls it."""
        return f"“{self.title}”" if self.title else self.name

    @property
    def labels(self) -> tuple[str, ...]:
        labels = self.categories.labels
        return (
            (*labels, self.missing_as)
            if self.labels_gaps and self.missing_as and self.missing_as not in labels
            else labels
        )

    @property
    def ordered(self) -> bool:
        return self.categories.ordered

    @property
    def scale_size(self) -> int:
        """How many of the first categories the order covers. One made for the gaps stands outside it."""
        return len(self.categories.labels)

    @property
    def numbers(self) -> tuple[float, ...] | None:
        """The number that each category stands for, or NaN; None if they are words."""
        numbers = self.categories.numbers
        return (*numbers, math.nan) if numbers and len(self.labels) > len(numbers) else numbers

    @property
    def date_part(self) -> str | None:
        return self.categories.part if isinstance(self.categories, DateParts) else None

    def span(self, first: int, last: int) -> str:
        """The text for the categories from `first` to `last`. Neighbouring bins merge into one interval.

        The position past the last category stands for the unknown values.
        """
        if first == len(self.labels):
            return "no value" if "unknown" in self.labels else "unknown"
        return self.categories.span(first, last) if last < self.scale_size else self.labels[last]

    def category(self, label: str | float | bool) -> int | None:
        """The position of a category. `1`, `"1"` and `1.0` are alike, and letter case is forgiven."""
        text = str(label)
        if text in self.labels:
            return self.labels.index(text)
        key = label_key(clean(text))
        if (found := Names(self.labels).find(key)) is not None:
            return self.labels.index(found)
        synonym = TRUTH_SYNONYMS.get(without_point_zero(key))
        if set(self.labels) <= TRUTH_SYNONYMS.keys() and synonym in self.labels:
            return self.labels.index(synonym)
        number, numbers = parse_number(key), self.numbers or ()
        return numbers.index(number) if number == number and numbers.count(number) == 1 else None

    def bit_strings(self, table: Table) -> Words:
        """A bit string for each category over the rows of any table, and a last one for unknown values."""
        merge_case = isinstance(self.categories, Values) and self.categories.merge_case
        is_text = isinstance(self.categories, Values) and not self.categories.numeric
        column = table.column(self.column, as_typed=is_text)
        column = column.hide_declared(self.missing_values, table.notation, merge_case)
        column = filled(column, None if self.labels_gaps else self.missing_as, table.notation)
        self._refuse_misreading(column, table)
        return self.bit_strings_of(column.rows, self.categories.assign(column))

    def bit_strings_of(self, rows: Rows, assigned: Codes) -> Words:
        """The bit strings of a column whose values `categories.assign` has placed."""
        if self.labels_gaps:
            outside = np.where(
                assigned > self.scale_size, len(self.labels) + 1, self.labels.index(self.missing_as)
            )
            assigned = np.where(assigned < self.scale_size, assigned, outside)
        return rows.bit_strings(assigned, len(self.labels) + 1)

    def _refuse_misreading(self, column: Column, table: Table) -> None:
        """A known value that another table merely spells differently must not pass for a new one."""
        categories = self.categories
        if isinstance(categories, Bins) and categories.unit == "number":
            require_numbers(column, table.notation)
        elif isinstance(categories, Values) and categories.numeric:
            refuse_other_notation(column, strays(column), table.notation)
            refuse_doubtful_points(column, table.notation)
        elif isinstance(categories, Values) and not categories.merge_case and table.spec.letter_case is None:
            refuse_mixed_case(column, [value for values in categories.members for value in values])

    def to_json(self) -> dict[str, Any]:
        kind = next(name for name, kind in _KINDS.items() if isinstance(self.categories, kind))
        values = asdict(self.categories)
        if isinstance(self.categories, Bins):  # as text, because JSON has no infinity
            values["cuts"] = [(format_number(cut), in_lower) for cut, in_lower in self.categories.cuts]
        stored = {
            "name": self.name,
            "column": self.column,
            "missing_values": self.missing_values,
            **(
                {}
                if self.missing_as is None
                else {"missing_as": self.missing_as, "labels_gaps": self.labels_gaps}
            ),
            **{key: value for key in _OPTIONAL if (value := getattr(self, key))},
            "kind": kind,
        }
        return {
            key: _nested(list, value) for key, value in (stored | {"labels": self.labels} | values).items()
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Attribute":
        kind = _KINDS[stored["kind"]]
        values = {
            field.name: _nested(tuple, stored[field.name]) for field in fields(kind) if field.name in stored
        }
        if kind is Bins:
            values["cuts"] = tuple((float(cut), in_lower) for cut, in_lower in values["cuts"])
        missing = tuple(stored["missing_values"]), stored.get("missing_as"), stored.get("labels_gaps", False)
        optional = {key: _nested(tuple, stored[key]) for key in _OPTIONAL if key in stored}
        return cls(stored["name"], stored["column"], kind(**values), *missing, **optional)


def _nested(container: type[list[Any] | tuple[Any, ...]], value: Any) -> Any:
    return container(_nested(container, item) for item in value) if isinstance(value, list | tuple) else value
