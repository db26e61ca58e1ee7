"""What all procedures have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from threading import Lock

import numpy as np

from guha.data.catalog import Catalog
from guha.engine.threads import Runner
from guha.errors import LimitError, TaskError
from guha.language.cedent import CedentSpace
from guha.language.size import count_rules
from guha.rules.findings import Findings, Ranking
from guha.rules.table import Rules
from guha.task.schema import Task


class Procedure(ABC):
    """A task fitted to a table. Making one checks the task; `mine` does the work."""

    task: Task
    spaces: Mapping[str, CedentSpace]  # by role, in the order of the result's columns

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        table = catalog.table
        self.rows = table.height if table.weights is None else int(table.weights.sum())
        # Counts take half the memory where they fit in 32 bits.
        self.count_type = np.int32 if self.rows < 2**31 else np.int64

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
    def search(self, runner: Runner) -> Rules:
        """Every true rule."""

    def check(self) -> None:
        if not any(self.sizes):
            raise TaskError(
                "this task allows no rule, since a rule never uses an attribute, or a column, twice. "
                "Give the cedents different attributes, or lower their least lengths.",
                at=(next(iter(self.spaces)),),
            )

    def mine(self, runner: Runner) -> Findings:
        self.check()
        rules = self.search(runner)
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
        )


class Allowance:
    """Counts the rules that all threads keep, and ends the run at the task's limit."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._spent = 0
        self._lock = Lock()

    def spend(self, rules: int) -> None:
        with self._lock:
            self._spent += rules
        if self._spent > self._limit:
            raise LimitError(
                f"more than {self._limit:,} rules are true, so none are given. Tighten the quantifiers, shorten "
                "the cedents, keep the best with `select: {top: 100}`, or raise this limit.",
                at=("limits", "rules"),
            )
