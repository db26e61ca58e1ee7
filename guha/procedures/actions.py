"""The procedure Ac4ft: a rule's tables before and after some of its attributes change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from guha.data.bits import Positions
from guha.data.catalog import Catalog
from guha.engine.layout import Ints
from guha.engine.listing import MOST_LISTED, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.errors import LimitError, TaskError
from guha.language.cedent import CedentSpace, Literal
from guha.language.resolve import MAX_LITERALS, resolve_cedent
from guha.language.roles import ANTECEDENT, CONDITION, SUCCEDENT, Role, Use
from guha.language.size import count_rules, meaning
from guha.procedures import contrasts
from guha.procedures.contrasts import Contrast
from guha.procedures.tabulation.four_folds import StateFourFolds
from guha.procedures.tabulation.kind import TableKind
from guha.procedures.tabulation.pairing import Pairing, Side, common_labels, common_numbers
from guha.procedures.tabulation.slots import count_product, product, without
from guha.procedures.tabulation.two_tables import TwoTablesProcedure
from guha.rules.counting import CheckTime, four_fold_rows, four_folds, size_of
from guha.rules.table import CedentsByRole, Columns, Rules, with_weighted
from guha.tables import Flags, FourFold
from guha.task.searches import ActionTask

ANTECEDENT_BEFORE = Role("antecedent_before", Use.ANTECEDENT, covers=True, change="antecedent_change")
ANTECEDENT_AFTER = Role("antecedent_after", Use.ANTECEDENT, change="antecedent_change")
SUCCEDENT_BEFORE = Role("succedent_before", Use.SUCCEDENT, change="succedent_change")
SUCCEDENT_AFTER = Role("succedent_after", Use.SUCCEDENT, change="succedent_change")


class ActionProcedure(TwoTablesProcedure):
    roles = (
        ANTECEDENT,
        ANTECEDENT_BEFORE,
        ANTECEDENT_AFTER,
        SUCCEDENT,
        SUCCEDENT_BEFORE,
        SUCCEDENT_AFTER,
        CONDITION,
    )
    table = FourFold
    second_against_first = True

    task: ActionTask

    def _tables_and_pairs(self) -> tuple[TableKind, Pairing]:
        self.null = (
            "its later outcome is no more common in the later state than in the earlier one"
            if self.task.succedent_change
            else "its confidence is the same in both states"
        )
        stable, changes = self._resolve(ANTECEDENT, SUCCEDENT), _Changes(self.task, self.catalog)
        return StateFourFolds({**stable, **changes.spaces}), changes

    def _contrast(self, found: Rules, tested: Columns) -> Contrast:
        if not self.task.succedent_change:
            return contrasts.two_confidences(found.cells, tested)
        return contrasts.higher_share(tested, "a2", "b2", "a12", "b12")

    def _cell_rows(self, matrix: BitMatrix, cedents: CedentsByRole) -> Columns:
        a, b = four_fold_rows(matrix, _crossed(cedents))
        return {**super()._cell_rows(matrix, cedents), "a12": a, "b12": b}

    def _recount(self, matrix: BitMatrix, cedents: CedentsByRole, check_time: CheckTime) -> Rules:
        rules = super()._recount(matrix, cedents, check_time)
        if not self.task.succedent_change:
            return rules
        crossed = with_weighted(lambda t: {"a12": t.a, "b12": t.b}, four_folds(matrix, _crossed(cedents)))
        added = self._rules(cedents, crossed, {}, rules.values)
        return replace(added, counts={**rules.counts, **added.counts})


def _crossed(cedents: CedentsByRole) -> CedentsByRole:
    """The test asks how often the later outcome goes with the earlier state."""
    return without(cedents, ANTECEDENT_AFTER, SUCCEDENT_BEFORE)


class _Changes(Pairing):
    """The states before and after. A family is the states with the same attributes."""

    apart = ANTECEDENT_BEFORE, ANTECEDENT_AFTER

    def __init__(self, task: ActionTask, catalog: Catalog) -> None:
        # For each side of a rule that changes, the spaces of its two states.
        self._states = [
            (
                resolve_cedent(change.state("before"), catalog, before),
                resolve_cedent(change.state("after"), catalog, after),
            )
            for before, after in (self.apart, (SUCCEDENT_BEFORE, SUCCEDENT_AFTER))
            if (change := getattr(task, before.key))
        ]
        self.spaces = {space.role.name: space for states in self._states for space in states}

    def count_rules(self, others: list[CedentSpace]) -> list[int]:
        return count_rules(others + [_as_one_literal_each(*states) for states in self._states])

    def sides(self, matrix: BitMatrix, least_rows: tuple[float, float], runner: Runner) -> tuple[Side, Side]:
        before, after = (
            _frequent_states(matrix, spaces, least, runner)
            for spaces, least in zip(zip(*self._states, strict=True), least_rows, strict=True)
        )
        families = np.zeros(size_of(before), np.int64), np.zeros(size_of(after), np.int64)
        for earlier, later in self._states:
            one, other = common_numbers(earlier, later, attrgetter("attribute"))
            labels = common_labels(one[before[earlier.role.name].ids], other[after[later.role.name].ids])
            for family, label in zip(families, labels, strict=True):
                family[:] = family << 32 | label
        return Side(before, families[0]), Side(after, families[1])

    def differ(self, first: CedentsByRole, second: CedentsByRole, left: Positions, right: Positions) -> Flags:
        """Every attribute of a change takes another literal, so the states have none in common."""
        differ = np.ones(len(left), np.bool_)
        for (earlier, later), (one, other) in zip(self._states, self._numbers, strict=True):
            before, after = one[first[earlier.role.name].ids].T, other[second[later.role.name].ids].T
            partners = after.take(right, axis=1)
            for literals in np.where(before, before, -1):
                differ &= (literals[left] != partners).all(axis=0)
        return differ

    def split(self, rules: CedentsByRole) -> tuple[CedentsByRole, CedentsByRole]:
        return without(rules, ANTECEDENT_AFTER, SUCCEDENT_AFTER), without(
            rules, ANTECEDENT_BEFORE, SUCCEDENT_BEFORE
        )

    @cached_property
    def _numbers(self) -> list[tuple[Ints, Ints]]:
        return [common_numbers(*states, meaning) for states in self._states]


def _frequent_states(
    matrix: BitMatrix, spaces: Sequence[CedentSpace], least_rows: float, runner: Runner
) -> CedentsByRole:
    factors = {}
    for space in spaces:
        least = max(least_rows, space.role.use is Use.ANTECEDENT)  # a state must hold in some row
        factors[space.role.name] = list_cedents(matrix, space, least, runner).cedents
    if count_product(factors) > MOST_LISTED:
        raise LimitError(
            f"the changes have more than {MOST_LISTED:,} frequent states. Shorten them, or raise `base`.",
            at=(ANTECEDENT_BEFORE.key,),
        )
    return product(factors, 0, MOST_LISTED)


def _as_one_literal_each(before: CedentSpace, after: CedentSpace) -> CedentSpace:
    """A space for counting, in which each change of an attribute stands as one literal."""
    later, same = Counter(literal.attribute for literal in after.literals), set(map(meaning, after.literals))
    basic = {literal.attribute for literal in after.literals if literal.basic}
    ways = {literal: later[literal.attribute] - (meaning(literal) in same) for literal in before.literals}
    total, at = sum(ways.values()), (before.role.key,)
    if not total:
        raise TaskError("nothing here can change: an attribute needs two different literals", at=at)
    if total > MAX_LITERALS:
        raise LimitError(
            f"these attributes can change in more than {MAX_LITERALS:,} ways; "
            "shorten the coefficients, or fix a state with `from` or `to`",
            at=at,
        )
    literals: list[Literal] = []
    for literal, times in ways.items():
        literals += [literal._replace(basic=literal.basic and literal.attribute in basic)] * times
    return replace(before, literals=tuple(literals))
