"""One rule of a result."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.bits import unpack
from guha.errors import TaskError, suggest
from guha.language.cedent import Cedents
from guha.predicates.expressions import PolarsLanguage
from guha.predicates.logic import Translator
from guha.predicates.sql import SqlLanguage
from guha.report.text import plain
from guha.report.views import view_of
from guha.report.views.view import Reading
from guha.rules.coverage import coverage, covering_roles, table_like
from guha.rules.findings import Findings
from guha.rules.literals import RuleLiteral, literals_of
from guha.rules.table import Rules
from guha.task.data import DataSpec

if TYPE_CHECKING:
    from bitarray import bitarray


class Rule:
    """One rule. Its columns are attributes, as in `rule.lift`, and items, as in `rule["lift"]`."""

    # The usual columns, for editors and type checkers. Which of them a rule has depends on its procedure.
    antecedent: str
    succedent: str
    condition: str
    target: str
    a: int
    b: int
    c: int
    d: int
    n: int
    weighted_a: float
    weighted_b: float
    weighted_c: float
    weighted_d: float
    weighted_n: float
    confidence: float
    lift: float
    mean: float
    rest_mean: float
    overall_mean: float
    odds_ratio: float
    p_adjusted: float
    confirmed: bool
    status: str
    antecedent_items: list[str]
    succedent_items: list[str]

    def __init__(self, findings: Findings, reading: Reading) -> None:
        self._findings, self._reading = findings, reading

    @property
    def sentence(self) -> str:
        """What the rule says, in plain English."""
        return view_of(self._findings).sentence(self._reading)

    @property
    def attributes(self) -> list[str]:
        return self._reading.attributes

    @property
    def literals(self) -> list[RuleLiteral]:
        """The rule's parts as data, in the order of its text."""
        return literals_of(self._alone)

    def to_dict(self) -> dict[str, Any]:
        """The rule's columns by name.

        >>> rule = guha.run("configs/vote.yaml").best()[0]
        >>> rule.to_dict()["succedent"]
        'vote(Dole)'
        """
        return dict(self._reading.cells)

    def rows(self, table: Any, *roles: str) -> NDArray[np.bool_]:
        """For each row of a frame or file, whether the antecedent and the condition surely hold.

        Name roles to ask about those cedents instead. Values are put into the categories that were mined.

        >>> rule = guha.run("configs/vote.yaml").best()[0]
        >>> voters = pl.read_csv("configs/election.csv")
        >>> voters.filter(rule.rows(voters))["own_views"].unique().to_list()
        ['conservative']
        """
        findings, roles = self._findings, self._roles(roles)
        rows = table_like(findings, table)
        (holds,) = coverage(self._alone, rows, roles, findings.missing)
        return unpack(holds.sure.view(np.uint64), rows.height)

    def bits(self, table: Any, *roles: str) -> "bitarray":
        """The same as `rows`, with a bit for each row.

        >>> rule = guha.run("configs/vote.yaml").best()[0]
        >>> rule.bits("configs/election.csv").count() == rule.a + rule.b
        True
        """
        from bitarray import bitarray

        bits = bitarray(endian="little")
        bits.pack(self.rows(table, *roles).tobytes())
        return bits

    def to_polars(self, *roles: str) -> pl.Expr:
        """An expression that is true in the same rows as `rows`, and false in the others.

        >>> rule = guha.run("configs/vote.yaml").best()[0]
        >>> pl.read_csv("configs/election.csv").filter(rule.to_polars()).height == rule.a + rule.b
        True
        """
        translator = Translator(PolarsLanguage(self._data), self._data, self._findings.missing)
        return translator.condition(self._cedents(roles)).fill_null(False).alias(str(self))

    def to_sql(self, *roles: str) -> str:
        """A condition for `WHERE` that picks the same rows as `rows`, in SQLite and PostgreSQL.

        For baskets it goes after `GROUP BY` the basket and `HAVING`.

        >>> [rule] = guha.evaluate("configs/election.csv", "age(30..44) -> vote(Dole)")
        >>> print(rule.to_sql())
        "age" >= 30 AND "age" <= 44
        """
        translator = Translator(SqlLanguage(), self._data, self._findings.missing)
        return translator.condition(self._cedents(roles)).enclosed()

    @cached_property
    def _alone(self) -> Rules:
        return self._reading.rules.take(np.array([self._reading.position]))

    @property
    def _data(self) -> DataSpec:
        return self._findings.task.data or DataSpec()

    def _roles(self, asked: tuple[str, ...]) -> tuple[str, ...]:
        rules = self._reading.rules
        for role in asked:
            if role not in rules.cedents:
                raise TaskError(f"This rule has no {role!r}. {suggest(str(role), rules.cedents)}")
        return asked or tuple(covering_roles(rules))

    def _cedents(self, roles: tuple[str, ...]) -> list[Cedents]:
        return [self._alone.cedents[role] for role in self._roles(roles)]

    def __getitem__(self, column: str) -> Any:
        return self._reading.cells[column]

    def __getattr__(self, column: str) -> Any:
        if column.startswith("_"):
            raise AttributeError(column)
        if column not in self._reading.cells:
            raise AttributeError(f"A rule has no {column!r}. {suggest(column, self._reading.cells)}")
        return self[column]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._reading.cells]

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, Rule) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return plain(view_of(self._findings).formula(self._reading))

    def __repr__(self) -> str:
        return f"<Rule {self}>"


def gathered(rules: list[Rule]) -> Findings:
    """The findings of one result, with only these of its rules."""
    first = rules[0]._findings
    spaces = [each.space for each in first.rules.cedents.values()]
    if any([each.space for each in rule._findings.rules.cedents.values()] != spaces for rule in rules):
        raise TaskError("These rules come from different results. Evaluate them apart, or as `str(rule)`.")
    return replace(first, rules=Rules.join([rule._alone for rule in rules]), choose_lead=None)
