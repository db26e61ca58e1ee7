"""What every kind of table tells the procedures that make it."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np

from guha.bounds import Bounds
from guha.data.bits import Positions
from guha.engine.layout import DELETE, Ids, Ints
from guha.engine.listing import Listed, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.threads import Runner
from guha.language.cedent import Cedents, CedentSpace
from guha.language.roles import CONDITION, Role
from guha.plugins.criteria import Criteria
from guha.rules.table import CedentsByRole, take_cedents
from guha.tables import Floats, Tables


class TableGroup(NamedTuple):
    """Tables of one shape: there is one for each way to take a cedent of every factor."""

    factors: CedentsByRole
    cells: int  # in a table
    width: int  # the engine's targets for a table


class Counted(NamedTuple):
    """The tables of a batch, ascending by node and then by slot."""

    nodes: Ids
    slots: Ids
    tables: Tables

    def take(self, which: Positions) -> "Counted":
        return Counted(self.nodes[which], self.slots[which], self.tables.take(which))

    def passing(self, criteria: Criteria) -> "Counted":
        """Those that the quantifiers accept. They never see a table without rows."""
        has_rows = self.tables.n > 0
        filled = self if has_rows.all() else self.take(np.flatnonzero(has_rows))
        return filled.take(np.flatnonzero(criteria.verdict(filled.tables))) if len(filled.nodes) else filled


class Walk(NamedTuple):
    """What a search ranges over. A node is one of the cedents in one of the contexts."""

    space: CedentSpace
    contexts: Listed

    def cedents(self, batch: Candidates, nodes: Ids) -> dict[str, Cedents]:
        """The condition and the walked cedent of some nodes, given in ascending order."""
        is_new = np.diff(nodes, prepend=-1) != 0
        walked = Cedents(self.space, batch.cedents[nodes[is_new]], is_new.cumsum(dtype=np.int32) - 1)
        return {CONDITION.name: self.contexts.at(batch.contexts[nodes]), self.space.role.name: walked}


class TableKind(ABC):
    """One cedent of a rule is walked. The others make slots, each of which is a table at every node."""

    table: ClassVar[type[Tables]]
    walked: ClassVar[Role]
    usual_measure: ClassVar[str]  # ranks the rules if no quantifier does
    mode: ClassVar[int] = DELETE
    needs_c_and_d: ClassVar[bool] = True  # of the engine's four-fold tables

    def __init__(self, spaces: dict[str, CedentSpace]) -> None:
        self.spaces = spaces  # by role, without the sets and the condition

    def walk(self, matrix: BitMatrix, condition: CedentSpace, least_rows: float, runner: Runner) -> Walk:
        """A condition that is not itself walked gives the contexts."""
        if self.walked is CONDITION:
            return Walk(condition, list_cedents(matrix, CedentSpace(CONDITION), 1, runner))
        return Walk(
            self.spaces[self.walked.name], list_cedents(matrix, condition, max(least_rows, 1), runner)
        )

    @abstractmethod
    def groups(self, matrix: BitMatrix, least_rows: float, runner: Runner) -> list[TableGroup]: ...

    @abstractmethod
    def walk_bounds(self, *tables: Bounds) -> Bounds:
        """What the engine may ask of every target, given the bounds of each of a rule's tables."""

    @abstractmethod
    def target_rows(self, matrix: BitMatrix, slots: CedentsByRole) -> tuple[Ints, Ints | None]:
        """For the targets of each slot in turn, the rows in which they are true, and those to leave out."""

    def read(self, batch: Candidates, slots: CedentsByRole, walk: Walk) -> Counted:
        """The walk counts respondents, so under sampling weights its tables have yet to be weighed."""
        counted, matrix = self._read(batch, slots, walk), walk.contexts.matrix
        if not (matrix.weights and len(counted.nodes)):
            return counted
        cedents = take_cedents(slots, counted.slots) | walk.cedents(batch, counted.nodes)
        return counted._replace(tables=self.weighted(matrix, cedents, counted.tables))

    @abstractmethod
    def _read(self, batch: Candidates, slots: CedentsByRole, walk: Walk) -> Counted: ...

    @abstractmethod
    def batches(self, matrix: BitMatrix, cedents: CedentsByRole) -> list[Positions]:
        """Given rules in groups whose tables can be counted, and held, together."""

    @abstractmethod
    def recount(self, matrix: BitMatrix, cedents: CedentsByRole) -> Tables:
        """The tables of one such group."""

    @abstractmethod
    def weighted(self, matrix: BitMatrix, cedents: CedentsByRole, counts: Any) -> Tables:
        """The same under sampling weights, where their respondents are known."""

    @abstractmethod
    def rows(self, matrix: BitMatrix, cedents: CedentsByRole) -> dict[str, Ints]:
        """The bit strings of the counts that a test takes, for one such group."""

    @abstractmethod
    def no_tables(self) -> Tables: ...

    @abstractmethod
    def counts(self, tables: Tables) -> dict[str, Floats]:
        """The result's columns of counts."""

    def totals(self, tables: Tables) -> dict[str, Floats]:
        """Numbers of cases that stand among the measures, whatever the quantifiers."""
        return {}
