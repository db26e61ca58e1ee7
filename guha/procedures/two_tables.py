"""Comparing two tables of any kind: those of two sets of rows, or of the two states of a change."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from guha.engine.layout import Ints
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.threads import Runner
from guha.plugins.tables import Flags, Tables
from guha.procedures.comparing import PairCriteria, numbered
from guha.procedures.pairing import Side, blocks, disjoint, matches
from guha.procedures.procedure import Turn
from guha.procedures.roles import (
    Positions,
    Roles,
    clashing,
    conjunction,
    count,
    count_product,
    footprints,
    product,
    take,
)
from guha.procedures.tabulating import TabulatingProcedure
from guha.procedures.tabulation.kind import Counted, Subjects
from guha.procedures.tabulation.sheets import Sheets, slots_in_a_turn
from guha.rules.findings import Ranking
from guha.rules.table import Rules
from guha.task.schema import PairTask


class _Step(NamedTuple):
    """What one turn covers: some subjects of a group, for a block of sets or states."""

    group: Subjects
    subjects: Roles
    sides: tuple[Side, Side]
    allowed: Flags
    share: float  # of the whole work


class _Places(NamedTuple):
    """For each slot of one sheet: its group, whose tables are paired, and its entry in the block's side."""

    groups: Ints
    entries: Positions


@dataclass(frozen=True)
class _Judge:
    """Makes the true rules of a batch. Each table is judged once, and those that pass are paired."""

    sheets: Sheets
    places: tuple[_Places, _Places]
    allowed: Flags  # [first entry, second entry]
    procedure: "TwoTablesProcedure"

    def __call__(self, batch: Candidates) -> Rules:
        criteria = self.procedure.criteria
        first, second = map(Counted.passing, self.sheets.read(batch), (criteria.first, criteria.second))
        left, right = self._pairs(first, second)
        if len(left):
            left, right = criteria.accepted(first.tables, second.tables, (left, right))
        first, second = first.take(left), second.take(right)
        cedents = self.sheets.node_cedents(batch, first.nodes)
        for sheet, counted in zip(self.sheets.slots, (first, second), strict=True):
            cedents |= take(sheet, counted.slots)
        return self.procedure.rules_of(cedents, first.tables, second.tables)

    def _pairs(self, first: Counted, second: Counted) -> tuple[Positions, Positions]:
        one, other = self.places
        groups = max(one.groups[-1], other.groups[-1]) + 1
        left, right = matches(
            first.nodes.astype(np.int64) * groups + one.groups[first.slots],
            second.nodes.astype(np.int64) * groups + other.groups[second.slots],
        )
        rows, columns = one.entries[first.slots] * self.allowed.shape[1], other.entries[second.slots]
        kept = np.flatnonzero(self.allowed.reshape(-1)[rows[left] + columns[right]])
        return left[kept], right[kept]


class TwoTablesProcedure(TabulatingProcedure):
    task: PairTask
    criteria: PairCriteria
    # The roles that `disjoint` keeps apart.
    apart: ClassVar[tuple[str, str]]

    @abstractmethod
    def _sides(self, least_rows: tuple[float, float], runner: Runner) -> tuple[Side, Side]: ...

    @abstractmethod
    def _differ(self, first: Roles, second: Roles, left: Positions, right: Positions) -> Flags:
        """Whether each pair of sets or states, which are of one family, makes a rule."""

    @abstractmethod
    def _split(self, rules: Roles) -> tuple[Roles, Roles]:
        """The cedents that make the first table of some rules, and those that make the second."""

    @property
    def quantifiers(self) -> tuple[str, ...]:
        return tuple(self.criteria.texts.values())

    @property
    def ranking(self) -> Ranking:
        return self.criteria.ranking(self.kind.usual_measure)

    def turns(self, runner: Runner) -> Iterator[Turn]:
        one, other = self.criteria.first.bounds, self.criteria.second.bounds
        least = max(one.least_a, one.least_rows), max(other.least_a, other.least_rows)
        bounds, contexts = self.kind.walk_bounds(one, other), self._contexts(max(least), runner)
        walked, done = self.spaces[self.kind.walked], 0.0
        for group, subjects, sides, allowed, share in self._plan(least, runner):
            began, done = done, min(done + share, 1)
            (first, one_places), (second, other_places) = (self._sheet(subjects, side) for side in sides)
            if count(first) and count(second):
                sheets = Sheets(self.kind, walked, contexts, group, (first, second))
                judge = _Judge(sheets, (one_places, other_places), allowed, self)
                partners = max(int(np.bincount(places.groups).max()) for places in (one_places, other_places))
                yield Turn(sheets.search(bounds, partners), judge, (began, done))

    def rules_of(self, cedents: Roles, first: Tables, second: Tables) -> Rules:
        counts, totals = (numbered(of(first), of(second)) for of in (self.kind.counts, self.kind.totals))
        return self._assemble(cedents, counts, totals, self.criteria.measures(first, second))

    def _plan(self, least_rows: tuple[float, float], runner: Runner) -> Iterator[_Step]:
        sides = self._sides(least_rows, runner)
        groups = self.kind.subjects(self.matrix, max(least_rows), runner)
        total = sum(count_product(group.factors) * group.width for group in groups)
        for group in groups:
            room = slots_in_a_turn(self.matrix, group)
            for first, second, share in blocks(*sides, room):
                runner.check_time()
                if not (allowed := self._allowed(first, second)).any():
                    continue
                at_once = max(room // sum(allowed.shape), 1)
                for start in range(0, count_product(group.factors), at_once):
                    subjects = product(group.factors, start, start + at_once)
                    work = share * count(subjects) * group.width / total
                    yield _Step(group, subjects, (first, second), allowed, work)

    def _allowed(self, first: Side, second: Side) -> Flags:
        left, right = matches(first.families, second.families)
        differ = self._differ(first.cedents, second.cedents, left, right)
        left, right = left[differ], right[differ]
        if self.task.disjoint:
            ones, others = (
                conjunction(self.matrix, side.cedents, self.apart).sure for side in (first, second)
            )
            left, right = disjoint(ones, others, left, right)
        allowed = np.zeros((len(first.families), len(second.families)), np.bool_)
        allowed[left, right] = True
        return allowed

    def _sheet(self, subjects: Roles, side: Side) -> tuple[Roles, _Places]:
        """A slot for each subject with each entry of a side, unless they clash."""
        subject, entry = np.divmod(np.arange(count(subjects) * len(side.families)), len(side.families))
        slots = take(subjects, subject) | take(side.cedents, entry)
        kept = np.flatnonzero(~clashing(footprints(self.matrix, slots)))
        # Both sides of a block have the same families.
        families, family = np.unique(side.families, return_inverse=True)
        return take(slots, kept), _Places((subject * len(families) + family[entry])[kept], entry[kept])

    def _rules_without_rows(self, cedents: Roles, tables: Tables) -> Rules:
        return self.rules_of(cedents, tables, tables)

    def _recount(self, matrix: BitMatrix, rules: Roles) -> Rules:
        first, second = (self.kind.recount(matrix, side) for side in self._split(rules))
        return self.rules_of(rules, first, second)
