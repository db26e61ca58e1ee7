"""Why a search found no rules: which quantifier removed the candidates, and the nearest miss."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock

from guha.engine.threads import Runner
from guha.errors import LimitError, PluginError, TaskError
from guha.guidance.waiving import Hurdle, hurdles_of, waive
from guha.procedures.comparing import Member
from guha.procedures.procedure import Procedure
from guha.report.text import counted, number
from guha.report.views import view_of
from guha.report.views.view import Reading
from guha.rules.findings import Ranking
from guha.rules.table import Rules

SECONDS = 3.0

_LOOSEN = "Loosen the quantifiers, or allow more attributes, longer cedents or wider coefficients."
_DROPPED = "Some rules are true, but `select.drop` drops them all. Remove it to see them."


def explain_nothing(procedure: Procedure, runner: Runner, seconds: float = SECONDS) -> Sequence[str]:
    """Sentences for the reader of an empty result. They come from further searches, `seconds` long in all."""
    return list(_Inquiry(procedure, runner.threads, seconds).sentences())


@dataclass
class _Tally:
    """How many rules a search found, and the best of each batch that could be the best of all."""

    ranking: Ranking | None
    nothing: Rules  # what the search holds of each batch
    count: int = 0
    is_complete: bool = False
    _leaders: list[Rules] = field(default_factory=list)
    _score: float = -math.inf
    _lock: Lock = field(default_factory=Lock)

    def keep(self, rules: Rules) -> Rules:
        leader = rules.take(self.ranking.best(rules, 1)) if self.ranking and len(rules) else None
        with self._lock:
            self.count += len(rules)
            if self.ranking and leader and (score := float(self.ranking.scores(leader)[0])) >= self._score:
                self._leaders = [*self._leaders, leader] if score == self._score else [leader]
                self._score = score
        return self.nothing

    def best(self) -> Rules | None:
        if not self.ranking or self._score == -math.inf:
            return None
        # Batches end wherever the threads' work was cut, so a tie must not go to the first one seen.
        leaders = Rules.join(sorted(self._leaders, key=_literal_ids))
        return leaders.take(self.ranking.best(leaders, 1))


def _literal_ids(rule: Rules) -> list[list[int]]:
    return [sorted(cedents.ids[0].tolist()) for cedents in rule.cedents.values()]


class _Inquiry:
    def __init__(self, procedure: Procedure, threads: int, seconds: float) -> None:
        self._procedure, self._threads = procedure, threads
        self._hurdles = hurdles_of(procedure)
        self._end = time.monotonic() + seconds
        self._turn = seconds / (len(self._hurdles) + 1)
        self._ran_out = False

    def sentences(self) -> Iterator[str]:
        select = self._procedure.task.select
        if select and select.drop and self._search({}).count:
            yield _DROPPED
            return
        sentences = [line for hurdle in self._hurdles for line in self._as_last_obstacle(hurdle)]
        if not sentences and len(self._hurdles) > 1:
            sentences = [line for hurdle in self._hurdles for line in self._as_sole_obstacle(hurdle)]
        if sentences:
            yield from sentences
        elif self._ran_out:
            yield f"A short search for near misses found none. {_LOOSEN}"
        else:
            yield f"Removing any one quantifier would still leave no rule. {_LOOSEN}"

    def _as_last_obstacle(self, hurdle: Hurdle) -> Iterator[str]:
        tally = self._nearest(hurdle, [])
        if tally.count:
            rules = ("" if tally.is_complete else "at least ") + counted(tally.count, "rule")
            others = " that the other quantifiers accept" if len(self._hurdles) > 1 else ""
            yield f"{hurdle.text} rejects {rules}{others}."
            yield from self._nearest_miss(tally)

    def _as_sole_obstacle(self, hurdle: Hurdle) -> Iterator[str]:
        others = [other for other in self._hurdles if other is not hurdle]
        alone = self._search({other.member: 0 for other in others})
        if alone.is_complete and not alone.count:
            yield f"{hurdle.text} by itself rejects every rule."
            yield from self._nearest_miss(self._nearest(hurdle, others))

    def _nearest(self, hurdle: Hurdle, also_waived: Sequence[Hurdle]) -> _Tally:
        """The rules that pass without these quantifiers. Those just short of a base are found first."""
        floors: dict[Member, float] = {other.member: 0 for other in also_waived}
        floor, nearer = hurdle.least_size / 2, None
        while floor > 1 and nearer is None:
            tally = self._search(floors | {hurdle.member: floor}, hurdle.ranking)
            if tally.count or not tally.is_complete:
                nearer, tally.is_complete = tally, False
            floor /= 4
        whole = self._search(floors | {hurdle.member: 0}, hurdle.ranking)
        return whole if whole.is_complete or not (nearer and nearer.count) else nearer

    def _search(self, floors: Mapping[Member, float], ranking: Ranking | None = None) -> _Tally:
        tally = _Tally(ranking, self._procedure.no_rules())
        runner = Runner(self._threads, min(self._turn, self._end - time.monotonic()))
        try:
            runner.check_time()
            for turn in waive(self._procedure, floors).turns(runner):
                runner.run(turn.search, turn.judge, keep=tally.keep)
            tally.is_complete = True
        # A quantifier may fail on tables that another one usually keeps from it.
        except (LimitError, PluginError, TaskError):
            self._ran_out = True
        return tally

    def _nearest_miss(self, tally: _Tally) -> Iterator[str]:
        if tally.ranking and (rule := tally.best()):
            reading = next(Reading.each(rule))
            formula = view_of(self._procedure.findings(rule, Runner())).formula(reading)
            value = reading.cells[tally.ranking.column]
            shown = f"{value:,.0f}" if float(value).is_integer() else number(value, 4)
            among = "" if tally.is_complete else " found in a short search"
            yield f"The nearest miss{among} has {tally.ranking.column} = {shown}: {formula}"
