"""What every kind of table tells the procedures that make it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np

from guha.engine.layout import DELETE, Ids, Ints
from guha.engine.listing import Listed
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.threads import Runner
from guha.language.cedent import CedentSpace
from guha.plugins.bounds import Bounds
from guha.plugins.criteria import Criteria
from guha.plugins.tables import Floats, Tables
from guha.procedures.roles import ANSWERED, COMPLEMENT, Positions, Roles

# The roles that say in which rows a table is made.
WITHIN = ("condition", "first_set", "second_set", COMPLEMENT, ANSWERED)


class Subjects(NamedTuple):
    """What tables of one shape are about: each way to take one cedent of every factor."""

    factors: Roles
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


class TableKind(ABC):
    """One cedent of a rule is walked. The others make *slots*, each of which is a table at every node."""

    table: ClassVar[type[Tables]]
    walked: ClassVar[str]
    usual_measure: ClassVar[str]  # ranks the rules if no quantifier does
    mode: ClassVar[int] = DELETE

    def __init__(self, spaces: dict[str, CedentSpace]) -> None:
        self.spaces = spaces  # by role, without the sets and the condition

    @abstractmethod
    def subjects(self, matrix: BitMatrix, least_rows: float, runner: Runner) -> list[Subjects]: ...

    @abstractmethod
    def walk_bounds(self, *tables: Bounds) -> Bounds:
        """What the engine may ask of every target, given the bounds of each of a rule's tables."""

    @abstractmethod
    def strings(self, matrix: BitMatrix, slots: Roles) -> tuple[Ints, Ints | None]:
        """For the targets of each slot in turn, the rows that count, and those to leave out."""

    @abstractmethod
    def read(self, batch: Candidates, slots: Roles, contexts: Listed) -> Counted: ...

    @abstractmethod
    def recount(self, matrix: BitMatrix, rules: Roles) -> Tables:
        """The tables of a few given rules that are `alike`."""

    @abstractmethod
    def alike(self, rules: Roles) -> list[Positions]:
        """The rules in groups whose tables can stand in one batch."""

    @abstractmethod
    def samples(self) -> Iterator[Tables]:
        """One table of each sort that the quantifiers will meet."""

    @abstractmethod
    def counts(self, tables: Tables) -> dict[str, Floats]:
        """The result's columns of counts."""

    def totals(self, tables: Tables) -> dict[str, Floats]:
        """Whole numbers that stand among the measures, whatever the quantifiers."""
        return {}
