"""Categories that are intervals, and the ways of choosing where they meet."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np

from guha.data.bits import Codes
from guha.data.cells import parse_number
from guha.data.column import Column
from guha.data.dates import as_seconds
from guha.data.rounding import Unit, roundest, significant_digits, spell
from guha.tables import Counts, Floats

# A number at which two bins meet, and whether it belongs to the lower one.
Cut = tuple[float, bool]

_TIDY_DIGITS = 4
# The share of a bin's cases that may change sides, so that a cut is a rounder number.
_MOVED_FOR_CUT_POINTS, _MOVED_FOR_EQUAL_BINS = 0.45, 0.05


def _threshold(cut: Cut) -> float:
    """The least number of the upper bin."""
    return math.nextafter(cut[0], math.inf) if cut[1] else cut[0]


@dataclass(frozen=True)
class Bins:
    """The outer bins are open-ended, so that every number of a later table has a bin."""

    cuts: tuple[Cut, ...]
    whole: bool  # the column holds whole numbers, so a label can name the last one in its bin
    names: tuple[str, ...] | None = None
    unit: Unit = "number"
    date_format: str | None = None
    ordered: ClassVar[bool] = True

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return self.names or tuple(self.span(index, index) for index in range(len(self.cuts) + 1))

    @property
    def numbers(self) -> tuple[float, ...]:
        """A bin stands for no single number, unless it holds just one or the task names it by one."""
        return tuple(map(parse_number, self.labels))

    def assign(self, column: Column) -> Codes:
        numbers = column.numbers if self.unit == "number" else as_seconds(column, self.unit, self.date_format)
        bins = np.searchsorted([_threshold(cut) for cut in self.cuts], numbers, side="right")
        bins[np.isnan(numbers)] = len(self.labels)
        return bins

    def span(self, first: int, last: int) -> str:
        if self.names:
            return self.names[first] if first == last else f"{self.names[first]}..{self.names[last]}"
        lower = self.cuts[first - 1] if first else None
        upper = self.cuts[last] if last < len(self.cuts) else None
        if lower and upper:
            return self._between(lower, upper)
        if lower:
            return (">" if lower[1] else ">=") + spell(lower[0], self.unit)
        return ("<=" if upper[1] else "<") + spell(upper[0], self.unit) if upper else "any"

    def _between(self, lower: Cut, upper: Cut) -> str:
        if lower[0] == upper[0]:
            return spell(lower[0], self.unit)
        if self.whole and math.isfinite(lower[0] + upper[0]):
            least, greatest = math.ceil(_threshold(lower)), math.ceil(_threshold(upper)) - 1
            if least <= greatest:
                return str(least) if least == greatest else f"{least}..{greatest}"
        dots = ("<" if lower[1] else "") + ".." + ("" if upper[1] else "<")
        return spell(lower[0], self.unit) + dots + spell(upper[0], self.unit)


def equidistant(values: Floats, bins: int, closed_right: bool) -> list[Cut]:
    """Cuts at equal steps between the least and the greatest of the ascending values."""
    finite = values[np.isfinite(values)]
    if len(finite) < 2:
        return []
    # In decimal fractions, a third of the way from 0 to 0.3 is 0.1 exactly.
    least, greatest = (Fraction(repr(float(end))) for end in (finite[0], finite[-1]))
    width = (greatest - least) / bins
    exact = dict.fromkeys(float(least + step * width) for step in range(1, bins))
    return [(_tidy(cut, float(width), finite), closed_right) for cut in exact]


def _tidy(cut: float, width: float, values: Floats) -> float:
    """A shorter number near the cut that divides the values in the same way."""
    for digits in range(_TIDY_DIGITS, 17):
        rounded = float(f"{cut:.{digits}g}")
        low, high = sorted((cut, rounded))
        if high - low < width / 1000 and values.searchsorted(low) == values.searchsorted(high, side="right"):
            return rounded
    return cut


def equifrequent(values: Floats, counts: Counts, bins: int, *, roughly: bool) -> list[Cut]:
    """Cuts for bins of equal size. One with many digits becomes rounder: `roughly`, by moving a few cases."""
    cuts = _even_cuts(values, counts, bins)
    rounder = _rounded(cuts, values, counts, roughly * _MOVED_FOR_EQUAL_BINS / bins, "number")
    is_long = [math.isfinite(cut) and significant_digits(cut) > _TIDY_DIGITS for cut, _ in cuts]
    return [new if long else old for old, new, long in zip(cuts, rounder, is_long, strict=True)]


def cut_points(values: Floats, counts: Counts, most: int, unit: Unit) -> list[Cut]:
    """Round cuts near the quantiles or, if there are enough for that, between all neighbouring values."""
    if len(values) <= most + 1:
        return _rounded([(value, False) for value in values[1:].tolist()], values, counts, 0, unit)
    cuts = _even_cuts(values, counts, most + 1)
    if len(cuts) > most:  # frequent values took bins of their own
        cuts = [(cut, False) for cut in _quantiles(values, counts, most + 1)] or cuts[:most]
    return _rounded(cuts, values, counts, _MOVED_FOR_CUT_POINTS / (most + 1), unit)


def _rounded(cuts: list[Cut], values: Floats, counts: Counts, moved: float, unit: Unit) -> list[Cut]:
    """Each cut may take this share of all cases to its other side, but leaves no bin empty."""
    below = np.append(0, counts.cumsum())
    places = [0, *values.searchsorted([_threshold(cut) for cut in cuts]).tolist(), len(values)]
    rounded = []
    for index, (cut, in_lower) in enumerate(cuts, start=1):
        if not in_lower:  # otherwise it follows a frequent value, as `>0` does
            cases, slack = below[places[index]], moved * below[-1]
            first = max(int(below.searchsorted(cases - slack)), places[index - 1] + 1)
            last = min(int(below.searchsorted(cases + slack, side="right")), places[index + 1]) - 1
            cut = roundest(cut, unit, _between(float(values[first - 1]), float(values[last])))
            places[index] = int(values.searchsorted(cut))
        rounded.append((cut, in_lower))
    return rounded


def _between(low: float, high: float) -> Callable[[float], bool]:
    return lambda value: low < value <= high


def _even_cuts(values: Floats, counts: Counts, bins: int) -> list[Cut]:
    """Cuts that share the cases out evenly. A value that alone overfills a bin gets its own."""
    heavy = np.flatnonzero(counts > int(counts.sum()) // bins).tolist()
    cuts: list[Cut] = []
    for previous, index in pairwise([-1, *heavy]):
        if index > previous + 1:
            cuts.append((float(values[index]), False))
        if index < len(values) - 1:
            cuts.append((float(values[index]), True))
    bounds = pairwise([-1, *heavy, len(values)])
    stretches = [slice(low + 1, high) for low, high in bounds if high > low + 1]
    shares = _apportion([int(counts[stretch].sum()) for stretch in stretches], bins - len(heavy))
    for stretch, share in zip(stretches, shares, strict=True):
        cuts += [(cut, False) for cut in _quantiles(values[stretch], counts[stretch], share)]
    return sorted(cuts)


def _apportion(sizes: list[int], bins: int) -> list[int]:
    """A bin for each stretch of values, and each further one to the stretch whose bins are fullest."""
    shares = [1] * len(sizes)
    for _ in range(bins - len(sizes) if sizes else 0):
        shares[max(range(len(sizes)), key=lambda index: sizes[index] / shares[index])] += 1
    return shares


def _quantiles(values: Floats, counts: Counts, bins: int) -> list[float]:
    reached = counts.cumsum()
    ranks = [step * int(reached[-1]) // bins for step in range(1, bins)]
    return [
        float(values[index])
        for index in sorted(set(reached.searchsorted(ranks, side="right").tolist()) - {0})
    ]
