"""The axes of the report's plot of many rules. Places are percentages, so that the plot fits any width."""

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
    def over(cls, title: str, style: Style, values: Sequence[float | None]) -> "Axis":
        finite = [value for value in values if value is not None and math.isfinite(value)] or [0]
        least, greatest = min(finite), max(finite)
        logarithmic = style != "share" and 0 < 10 * least <= greatest
        low, high = (math.log10(least), math.log10(greatest)) if logarithmic else (least, greatest)
        margin = _MARGIN * (high - low or abs(high) or 1)
        return cls(title, low - margin, high + margin, logarithmic, style)

    def place(self, value: float) -> float:
        """An infinite value stands at the edge."""
        scaled = math.log10(value) if self.logarithmic else value
        return round(100 * min(max((scaled - self.low) / (self.high - self.low), 0), 1), 2)

    def ticks(self) -> list[tuple[float, str]]:
        values = self._powers() if self.logarithmic else self._steps()
        scale, unit = (100, "%") if self.style == "share" else (1, "")
        return [(self.place(value), f"{value * scale + 0:,.9g}{unit}") for value in values]

    def _powers(self) -> list[float]:
        decades = self.high - self.low
        powers = range(math.floor(self.low), math.ceil(self.high), math.ceil(decades / _TICKS))
        values = (digit * 10.0**power for power in powers for digit in ((1, 2, 5) if decades < 2.5 else (1,)))
        return [value for value in values if self.low <= math.log10(value) <= self.high]

    def _steps(self) -> list[float]:
        rough = max((self.high - self.low) / _TICKS, 1 if self.style == "count" else 0)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * digit for digit in (1, 2, 5, 10) if unit * digit >= rough)
        multiples = np.arange(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return list(multiples * step)
