"""Round numbers, dates and durations for cuts. A date or a duration is a number of seconds."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal

from guha.data.cells import format_duration, format_number

Unit = Literal["number", "date", "duration"]

EPOCH = datetime(1970, 1, 1)
_DAY = 86_400
_CLOCK_STEPS = (_DAY, 6 * 3600, 3600, 900, 300, 60, 15, 5, 1)
_MONTH_STEPS = (120, 60, 12, 6, 3, 1)


def spell(value: float, unit: Unit) -> str:
    if unit == "date":
        return (EPOCH + timedelta(seconds=value)).isoformat(" ").removesuffix(" 00:00:00")
    return format_duration(timedelta(seconds=value)) if unit == "duration" else format_number(value)


def roundest(value: float, unit: Unit, is_allowed: Callable[[float], bool]) -> float:
    """The roundest allowed neighbour of a value, or else the value itself."""
    if not math.isfinite(value):
        return value
    steps = _decimal_neighbours(value) if unit == "number" else _clock_neighbours(value, unit)
    for neighbours in steps:
        if allowed := list(filter(is_allowed, neighbours)):
            return min(allowed, key=lambda near: abs(near - value))
    return value


def significant_digits(value: float) -> int:
    return len(Decimal(repr(value)).normalize().as_tuple().digits)


def _decimal_neighbours(value: float) -> Iterator[list[float]]:
    """The multiples on either side of a value: of 100, 50, 10, 5 and so on."""
    first = math.floor(math.log10(abs(value) or 1))
    for power in range(min(first, 307), max(first - 15, -308), -1):
        for digit in (10, 5):
            below = math.floor(value / 10.0**power / digit)
            yield [float(f"{multiple * digit}e{power}") for multiple in (below, below + 1)]


def _clock_neighbours(seconds: float, unit: Unit) -> Iterator[list[float]]:
    if unit == "date":
        moment = EPOCH + timedelta(seconds=seconds)
        for step in _MONTH_STEPS:
            below = (12 * moment.year + moment.month - 1) // step * step
            with suppress(ValueError):  # the calendar runs from the year 1 to 9999
                firsts = [datetime(month // 12, month % 12 + 1, 1) for month in (below, below + step)]
                yield [(first - EPOCH).total_seconds() for first in firsts]
    for step in _CLOCK_STEPS:
        yield [float((seconds // step + more) * step) for more in (0, 1)]
