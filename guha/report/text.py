"""Users' text and our numbers, as a reader sees them."""

import math
from collections.abc import Sequence
from typing import Any, Literal
from unicodedata import category

Style = Literal["count", "share", "number", "p", "verdict", "text"]

# Control and format characters, surrogates, and line and paragraph separators.
_UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_UNDEFINED = "-"
# The start of a cell that a spreadsheet would run as a formula. One that splits on semicolons or tabs ignores
# our quotes, so a cell may also start within a text. Both polars and a browser read this pattern.
FORMULA_START = r'(^|[;\t\r\n])((?:[^\S\t\r\n]|")*[=+\-@])'


def plain(text: str) -> str:
    """The text with anything that could steer a terminal spelled as an escape sequence."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if category(char) in _UNPRINTABLE else char for char in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def share(value: float | None) -> str:
    """A percentage that reads 0% or 100% only if it is exactly that."""
    if value is None or math.isnan(value):
        return _UNDEFINED
    if value in (0, 1):
        return f"{value:.0%}"
    if 0 < value < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= value < 1 else f"{value:.1%}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def number(value: float | None, digits: int = 3) -> str:
    """About so many significant digits, and all those before the point."""
    if value is None or math.isnan(value):
        return _UNDEFINED
    if value and not 1e-4 <= abs(value) < 1e12:
        return f"{value:.{digits - 1}e}"
    before_point = math.floor(math.log10(abs(value))) + 1 if value else 1
    return f"{value:,.{max(0, digits - before_point)}f}"


def styled(value: Any, style: Style) -> str:
    if value is None:
        return _UNDEFINED
    match style:
        case "count":
            return f"{value:,.0f}"
        case "share":
            return share(value)
        case "number":
            return number(value)
        case "p":
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        case "verdict":
            return "yes" if value else "no"
        case "text":
            return plain(str(value))
