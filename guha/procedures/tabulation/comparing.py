"""The quantifiers of a task with two tables, judged together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from guha.data.bits import Positions
from guha.plugins.criteria import Criteria
from guha.plugins.criterion import Comparison
from guha.plugins.registry import Registry
from guha.procedures.procedure import Member
from guha.rules.findings import Ranking
from guha.rules.table import Column
from guha.tables import Flags, Floats, Histogram, Tables
from guha.task.quantifiers import PairQuantifiers

# Two measures are rounded before they are compared, so a result this close to a limit, relatively, meets it.
_TIE = 1e-14
_SUFFIXES = {"first": "1", "second": "2", "between": ""}
_SIZES = ("a", "n")


@dataclass(frozen=True, eq=False)
class PairCriteria:
    first: Criteria
    second: Criteria
    between: Criteria  # judges the first histogram with the second as its reference
    difference: tuple[Comparison, ...]
    ratio: tuple[Comparison, ...]
    second_against_first: bool = False

    @classmethod
    def of(cls, written: PairQuantifiers, registry: Registry, table: type[Tables], rows: int) -> Self:
        first, second, between = (
            registry.criteria(getattr(written, key, {}), table=table, rows=rows, at=("quantifiers", key))
            for key in _SUFFIXES
        )
        difference, ratio = (
            tuple(registry.comparisons(getattr(written, key), table=table, at=("quantifiers", key)))
            for key in ("difference", "ratio")
        )
        return cls(first, second, between, difference, ratio)

    @property
    def members(self) -> tuple[Member, ...]:
        return *self.first.members, *self.second.members, *self.between.members, *self.difference, *self.ratio

    @property
    def columns(self) -> dict[Member, str]:
        """The result column of each member that has a measure."""
        columns: dict[Member, str] = {}
        for key, suffix in _SUFFIXES.items():
            columns |= {member: name + suffix for member, name in getattr(self, key).columns.items()}
        return columns | {member: f"{member.measure.name}_{mode}" for mode, member in self._comparisons()}

    @property
    def texts(self) -> dict[Member, str]:
        texts: dict[Member, str] = {
            member: f"{key}: {member.text}" for key in _SUFFIXES for member in getattr(self, key).members
        }
        for mode, member in self._comparisons():
            limits = [("≥", member.at_least), ("≤", member.at_most)]
            stated = " and ".join(f"{sign} {limit:g}" for sign, limit in limits if np.isfinite(limit))
            texts[member] = f"{mode}: {member.measure.name} {stated}"
        return texts

    def waived(self, floors: Mapping[Member, float]) -> Self:
        first, second, between = (each.waived(floors) for each in (self.first, self.second, self.between))
        difference, ratio = (
            tuple(each.waived() if each in floors else each for each in comparisons)
            for comparisons in (self.difference, self.ratio)
        )
        return replace(self, first=first, second=second, between=between, difference=difference, ratio=ratio)

    def ranking(self, usual_measure: str) -> Ranking:
        """By the first comparison, or else by the first quantifier that measures more than a table's size."""
        columns = self.columns
        for _, comparison in self._comparisons():
            return Ranking(columns[comparison], bool(np.isfinite(comparison.at_least)))
        subject, other = (self.second, self.first) if self.second_against_first else (self.first, self.second)
        for member in (*self.between.members, *subject.members, *other.members):
            if member.measure and member.measure.name not in _SIZES:
                return Ranking.by(columns[member], member.measure)
        return Ranking(usual_measure + ("2" if self.second_against_first else "1"))

    def accepted(
        self, first: Tables, second: Tables, pairs: tuple[Positions, Positions]
    ) -> tuple[Positions, Positions]:
        """Those pairs of tables that compare as asked. Each table is measured once."""
        left, right = pairs
        for mode, member in self._comparisons():
            measures = _compared_values(member, first)[left], _compared_values(member, second)[right]
            kept = np.flatnonzero(self._within_limits(mode, member, *measures))
            left, right = left[kept], right[kept]
        if self.between.members and len(left):
            kept = np.flatnonzero(self.between.verdict(_against(first.take(left), second.take(right))))
            left, right = left[kept], right[kept]
        return left, right

    def measures(self, first: Tables, second: Tables) -> dict[str, Floats]:
        """The result's columns for pairs of tables."""
        columns = side_by_side(self.first.measures(first), self.second.measures(second))
        if self.between.members:
            columns |= self.between.measures(_against(first, second))
        for mode, member in self._comparisons():
            name, measures = member.measure.name, (member.measure(first), member.measure(second))
            columns |= {f"{name}1": measures[0], f"{name}2": measures[1]}
            columns[f"{name}_{mode}"] = self._compared(
                mode, *map(abs, measures) if member.measure.absolute else measures
            )
        return columns

    def _comparisons(self) -> Iterator[tuple[str, Comparison]]:
        yield from (("difference", member) for member in self.difference)
        yield from (("ratio", member) for member in self.ratio)

    def _compared(self, mode: str, first: Floats, second: Floats) -> Floats:
        subject, reference = (second, first) if self.second_against_first else (first, second)
        with np.errstate(all="ignore"):
            # Adding 0 turns −0 into 0, over which a positive number is +∞.
            return subject - reference if mode == "difference" else subject / (reference + 0.0)

    def _within_limits(self, mode: str, member: Comparison, first: Floats, second: Floats) -> Flags:
        compared = self._compared(mode, first, second)
        size = abs(first) + abs(second) if mode == "difference" else abs(compared)
        for limit in filter(np.isfinite, (member.at_least, member.at_most)):
            compared[abs(compared - limit) < _TIE * size] = limit
        return member.verdict(compared)


def side_by_side(first: dict[str, Column], second: dict[str, Column]) -> dict[str, Column]:
    """The columns of two tables side by side: `a1` … `d1`, `a2` … `d2`."""
    return {
        f"{name}{number}": column
        for number, side in ((1, first), (2, second))
        for name, column in side.items()
    }


def _compared_values(member: Comparison, tables: Tables) -> Floats:
    values = member.measure(tables)
    return abs(values) if member.measure.absolute else values


def _against(first: Tables, second: Tables) -> Histogram:
    assert isinstance(first, Histogram)
    assert isinstance(second, Histogram)
    tables = Histogram(first.counts, second.counts, first.labels, first.numbers)
    if not first.is_weighted:
        return tables
    return tables.weighting(_against(first.respondents, second.respondents), first.mean_weight)
