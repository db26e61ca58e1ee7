"""Limits on any of a four-fold table's cells and sums."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any

import numpy as np
from pydantic import PlainValidator, TypeAdapter, ValidationInfo

from guha import Bounds, Count, Flags, Floats, FourFold, classes, quantifier
from quantifiers.ranges import COMPARISONS

_SUMS = {"a": "a", "b": "b", "c": "c", "d": "d", "r": "ab", "s": "cd", "k": "ac", "l": "bd", "n": "abcd"}
_SIGNS = {"≥": ">=", "≤": "<=", "≠": "!=", "==": "="}
_LIMIT = re.compile(
    r"(?P<subject>[abcd](\+[abcd])+|[abcdrskln]|min|max)(?P<sign>[<>!=]=|[<>=≥≤≠])"
    r"(?P<amount>\d+(\.\d+)?(?P<percent>%)?)(?(percent)(of(?P<whole>n|max))?)"
)


@dataclass(frozen=True)
class _Limit:
    text: str
    subject: str  # min, max, or the cells to add up
    sign: str
    amount: float
    whole: str | None  # what the amount is a share of

    def holds(self, t: FourFold) -> Flags:
        value = _frequency(t if self.whole else t.respondents, self.subject)
        if self.whole:
            value = t.ratio(value, _frequency(t, self.whole))
        holds: Flags = COMPARISONS[self.sign](value, self.amount) & ~np.isnan(value)
        return holds

    def pull(self) -> tuple[str, str] | None:
        """The cells whose growth helps it hold, and those that hinder; None if some may do either."""
        extreme = self.subject in ("min", "max")
        if self.sign in ("=", "!=") or self.whole == "max" or (self.whole and extreme):
            return None
        inside = "abcd" if extreme else self.subject
        outside = "".join(cell for cell in "abcd" if cell not in inside) if self.whole else ""
        return (inside, outside) if self.sign[0] == ">" else (outside, inside)

    def bounds(self) -> Bounds:
        if self.subject in ("min", "max") or self.whole == "max" or self.sign == "!=":
            return Bounds()
        share, count = (self.amount, 0) if self.whole else (0, self.amount)
        a, b, c, d = ((cell in self.subject) - share for cell in "abcd")
        lower, upper = (a, b, c, d, count), (-a, -b, -c, -d, -count)
        rows = {">": (lower,), "<": (upper,), "=": (lower, upper)}[self.sign[0]]
        return Bounds(least_a=count if self.subject == "a" and lower in rows else 0, linear=rows)


class _Limits(tuple[_Limit, ...]):
    def __str__(self) -> str:
        return ", ".join(limit.text for limit in self)


def _frequency(t: FourFold, subject: str) -> Floats:
    if subject in ("min", "max"):
        extreme: Floats = (np.min if subject == "min" else np.max)([t.a, t.b, t.c, t.d], axis=0)
        return extreme
    return t.total(subject)


def _read_limit(text: str, context: Any) -> _Limit:
    if not (match := _LIMIT.fullmatch("".join(text.split()))):
        raise ValueError(
            "write limits such as 'r >= 100, b < 5% of n', "
            "on a, b, c, d, r, s, k, l, n, min, max or a sum of cells"
        )
    subject, amount, whole = match["subject"], match["amount"], match["whole"]
    if "+" in subject:
        cells = subject.split("+")
        if len(set(cells)) < len(cells):
            raise ValueError(f"{subject} has a cell twice")
        subject = "".join(sorted(cells))
    if whole:
        number = float(Fraction(amount.removesuffix("%")) / 100)
    else:
        number = TypeAdapter(Count).validate_python(amount, context=context)
    sign = _SIGNS.get(match["sign"], match["sign"])
    return _Limit(text.strip(), _SUMS.get(subject, subject), sign, number, _SUMS.get(whole, whole))


def _read_limits(raw: object, info: ValidationInfo) -> _Limits:
    texts = raw if isinstance(raw, list) and raw else str(raw).split(",")
    return _Limits(_read_limit(str(text), info.context) for text in texts)


def _classes(limits: _Limits) -> list[classes.QuantifierClass]:
    pulls = [pull for limit in limits if (pull := limit.pull())]
    rises, falls = ({cell for pull in pulls for cell in pull[side]} for side in (0, 1))
    if len(pulls) < len(limits) or rises & falls:
        return []
    one_sum = len(limits) == 1 and limits[0].subject not in ("min", "max")
    return [
        (classes.BySums if one_sum else classes.ByEachCell)("".join(sorted(rises)), "".join(sorted(falls)))
    ]


def _bounds(limits: _Limits) -> Bounds:
    bounds = Bounds()
    for limit in limits:
        bounds &= limit.bounds()
    return bounds


@quantifier(formula="each limit holds, as in r >= 100, b < 5% of n", classes=_classes, bounds=_bounds)
def frequencies(t: FourFold, limits: Annotated[_Limits, PlainValidator(_read_limits)]) -> Flags:
    """Cells, margins or sums of cells lie within limits."""
    holds: Flags = np.logical_and.reduce([limit.holds(t) for limit in limits])
    return holds
