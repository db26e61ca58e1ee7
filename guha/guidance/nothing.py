"""Why a search found no rules: which quantifier removed the candidates, and the nearest miss."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

from guha.engine.threads import Runner
from guha.errors import LimitError, PluginError, TaskError
from guha.plugins.criterion import Comparison
from guha.procedures.procedure import Member, Procedure
from guha.report import summary
from guha.report.text import counted, listed, number
from guha.report.views import view_of
from guha.report.views.view import Reading, View
from guha.rules.findings import Ranking
from guha.rules.table import Rules

SECONDS = 3.0

_LOOSEN = "Loosen the quantifiers, or allow more attributes, longer cedents or wider coefficients."
_NO_FINDING = (
    "No group that the quantifiers accept differs from the other rows by more than chance would give."
)
_DROPPED = "Some rules are true, but `select.drop` drops them all. Remove it to see them."


def explain_nothing(procedure: Procedure, threads: int, seconds: float = SECONDS) -> Sequence[str]:
    """Sentences for the reader of an empty result. They come from further searches, `seconds` long in all."""
    return list(_Explanation(procedure, threads, seconds).sentences())


class Constraint(NamedTuple):
    """One of a task's quantifiers."""

    member: Member
    text: str
    ranking: Ranking | None  # by its measure, if it has one

    @property
    def least_size(self) -> float:
        """The rows that it asks for, if its measure counts them."""
        member = self.member
        if isinstance(member, Comparison) or not member.measure or member.measure.name not in ("a", "n"):
            return 0
        return max(member.bounds.least_a, member.bounds.least_rows)


def _constraints_of(procedure: Procedure) -> list[Constraint]:
    criteria, columns = procedure.criteria, procedure.no_rules().values
    constraints = []
    for member, text in criteria.texts.items():
        ranking = None
        if column := criteria.columns.get(member):
            # Under `secured` and `optimistic`, the verdict goes by another value than the plain one.
            judged = f"{procedure.task.missing}_{column}"
            ranking = Ranking.by(judged if judged in columns else column, member.measure)
            if isinstance(member, Comparison):
                ranking = Ranking(column, member.at_least > -math.inf)
        constraints.append(Constraint(member, text, ranking))
    return constraints


@dataclass
class _NearMisses:
    """How many rules a search found, and the best of each batch that could be the best of all."""

    ranking: Ranking | None
    nothing: Rules  # an empty table, which `keep` gives back so that the search holds no rules
    count: int = 0
    is_complete: bool = False
    _ties: list[Rules] = field(default_factory=list)
    _score: float = -math.inf
    _lock: Lock = field(default_factory=Lock)

    def keep(self, rules: Rules) -> Rules:
        best = rules.take(self.ranking.best(rules, 1)) if self.ranking and len(rules) else None
        with self._lock:
            self.count += len(rules)
            if self.ranking and best and (score := float(self.ranking.scores(best)[0])) >= self._score:
                self._ties = [*self._ties, best] if score == self._score else [best]
                self._score = score
        return self.nothing

    def best(self) -> Rules | None:
        if not self.ranking or self._score == -math.inf:
            return None
        # Batches end wherever the threads' work was cut, so a tie must not go to the first one seen.
        ties = Rules.join(sorted(self._ties, key=_literal_ids))
        return ties.take(self.ranking.best(ties, 1))


def _literal_ids(rule: Rules) -> list[list[int]]:
    return [sorted(cedents.ids[0].tolist()) for cedents in rule.cedents.values()]


class _Explanation:
    def __init__(self, procedure: Procedure, threads: int, seconds: float) -> None:
        self._procedure, self._threads = procedure, threads
        self._constraints = _constraints_of(procedure)
        self._end = time.monotonic() + seconds
        self._seconds_each = seconds / (len(self._constraints) + 1)
        self._ran_out = False

    def sentences(self) -> Iterator[str]:
        select = self._procedure.task.select
        if select and select.findings:
            yield _NO_FINDING
            return
        if select and select.drop and self._search({}).count:
            yield _DROPPED
            return
        sentences = [line for each in self._constraints for line in self._rules_that_only_it_rejects(each)]
        if not sentences and len(self._constraints) > 1:
            sentences = [line for each in self._constraints for line in self._whether_it_rejects_all(each)]
        if sentences:
            yield from sentences
        elif self._ran_out:
            yield f"A short search for near misses found none. {_LOOSEN}"
        else:
            yield f"Removing any one quantifier would still leave no rule. {_LOOSEN}"

    def _rules_that_only_it_rejects(self, constraint: Constraint) -> Iterator[str]:
        misses = self._nearest(constraint, [])
        if misses.count:
            rules = ("" if misses.is_complete else "at least ") + counted(misses.count, "rule")
            others = " that the other quantifiers accept" if len(self._constraints) > 1 else ""
            yield f"{constraint.text} rejects {rules}{others}."
            yield from self._nearest_miss(misses)

    def _whether_it_rejects_all(self, constraint: Constraint) -> Iterator[str]:
        others = [other for other in self._constraints if other is not constraint]
        alone = self._search({other.member: 0 for other in others})
        if alone.is_complete and not alone.count:
            yield f"{constraint.text} by itself rejects every rule."
            yield from self._nearest_miss(self._nearest(constraint, others))

    def _nearest(self, constraint: Constraint, also_waived: Sequence[Constraint]) -> _NearMisses:
        """The rules that pass without these quantifiers. Those just short of a base are found first."""
        floors: dict[Member, float] = {other.member: 0 for other in also_waived}
        floor, nearer = constraint.least_size / 2, None
        while floor > 1 and nearer is None:
            misses = self._search(floors | {constraint.member: floor}, constraint.ranking)
            if misses.count or not misses.is_complete:
                nearer, misses.is_complete = misses, False
            floor /= 4
        whole = self._search(floors | {constraint.member: 0}, constraint.ranking)
        return whole if whole.is_complete or not (nearer and nearer.count) else nearer

    def _search(self, floors: Mapping[Member, float], ranking: Ranking | None = None) -> _NearMisses:
        misses = _NearMisses(ranking, self._procedure.no_rules())
        runner = Runner(self._threads, min(self._seconds_each, self._end - time.monotonic()))
        try:
            runner.check_time()
            for each in self._procedure.waived(floors).passes(runner):
                runner.run(each.search, each.judge, misses.keep)
            misses.is_complete = True
        # A quantifier may fail on tables that another one usually keeps from it.
        except (LimitError, PluginError, TaskError):
            self._ran_out = True
        return misses

    def _nearest_miss(self, misses: _NearMisses) -> Iterator[str]:
        if misses.ranking and (rule := misses.best()):
            reading = next(Reading.each(rule))
            view = view_of(self._procedure.findings(rule))
            value = reading.cells[misses.ranking.column]
            shown = f"{value:,.0f}" if float(value).is_integer() else number(value, 4)
            among = "" if misses.is_complete else " found in a short search"
            basis = f", on {_sizes(view, rule)}" if view.is_weighted else ""
            formula = view.formula(reading)
            yield f"The nearest miss{among} has {misses.ranking.column} = {shown}{basis}: {formula}"


def _sizes(view: View, rule: Rules) -> str:
    """The rows of the rule's group, or of each of its two."""
    [sizes] = summary.listed_values(rule, [shown for shown in view.columns() if shown.style == "count"])
    return listed([*(f"{size:,}" for size in sizes[:-1]), counted(sizes[-1], view.unit)])
