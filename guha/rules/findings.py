"""Everything that a run found, in the form that files and reports are made from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.rules.order import Order
from guha.rules.table import Rules
from guha.task.schema import Task

LEAD_SIZE = 10


class Ranking(NamedTuple):
    """The column by which one rule is better than another."""

    column: str
    higher_is_better: bool = True

    def scores(self, rules: Rules) -> NDArray[np.float64]:
        """Higher is better, and an undefined value is worst."""
        values = {**rules.counts, **rules.values}[self.column].astype(np.float64)
        return np.where(np.isnan(values), -np.inf, values if self.higher_is_better else -values)

    def best(self, rules: Rules, count: int) -> NDArray[np.intp]:
        """The positions of the best rules, best first."""
        return Order(self, next(iter(rules.counts), "")).best(rules, count)


class Analysis(Protocol):
    """A statistical model's output. Its text is raw: whoever shows it escapes it."""

    @property
    def title(self) -> str: ...

    @property
    def notes(self) -> Sequence[str]: ...

    @property
    def tables(self) -> Mapping[str, pl.DataFrame]: ...

    @property
    def figures(self) -> Mapping[str, Any]: ...  # matplotlib figures, drawn when first asked for


class Lead(NamedTuple):
    """The few rules to show first."""

    rules: NDArray[np.intp]
    chosen: str  # how, in words that follow "the 10 rules"

    def followed_by_best(self, ranking: Ranking, rules: Rules, count: int) -> NDArray[np.intp]:
        """These rules, then the best of the confirmed ones, then the best of all: `count` at most."""
        pieces = [self.rules, ranking.best(rules, count)]
        if "confirmed" in rules.values:
            confirmed = np.flatnonzero(rules.values["confirmed"])
            pieces.insert(1, confirmed[ranking.best(rules.take(confirmed), count)])
        return np.fromiter(dict.fromkeys(np.concatenate(pieces).tolist()), np.intp)[:count]

    def settled(self, ranking: Ranking, rules: Rules, count: int) -> "Lead":
        """A `choose_lead` for when the table is gone, which keeps to this choice as far as it goes."""
        if count <= max(LEAD_SIZE, len(self.rules)):
            return Lead(self.rules[:count], self.chosen)
        chosen = f"{self.chosen}, then those with the best {ranking.column}"
        return Lead(self.followed_by_best(ranking, rules, count), chosen)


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
    notices: tuple[str, ...] = ()  # about how the table and the task were read
    remarks: tuple[str, ...] = ()  # about what the rules mean: how they were selected and tested
    analyses: Mapping[str, Analysis] = field(default_factory=dict)  # "discriminant", "regression"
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
    def ignores_unknown(self) -> bool:
        return getattr(self.task, "missing", None) == "ignore"

    def lead(self, count: int = LEAD_SIZE) -> Lead:
        if count not in self._leads:  # the terminal and each file ask for the same one
            self._leads[count] = self._choose(count)
        return self._leads[count]

    @cached_property
    def why_nothing(self) -> tuple[str, ...]:
        return tuple(self.explain_nothing()) if self.explain_nothing and not len(self.rules) else ()

    def __getstate__(self) -> dict[str, Any]:
        """A pickle keeps what was learnt from the table, and not the table."""
        return vars(self) | {
            "choose_lead": partial(self.lead().settled, self.ranking),
            "explain_nothing": partial(tuple, self.why_nothing),
        }

    def _choose(self, count: int) -> Lead:
        if not len(self.rules):
            return Lead(np.empty(0, np.intp), "")
        if self.choose_lead:
            return self.choose_lead(self.rules, count)
        return Lead(self.ranking.best(self.rules, count), f"with the best {self.ranking.column}")
