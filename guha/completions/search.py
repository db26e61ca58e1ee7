"""Branch and bound for a completion that meets several goals at once.

Each goal's class names the completion that suits it best. If a goal fails even there, no completion will
do; if one of these meets all the goals, it is found. That settles nearly every table at once. Otherwise
the completions are halved where the goals disagree, and each half is searched in the same way.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from guha.completions.classes import OrderingClass
from guha.completions.nine_fold import CELLS, Completions
from guha.errors import LimitError
from guha.tables import Flags, Floats, FourFold

Indices = NDArray[np.intp]

_SETS_AT_ONCE = 8192
MOST_STEPS = 200_000  # sets of completions examined for one table


@dataclass(frozen=True)
class Goal:
    """To make a quantifier true or, if not `wanted`, false."""

    name: str
    verdict: Callable[[FourFold], Flags]
    law: OrderingClass
    wanted: bool = True

    def negated(self) -> "Goal":
        return replace(self, wanted=not self.wanted)

    def met(self, tables: FourFold) -> Flags:
        return self.verdict(tables) if self.wanted else ~self.verdict(tables)


def find_completions(completions: Completions, goals: Sequence[Goal]) -> tuple[Flags, Floats]:
    """For each table, whether a completion meets all the goals, and its cells `[4, m]` (NaN if none does)."""
    count = len(completions)
    found, cells = np.zeros(count, dtype=np.bool_), np.full((len(CELLS), count), np.nan)
    if not goals:
        return ~found, _cells(completions.fill("adobc"))
    steps = np.zeros(count, dtype=np.intp)
    stack = [(completions, np.arange(count))] if count else []
    while stack:
        sets, owners = stack.pop()
        np.add.at(steps, owners, 1)
        if steps[owners].max() > MOST_STEPS:
            names = " and ".join(dict.fromkeys(goal.name for goal in goals))
            raise LimitError(
                f"A table has too many completions that come close for {names} to be judged exactly. "
                "Use `missing: delete`, or quantifiers that do not pull against each other."
            )
        step = _Step(sets, goals)
        for which, witnesses in step.successes():
            fresh = ~found[owners[which]]
            cells[:, owners[which[fresh]]] = witnesses[:, fresh]
            found[owners[which]] = True
        halves, parents = step.halves(np.flatnonzero(step.is_possible & ~found[owners]))
        for start in range(0, len(parents), _SETS_AT_ONCE):
            part = np.arange(start, min(start + _SETS_AT_ONCE, len(parents)))
            stack.append((halves.take(part), owners[parents[part]]))
    return found, cells


class _Step:
    """One look at a batch of sets of completions."""

    def __init__(self, sets: Completions, goals: Sequence[Goal]) -> None:
        self.sets, self.goals = sets, goals
        self.margins = sorted({margin for goal in goals for margin in goal.law.margins})
        self.extremes = [goal.law.extreme(sets, goal.wanted) for goal in goals]
        self.candidates = [
            extreme if goal.law.attained else goal.law.candidate(sets, goal.wanted)
            for goal, extreme in zip(goals, self.extremes, strict=True)
        ]
        # A law says nothing across a change that empties a margin, so such sets are split before trusting it.
        self.is_possible = np.ones(len(sets), dtype=np.bool_)
        for goal, extreme, candidate in zip(goals, self.extremes, self.candidates, strict=True):
            possible = goal.met(extreme).copy()
            for margin in goal.law.margins:
                possible |= sets.may_be_empty_or_not(margin)
            if not goal.law.attained:
                possible |= ~goal.law.same_empty_margins(extreme, candidate)
            self.is_possible &= possible
        self.objects = np.zeros((len(goals), len(sets)), dtype=np.bool_)  # the goal failed on a candidate

    def successes(self) -> Iterator[tuple[Indices, Floats]]:
        """The sets in which a goal's candidate meets all the goals, with its cells."""
        pending = np.flatnonzero(self.is_possible)
        for candidate in self.candidates:
            if not len(pending):
                return
            tables = candidate.take(pending)
            failed = ~np.array([goal.met(tables) for goal in self.goals])
            self.objects[:, pending] |= failed
            rejected = failed.any(axis=0)
            yield pending[~rejected], _cells(tables)[:, ~rejected]
            pending = pending[rejected]

    def halves(self, which: Indices) -> tuple[Completions, Indices]:
        """Both halves of the given sets, and the set that each came from."""
        sets = self.sets.take(which)
        if not len(which):
            return sets, which
        cut_cell, cut_after = self._widest_disagreement(which)
        for margin in self.margins:
            unsettled = sets.may_be_empty_or_not(margin)
            for cell in margin:
                here = unsettled & (sets.most(cell) > 0)
                cut_cell[here], cut_after[here] = CELLS.index(cell), 0
        capacities, parents = [], []
        for index, cell in enumerate(CELLS):
            cut = np.flatnonzero(cut_cell == index)
            whole, limit = sets.take(cut), cut_after[cut]
            capacities += [whole.at_most(cell, limit).capacity, whole.at_least(cell, limit + 1).capacity]
            parents += [which[cut]] * 2
        return Completions(np.concatenate(capacities, axis=1)), np.concatenate(parents)

    def _widest_disagreement(self, which: Indices) -> tuple[Indices, Floats]:
        """The cell in which the objecting goals' wishes lie furthest apart, and the middle of that gap."""
        wishes = np.array([_cells(tables.take(which)) for tables in self.extremes + self.candidates])
        counted = np.tile(self.objects[:, None, which], (2, 1, 1))
        low = wishes.min(axis=0, where=counted, initial=np.inf)
        high = wishes.max(axis=0, where=counted, initial=0)
        cell = (high - low).argmax(axis=0)
        return cell, np.floor((low + high) / 2)[cell, np.arange(len(which))]


def _cells(tables: FourFold) -> Floats:
    return np.array([tables.a, tables.b, tables.c, tables.d])
