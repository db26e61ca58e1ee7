"""Searching for pairs of tables of any kind: those of two sets of rows, or of the two states of a change."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import isqrt
from typing import ClassVar, NamedTuple

import numpy as np

from guha.data.bits import Positions
from guha.engine.evaluation import truth
from guha.engine.layout import Ints
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.split_search import Splitter
from guha.engine.threads import Runner
from guha.language.roles import CONDITION
from guha.plugins.registry import Registry
from guha.procedures.procedure import SearchPass
from guha.procedures.tabulation.comparing import PairCriteria, side_by_side
from guha.procedures.tabulation.contrasting import ContrastProcedure
from guha.procedures.tabulation.kind import Counted, TableGroup, TableKind
from guha.procedures.tabulation.pairing import Pairing, Side, blocks, disjoint, matches
from guha.procedures.tabulation.slots import count_product, free_of_clashes, product
from guha.procedures.tabulation.target_batch import TargetBatch, slots_in_a_pass
from guha.rules.counting import CheckTime, size_of
from guha.rules.findings import Ranking
from guha.rules.table import CedentsByRole, Columns, Rules, take_cedents
from guha.tables import Flags, Tables
from guha.task.searches import PairTask

# All pairs of one node are judged at once, so these bound the memory that they take.
_PAIRED_CELLS, _MOST_PARTNERS = 1 << 24, 1024


class _Block(NamedTuple):
    """What one search covers: some tables of a group, each for some sets or states."""

    group: TableGroup
    tables: CedentsByRole
    sides: tuple[Side, Side]
    allowed: Flags  # [first entry, second entry]
    share: float  # of the whole work


class _Places(NamedTuple):
    """For each slot of one side: a number shared with the slots that it may pair with, and its entry."""

    groups: Ints
    entries: Positions


class TwoTablesProcedure(ContrastProcedure):
    table: ClassVar[type[Tables]]
    second_against_first: ClassVar[bool] = False  # whether a comparison is second − first, not the reverse

    task: PairTask
    criteria: PairCriteria

    @abstractmethod
    def _tables_and_pairs(self) -> tuple[TableKind, Pairing]: ...

    def _fit(self, registry: Registry) -> None:
        criteria = PairCriteria.of(self.task.quantifiers, registry, self.table, self.rows)
        self.criteria = replace(criteria, second_against_first=self.second_against_first)
        self.kind, self.pairing = self._tables_and_pairs()
        spaces = {**self.kind.spaces, **self.pairing.spaces, **self._resolve(CONDITION)}
        self.spaces = {role.name: spaces[role.name] for role in self.roles if role.name in spaces}

    @cached_property
    def sizes(self) -> list[int]:
        return self.pairing.count_rules(
            [space for name, space in self.spaces.items() if name not in self.pairing.spaces]
        )

    @property
    def ranking(self) -> Ranking:
        return self.criteria.ranking(self.kind.usual_measure)

    def passes(self, runner: Runner) -> Iterator[SearchPass]:
        one, other = self.criteria.first.bounds, self.criteria.second.bounds
        least = max(one.least_a, one.least_rows), max(other.least_a, other.least_rows)
        walk = self.kind.walk(self.matrix, self.spaces[CONDITION.name], max(least), runner)
        splitter, done = Splitter(*walk, self.kind.walk_bounds(one, other), runner), 0.0
        for group, tables, sides, allowed, share in self._blocks(least, runner):
            began, done = done, min(done + share, 1)
            (first, one_places), (second, other_places) = (self._slots(tables, side) for side in sides)
            if size_of(first) and size_of(second):
                targets = TargetBatch(self.kind, walk, group, (first, second))
                judge = _PairJudge(targets, (one_places, other_places), allowed, self)
                partners = max(int(np.bincount(places.groups).max()) for places in (one_places, other_places))
                yield SearchPass(targets.split_search(splitter, partners), judge, (began, done))

    def no_rules(self) -> Rules:
        return self.rules_of(self._no_cedents(), *[self._as_weighted(self.kind.no_tables())] * 2)

    def rules_of(self, cedents: CedentsByRole, first: Tables, second: Tables) -> Rules:
        counts, totals = (side_by_side(of(first), of(second)) for of in (self.kind.counts, self.kind.totals))
        return self._rules(cedents, counts, totals, self.criteria.measures(first, second))

    def _cell_rows(self, matrix: BitMatrix, cedents: CedentsByRole) -> Columns:
        return side_by_side(*(self.kind.rows(matrix, side) for side in self.pairing.split(cedents)))

    def _recount(self, matrix: BitMatrix, cedents: CedentsByRole, check_time: CheckTime) -> Rules:
        first, second = (self.kind.recount(matrix, side) for side in self.pairing.split(cedents))
        return self.rules_of(cedents, first, second)

    def _blocks(self, least_rows: tuple[float, float], runner: Runner) -> Iterator[_Block]:
        sides = self.pairing.sides(self.matrix, least_rows, runner)
        groups = self.kind.groups(self.matrix, max(least_rows), runner)
        total = sum(count_product(group.factors) * group.width for group in groups)
        for group in groups:
            room = slots_in_a_pass(self.matrix, group)
            most = min(isqrt(_PAIRED_CELLS // group.cells), _MOST_PARTNERS)
            for first, second, share in blocks(*sides, room, most):
                runner.check_time()
                if not (allowed := self._allowed(first, second)).any():
                    continue
                at_once = max(room // sum(allowed.shape), 1)
                for start in range(0, count_product(group.factors), at_once):
                    tables = product(group.factors, start, start + at_once)
                    work = share * size_of(tables) * group.width / total
                    yield _Block(group, tables, (first, second), allowed, work)

    def _allowed(self, first: Side, second: Side) -> Flags:
        left, right = matches(first.families, second.families)
        differ = self.pairing.differ(first.cedents, second.cedents, left, right)
        left, right = left[differ], right[differ]
        if self.task.disjoint:
            ones, others = (
                truth(self.matrix, side.cedents[role.name]).sure
                for side, role in zip((first, second), self.pairing.apart, strict=True)
            )
            left, right = disjoint(ones, others, left, right)
        allowed = np.zeros((len(first.families), len(second.families)), np.bool_)
        allowed[left, right] = True
        return allowed

    def _slots(self, tables: CedentsByRole, side: Side) -> tuple[CedentsByRole, _Places]:
        """A slot for each of the tables with each entry of a side, unless they clash."""
        table, entry = np.divmod(np.arange(size_of(tables) * len(side.families)), len(side.families))
        slots = take_cedents(tables, table) | take_cedents(side.cedents, entry)
        kept = free_of_clashes(self.matrix, slots)
        # Both sides of a block have the same families.
        families, family = np.unique(side.families, return_inverse=True)
        return take_cedents(slots, kept), _Places((table * len(families) + family[entry])[kept], entry[kept])


@dataclass(frozen=True)
class _PairJudge:
    """Makes the true rules of a batch. Each table is judged once, and those that pass are paired."""

    targets: TargetBatch
    places: tuple[_Places, _Places]
    allowed: Flags  # [first entry, second entry]
    procedure: TwoTablesProcedure

    def __call__(self, batch: Candidates) -> Rules:
        criteria = self.procedure.criteria
        first, second = map(Counted.passing, self.targets.read(batch), (criteria.first, criteria.second))
        left, right = self._pairs(first, second)
        if len(left):
            left, right = criteria.accepted(first.tables, second.tables, (left, right))
        first, second = first.take(left), second.take(right)
        cedents = self.targets.walk.cedents(batch, first.nodes)
        for slots, counted in zip(self.targets.slots, (first, second), strict=True):
            cedents |= take_cedents(slots, counted.slots)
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
