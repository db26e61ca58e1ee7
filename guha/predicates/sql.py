"""Conditions in the SQL that SQLite and PostgreSQL have in common."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partialmethod

from guha.data.cells import format_number
from guha.errors import OutputError
from guha.rules.literals import Limit, Value

# Where each part stands in 2024-12-31 23:59:59, and its length.
_PLACES = {"year": (1, 4), "month": (6, 2), "day": (9, 2), "hour": (12, 2)}


@dataclass(frozen=True, eq=False)
class Sql:
    text: str
    connective: str = ""  # its outermost one

    def __str__(self) -> str:
        return self.text

    def _joined(self, connective: str, other: "Sql") -> "Sql":
        sides = (side.text if side.connective in ("", connective) else f"({side})" for side in (self, other))
        return Sql(f" {connective} ".join(sides), connective)

    def __and__(self, other: "Sql") -> "Sql":
        return self._joined("AND", other)

    def __or__(self, other: "Sql") -> "Sql":
        return self._joined("OR", other)

    def __invert__(self) -> "Sql":
        return Sql(f"NOT ({self})")

    def _compared(self, sign: str, other: "Sql") -> "Sql":
        return Sql(f"{self} {sign} {other}")

    __eq__, __ne__ = partialmethod(_compared, "="), partialmethod(_compared, "<>")  # type: ignore[assignment]
    __lt__, __le__ = partialmethod(_compared, "<"), partialmethod(_compared, "<=")
    __gt__, __ge__ = partialmethod(_compared, ">"), partialmethod(_compared, ">=")

    def is_in(self, values: Sequence[Value]) -> "Sql":
        listed = ", ".join(map(_constant, values))
        return Sql(f"{self} IN ({listed})" if values[1:] else f"{self} = {listed}")

    def is_null(self) -> "Sql":
        return Sql(f"{self} IS NULL")

    def is_not_null(self) -> "Sql":
        return Sql(f"{self} IS NOT NULL")

    def fill_null(self, value: bool) -> "Sql":
        return Sql(f"COALESCE({self}, {_constant(value)})")

    def without(self, missing: Sequence[Value]) -> "Sql":
        if missing[1:]:
            return Sql(f"CASE WHEN {self.is_in(missing)} THEN NULL ELSE {self} END")
        return Sql(f"NULLIF({self}, {_constant(missing[0])})") if missing else self

    def enclosed(self) -> str:
        """Text that keeps its meaning after `WHERE x AND`."""
        return f"({self})" if self.connective == "OR" else self.text


class SqlLanguage:
    def constant(self, value: Limit | bool) -> Sql:
        return Sql(_constant(value))

    def numbers(self, column: str, missing: Sequence[float]) -> Sql:
        return Sql(_identifier(column)).without(missing)

    def texts(self, column: str, missing: Sequence[str], *, lower: bool = False) -> Sql:
        text = f"TRIM(CAST({_identifier(column)} AS TEXT))"
        return Sql(f"LOWER({text})" if lower else text).without(["", *missing])

    def moments(self, column: str, missing: Sequence[str], date_format: str | None) -> Sql:
        """SQLite has no type for dates, so both databases compare text such as 2024-12-31 23:59:59."""
        return Sql(f"SUBSTR(REPLACE({self.texts(column, missing)}, 'T', ' ') || ' 00:00:00', 1, 19)")

    def durations(self, column: str, missing: Sequence[str]) -> Sql:
        raise OutputError(
            f"Databases store durations such as {column!r} in different ways, so this rule has no SQL. "
            "Mine a column of seconds, or write the condition from `rule.literals`."
        )

    def date_part(self, moments: Sql, part: str) -> Sql:
        parts = {
            name: f"CAST(SUBSTR({moments}, {at}, {size}) AS INTEGER)" for name, (at, size) in _PLACES.items()
        }
        year, month, day = parts["year"], parts["month"], parts["day"]
        parts["quarter"] = f"({month} + 2) / 3"
        # The two share no function for the weekday. Zeller's congruence starts the year in March.
        year, month = f"({year} - (14 - {month}) / 12)", f"(({month} + 9) % 12 + 1)"
        days = f"{day} + 31 * {month} / 12 + {year} * 5 / 4 - {year} / 100 + {year} / 400"
        parts["weekday"] = f"({days} + 6) % 7 + 1"
        return Sql(parts[part])

    def in_basket(self, basket: str, is_item: Sql) -> Sql:
        return Sql(f"COUNT(CASE WHEN {is_item} THEN 1 END) > 0")


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _constant(value: Value | Limit) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str | datetime | timedelta):
        return "'" + str(value).replace("'", "''") + "'"
    return format_number(min(max(float(value), -sys.float_info.max), sys.float_info.max))
