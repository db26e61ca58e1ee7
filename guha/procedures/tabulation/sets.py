"""The two sets of rows of SD4ft, SDCF and SDKL."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from guha.data.bits import Positions
from guha.data.catalog import Catalog
from guha.engine.layout import Ints
from guha.engine.listing import MOST_LISTED, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.numbering import numbered
from guha.engine.threads import Runner
from guha.errors import LimitError
from guha.language.cedent import Cedents, CedentSpace
from guha.language.resolve import resolve_cedent
from guha.language.roles import Role, Use
from guha.language.size import count_rules, count_rules_with_sets, meaning
from guha.procedures.tabulation.pairing import Pairing, Side, common_labels, common_numbers
from guha.procedures.tabulation.slots import without
from guha.rules.counting import gap_sets
from guha.rules.table import CedentsByRole
from guha.tables import Flags
from guha.task.cedents import CedentSpec
from guha.task.searches import TwoSetsTask

SECOND_SET = Role("second_set", Use.WITHIN)
FIRST_SET = Role("first_set", Use.WITHIN, covers=True, complement=SECOND_SET.name)
# These take part only in counting one of the two tables. Rules do not store them.
_COMPLEMENT = Role("complement", Use.OUTSIDE)
_OTHER_SET = Role("other_set", Use.KNOWN)


class Sets(Pairing):
    apart = FIRST_SET, SECOND_SET

    def __init__(self, task: TwoSetsTask, catalog: Catalog) -> None:
        written = {
            role: spec for role in self.apart if isinstance(spec := getattr(task, role.key), CedentSpec)
        }
        self.spaces = {role.name: resolve_cedent(spec, catalog, role) for role, spec in written.items()}
        self._has_complement = SECOND_SET not in written
        # Each set's space in the role that it has for the other set's table.
        other_role = _COMPLEMENT if self._has_complement else _OTHER_SET
        self._for_other = {name: replace(space, role=other_role) for name, space in self.spaces.items()}

    def count_rules(self, others: list[CedentSpace]) -> list[int]:
        if self._has_complement:
            return count_rules([*others, *self.spaces.values()])
        return count_rules_with_sets(others, *self.spaces.values())

    def sides(self, matrix: BitMatrix, least_rows: tuple[float, float], runner: Runner) -> tuple[Side, Side]:
        first, *others = (
            list_cedents(matrix, space, max(least, 1), runner).cedents
            for space, least in zip(self.spaces.values(), least_rows, strict=False)
        )
        if self._has_complement:
            families = np.arange(len(first))
            return Side({FIRST_SET.name: first}, families), Side(self._as_other(first), families)
        return self._by_gap_sets(matrix, first, *others)

    def _by_gap_sets(self, matrix: BitMatrix, *sets: Cedents) -> tuple[Side, Side]:
        """On complete cases a set's table also depends on the other set, though only on its gap set.

        So a set is listed once for each gap set of the other side, and a family is a pair of gap sets.
        """
        numbers = [numbered(gap_sets(matrix, each)) for each in sets]
        examples = [np.unique(each, return_index=True)[1] for each in numbers]
        sides = []
        for own, other in ((0, 1), (1, 0)):
            if (size := len(sets[own]) * len(examples[other])) > MOST_LISTED:
                raise LimitError(
                    f"with the other set's gaps, these make more than {MOST_LISTED:,} sets. "
                    "Shorten them, or raise `base`.",
                    at=(sets[own].role.key,),
                )
            entry, partner = np.divmod(np.arange(size), max(len(examples[other]), 1))
            first, second = (numbers[own][entry], partner) if own < other else (partner, numbers[own][entry])
            cedents = {sets[own].role.name: sets[own].take(entry)}
            cedents |= self._as_other(sets[other].take(examples[other][partner]))
            sides.append(Side(cedents, first * len(examples[1]) + second))
        return sides[0], sides[1]

    def differ(self, first: CedentsByRole, second: CedentsByRole, left: Positions, right: Positions) -> Flags:
        if self._has_complement:
            return np.ones(len(left), np.bool_)
        sets = first[FIRST_SET.name], second[SECOND_SET.name]
        one, other = common_labels(*map(_structure, sets, self._numbers))
        differ: Flags = one[left] != other[right]
        return differ

    def split(self, rules: CedentsByRole) -> tuple[CedentsByRole, CedentsByRole]:
        first = (
            rules
            if self._has_complement
            else without(rules, SECOND_SET) | self._as_other(rules[SECOND_SET.name])
        )
        return first, without(rules, FIRST_SET) | self._as_other(rules[FIRST_SET.name])

    def _as_other(self, sets: Cedents) -> dict[str, Cedents]:
        space = self._for_other[sets.role.name]
        return {space.role.name: replace(sets, space=space)}

    @cached_property
    def _numbers(self) -> tuple[Ints, Ints]:
        return common_numbers(self.spaces[FIRST_SET.name], self.spaces[SECOND_SET.name], meaning)


def _structure(cedents: Cedents, numbers: Ints) -> Ints:
    """An item for each literal: its number, with the greatest number in its disjunction."""
    space, ids = cedents.space, cedents.ids
    items, greatest = numbers[ids], numbers[ids]
    for number, part in enumerate(space.parts):
        if part.disjunctive:
            inside = np.array([False, *(literal.part == number for literal in space.literals)])[ids]
            greatest = np.where(inside, (items * inside).max(axis=1, keepdims=True), greatest)
    return items << 32 | greatest
