"""Counts of rows together with what they weigh, so that a view reads a size and its share from one place.

Without sampling weights, a row weighs 1.
"""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from operator import add
from typing import Any

import numpy as np

from guha.report.text import share
from guha.rules.table import WEIGHTED, Column
from guha.tables import Floats

Cells = Mapping[str, Any]  # a rule's row of `Rules.to_polars`


@dataclass(frozen=True)
class Share:
    """The rows of a group that have an outcome, and its other rows."""

    count: int
    other_count: int
    weight: float
    other_weight: float

    @classmethod
    def of(cls, cells: Cells, inside: str, outside: str) -> "Share":
        """From two of a rule's counts, such as "a" and "b"."""
        return cls(cells[inside], cells[outside], _weighted(cells, inside), _weighted(cells, outside))

    def __add__(self, other: "Share") -> "Share":
        return Share(*map(add, astuple(self), astuple(other)))

    def __str__(self) -> str:
        """Such as "30 (75.0%)"."""
        return f"{self.count:,} ({self.percent})" if self.size else self.percent

    @property
    def size(self) -> int:
        return self.count + self.other_count

    @property
    def value(self) -> float:
        return self.weight / total if (total := self.weight + self.other_weight) else np.nan

    @property
    def percent(self) -> str:
        return share(self.value)


@dataclass(frozen=True)
class Tally:
    """A histogram or a cross-table."""

    counts: Column
    weights: Floats

    @classmethod
    def of(cls, cells: Cells, name: str) -> "Tally":
        return cls(np.array(cells[name]), np.array(_weighted(cells, name), np.float64))

    def __getitem__(self, rows: Any) -> "Tally":
        return Tally(self.counts[rows], self.weights[rows])

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.counts + other.counts, self.weights + other.weights)

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    @property
    def column_totals(self) -> "Tally":
        return Tally(self.counts.sum(axis=0), self.weights.sum(axis=0))

    @property
    def shares(self) -> Floats:
        """Of a histogram, or of each row of a table. They are NaN in an empty one."""
        totals = self.weights.sum(axis=-1, keepdims=True)
        shares: Floats = self.weights / np.where(totals > 0, totals, np.nan)
        return shares

    def scaled(self, axis: int | None = None) -> Floats:
        """The weights on the scale of the counts: in the whole table, or along an axis."""
        counts, weights = (each.sum(axis=axis, keepdims=True) for each in (self.counts, self.weights))
        scaled: Floats = self.weights * (counts / np.where(weights > 0, weights, 1))
        return scaled

    def share_of(self, *categories: int) -> Share:
        """That of some of a histogram's categories."""
        side = np.ones(len(self.counts), np.intp)
        side[list(categories)] = 0
        counts, weights = (np.bincount(side, each, 2).tolist() for each in (self.counts, self.weights))
        return Share(int(counts[0]), int(counts[1]), *weights)


def _weighted(cells: Cells, name: str) -> Any:
    return cells.get(WEIGHTED + name, cells[name])
