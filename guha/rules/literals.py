"""The literals of a rule as plain data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

import polars as pl

from guha.data.attribute import Attribute
from guha.data.bins import Bins, Cut
from guha.data.cells import BOOLEANS, parse_number
from guha.data.dates import DateParts
from guha.data.rounding import EPOCH, Unit
from guha.data.values import Values
from guha.language.cedent import Cedents, Literal, in_declared_order
from guha.language.formatting import format_literal, runs_of
from guha.language.roles import Use
from guha.rules.table import Rules

Limit = float | datetime | timedelta
Value = str | float | bool


@dataclass(frozen=True)
class Interval:
    """An end is None where the interval is unbounded."""

    low: Limit | None
    high: Limit | None
    includes_low: bool
    includes_high: bool


@dataclass(frozen=True)
class RuleLiteral:
    """A cell satisfies it by being one of `values` or in one of `intervals`, unless it is `negated`."""

    text: str
    role: str
    clause: int  # within a role, literals with one number are joined by "or", and the clauses by "and"
    attribute: str
    column: str
    negated: bool
    labels: tuple[str, ...]  # of the categories
    values: tuple[Value, ...]
    intervals: tuple[Interval, ...]
    unknown: bool  # it is `x(unknown)`
    date_part: str | None  # `values` are then the numbers of years, months and so on

    def __str__(self) -> str:
        return self.text


def literals_of(rule: Rules) -> list[RuleLiteral]:
    """Those of the first rule. The axes of a histogram or a cross-table are no literals."""
    return [
        RuleLiteral(
            text=format_literal(literal),
            role=role,
            clause=number,
            attribute=literal.attribute.name,
            column=literal.attribute.column,
            negated=literal.negated,
            labels=()
            if literal.is_unknown
            else tuple(literal.attribute.labels[at] for at in literal.categories),
            values=values_in(literal.attribute, literal.categories),
            intervals=intervals_in(literal),
            unknown=literal.is_unknown,
            date_part=literal.attribute.date_part,
        )
        for role, cedents in rule.cedents.items()
        if cedents.role.use is not Use.AXIS
        for number, clause in enumerate(clauses_of(cedents))
        for literal in clause
    ]


def clauses_of(cedents: Cedents) -> Iterator[list[Literal]]:
    """The first cedent as a conjunction of disjunctions."""
    space = cedents.space
    literals = [space.literals[number - 1] for number in sorted(cedents.ids[0].tolist()) if number]
    for part, group in groupby(literals, key=lambda literal: literal.part):
        members = list(group)
        yield from [members] if space.parts[part].disjunctive else ([each] for each in members)


def values_in(attribute: Attribute, chosen: Sequence[int]) -> tuple[Value, ...]:
    categories, chosen = attribute.categories, [at for at in chosen if at < attribute.scale_size]
    if isinstance(categories, DateParts):
        return tuple(categories.values[at] for at in chosen)
    if isinstance(categories, Bins):
        return ()
    return tuple(_typed(text, categories) for at in chosen for text in categories.members[at])


def _typed(text: str, categories: Values) -> Value:
    if categories.numeric and text in BOOLEANS:
        return text == "true"
    if not categories.numeric or (number := parse_number(text)) != number:
        return text
    return int(text) if text.isdecimal() else _plain(number)


def _plain(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def intervals_in(literal: Literal) -> tuple[Interval, ...]:
    bins = literal.attribute.categories
    if not isinstance(bins, Bins):
        return ()
    ends = [None, *bins.cuts, None]
    runs = (run for run in runs_of(literal) if run[1] < literal.attribute.scale_size)
    return tuple(_interval(ends[first], ends[last + 1], bins.unit) for first, last in runs)


def _interval(lower: Cut | None, upper: Cut | None, unit: Unit) -> Interval:
    low, high = (_limit(cut[0], unit) if cut else None for cut in (lower, upper))
    return Interval(low, high, bool(lower and not lower[1]), bool(upper and upper[1]))


def _limit(number: float, unit: Unit) -> Limit:
    if unit == "number":
        return _plain(number)
    return EPOCH + timedelta(seconds=number) if unit == "date" else timedelta(seconds=number)


def item_lists(rules: Rules) -> list[pl.Series]:
    """For rules about baskets: a column for each cedent, with the list of its items."""
    lists = []
    for role, cedents in rules.cedents.items():
        if cedents.role.use is not Use.AXIS:
            names = ["¬" * each.negated + each.attribute.name for each in cedents.space.literals]
            by_id = pl.Series([None, *names], dtype=pl.String)
            ids = in_declared_order(cedents.ids)
            items = by_id.gather(ids.ravel()).reshape(ids.shape).arr.to_list().list.drop_nulls()
            lists.append(items.rename(f"{role}_items"))
    return lists
