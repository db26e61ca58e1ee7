"""The axes of the report's plots. Places are percentages, so that a plot on the page fits any width."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from guha.report.text import Style

_MARGIN = 0.05
_TICKS = 6


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    logarithmic: bool
    style: Style

    @classmethod
    def over(
        cls, title: str, style: Style, values: Sequence[float | None], *, logarithmic: bool = False
    ) -> "Axis":
        """An axis is also logarithmic where its values span a factor of ten."""
        floor = 0 if logarithmic else -math.inf
        finite = [value for value in values if value is not None and floor < value < math.inf] or [0]
        least, greatest = min(finite), max(finite)
        logarithmic |= style != "share" and 0 < 10 * least <= greatest
        low, high = (math.log10(least), math.log10(greatest)) if logarithmic else (least, greatest)
        margin = _MARGIN * (high - low or abs(high) or 1)
        return cls(title, low - margin, high + margin, logarithmic, style)

    def place(self, value: float) -> float:
        """An infinite value stands at the edge."""
        scaled = math.log10(value) if self.logarithmic else value
        return round(100 * min(max((scaled - self.low) / (self.high - self.low), 0), 1), 2)

    @property
    def limits(self) -> tuple[float, float]:
        return (10**self.low, 10**self.high) if self.logarithmic else (self.low, self.high)

    def ticks(self) -> list[tuple[float, str]]:
        return [(self.place(value), self.label(value)) for value in self.round_values()]

    def round_values(self) -> list[float]:
        if self.logarithmic and len(powers := self._powers()) > 2:
            return powers
        return [value for value in self._steps() if value > 0 or not self.logarithmic]

    def label(self, value: float) -> str:
        scale, unit = (100, "%") if self.style == "share" else (1, "")
        return f"{value * scale + 0:,.9g}{unit}"

    def _powers(self) -> list[float]:
        decades = self.high - self.low
        powers = range(math.floor(self.low), math.ceil(self.high), math.ceil(decades / _TICKS))
        values = (digit * 10.0**power for power in powers for digit in ((1, 2, 5) if decades < 2.5 else (1,)))
        return [value for value in values if self.low <= math.log10(value) <= self.high]

    def _steps(self) -> list[float]:
        low, high = self.limits
        rough = max((high - low) / _TICKS, 1 if self.style == "count" else 0)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * digit for digit in (1, 2, 5, 10) if unit * digit >= rough)
        multiples = np.arange(math.ceil(low / step), math.floor(high / step) + 1)
        return list(multiples * step)
