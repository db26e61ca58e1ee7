"""A procedure with some of its quantifiers waived: they accept every rule, but still measure it."""

import math
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from guha.plugins.bounds import Bounds
from guha.plugins.criteria import Criteria
from guha.plugins.criterion import Comparison, Criterion
from guha.plugins.tables import Flags, Tables
from guha.procedures.comparing import Member, PairCriteria
from guha.procedures.procedure import Procedure
from guha.rules.findings import Ranking


class Hurdle(NamedTuple):
    """One of a task's quantifiers."""

    member: Member
    text: str
    ranking: Ranking | None  # by its measure, if it has one

    @property
    def least_size(self) -> float:
        """The rows that it asks for, if its measure counts them."""
        member = self.member
        if isinstance(member, Comparison) or not member.measure or member.measure.name not in ("a", "n"):
            return 0
        return max(member.bounds.least_a, member.bounds.least_rows)


def hurdles_of(procedure: Any) -> list[Hurdle]:
    criteria, columns = procedure.criteria, procedure.no_rules().values
    hurdles = []
    for member in criteria.members:
        ranking = None
        if column := criteria.columns.get(member):
            # Under `secured` and `optimistic`, the verdict goes by another value than the plain one.
            judged = f"{getattr(criteria, 'missing', '')}_{column}"
            higher = member.measure.higher_is_better and getattr(member, "at_least", 0) > -math.inf
            ranking = Ranking(judged if judged in columns else column, higher)
        text = criteria.texts[member] if isinstance(criteria, PairCriteria) else member.text
        hurdles.append(Hurdle(member, text, ranking))
    return hurdles


def waive(procedure: Any, floors: Mapping[Member, float]) -> Procedure:
    """`floors` has the quantifiers to waive, each with the rows below which the search may still prune."""
    criteria = procedure.criteria

    def lenient(judges: Criteria) -> Criteria:
        members = [_Waived(each, floors[each]) if each in floors else each for each in judges.members]
        return Criteria(members, judges.missing)

    def unlimited(comparisons: tuple[Comparison, ...]) -> tuple[Comparison, ...]:
        return tuple(_without_limits(each) if each in floors else each for each in comparisons)

    relaxed = copy(procedure)
    if isinstance(criteria, PairCriteria):
        first, second, between = map(lenient, (criteria.first, criteria.second, criteria.between))
        difference, ratio = map(unlimited, (criteria.difference, criteria.ratio))
        relaxed.criteria = replace(
            criteria, first=first, second=second, between=between, difference=difference, ratio=ratio
        )
    else:
        relaxed.criteria = lenient(criteria)
    assert isinstance(relaxed, Procedure)
    return relaxed


class _Waived(Criterion):
    def __init__(self, member: Criterion, floor: float) -> None:
        vars(self).update(vars(member))
        bounds = member.bounds
        self.bounds = Bounds(least_a=min(bounds.least_a, floor), least_rows=min(bounds.least_rows, floor))

    def verdict(self, tables: Tables) -> Flags:
        return np.ones(len(tables), np.bool_)


def _without_limits(comparison: Comparison) -> Comparison:
    unlimited = copy(comparison)
    unlimited.at_least, unlimited.at_most = -math.inf, math.inf
    return unlimited
