"""The relatives of rules: the simpler and the more general ones with which `select` compares them."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from guha.engine.layout import Floats, Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.numbering import Numbering
from guha.errors import LimitError
from guha.language.cedent import CedentSpace
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import Procedure
from guha.rules.counting import CheckTime, FourFoldCounter, no_time_limit
from guha.rules.table import Column, Rules
from guha.selection.widening import Widening

_RULES_AT_ONCE = 1 << 16
_MOST_RELATIVES = 1 << 21  # beyond a few for each rule
_UNCOUNTED = -np.inf

# Places in an array of entries, and for each a relative's entry. A place may occur more than once.
Relatives = Iterator[tuple[Ints, Ints]]


class TooManyRelativesError(LimitError):
    """The rules have more relatives than a cache holds."""


def clause_numbers(space: CedentSpace) -> Ints:
    """By id. A clause is one conjunct, numbered by its id, or a whole disjunction, numbered below 0."""
    parts = np.array([literal.part for literal in space.literals], np.int64)
    is_disjunction = np.array([part.disjunctive and part.most > 1 for part in space.parts], np.bool_)
    return np.append(0, np.where(is_disjunction[parts], -1 - parts, np.arange(len(parts)) + 1))


class KeyRole:
    """One role's columns in a rule's key, and how its literals relate."""

    def __init__(self, matrix: BitMatrix, space: CedentSpace, columns: slice) -> None:
        self._matrix, self.space, self.columns = matrix, space, columns
        self.clauses = clause_numbers(space)
        self.has_disjunctions = bool((self.clauses < 0).any())

    @cached_property
    def widening(self) -> Widening:
        return Widening(self._matrix, self.space)


class TaskRules:
    """What comparing the rules of a task takes. Threads share one."""

    def __init__(self, procedure: Procedure, check_time: CheckTime = no_time_limit) -> None:
        assert isinstance(procedure, GroupProcedure)
        self.procedure, self.matrix = procedure, procedure.matrix
        self.counter = FourFoldCounter(self.matrix, procedure.spaces.values(), check_time)
        self.sides = {
            name: KeyRole(self.matrix, space, self.counter.columns[name])
            for name, space in procedure.spaces.items()
        }


class RuleCountCache:
    """Numbers a batch of rules and their relatives, and counts each at most once. A number is an *entry*.

    The given rules come first, and a relative is added when asked for. It keeps the gap set of the rule that
    it was made from, so under `missing: complete` the two are counted on the same rows.
    """

    def __init__(self, task: TaskRules, rules: Rules) -> None:
        counter = self._counter = task.counter
        self.sides, self._procedure = task.sides, task.procedure
        self.is_implicational = all(member.implicational for member in task.procedure.criteria.members)
        self._most = 4 * len(rules) + _MOST_RELATIVES * 8 // max(counter.width, 8)
        self._numbering = Numbering(counter.width, 3 * len(rules), list(counter.columns.values()))
        self.own = self._numbering.numbers(counter.keys(rules.cedents))
        self._tables = np.empty((3, 0))  # by entry, as `count_rivals` gives them
        if "confidence" in rules.values:  # these need no counting
            self._make_room()
            self._tables[:, : len(rules)] = rules.counts["a"], rules.counts["b"], rules.values["confidence"]

    def __len__(self) -> int:
        return self._numbering.size

    def keys(self, entries: Ints) -> Ids:
        return self._numbering.keys.take(entries, axis=0)

    def tables(self, entries: Ints) -> Floats:
        """[2, entry]: the cases that support a claim of more, and those for a claim of less."""
        self.means(entries)
        return self._tables[:2].take(entries, axis=1)

    def means(self, entries: Ints) -> Floats:
        self._make_room()
        means: Floats = self._tables[2].take(entries)
        if len(uncounted := (means == _UNCOUNTED).nonzero()[0]):
            new = self.distinct(entries[uncounted])
            self._tables[:, new] = self._procedure.count_rivals(self._counter, self.keys(new))
            means = self._tables[2].take(entries)
        return means

    def lifts(self, entries: Ints) -> Floats:
        return self._procedure.lifts_of_rivals(self._counter, self.keys(entries))

    def on_own_rows(self, entries: Ints) -> Ints:
        """The same rules as they stand by themselves, each with its own gap set."""
        return self._enter(self._counter.keys(self._counter.cedents(self.keys(entries))))

    def distinct(self, entries: Ints) -> Ints:
        seen = np.zeros(len(self), np.bool_)
        seen[entries] = True
        return np.flatnonzero(seen)

    def columns(self, role: str) -> range:
        return range(self.sides[role].columns.start, self.sides[role].columns.stop)

    def without_clause(self, entries: Ints, role: str, column: int) -> tuple[Ints, Ints]:
        """Each rule that has a literal in the column, and the more general one without its clause."""
        side = self.sides[role]
        keys = self.keys(entries)
        places = np.flatnonzero(keys[:, column] != 0)
        if len(places) < len(keys):
            keys = keys.take(places, axis=0)
        if side.has_disjunctions:
            ids = keys[:, side.columns]
            ids[side.clauses[ids] == side.clauses[keys[:, [column]]]] = 0
        keys[:, column] = 0
        return places, self._enter(keys)

    def with_a_clause_fewer(self, entries: Ints, role: str) -> Relatives:
        return (self.without_clause(entries, role, column) for column in self.columns(role))

    def with_a_disjunct_fewer(self, entries: Ints, role: str) -> Relatives:
        """Less general rules. A disjunction keeps one literal at least."""
        side = self.sides[role]
        if not side.has_disjunctions:
            return
        clauses = side.clauses[self.keys(entries)[:, side.columns]]
        for column, clause in zip(self.columns(role), clauses.T, strict=True):
            places = np.flatnonzero((clause < 0) & ((clauses == clause[:, None]).sum(axis=1) > 1))
            yield places, self._edited(entries[places], column, 0)

    def with_a_wider_literal(self, entries: Ints, role: str) -> Relatives:
        if widening := self.sides[role].widening:
            for column in self.columns(role):
                for places, wider in widening.pairs(self.keys(entries)[:, column]):
                    yield places, self._edited(entries[places], column, wider)

    def _make_room(self) -> None:
        if (held := self._tables.shape[1]) < len(self):
            tables = np.empty((3, len(self._numbering.keys)))
            tables[:, :held], tables[2, held:] = self._tables, _UNCOUNTED
            self._tables = tables

    def _edited(self, entries: Ints, column: int, ids: Ints | int) -> Ints:
        keys = self.keys(entries)
        keys[:, column] = ids
        return self._enter(keys)

    def _enter(self, keys: Ids) -> Ints:
        self._counter.check_time()
        if len(self) > self._most:
            raise TooManyRelativesError(
                f"a rule has more than {self._most:,} simpler ones to be compared with. "
                "Shorten the cedents or their coefficients.",
                at=("select", "drop"),
            )
        return self._numbering.numbers(keys)


def in_caches(task: TaskRules, rules: Rules, work: Callable[[RuleCountCache, Ints, Ints], Column]) -> Column:
    """`work(cache, entries, signs)` for all the rules, in as many caches as it takes to bound memory."""
    if len(rules) <= _RULES_AT_ONCE:
        try:
            cache = RuleCountCache(task, rules)
            return work(cache, cache.own, task.procedure.signs(rules))
        except TooManyRelativesError:
            if len(rules) == 1:
                raise
        del cache
    pieces = np.array_split(np.arange(len(rules)), max(2, len(rules) // _RULES_AT_ONCE + 1))
    return np.concatenate([in_caches(task, rules.take(piece), work) for piece in pieces])
