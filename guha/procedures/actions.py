"""The procedure Ac4ft: a rule's tables before and after some of its attributes change."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from guha.data.catalog import Catalog
from guha.engine.layout import Ints
from guha.engine.listing import MOST_LISTED, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.errors import LimitError, TaskError
from guha.language.cedent import CedentSpace, Literal
from guha.language.resolve import MAX_LITERALS, resolve_cedent
from guha.language.size import count_rules, meaning
from guha.plugins.registry import Registry
from guha.plugins.tables import Flags, Floats, FourFold
from guha.procedures import contrasts
from guha.procedures.comparing import PairCriteria
from guha.procedures.pairing import Side, common_labels, common_numbers
from guha.procedures.roles import Positions, Roles, count, count_product, each, product, without
from guha.procedures.tabulation.folds import StateFolds
from guha.procedures.two_tables import TwoTablesProcedure
from guha.rules.table import Rules
from guha.task.changes import State
from guha.task.schema import ANTECEDENT_LENGTH, CHANGE_LENGTH, SUCCEDENT_LENGTH, ActionTask

_STATES: tuple[State, State] = ("before", "after")


class ActionProcedure(TwoTablesProcedure):
    task: ActionTask
    apart = ("antecedent_before", "antecedent_after")

    def __init__(self, task: ActionTask, catalog: Catalog, registry: Registry) -> None:
        super().__init__(catalog)
        self.task = task
        criteria = PairCriteria.of(task.quantifiers, registry, FourFold, self.rows)
        self.criteria = replace(criteria, second_against_first=True)
        spaces = {}
        self._changing = []  # the sides of a rule that have a change
        for side, length in (("antecedent", ANTECEDENT_LENGTH), ("succedent", SUCCEDENT_LENGTH)):
            spaces[side] = resolve_cedent(getattr(task, side), catalog, side, length)
            if change := getattr(task, key := f"{side}_change"):
                self._changing.append(side)
                for state in _STATES:
                    spaces[f"{side}_{state}"] = resolve_cedent(
                        change.state(state), catalog, key, CHANGE_LENGTH
                    )
        self._fit(StateFolds(spaces), {})
        self.null = (
            "its later outcome is no more common in the later state than in the earlier one"
            if task.succedent_change
            else "its confidence is the same in both states"
        )

    @cached_property
    def sizes(self) -> list[int]:
        stable = [self.spaces[role] for role in ("antecedent", "succedent", "condition")]
        return count_rules(stable + [_changes(*self._states(side), side) for side in self._changing])

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        if "succedent" not in self._changing:
            return contrasts.two_confidences(found, held_out)
        return contrasts.higher_share(
            FourFold(*(held_out.counts[cell] for cell in ("a2", "b2", "a12", "b12")))
        )

    def _states(self, side: str) -> tuple[CedentSpace, CedentSpace]:
        return self.spaces[f"{side}_before"], self.spaces[f"{side}_after"]

    def _sides(self, least_rows: tuple[float, float], runner: Runner) -> tuple[Side, Side]:
        """Every frequent state. A family is those with the same attributes."""
        before, after = (self._listed(*pair, runner) for pair in zip(_STATES, least_rows, strict=True))
        families = np.zeros(count(before), np.int64), np.zeros(count(after), np.int64)
        for side in self._changing:
            one, other = common_numbers(*self._states(side), attrgetter("attribute"))
            labels = common_labels(one[before[f"{side}_before"].ids], other[after[f"{side}_after"].ids])
            for family, label in zip(families, labels, strict=True):
                family[:] = family << 32 | label
        return Side(before, families[0]), Side(after, families[1])

    def _listed(self, state: State, least_rows: float, runner: Runner) -> Roles:
        factors = {}
        for side in self._changing:
            space, least = self.spaces[f"{side}_{state}"], max(least_rows, side == "antecedent")
            factors[f"{side}_{state}"] = each(
                space, list_cedents(self.matrix, space, least, runner, f"{side}_change").ids
            )
        if count_product(factors) > MOST_LISTED:
            raise LimitError(
                f"the changes have more than {MOST_LISTED:,} frequent states. Shorten them, or raise `base`.",
                at=("antecedent_change",),
            )
        return product(factors, 0, MOST_LISTED)

    def _differ(self, first: Roles, second: Roles, left: Positions, right: Positions) -> Flags:
        """Every attribute of a change takes another literal, so the states have none in common."""
        differ = np.ones(len(left), np.bool_)
        for side, (one, other) in self._numbers.items():
            before, after = one[first[f"{side}_before"].ids].T, other[second[f"{side}_after"].ids].T
            later = after.take(right, axis=1)
            for earlier in np.where(before, before, -1):
                differ &= (earlier[left] != later).all(axis=0)
        return differ

    def _split(self, rules: Roles) -> tuple[Roles, Roles]:
        return (
            without(rules, "antecedent_after", "succedent_after"),
            without(rules, "antecedent_before", "succedent_before"),
        )

    def _recount(self, matrix: BitMatrix, rules: Roles) -> Rules:
        recounted = super()._recount(matrix, rules)
        if "succedent" not in self._changing:
            return recounted
        # The test asks how often the later outcome goes with the earlier state.
        crossed = self.kind.counts(
            self.kind.recount(matrix, without(rules, "antecedent_after", "succedent_before"))
        )
        return self._with_counts(recounted, {f"{cell}12": crossed[cell] for cell in "ab"})

    @cached_property
    def _numbers(self) -> dict[str, tuple[Ints, Ints]]:
        return {side: common_numbers(*self._states(side), meaning) for side in self._changing}


def _changes(before: CedentSpace, after: CedentSpace, side: str) -> CedentSpace:
    """A space for counting, in which each change of an attribute stands as one literal."""
    later, same = Counter(literal.attribute for literal in after.literals), set(map(meaning, after.literals))
    basic = {literal.attribute for literal in after.literals if literal.basic}
    ways = {literal: later[literal.attribute] - (meaning(literal) in same) for literal in before.literals}
    total, at = sum(ways.values()), (f"{side}_change",)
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
