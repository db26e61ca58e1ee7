"""The tables and charts that a view makes of a rule. All their text is raw: whoever shows it escapes it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from guha.report.text import Style


class Shown(NamedTuple):
    """A column in a list of rules."""

    heading: str
    value: pl.Expr  # over `Rules.to_polars`
    style: Style
    meaning: str = ""  # for a reader who is new to GUHA
    lay_heading: str = ""  # for a page, where `heading` is a term of art

    @property
    def title(self) -> str:
        return self.lay_heading or self.heading


class Clause(NamedTuple):
    """One cedent of a rule in words, after a linking word such as "when"."""

    role: str
    link: str | pl.Expr  # an expression where it depends on the rule's counts
    if_empty: str = ""  # without this, an empty cedent is not shown


class CountTable(NamedTuple):
    """A table of counts. The page adds the totals."""

    title: str
    corner: str  # the heading of the row labels
    rows: Sequence[str]
    columns: Sequence[str]
    counts: Sequence[Sequence[int]]
    # A heat map also shows each cell's share of its row, and last those of the totals.
    shares: Sequence[Sequence[float]] = ()
    heat: Sequence[Sequence[float]] = ()  # from 0 to 1
    marked: tuple[int, int] | None = None
    legend: str = ""


class Bars(NamedTuple):
    """A group of bars for each label, and a bar in it for each series. All begin at 0."""

    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]  # NaN where undefined
    reference: str = ""  # the series or label that the others are compared with, which is drawn in grey
    style: Style = "share"
    note: str = ""


class Scale(NamedTuple):
    """The kind of effect by which findings are compared."""

    name: str
    meaning: str
    method: str  # of its interval; empty if it has none
    neutral: float | None  # the value that means no effect
    logarithmic: bool = False
    style: Style = "number"
    adjustment: str = ""  # ends the sentence on how the adjusted effect is found


class Estimate(NamedTuple):
    """Each is None where it is undefined."""

    value: float | None
    low: float | None
    high: float | None


class Groups(NamedTuple):
    """The rows that a rule compares, and its outcome, in words."""

    group: str
    outcome: str
    others: str = ""  # unless they are all the rest
    among: str = ""


class Comparison(NamedTuple):
    """A row of the findings table."""

    groups: Groups
    size: int
    total: int
    in_group: str
    in_others: str
    effect: Estimate
    adjusted: Estimate | None = None
