"""An attribute: a column's categories, apart from any rows."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from guha.data.bins import Bins
from guha.data.bits import Codes, Words
from guha.data.cells import Names, clean, label_key, parse_number, spell_number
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
from guha.data.table import Table
from guha.data.values import TRUTH_SYNONYMS, Values

# Each kind has `labels`, `ordered`, `span` and `assign`. For K categories, `assign` gives each value of a
# column its category, K if the value is unknown, or K + 1 if it is known but in no category.
Categories = Values | Bins | DateParts

_KINDS: dict[str, type[Categories]] = {"values": Values, "bins": Bins, "date_parts": DateParts}


@dataclass(eq=False)
class Attribute:
    name: str
    column: str
    categories: Categories
    missing_values: tuple[str, ...] = ()
    missing_as: str | None = None

    def __repr__(self) -> str:
        return f"Attribute({self.name!r}, {len(self.labels)} categories)"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.categories.labels

    @property
    def ordered(self) -> bool:
        return self.categories.ordered

    @property
    def date_part(self) -> str | None:
        return self.categories.part if isinstance(self.categories, DateParts) else None

    def span(self, first: int, last: int) -> str:
        """The text for the categories from `first` to `last`. Neighbouring bins merge into one interval."""
        return self.categories.span(first, last)

    def category(self, label: str | float | bool) -> int | None:
        """The position of a category. `1`, `"1"` and `1.0` are alike, and letter case is forgiven."""
        text = str(label)
        if text in self.labels:
            return self.labels.index(text)
        key = label_key(clean(text))
        if (found := Names(self.labels).find(key)) is not None:
            return self.labels.index(found)
        if set(self.labels) <= TRUTH_SYNONYMS.keys() and TRUTH_SYNONYMS.get(key) in self.labels:
            return self.labels.index(TRUTH_SYNONYMS[key])
        numbers = self._numbers()
        number = parse_number(key)
        return numbers.index(number) if numbers.count(number) == 1 and number == number else None

    def _numbers(self) -> list[float]:
        """The number that also names each category, such as 3 for March; NaN where there is none."""
        if isinstance(self.categories, DateParts):
            return list(self.categories.values)
        return [parse_number(label) for label in self.labels]

    def strings(self, table: Table) -> Words:
        """A bit string for each category over the rows of any table, and a last one for unknown values."""
        merge_case = isinstance(self.categories, Values) and self.categories.merge_case
        column = table.column(self.column).hide_declared(self.missing_values, table.notation, merge_case)
        column = filled(column, self.missing_as, table.notation)
        self._refuse_misreading(column, table)
        return self.strings_of(column, self.categories.assign(column))

    def strings_of(self, column: Column, assigned: Codes) -> Words:
        return column.rows.strings(assigned, len(self.labels) + 1)

    def _refuse_misreading(self, column: Column, table: Table) -> None:
        """A known value that another table merely spells differently must not pass for a new one."""
        categories = self.categories
        if isinstance(categories, Bins):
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
            values["cuts"] = [(spell_number(cut), in_lower) for cut, in_lower in self.categories.cuts]
        stored = {
            "name": self.name,
            "column": self.column,
            "missing_values": self.missing_values,
            **({} if self.missing_as is None else {"missing_as": self.missing_as}),
            "kind": kind,
        }
        return {
            key: _nested(list, value) for key, value in (stored | {"labels": self.labels} | values).items()
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Attribute":
        kind = _KINDS[stored["kind"]]
        values = {field.name: _nested(tuple, stored[field.name]) for field in fields(kind)}
        if kind is Bins:
            values["cuts"] = tuple((float(cut), in_lower) for cut, in_lower in values["cuts"])
        missing = tuple(stored["missing_values"]), stored.get("missing_as")
        return cls(stored["name"], stored["column"], kind(**values), *missing)


def _nested(container: type[list[Any] | tuple[Any, ...]], value: Any) -> Any:
    return container(_nested(container, item) for item in value) if isinstance(value, list | tuple) else value
