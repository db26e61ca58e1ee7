"""Exact verdicts on tables with unknown values: true in every completion, or in at least one."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Protocol

import numpy as np

from guha.bounds import Bounds
from guha.completions.classes import HIGH_LIFT, LOW_LIFT, OUTSIDE_LIFT, OrderingClass, QuantifierClass
from guha.completions.nine_fold import CELLS, Completions, NineFold
from guha.completions.search import Goal, find_completions
from guha.errors import KeyPath, TaskError
from guha.tables import Flags, Floats, FourFold

Verdict = Callable[[FourFold], Flags]


class Measure(Protocol):
    @property
    def higher_is_better(self) -> bool: ...
    def __call__(self, tables: FourFold) -> Floats: ...


class Member(Protocol):
    """What is needed of one of a task's quantifiers."""

    name: str
    at: KeyPath
    bounds: Bounds
    classes: tuple[QuantifierClass, ...]

    @property
    def text(self) -> str: ...
    @property
    def measure(self) -> Measure | None: ...
    def verdict(self, tables: FourFold) -> Flags: ...


class Secured:
    """A rule holds if no completion makes any of its quantifiers false."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._members = [(member, _alternatives(member, "secured")) for member in members]

    def verdict(self, tables: NineFold) -> Flags:
        completions, standing = Completions.of(tables), np.arange(len(tables))
        for _, alternatives in self._members:
            refuted, _ = find_completions(completions, [goal.negated() for goal in alternatives])
            if refuted.any():
                kept = np.flatnonzero(~refuted)
                completions, standing = completions.take(kept), standing[kept]
        verdict = np.zeros(len(tables), dtype=np.bool_)
        verdict[standing] = True
        return verdict

    def judged_by(self, tables: NineFold) -> Iterator[tuple[Member | str, Floats]]:
        """Each measure at its worst."""
        completions = Completions.of(tables)
        for member, alternatives in self._members:
            if member.measure:
                yield (
                    member,
                    _worst(
                        member.measure, [goal.law.extreme(completions, best=False) for goal in alternatives]
                    ),
                )


class Optimistic:
    """A rule holds if one completion makes all its quantifiers true."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._members = members
        self._limits = {cell: _cell_limits(members, cell) for cell in CELLS}
        # The first goal picks the completion that is reported, so limits on one cell, like base, go last.
        ranked = sorted(members, key=lambda member: any(len(law.margins[0]) == 1 for law in member.classes))
        self._ways = list(product(*(_alternatives(member, "optimistic") for member in ranked)))

    def verdict(self, tables: NineFold) -> Flags:
        return self.witnesses(tables)[0]

    def witnesses(self, tables: NineFold) -> tuple[Flags, FourFold]:
        """Whether some completion satisfies all the quantifiers, and one that does."""
        completions, pending = Completions.of(tables), np.arange(len(tables))
        for cell, (least, most) in self._limits.items():
            if least > 0 or most < math.inf:
                fits = np.maximum(completions.least(cell), least) <= np.minimum(completions.most(cell), most)
                completions, pending = completions.take(np.flatnonzero(fits)), pending[fits]
                completions = completions.at_least(cell, least) if least > 0 else completions
                completions = completions.at_most(cell, most) if most < math.inf else completions
        verdict = np.zeros(len(tables), dtype=np.bool_)
        cells = np.full((len(CELLS), len(tables)), np.nan)
        for goals in self._ways:
            found, witnesses = find_completions(completions, goals)
            verdict[pending], cells[:, pending] = found, witnesses
            completions, pending = completions.take(np.flatnonzero(~found)), pending[~found]
        return verdict, FourFold(*cells)

    def judged_by(self, tables: NineFold) -> Iterator[tuple[Member | str, Floats]]:
        """The cells and the measures of a completion that satisfies all the quantifiers."""
        found, witnesses = self.witnesses(tables)
        for cell in CELLS:
            yield cell, getattr(witnesses, cell)
        for member in self._members:
            if member.measure:
                values = np.full(len(tables), np.nan)
                values[found] = member.measure(witnesses.take(found))
                yield member, values


MODES: dict[str, type[Secured | Optimistic]] = {"secured": Secured, "optimistic": Optimistic}


def _alternatives(member: Member, mode: str) -> list[Goal]:
    """Goals with a ranking each, such that the quantifier is true where any of them is."""
    if rankings := [law for law in member.classes if isinstance(law, OrderingClass)]:
        return [Goal(member.name, member.verdict, max(rankings, key=lambda law: law.attained))]
    if OUTSIDE_LIFT in member.classes:
        sides = (HIGH_LIFT, LOW_LIFT)
        return [Goal(member.name, partial(_on_side, member.verdict, law.sign), law) for law in sides]
    raise TaskError(
        f"{member.text} cannot be judged exactly under `missing: {mode}`, since it declares no class that "
        "ranks a table's completions. Use `missing: complete`, or another quantifier.",
        at=member.at,
    )


def _worst(measure: Measure, extremes: Sequence[FourFold]) -> Floats:
    if len(extremes) == 1:
        return measure(extremes[0])
    # These have the lowest and the highest lift. If 1 lies between, the worst is at neither end.
    low, high = extremes
    worse = np.minimum if measure.higher_is_better else np.maximum
    return np.where(low.determinant * high.determinant < 0, np.nan, worse(measure(low), measure(high)))


def _on_side(verdict: Verdict, sign: int, tables: FourFold) -> Flags:
    return verdict(tables) & (sign * tables.determinant >= 0)


def _cell_limits(members: Sequence[Member], cell: str) -> tuple[float, float]:
    """The whole numbers between which the quantifiers' bounds keep one cell."""
    least = max([0.0, *(member.bounds.least_a for member in members if cell == "a")])
    most = math.inf
    for *weights, limit in (row for member in members for row in member.bounds.linear):
        weight = weights[CELLS.index(cell)]
        if weight and np.count_nonzero(weights) == 1:
            least, most = (
                (max(least, limit / weight), most) if weight > 0 else (least, min(most, limit / weight))
            )
    # Bounds may be off by their rounding.
    return float(np.ceil(least * (1 - 1e-12))), float(np.floor(most * (1 + 1e-12)))
