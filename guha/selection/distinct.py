"""Picking findings among given rules."""

import math

import numpy as np

from guha.engine.layout import NOTHING, Floats, Ints
from guha.engine.listing import attribute_keys_of
from guha.engine.matrix import BitMatrix
from guha.procedures.grouping import GroupProcedure
from guha.rules.groups import groups_of
from guha.rules.order import Order
from guha.rules.significance import standard_errors
from guha.rules.table import Rules, take_cedents
from guha.selection.explanation import Explanation, chances, clear_log_p, literal_counts

# The rules to examine hold about `_POOL_WORDS` in all, so a long table has fewer of them.
_POOL_LIMITS, _POOL_WORDS = (150, 4000), 1 << 20
_RULES_AT_ONCE = 1 << 14  # their arrays stay in the processor's cache
_LEAST_OF_A_SORT = 4  # a sort is the rules with one length and outcome
_FIRST_BATCH = 16
_LEAST_ERRORS = 1.0  # below this, a rule is not worth the exact test
_SAME_ROWS = 0.8  # two groups that share this much of their union count as one


def follows_measure(procedure: GroupProcedure) -> bool:
    """Whether the task says which rules are the better: by `select.by`, or by a measure of its own."""
    select, column = procedure.task.select, procedure.ranking.column
    owners = [member.quantifier for member, name in procedure.criteria.columns.items() if name == column]
    return bool(select and select.by) or any(not each.is_built_in for each in owners)


def pick_findings(
    procedure: GroupProcedure,
    rules: Rules,
    count: int,
    order: Order | None,
    held_out: BitMatrix | None = None,
) -> Ints:
    """Positions in `rules`: each time the finding that adds the most, or else the first in the order."""
    size = int(np.clip(_POOL_WORDS // procedure.matrix.words, *_POOL_LIMITS))
    pool = _pool(
        procedure, order.ranking.scores(rules) if order else _departures(procedure, rules), rules, size
    )
    pooled = rules.take(pool)
    ranks = (
        order.best(pooled, len(pool))
        if order
        else np.lexsort((pooled.lengths(), -_departures(procedure, pooled)))
    )
    picker = _Picker(procedure, pooled.take(ranks), keeps_order=order is not None, held_out=held_out)
    return pool[ranks][picker.pick(count)]


class _Picker:
    """What a rule adds seldom grows with more findings, so only the leaders are counted again each time."""

    def __init__(
        self, procedure: GroupProcedure, rules: Rules, keeps_order: bool, held_out: BitMatrix | None
    ) -> None:
        self._procedure, self._rules, self._keeps_order = procedure, rules, keeps_order
        self._signs = procedure.signs(rules)
        # The search rows and any held-out ones, with the ln p that a finding's tests must reach there.
        self._parts = [(Explanation(procedure, procedure.matrix), clear_log_p(procedure))]
        if held_out and procedure.task.confirm:
            self._parts.append((Explanation(procedure, held_out), math.log(procedure.task.confirm.alpha)))
        self._scores = (
            -np.arange(len(rules), dtype=np.float64) if keeps_order else _departures(procedure, rules)
        )
        # Each further literal multiplied the rules that the search could try, so it lowers the level.
        self._levels = clear_log_p(procedure) - (literal_counts(rules.cedents) - 1) * math.log(
            chances(procedure)
        )
        if not procedure.matrix.sample:  # under a design a rule's own figures do not give its test
            own = procedure.log_p_within(procedure.sums(rules), self._signs)
            self._scores[own > self._levels] = -np.inf  # these need no counting
        self._is_current, self._earns = np.zeros((2, len(rules)), np.bool_)
        # A finding changes only what the rules about the same attributes add.
        keys = attribute_keys_of(procedure.matrix, rules.cedents[procedure.outcome.name])
        self._subjects = np.unique(np.sort(keys, axis=1), axis=0, return_inverse=True)[1]
        self._picked: list[int] = []

    def pick(self, count: int) -> Ints:
        batch = _FIRST_BATCH
        while len(self._picked) < count and len(left := np.flatnonzero(self._scores > -np.inf)):
            leaders = left[np.argsort(-self._scores[left], kind="stable")[:batch]]
            if not self._is_current[leaders[0]]:
                self._count_again(leaders[~self._is_current[leaders]])
            elif not self._earns[leaders[0]]:
                self._test_literals(leaders[self._is_current[leaders] & ~self._earns[leaders]])
            else:
                self._scores[leaders[0]] = -np.inf
                if self._is_new(int(leaders[0])):
                    self._add(int(leaders[0]))
                    batch = _FIRST_BATCH
                continue
            batch += batch // 2
        return np.array(self._picked, np.int64)

    def _count_again(self, some: Ints) -> None:
        added = self._parts[0][0].added(self._rules.take(some))
        scores = self._scores[some] if self._keeps_order else added
        self._scores[some], self._is_current[some] = np.where(added >= _LEAST_ERRORS, scores, -np.inf), True

    def _test_literals(self, some: Ints) -> None:
        for explanation, level in self._parts:
            earns = (
                explanation.log_p_of_literals(take_cedents(self._rules.cedents, some), self._signs[some])
                <= level
            )
            self._scores[some[~earns]], some = -np.inf, some[earns]
        self._earns[some] = True

    def _is_new(self, place: int) -> bool:
        rule, sign = take_cedents(self._rules.cedents, np.array([place])), self._signs[[place]]
        levels = [self._levels[place], *(level for _, level in self._parts[1:])]
        return not self._restates(place) and all(
            explanation.log_p_of_adding(rule, sign)[0] <= level
            for (explanation, _), level in zip(self._parts, levels, strict=True)
        )

    def _restates(self, place: int) -> bool:
        """Whether a finding has the same group, or the same attributes with another outcome."""
        if not self._picked:
            return False
        matrix, which = self._parts[0][0].matrix, np.array([place, *self._picked])
        cedents = take_cedents(self._rules.cedents, which)
        rows = groups_of(matrix, cedents).rows
        if (matrix.count(rows[1:] & rows[0]) >= _SAME_ROWS * matrix.count(rows[1:] | rows[0])).any():
            return True
        outcomes, named = (
            list(map(set, attribute_keys_of(matrix, *sides)))
            for sides in ([cedents[self._procedure.outcome.name]], cedents.values())
        )
        return any(
            theirs != outcomes[0] and named[0] - {NOTHING} == all_theirs - {NOTHING}
            for theirs, all_theirs in zip(outcomes[1:], named[1:], strict=True)
        )

    def _add(self, place: int) -> None:
        self._picked.append(place)
        self._is_current[self._subjects == self._subjects[place]] = False
        for explanation, _ in self._parts:
            explanation.add(take_cedents(self._rules.cedents, np.array([place])))


def _pool(procedure: GroupProcedure, scores: Floats, rules: Rules, size: int) -> Ints:
    """The best rules of each length and outcome, since variants of one rule could fill a list of the best."""
    if len(rules) <= size:
        return np.arange(len(rules))
    outcomes, lengths = rules.cedents[procedure.outcome.name], rules.lengths()
    by_id = procedure.matrix.grammar(outcomes.space).literals["attribute_key"]
    _, subjects = np.unique(by_id[outcomes.shared.max(axis=1)], return_inverse=True)
    # NumPy orders numbers of 16 bits in linear time. It does no harm if some wrap round and merge.
    sorts = subjects.astype(np.uint16).take(outcomes.which) * (lengths.max() + 1) + lengths
    by_sort, sizes = np.argsort(sorts, kind="stable"), np.bincount(sorts)
    members, left = sorted(np.split(by_sort, sizes[sizes > 0].cumsum()[:-1]), key=len), size
    for done, sort in enumerate(members):  # what a small one leaves of its share goes to the larger
        members[done] = _highest(scores, sort, max(left // (len(members) - done), _LEAST_OF_A_SORT))
        left -= len(members[done])
    return _highest(scores, np.concatenate(members), size)


def _highest(scores: Floats, among: Ints, count: int) -> Ints:
    if len(among) <= count:
        return among
    scores = scores.take(among)
    floor = np.sort(scores)[-count]
    return np.append(among[scores > floor], among[scores == floor])[:count]


def _departures(procedure: GroupProcedure, rules: Rules) -> Floats:
    """How many standard errors each rule's group lies from the rest, in the direction that it claims."""
    departures = np.empty(len(rules))
    for start in range(0, len(rules), _RULES_AT_ONCE):
        part = rules.take(np.arange(start, min(start + _RULES_AT_ONCE, len(rules))))
        sums = procedure.sums(part)
        departures[start : start + len(part)] = standard_errors(sums) * procedure.signs(part)
    return departures
