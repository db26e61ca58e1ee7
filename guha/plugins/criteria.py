"""All the quantifiers of a task, judged together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import and_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guha.bounds import Bounds
from guha.completions.nine_fold import CELLS, NineFold
from guha.completions.verdicts import MODES, Optimistic, Secured
from guha.plugins.criterion import BoundMeasure, Criterion
from guha.plugins.quantifier import Direction
from guha.tables import Flags, Floats, FourFold, Sums, Tables

# Batches of this size keep a calculation's temporary arrays in the processor's cache.
_TABLES_AT_ONCE = 16384
# Columns that a measure must not take over.
_TAKEN = {*CELLS, "confidence", "lift", "antecedent", "succedent", "condition", "histogram", "rest", "table"}
_TAKEN |= {"p_adjusted", "confirmed", "twins"}
_TAKEN |= {f"weighted_{name}" for name in (*"abcdn", "rest_n", "histogram", "rest", "table")}
# The measures that every rule with such a table has.
_USUAL: dict[type, tuple[str, ...]] = {
    FourFold: ("confidence", "lift"),
    Sums: ("mean", "deviation", "overall_mean", "rest_mean", "share_of_total", "rest_deviation"),
}


class Criteria:
    """Holds no state that changes, so several threads may use it at once."""

    def __init__(self, members: Sequence[Criterion], missing: str = "complete") -> None:
        self.members = tuple(members)
        self.missing = missing
        self.bounds = reduce(and_, (member.bounds for member in members), Bounds())
        self._unknowns = MODES[missing](self.members) if missing in MODES else None
        # What the quantifiers look for together: more, if none says; either, if they differ.
        declared = {member.direction for member in members if member.direction is not None}
        self.direction = Direction.EITHER if len(declared) > 1 else next(iter(declared), Direction.MORE)
        self._names = _name_columns(self.members)
        # The result column of each member that has a measure.
        self.columns: dict[Any, str] = {each: self._names[each.measure] for each in members if each.measure}

    @property
    def texts(self) -> dict[Criterion, str]:
        return {member: member.text for member in self.members}

    def waived(self, floors: Mapping[Any, float]) -> "Criteria":
        """With the members in `floors` waived, each down to its floor: see `Criterion.waived`."""
        members = [each.waived(floors[each]) if each in floors else each for each in self.members]
        return Criteria(members, self.missing)

    def verdict(self, tables: Tables | NineFold) -> Flags:
        if isinstance(tables, NineFold):
            if self._unknowns is None:
                return self.verdict(tables.known)
            return np.concatenate([self._unknowns.verdict(tables.take(part)) for part in _parts(len(tables))])
        accepted = np.ones(len(tables), dtype=np.bool_)
        for member in self.members:
            left = np.count_nonzero(accepted)
            if left >= len(tables) / 4:
                accepted &= member.verdict(tables)
            elif left:
                which = np.flatnonzero(accepted)
                accepted[which] = member.verdict(tables.take(which))
        return accepted

    def measures(self, tables: Tables | NineFold) -> dict[str, Floats]:
        """The result's columns other than the counts, in order."""
        columns: defaultdict[str, Floats] = defaultdict(lambda: np.empty(len(tables)))
        for part in _parts(len(tables)):
            for name, values in self._measures(tables.take(part)).items():
                columns[name][part] = values
        return dict(columns)

    @property
    def ordered(self) -> tuple[Criterion, ...]:
        """The members that make sense only for ordered categories."""
        return tuple(member for member in self.members if member.ordered)

    def signs(self, tables: FourFold | NineFold) -> NDArray[np.int8]:
        """For each table, +1 if its rule claims more of the succedent than usual, and −1 if less."""
        if self.direction is not Direction.EITHER:
            return np.full(len(tables), self.direction.value, dtype=np.int8)
        known = tables.known if isinstance(tables, NineFold) else tables
        return np.where(known.determinant < 0, -1, 1).astype(np.int8)

    def _measures(self, tables: Tables | NineFold) -> dict[str, Floats]:
        known = tables.known if isinstance(tables, NineFold) else tables
        columns = {name: getattr(known, name) for name in _USUAL.get(type(known), ())}
        for measure, name in self._names.items():
            if name not in columns and name not in tuple(CELLS):
                columns[name] = measure(known)
        if isinstance(tables, NineFold) and self._unknowns:
            columns |= self._judged_by(self._unknowns, tables)
        return columns

    def _judged_by(self, mode: Secured | Optimistic, tables: NineFold) -> dict[str, Floats]:
        columns: dict[str, Floats] = {}
        for source, values in mode.judged_by(tables):
            name = f"{self.missing}_{source if isinstance(source, str) else self.columns[source]}"
            # A measure that two quantifiers limit from opposite sides has two worst values.
            if name in columns and isinstance(mode, Secured) and not isinstance(source, str):
                name = f"{name}_for_{source.name}"
            columns[name] = values
        return columns


def _name_columns(members: Sequence[Criterion]) -> dict[BoundMeasure, str]:
    """Members with the same measure share a column; different measures with one name are told apart."""
    owners: dict[str, BoundMeasure] = {}
    columns = {}
    for member in members:
        for measure in filter(None, (member.measure, *member.extra_measures)):
            owner = owners.setdefault(measure.name, measure)
            same = (owner.function, owner.arguments) == (measure.function, measure.arguments)
            plain = measure.function is None or (same and measure.name not in _TAKEN)
            columns[measure] = measure.name if plain else f"{member.name}_{measure.name}"
    return columns


def _parts(count: int) -> Iterator[slice]:
    return (slice(start, start + _TABLES_AT_ONCE) for start in range(0, max(count, 1), _TABLES_AT_ONCE))
