"""The procedures SD4ft, SDCF and SDKL: one rule's tables in two sets of rows."""

from abc import abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from guha.data.catalog import Catalog
from guha.engine.layout import Ints
from guha.engine.listing import list_cedents
from guha.engine.threads import Runner
from guha.language.resolve import resolve_cedent
from guha.language.size import count_rules, count_rules_with_sets, meaning
from guha.plugins.registry import Registry
from guha.plugins.tables import CrossTable, Flags, Floats, FourFold, Histogram, Tables
from guha.procedures import contrasts
from guha.procedures.comparing import PairCriteria
from guha.procedures.pairing import Side, common_labels, common_numbers
from guha.procedures.roles import COMPLEMENT, Positions, Roles, each, without
from guha.procedures.tabulation.folds import FourFolds
from guha.procedures.tabulation.grids import CrossTables, Histograms
from guha.procedures.tabulation.kind import TableKind
from guha.procedures.two_tables import TwoTablesProcedure
from guha.rules.table import Cedents, Rules
from guha.task.cedents import CedentSpec
from guha.task.schema import ANTECEDENT_LENGTH, SET_LENGTH, SUCCEDENT_LENGTH, TwoFourFoldsTask, TwoSetsTask

_SETS = ("first_set", "second_set")


class TwoSetsProcedure(TwoTablesProcedure):
    task: TwoSetsTask
    table: ClassVar[type[Tables]]
    apart = _SETS

    def __init__(self, task: TwoSetsTask, catalog: Catalog, registry: Registry) -> None:
        super().__init__(catalog)
        self.task = task
        self.criteria = PairCriteria.of(task.quantifiers, registry, self.table, self.rows)
        written = {key: spec for key in _SETS if isinstance(spec := getattr(task, key), CedentSpec)}
        self._has_complement = "second_set" not in written
        kind = self._kind()
        self._fit(
            kind, {key: resolve_cedent(spec, catalog, key, SET_LENGTH) for key, spec in written.items()}
        )

    @abstractmethod
    def _kind(self) -> TableKind: ...

    @cached_property
    def sizes(self) -> list[int]:
        if self._has_complement:
            return count_rules(list(self.spaces.values()))
        others = [space for role, space in self.spaces.items() if role not in _SETS]
        return count_rules_with_sets(others, self.spaces["first_set"], self.spaces["second_set"])

    def _sides(self, least_rows: tuple[float, float], runner: Runner) -> tuple[Side, Side]:
        def listed(role: str, least: float) -> Side:
            found = list_cedents(self.matrix, self.spaces[role], max(least, 1), runner, role)
            return Side({role: each(found.space, found.ids)}, np.zeros(len(found.ids), np.int64))

        first = listed("first_set", least_rows[0])
        if not self._has_complement:
            return first, listed("second_set", least_rows[1])
        families = np.arange(len(first.families))
        return Side(first.cedents, families), Side({COMPLEMENT: first.cedents["first_set"]}, families)

    def _differ(self, first: Roles, second: Roles, left: Positions, right: Positions) -> Flags:
        if self._has_complement:
            return np.ones(len(left), np.bool_)
        one, other = common_labels(
            *map(_structure, (first["first_set"], second["second_set"]), self._numbers)
        )
        differ: Flags = one[left] != other[right]
        return differ

    def _split(self, rules: Roles) -> tuple[Roles, Roles]:
        second = without(rules, "first_set")
        if self._has_complement:
            second[COMPLEMENT] = rules["first_set"]
        return without(rules, "second_set"), second

    @cached_property
    def _numbers(self) -> tuple[Ints, Ints]:
        return common_numbers(self.spaces["first_set"], self.spaces["second_set"], meaning)


def _structure(cedents: Cedents, numbers: Ints) -> Ints:
    """An item for each literal: its number, with the greatest number in its disjunction."""
    space, ids = cedents.space, cedents.ids
    items, greatest = numbers[ids], numbers[ids]
    for number, part in enumerate(space.parts):
        if part.disjunctive:
            inside = np.array([False, *(literal.part == number for literal in space.literals)])[ids]
            greatest = np.where(inside, (items * inside).max(axis=1, keepdims=True), greatest)
    return items << 32 | greatest


class TwoFourFoldsProcedure(TwoSetsProcedure):
    task: TwoFourFoldsTask
    table = FourFold
    null = "its confidence is the same in both sets"

    def _kind(self) -> TableKind:
        lengths = {"antecedent": ANTECEDENT_LENGTH, "succedent": SUCCEDENT_LENGTH}
        return FourFolds(
            {
                key: resolve_cedent(getattr(self.task, key), self.catalog, key, length)
                for key, length in lengths.items()
            }
        )

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        return contrasts.two_confidences(found, held_out)


class TwoHistogramsProcedure(TwoSetsProcedure):
    table = Histogram
    null = (
        "the categories that stood out in its first set are together no more common there than in the second"
    )

    def _kind(self) -> TableKind:
        return self._grids(Histograms, self.criteria.members)

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        searched, tested = (
            (rules.counts["histogram1"], rules.counts["histogram2"]) for rules in (found, held_out)
        )
        return contrasts.two_histograms(searched, tested)


class TwoCrossTablesProcedure(TwoSetsProcedure):
    table = CrossTable
    null = "the rows and columns in which its tables differed most clearly have one odds ratio in both sets"

    def _kind(self) -> TableKind:
        return self._grids(CrossTables, self.criteria.members)

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        searched, tested = ((rules.counts["table1"], rules.counts["table2"]) for rules in (found, held_out))
        ordered = any(member.ordered for member in self.criteria.members)
        return contrasts.two_cross_tables(searched, tested, ordered=ordered)
