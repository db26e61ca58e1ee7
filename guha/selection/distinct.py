"""Picking findings among given rules."""

import math

import numpy as np

from guha.engine.layout import Floats, Ints
from guha.engine.matrix import BitMatrix
from guha.procedures.grouping import GroupProcedure
from guha.rules.groups import groups_of
from guha.rules.order import Order
from guha.rules.significance import standard_errors
from guha.rules.table import Rules, take_cedents
from guha.selection.explanation import Explanation, chances, clear_log_p

# So many rules are examined: fewer on a long table, where each costs more to count.
_POOL, _POOL_WORDS = (150, 4000), 1 << 20
_RULES_AT_ONCE = 1 << 14  # their arrays stay in the processor's cache
_LEAST_FOR_A_SORT = 4
_FIRST_BATCH = 16
_LEAST_ERRORS = 1.0  # below this, a rule is not worth the exact test
_SAME_ROWS = 0.8  # Jaccard's index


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
    size = int(np.clip(_POOL_WORDS // procedure.matrix.words, *_POOL))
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
        # Each sample, with the ln p that a finding's tests must reach there.
        self._samples = [(Explanation(procedure, procedure.matrix), clear_log_p(procedure))]
        if held_out and procedure.task.confirm:
            self._samples.append((Explanation(procedure, held_out), math.log(procedure.task.confirm.alpha)))
        self._scores = (
            -np.arange(len(rules), dtype=np.float64) if keeps_order else _departures(procedure, rules)
        )
        # On the rows that chose a rule, each of its literals multiplied the chances of a lucky one.
        literals = sum(side.lengths().astype(int) for side in rules.cedents.values() if side.role.covers)
        self._levels = clear_log_p(procedure) - np.maximum(literals - 1, 0) * math.log(chances(procedure))
        if not procedure.matrix.sample:  # under a design a rule's own figures do not give its test
            own = procedure.log_p_within(procedure.sums(rules).as_one_layer(), self._signs)
            self._scores[own > self._levels] = -np.inf  # these need no counting
        self._is_current, self._earns = np.zeros((2, len(rules)), np.bool_)
        # A finding changes only what the rules about the same attributes add.
        outcomes = rules.cedents[procedure.outcome.name]
        keys = procedure.matrix.grammar(outcomes.space).literals["attribute_key"][outcomes.ids]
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
        added = self._samples[0][0].added(self._rules.take(some))
        scores = self._scores[some] if self._keeps_order else added
        self._scores[some], self._is_current[some] = np.where(added >= _LEAST_ERRORS, scores, -np.inf), True

    def _test_literals(self, some: Ints) -> None:
        for explanation, level in self._samples:
            earns = (
                explanation.log_p_of_literals(take_cedents(self._rules.cedents, some), self._signs[some])
                <= level
            )
            self._scores[some[~earns]], some = -np.inf, some[earns]
        self._earns[some] = True

    def _is_new(self, place: int) -> bool:
        rule, sign = take_cedents(self._rules.cedents, np.array([place])), self._signs[[place]]
        levels = [self._levels[place], *(level for _, level in self._samples[1:])]
        return not self._restates(place) and all(
            explanation.log_p_of_adding(rule, sign)[0] <= level
            for (explanation, _), level in zip(self._samples, levels, strict=True)
        )

    def _restates(self, place: int) -> bool:
        """Whether a finding has the same group, or the same attributes with another outcome."""
        if not self._picked:
            return False
        matrix, which = self._samples[0][0].matrix, np.array([place, *self._picked])
        cedents = take_cedents(self._rules.cedents, which)
        rows = groups_of(matrix, cedents).rows
        if (matrix.count(rows[1:] & rows[0]) >= _SAME_ROWS * matrix.count(rows[1:] | rows[0])).any():
            return True
        keys = {
            name: matrix.grammar(side.space).literals["attribute_key"][side.ids]
            for name, side in cedents.items()
        }
        outcomes, named = (
            list(map(set, each)) for each in (keys[self._procedure.outcome.name], np.hstack([*keys.values()]))
        )
        return any(
            theirs != outcomes[0] and named[0] - {-1} == all_theirs - {-1}
            for theirs, all_theirs in zip(outcomes[1:], named[1:], strict=True)
        )

    def _add(self, place: int) -> None:
        self._picked.append(place)
        self._is_current[self._subjects == self._subjects[place]] = False
        for explanation, _ in self._samples:
            explanation.add(take_cedents(self._rules.cedents, np.array([place])))


def _pool(procedure: GroupProcedure, scores: Floats, rules: Rules, size: int) -> Ints:
    """The best rules of each length and outcome, since variants of one rule could fill a list of the best."""
    if len(rules) <= size:
        return np.arange(len(rules))
    outcomes, lengths = rules.cedents[procedure.outcome.name], rules.lengths()
    by_id = procedure.matrix.grammar(outcomes.space).literals["attribute_key"]
    _, subjects = np.unique(by_id[outcomes.shared.max(axis=1)], return_inverse=True)
    # In 16 bits these numbers sort in linear time. It does no harm if some wrap round and merge.
    sorts = subjects.astype(np.uint16).take(outcomes.which) * (lengths.max() + 1) + lengths
    by_sort, sizes = np.argsort(sorts, kind="stable"), np.bincount(sorts)
    members, left = sorted(np.split(by_sort, sizes[sizes > 0].cumsum()[:-1]), key=len), size
    for done, sort in enumerate(members):  # what a small one leaves of its share goes to the larger
        members[done] = _highest(scores, sort, max(left // (len(members) - done), _LEAST_FOR_A_SORT))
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
        sums = procedure.sums(part).as_one_layer()
        departures[start : start + len(part)] = standard_errors(sums) * procedure.signs(part)
    return departures
