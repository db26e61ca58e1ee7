"""An attribute: a column's categories, apart from any rows."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from guha.data.bins import Bins
from guha.data.bits import Codes, Words
from guha.data.cells import BOOLEANS, Names, clean, label_key, parse_number, spell_number
from guha.data.column import Column
from guha.data.dates import DateParts
from guha.data.table import Table
from guha.data.values import Values

# Each kind has `labels`, `ordered`, `span` and `assign`. For K categories, `assign` gives each value of a
# column its category, K if the value is unknown, or K + 1 if it is known but in no category.
Categories = Values | Bins | DateParts

_KINDS: dict[str, type[Categories]] = {"values": Values, "bins": Bins, "date_parts": DateParts}
_TRUTH_SYNONYMS = {"0": BOOLEANS[0], "1": BOOLEANS[1], BOOLEANS[0]: "0", BOOLEANS[1]: "1"}


@dataclass(eq=False)
class Attribute:
    name: str
    column: str
    categories: Categories
    missing_values: tuple[str, ...] = ()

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
        if set(self.labels) <= _TRUTH_SYNONYMS.keys() and _TRUTH_SYNONYMS.get(key) in self.labels:
            return self.labels.index(_TRUTH_SYNONYMS[key])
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
        column = table.column(self.column)
        merge_case = isinstance(self.categories, Values) and self.categories.merge_case
        column = column.hide_declared(self.missing_values, merge_case)
        return self.strings_of(column, self.categories.assign(column))

    def strings_of(self, column: Column, assigned: Codes) -> Words:
        unknown = len(self.labels)
        return column.rows.strings(assigned, unknown + 2)[: unknown + 1]

    def to_json(self) -> dict[str, Any]:
        kind = next(name for name, kind in _KINDS.items() if isinstance(self.categories, kind))
        values = asdict(self.categories)
        if isinstance(self.categories, Bins):  # as text, because JSON has no infinity
            values["cuts"] = [(spell_number(cut), in_lower) for cut, in_lower in self.categories.cuts]
        stored = {
            "name": self.name,
            "column": self.column,
            "missing_values": self.missing_values,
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
        return cls(stored["name"], stored["column"], kind(**values), tuple(stored["missing_values"]))


def _nested(container: type[list[Any] | tuple[Any, ...]], value: Any) -> Any:
    return container(_nested(container, item) for item in value) if isinstance(value, list | tuple) else value
