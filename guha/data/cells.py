"""What the text of one cell, label or column name means."""

import datetime
import math
import re
import string
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

# Missing among numbers, but ordinary labels among text. Compared in lower case.
MISSING_MARKERS = frozenset(
    {"na", "n/a", "n.a.", "nan", "<na>", "null", ".", "#n/a", "#div/0!", "#value!", "#num!", "#null!"}
)
BOOLEANS = ("false", "true")
# Beyond this, floats no longer tell neighbouring whole numbers apart.
EXACT_INTEGERS = 2**53

CODE = re.compile(r"^(0[0-9]+|-?[0-9]{16,})$")
SHORT_WHOLE = re.compile(r"^-?\d{2,3}$")

_PANDAS_MISSING = ("NAType", "NaTType")  # by name, for pandas is never imported
# Invisible characters go, and the wide letters and digits of East Asian keyboards become plain ones.
_PLAIN_FORMS = dict.fromkeys(map(ord, "\0\ufeff\u200b\u00ad")) | {
    ord(plain) + 0xFEE0: plain for plain in string.ascii_letters + string.digits
}
_PLAIN_MARKS = str.maketrans("−－．，’", "--.,'")
_NUMBER = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.ASCII | re.IGNORECASE)
_WHOLE_WITH_POINT = re.compile(r"(-?\d+)\.0+")
_POINTED_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_NO_ANSWER = re.compile(
    r"[?-]|n/?a|dk|nap|iap|unknown|missing|not sure|inapplicable|refus(ed|al)|declined?( to \w+)?"
    r"|no (answer|response|reply|opinion)|not (applicable|asked|answered|ascertained|stated|available)"
    r"|(i )?(do not|don'?t|doesn'?t|can'?t|cannot) (know|say|remember|choose)|prefer not to \w+",
    re.IGNORECASE,
)
_DURATION = re.compile(r"(-?)(\d+):(\d\d):(\d\d(?:\.\d+)?)")
_DIGITS = re.compile(r"([0-9]{1,18})")


def valid_unicode(text: str) -> str:
    """The text with an escape sequence for each lone surrogate, which no file or frame can hold."""
    return text.encode(errors="backslashreplace").decode()


def clean(text: str) -> str:
    """Text without stray spaces, and with its accents composed."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", valid_unicode(text).translate(_PLAIN_FORMS))
    return " ".join(text.split())


def label_key(text: str, merge_case: bool = False) -> str:
    """What all spellings of one label share: `TRUE` is `true`."""
    folded = text.casefold()
    return folded if merge_case or folded in BOOLEANS else text


def without_point_zero(text: str) -> str:
    """`12` for `12.0`, which is how programs write a whole number in a column with gaps."""
    whole = text.endswith("0") and _WHOLE_WITH_POINT.fullmatch(text)
    return whole[1] if whole else text


def is_no_answer(label: str) -> bool:
    """Whether a label says that there is no answer, as "Refused" does, and so stands on no scale."""
    return all(map(_NO_ANSWER.fullmatch, re.split(r"(?<=\w\w) ?(?:/|,| or ) ?", label.replace("’", "'"))))


def natural_order(text: str) -> tuple[list[str | int], str]:
    """A sort key that puts `q2` before `q10`."""
    pieces: list[str | int] = list(_DIGITS.split(text.casefold()))
    pieces[1::2] = map(int, pieces[1::2])
    return pieces, text


def parse_number(text: str) -> float:
    """The number written with a decimal point, or NaN if the text is none."""
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def format_number(number: float) -> str:
    return str(int(number)) if number.is_integer() and abs(number) <= EXACT_INTEGERS else repr(number)


def format_cell(value: object, decimal: str | None = None) -> str:
    """A Python value as a text file would show it."""
    if isinstance(value, str):
        return value
    if value is None or type(value).__name__ in _PANDAS_MISSING:
        return ""
    if isinstance(value, bool | np.bool_):
        return BOOLEANS[bool(value)]
    if isinstance(value, float | np.floating | Decimal):
        text = str(value) if isinstance(value, Decimal) else format_number(float(str(value)))
        return "" if math.isnan(value) else text.replace(".", decimal or ".")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return format_duration(value) if isinstance(value, datetime.timedelta) else str(value)


def format_duration(duration: datetime.timedelta) -> str:
    """As hours, minutes and seconds, where the hours go on past 24."""
    minutes, rest = divmod(abs(duration), datetime.timedelta(minutes=1))
    fraction = f".{rest.microseconds:06}".rstrip("0.")
    return f"{'-' * (duration.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{rest.seconds:02}{fraction}"


def duration_seconds(text: str) -> float:
    """The inverse of `format_duration`, which also reads a time of day. NaN for any other text."""
    if not (parts := _DURATION.fullmatch(text)):
        return math.nan
    return (-1 if parts[1] else 1) * (3600 * int(parts[2]) + 60 * int(parts[3]) + float(parts[4]))


def is_code(text: str) -> bool:
    """Whether these are digits that a float would not give back: padded with zeros, or too many."""
    return CODE.fullmatch(text) is not None


def points_fit_thousands(texts: Iterable[str]) -> bool:
    """Whether there are points, and each stands where it could part thousands."""
    pointed = [text for text in texts if "." in text[1:]]
    return bool(pointed) and all(map(_POINTED_THOUSANDS.fullmatch, pointed))


def may_be_thousands(texts: Collection[str]) -> bool:
    """Whether the points seem to part thousands, as in 1.250 beside 900."""
    return points_fit_thousands(texts) and any(map(SHORT_WHOLE.fullmatch, texts))


def quoted(texts: Iterable[str], shown: int = 5) -> str:
    """The first few texts, for a message."""
    listed = list(texts)
    rest = f" and {len(listed) - shown} more" if len(listed) > shown else ""
    return ", ".join(repr(text if len(text) <= 60 else text[:57] + "...") for text in listed[:shown]) + rest


@dataclass(frozen=True)
class Notation:
    """How a table writes its numbers, and what it writes for an unknown value."""

    decimal: str | None = None
    thousands: str | None = None
    missing_values: tuple[str, ...] = ()
    unit: str = ""  # a currency sign or %, before or after each number

    @cached_property
    def _grouped(self) -> re.Pattern[str]:
        return re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:{re.escape(self.thousands or '')}\d{{3}})+(?!\d)")

    def number(self, text: str) -> float:
        """The number that a clean cell holds, or NaN if it holds none."""
        if self.unit:
            text = "".join(piece.strip() for piece in text.split(self.unit, 1))
        if not text.isascii():
            text = text.translate(_PLAIN_MARKS)
        if self.thousands and (grouped := self._grouped.match(text)):
            text = grouped[0].replace(self.thousands, "") + text[grouped.end() :]
        if self.decimal == ",":
            return math.nan if "." in text else parse_number(text.replace(",", "."))
        return parse_number(text)


class Names:
    """Finds a name as a user types it: letter case, spaces and accent composition are forgiven."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = names if isinstance(names, dict) else dict.fromkeys(names)

    @cached_property
    def _by_folded(self) -> dict[str, str | None]:
        by_folded: dict[str, str | None] = {}
        for name in self._exact:
            folded = clean(name).casefold()
            by_folded[folded] = None if folded in by_folded else name
        return by_folded

    def find(self, name: str) -> str | None:
        """The name meant, or None if none or several fit."""
        if name in self._exact or (name := clean(name)) in self._exact:
            return name
        return self._by_folded.get(name.casefold())
