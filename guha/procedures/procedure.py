"""What all procedures have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from guha.data.attribute import Attribute
from guha.data.catalog import Catalog
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates, Search
from guha.engine.threads import Runner
from guha.errors import TaskError
from guha.language.cedent import CedentSpace
from guha.language.size import count_rules
from guha.procedures.keeper import Keeper
from guha.rules.findings import Findings, Ranking
from guha.rules.table import Rules
from guha.task.schema import FourFoldTask, TabulatingTask


class Turn(NamedTuple):
    search: Search
    judge: Callable[[Candidates], Rules]  # makes the true rules of a batch
    stage: tuple[float, float]  # its stretch of the task's progress


# Gives the part of a batch that is to be held. Several threads call it at once.
Sieve = Callable[[Turn, Rules], Rules]


class Measured(Protocol):
    @property
    def columns(self) -> Mapping[Any, str]:
        """The result column of each quantifier that has a measure."""


class Procedure(ABC):
    """A task fitted to a table. Making one checks the task; `mine` does the work."""

    task: FourFoldTask | TabulatingTask
    criteria: Measured
    spaces: Mapping[str, CedentSpace]  # by role, in the order of the result's columns

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        table = catalog.table
        self.rows = table.height if table.weights is None else int(table.weights.sum())
        # Counts take half the memory where they fit in 32 bits.
        self.count_type = np.int32 if self.rows < 2**31 else np.int64

    @property
    def attributes(self) -> list[Attribute]:
        return [attribute for space in self.spaces.values() for attribute in space.attributes]

    @cached_property
    def matrix(self) -> BitMatrix:
        table, ignore = self.catalog.table, self.task.missing == "ignore"
        return BitMatrix(
            self.attributes, self.catalog.strings, table.height, table.weights, ignore_unknown=ignore
        )

    @cached_property
    def sizes(self) -> list[int]:
        """How many rules the task allows, by the length of their first cedent."""
        return count_rules(list(self.spaces.values()))

    @property
    @abstractmethod
    def quantifiers(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def ranking(self) -> Ranking: ...

    @abstractmethod
    def turns(self, runner: Runner) -> Iterator[Turn]:
        """The searches that together find every true rule."""

    @abstractmethod
    def no_rules(self) -> Rules:
        """An empty table with the usual columns."""

    @property
    def details(self) -> Mapping[str, Any]:
        """What a view of the rules needs besides them, in a form that JSON can hold."""
        return {}

    def search(self, runner: Runner, sieve: Sieve = lambda _, rules: rules) -> Rules:
        """The true rules that pass the sieve, in the order of the walk."""
        keeper, pieces = Keeper(self.task.limits.rules), [self.no_rules()]

        def keep(turn: Turn, rules: Rules) -> Rules:
            return keeper.keep(sieve(turn, rules)) or pieces[0]

        for turn in self.turns(runner):
            pieces += filter(len, runner.run(turn.search, turn.judge, turn.stage, partial(keep, turn)))
        return Rules.join(pieces)

    def check(self) -> None:
        if not any(self.sizes):
            raise TaskError(
                "this task allows no rule, since a rule never uses an attribute, or a column, twice. "
                "Give the cedents different attributes, or lower their least lengths.",
                at=(next(iter(self.spaces)),),
            )

    def mine(self, runner: Runner) -> Findings:
        self.check()
        return self.findings(self.search(runner), runner)

    def findings(self, rules: Rules, runner: Runner) -> Findings:
        return Findings(
            task=self.task,
            table=self.catalog.table.name,
            rows=self.rows,
            quantifiers=self.quantifiers,
            rules=rules,
            ranking=self.ranking,
            searched=sum(self.sizes),
            verified=runner.verified,
            notices=tuple(self.catalog.notices),
            details=self.details,
        )
