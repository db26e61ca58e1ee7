"""Categories that are a part of a date."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import ClassVar, TypeVar

import numpy as np

from guha.data.bits import Codes
from guha.data.cells import MISSING_MARKERS, duration_seconds
from guha.data.column import Column
from guha.data.date_formats import parse_date
from guha.data.rounding import EPOCH, Unit
from guha.errors import DataError
from guha.tables import Floats

Value = TypeVar("Value")

_PARTS: dict[str, Callable[[datetime], int]] = {
    "year": lambda moment: moment.year,
    "quarter": lambda moment: (moment.month + 2) // 3,
    "month": lambda moment: moment.month,
    "weekday": datetime.isoweekday,
    "hour": lambda moment: moment.hour,
}
# Fixed names, because those of `calendar` follow the machine's locale.
_NAMES = {
    "quarter": ("Q1", "Q2", "Q3", "Q4"),
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}
_CYCLES = {"quarter": range(1, 5), "month": range(1, 13), "weekday": range(1, 8), "hour": range(24)}
_TIME_OF_DAY = re.compile(r"\d\d:\d\d(:\d\d(\.\d+)?)?")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")


@dataclass(frozen=True)
class DateParts:
    part: str
    values: tuple[int, ...]
    date_format: str | None = None
    ordered: ClassVar[bool] = True

    @classmethod
    def of(cls, column: Column, part: str, date_format: str | None) -> "DateParts":
        """Every step of a cycle is a category, so that neighbours are true neighbours."""
        if part in _CYCLES:
            return cls(part, tuple(_CYCLES[part]), date_format)
        years = {year for year in _read_parts(column, part, date_format) if year is not None}
        return cls(part, tuple(sorted(years)), date_format)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        names = _NAMES.get(self.part)
        return tuple(names[value - 1] if names else str(value) for value in self.values)

    @property
    def numbers(self) -> tuple[float, ...]:
        return self.values

    def assign(self, column: Column) -> Codes:
        unknown = len(self.values)
        categories: dict[int | None, int] = {value: index for index, value in enumerate(self.values)}
        categories[None] = unknown
        parts = _read_parts(column, self.part, self.date_format)
        return np.array([categories.get(part, unknown + 1) for part in parts], np.intp)

    def span(self, first: int, last: int) -> str:
        return self.labels[first] if first == last else f"{self.labels[first]}..{self.labels[last]}"


def unit_of(column: Column, date_format: str | None) -> Unit:
    """What a column measures, by its first value that is no number."""
    word = next((word for word in column.words() if word.lower() not in MISSING_MARKERS), "")
    if not math.isnan(duration_seconds(word)):
        return "duration"
    return "date" if word and _parse(word, date_format) else "number"


def as_seconds(column: Column, unit: Unit, date_format: str | None) -> Floats:
    """Each duration's length, or each date's time since 1970 by its own clock. NaN where it is missing."""

    def seconds(text: str) -> float | None:
        if unit == "duration":
            return None if math.isnan(length := duration_seconds(text)) else length
        moment = _parse(text, date_format)
        return (moment.replace(tzinfo=None) - EPOCH).total_seconds() if moment else None

    return np.array(_read_all(column, seconds, date_format), np.float64)


def _read_parts(column: Column, part: str, date_format: str | None) -> list[int | None]:
    return _read_all(column, lambda text: _read_part(text, part, date_format), date_format)


def _read_all(
    column: Column, read: Callable[[str], Value | None], date_format: str | None
) -> list[Value | None]:
    texts = column.texts()
    parts = list(map(read, texts))
    unread = [text for text, part in zip(texts, parts, strict=True) if text and part is None]
    if unread := [text for text in unread if text.lower() not in MISSING_MARKERS]:
        raise _unreadable(column, unread, date_format)
    return parts


def _read_part(text: str, part: str, date_format: str | None) -> int | None:
    if part == "hour" and _TIME_OF_DAY.fullmatch(text) and int(text[:2]) < 24:
        return int(text[:2])
    moment = _parse(text, date_format)
    return _PARTS[part](moment) if moment else None


def _parse(text: str, date_format: str | None) -> datetime | None:
    if date_format and (moment := parse_date(text, date_format)):
        return moment
    # Cells that a source stores as dates are spelled this way, whatever the format of the typed ones.
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return None


def _unreadable(column: Column, texts: list[str], date_format: str | None) -> DataError:
    if date_format:
        cause = f"does not fit `date_format: {date_format!r}`. Mend the cell or the format"
    elif unit_of(column, None) == "duration":
        cause = "is not a duration written as 26:30:00, as the others are. Mend the cell"
    elif all(map(str.isdigit, texts)):
        cause = "is a number, not a date. In a spreadsheet, give the cells a date format"
    else:
        cause = (
            "is not a date with one possible reading, and the order of day and month is never guessed. Set "
            '`date_format`, such as "%d/%m/%Y" for 31/12/2024 or "%m/%d/%Y" for 12/31/2024'
        )
    return DataError(
        f"In column {column.name!r}, {column.place(texts)} {cause}, or list it in `missing_values`."
    )
