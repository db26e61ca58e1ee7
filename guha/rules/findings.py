"""Everything that a run found, in the form that files and reports are made from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.plugins.criterion import BoundMeasure
from guha.rules.order import Order
from guha.rules.table import Rules
from guha.task.common import Task
from guha.task.confirm import Confirm

LEAD_SIZE = 10
# Lists of these lengths are chosen with the table at hand, and stored. Any other is cut from them.
LEAD_SIZES = LEAD_SIZE, 100

# For each of the first rules of a list, other antecedents that cover nearly its rows.
Twins = tuple[tuple[str, ...], ...]


class Ranking(NamedTuple):
    """The column by which one rule is better than another."""

    column: str
    higher_is_better: bool = True
    absolute: bool = False  # whether only a value's size counts

    @classmethod
    def by(cls, column: str, measure: BoundMeasure) -> "Ranking":
        return cls(column, measure.higher_is_better, measure.absolute)

    @property
    def name(self) -> str:
        return f"absolute {self.column}" if self.absolute else self.column

    def scores(self, rules: Rules) -> NDArray[np.float64]:
        """Higher is better, and an undefined value is worst."""
        values = {**rules.counts, **rules.values}[self.column].astype(np.float64)
        values = abs(values) if self.absolute else values
        return np.where(np.isnan(values), -np.inf, values if self.higher_is_better else -values)

    def best(self, rules: Rules, count: int) -> NDArray[np.intp]:
        """The positions of the best rules, best first."""
        return Order(self, next(iter(rules.counts), "")).best(rules, count)


class Analysis(Protocol):
    """A statistical model's output, which rich can print. All but `text_tables` is raw text."""

    @property
    def title(self) -> str: ...

    @property
    def answer(self) -> Sequence[str]: ...

    @property
    def wording(self) -> Mapping[str, str]: ...  # how `text_tables` shows the names of terms

    @property
    def notes(self) -> Sequence[str]: ...

    @property
    def tables(self) -> Mapping[str, pl.DataFrame]: ...

    @property
    def titles(self) -> Mapping[str, str]: ...  # of its variables

    @property
    def text_tables(self) -> Sequence[object]: ...  # each gives its own HTML
    @property
    def figures(self) -> Mapping[str, Any]: ...  # matplotlib figures, drawn when first asked for


class Lead(NamedTuple):
    """The few rules to show first."""

    rules: NDArray[np.intp]
    chosen: str  # how, in words that follow "the 10 rules"
    twins: Twins = ()

    def followed_by_best(self, ranking: Ranking, rules: Rules, count: int) -> NDArray[np.intp]:
        """These rules, then the best of the confirmed ones, then the best of all: `count` at most."""
        pieces = [self.rules, ranking.best(rules, count)]
        if "confirmed" in rules.values:
            confirmed = np.flatnonzero(rules.values["confirmed"])
            pieces.insert(1, confirmed[ranking.best(rules.take(confirmed), count)])
        return np.fromiter(dict.fromkeys(np.concatenate(pieces).tolist()), np.intp)[:count]

    def extended(self, ranking: Ranking, rules: Rules, count: int) -> "Lead":
        chosen = f"{self.chosen}, then those with the best {ranking.name}"
        return Lead(self.followed_by_best(ranking, rules, count), chosen, self.twins)


def stored_lead(leads: Mapping[int, Lead], _rules: Rules, size: int) -> Lead:
    """With its first argument given, a `choose_lead` for when the table is gone."""
    return leads[size]


@dataclass(frozen=True, eq=False)
class Findings:
    task: Task
    table: str  # its name
    rows: int  # the cases that the search saw
    quantifiers: tuple[str, ...]  # as text, with their parameters
    rules: Rules
    ranking: Ranking
    searched: int  # the rules that the task allows
    verified: int  # tables that the engine counted, a measure of its work
    unit: str = "row"  # what the counts count: "case" where a row of the table may stand for several
    notices: tuple[str, ...] = ()  # about how the table and the task were read
    remarks: tuple[str, ...] = ()  # about what the rules mean: how they were selected and tested
    analyses: Mapping[str, Analysis] = field(default_factory=dict)  # by procedure
    details: Mapping[str, Any] = field(default_factory=dict)  # for the procedure's view; JSON-able
    # These need the table, and take time that only a reader should have to spend.
    choose_lead: Callable[[Rules, int], Lead] | None = None
    explain_nothing: Callable[[], Sequence[str]] | None = None  # why there are no rules
    _leads: dict[int, Lead] = field(default_factory=dict, init=False, repr=False)

    @property
    def is_statistical(self) -> bool:
        """Whether the task fitted a model, and searched for no rules."""
        return not self.rules.cedents

    @property
    def missing(self) -> str:
        return getattr(self.task, "missing", "complete")

    @property
    def confirm(self) -> Confirm:
        """The settings of the test, or the defaults if there was none."""
        return getattr(self.task, "confirm", None) or Confirm()

    def remarking(self, *remarks: str) -> "Findings":
        return replace(self, remarks=(*self.remarks, *remarks))

    def lead(self, count: int | None = None) -> Lead:
        """The first rules to show. A stored copy of these findings gives the same ones."""
        if count is None:  # a task that asks for more findings is shown them all
            count = max(getattr(getattr(self.task, "select", None), "findings", None) or 0, LEAD_SIZE)
        size = next((size for size in LEAD_SIZES if count <= size), LEAD_SIZES[-1])
        if size not in self._leads:  # the terminal and each file ask for the same one
            self._leads[size] = self._choose(size)
        lead = self._leads[size]
        return (
            lead._replace(rules=lead.rules[:count], twins=lead.twins[:count])
            if count <= size
            else lead.extended(self.ranking, self.rules, count)
        )

    @cached_property
    def why_nothing(self) -> tuple[str, ...]:
        return tuple(self.explain_nothing()) if self.explain_nothing and not len(self.rules) else ()

    def __getstate__(self) -> dict[str, Any]:
        """A pickle keeps what was learnt from the table, and not the table."""
        return vars(self) | {
            "choose_lead": partial(stored_lead, {size: self.lead(size) for size in LEAD_SIZES}),
            "explain_nothing": partial(tuple, self.why_nothing),
        }

    def _choose(self, count: int) -> Lead:
        if not len(self.rules):
            return Lead(np.empty(0, np.intp), "")
        if self.choose_lead:
            return self.choose_lead(self.rules, count)
        return Lead(self.ranking.best(self.rules, count), f"with the best {self.ranking.name}")
