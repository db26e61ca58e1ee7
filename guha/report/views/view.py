"""What a view says of one kind of rule. All its text is raw: whoever shows it escapes it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from guha.language.formatting import describe
from guha.report.text import Style, listed
from guha.rules.findings import Findings
from guha.rules.table import Rules

Cells = Mapping[str, Any]
HELD_OUT = "holdout_"  # begins the names of the columns that concern the held-out cases


class Reading(NamedTuple):
    """One rule, as a view reads it."""

    cells: Cells  # its row of `Rules.to_polars`
    rules: Rules
    position: int

    @classmethod
    def each(cls, rules: Rules) -> Iterator["Reading"]:
        rows = rules.to_polars().iter_rows(named=True)
        return (cls(cells, rules, position) for position, cells in enumerate(rows))

    @property
    def held_out(self) -> Cells | None:
        """The cells with the held-out figures in place of those of the search, if there are any."""
        tested = {
            name.removeprefix(HELD_OUT): cell
            for name, cell in self.cells.items()
            if name.startswith(HELD_OUT)
        }
        return {**self.cells, **tested} if tested else None

    def ids(self, role: str) -> list[int]:
        """The literal ids of one cedent, in declared order."""
        cedents = self.rules.cedents[role]
        ids = cedents.shared[cedents.which[self.position]]
        return sorted(ids[np.flatnonzero(ids)].tolist())

    def words(self, role: str) -> str:
        """One cedent in plain English. The empty one is ""."""
        return describe(self.rules.cedents[role].space, self.ids(role))

    def lists_items(self, role: str) -> bool:
        """Whether a cedent names only items of baskets, so that its words are nouns."""
        literals = self.rules.cedents[role].space.literals
        return all(literals[number - 1].attribute.is_item for number in self.ids(role))

    def conjuncts(self, role: str) -> list[str]:
        """The same words, split at each "and"."""
        space = self.rules.cedents[role].space
        groups: dict[tuple[int, int], list[int]] = {}
        for number in self.ids(role):
            part = space.literals[number - 1].part
            groups.setdefault((part, 0 if space.parts[part].disjunctive else number), []).append(number)
        return [describe(space, ids) for ids in groups.values()]

    @property
    def attributes(self) -> list[str]:
        literals = (
            cedents.space.literals[number - 1]
            for role, cedents in self.rules.cedents.items()
            for number in self.ids(role)
        )
        return list(dict.fromkeys(literal.attribute.name for literal in literals))


class Shown(NamedTuple):
    """A column in a list of rules."""

    heading: str
    value: pl.Expr  # over `Rules.to_polars`
    style: Style
    meaning: str = ""  # for a reader who is new to GUHA


class CountTable(NamedTuple):
    """A table of counts. The page adds the totals."""

    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    counts: Sequence[Sequence[int]]
    shaded: bool = False  # a heat map


class Bars(NamedTuple):
    """Shares from 0 to 1: a group of bars for each label, and a bar in it for each series."""

    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]  # NaN where undefined
    reference: str = ""  # the series, or else the label, that the others are compared with; drawn in grey


class View(ABC):
    def __init__(self, findings: Findings) -> None:
        self.findings, self.unit = findings, findings.unit

    @abstractmethod
    def question(self) -> str:
        """What the task asked, in plain words: the report's title."""

    @abstractmethod
    def columns(self) -> Sequence[Shown]:
        """Two to four, of which the first counts rows.

        The measure that ranks the rules is added to them, and then the outcome of confirmation. The overview
        plots the last measure against the rows.
        """

    @abstractmethod
    def formula(self, rule: Reading) -> str:
        """The rule in GUHA's notation."""

    @abstractmethod
    def clauses(self, rule: Reading) -> Mapping[str, str | list[str]]:
        """The rule in words, without numbers: {"when": "age is 30 to 45", ...}. Empty ones are not shown.

        A list, such as `rule.conjuncts(role)`, gets a line for each item, joined by "and".
        """

    @abstractmethod
    def says(self, rule: Reading, cells: Cells) -> str:
        """What some counts of the rule say, as association and never as cause. It begins in lower case.

        The rule's own cells choose what to speak of, and `cells` give the figures.
        """

    def sentence(self, rule: Reading) -> str:
        """Held-out figures go first, since those of the search are optimistic."""
        if not (held_out := rule.held_out):
            text = self.says(rule, rule.cells)
        elif all(held_out.get(size, 1) for size in ("n", "n1", "n2")):
            text = f"in the held-out {self.unit}s, {self.says(rule, held_out)}"
        else:
            text = (
                f"no held-out {self.unit} matches. In the search {self.unit}s, {self.says(rule, rule.cells)}"
            )
        if gapped := self.with_gaps(rule):
            text += f" Only {self.unit}s with a value for {gapped} are counted."
        return text[0].upper() + text[1:]

    def with_gaps(self, rule: Reading) -> str:
        """The rule's attributes whose gaps keep rows out of its table under `missing: complete`."""
        gaps = self.findings.details.get("gaps", ())
        return listed([name for name in rule.attributes if name in gaps])

    @abstractmethod
    def grids(self, rule: Reading) -> Sequence[CountTable]: ...

    def charts(self, rule: Reading) -> Sequence[Bars]:
        return ()

    def subject(self, role: str) -> str:
        """The attributes that may stand in a role, in a few words."""
        names = [attribute.caption for attribute in self.findings.rules.cedents[role].space.attributes]
        return " or ".join(names) if 0 < len(names) <= 3 else f"any of {len(names):,} attributes"
