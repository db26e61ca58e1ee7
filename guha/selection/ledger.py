"""A batch of 4ft rules and their relatives, each numbered, and counted at most once."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from guha.engine.layout import Floats, Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.numbering import Numbering
from guha.engine.tallying import tally
from guha.errors import LimitError
from guha.language.cedent import CedentSpace
from guha.plugins.tables import FourFold
from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.procedure import Procedure
from guha.rules.table import Column, Rules
from guha.selection.widening import Widening

# In the order of a key's columns.
ROLES = ("antecedent", "condition", "succedent")

_RULES_AT_ONCE = 1 << 16
_MOST_RELATIVES = 1 << 21  # beyond a few for each rule
_UNCOUNTED = -1.0
_WORDS_AT_ONCE = 1 << 27  # counted between two looks at the clock

# Places in an array of entries, and for each a relative's entry. A place may occur more than once.
Relatives = Iterator[tuple[Ints, Ints]]


class CrowdedError(LimitError):
    """The rules have more relatives than a ledger holds."""


def clause_numbers(space: CedentSpace) -> Ints:
    """By id. A clause is one conjunct, numbered by its id, or a whole disjunction, numbered below 0."""
    parts = np.array([literal.part for literal in space.literals], np.int64)
    is_disjunction = np.array([part.disjunctive and part.most > 1 for part in space.parts], np.bool_)
    return np.append(0, np.where(is_disjunction[parts], -1 - parts, np.arange(len(parts)) + 1))


def numbered(rows: Column) -> Ints:
    """For each row of small integers, a number that only equal rows share."""
    return Numbering(rows.shape[1], len(rows)).numbers(np.ascontiguousarray(rows, np.int32))


class Side:
    """One role's columns in a key, and how its literals relate."""

    def __init__(self, matrix: BitMatrix, space: CedentSpace, start: int) -> None:
        self._matrix, self.space = matrix, space
        self.columns = slice(start, start + max(space.most, 1))
        self.clauses = clause_numbers(space)
        self.has_disjunctions = bool((self.clauses < 0).any())

    @cached_property
    def widening(self) -> Widening:
        return Widening(self._matrix, self.space)


class Keys:
    """A task's rules as rows of literal ids. Threads share one."""

    def __init__(self, procedure: Procedure, check_time: Callable[[], None] = lambda: None) -> None:
        assert isinstance(procedure, FourFoldProcedure)
        self.matrix, self.criteria, self.check_time = procedure.matrix, procedure.criteria, check_time
        self.sides: dict[str, Side] = {}
        self.width = 0
        for role in ROLES:
            self.sides[role] = Side(self.matrix, procedure.spaces[role], self.width)
            self.width = self.sides[role].columns.stop

    def of(self, rules: Rules) -> Ids:
        cedents = (rules.cedents[role] for role in ROLES)
        return np.hstack([side.shared.take(side.which, axis=0) for side in cedents], dtype=np.int32)

    def signs(self, rules: Rules) -> Ints:
        """+1 for a rule that claims more of its succedent than usual, −1 for one that claims less."""
        return self.criteria.signs(FourFold(*(rules.counts[cell] for cell in "abcd"))).astype(np.int64)

    def tally(self, keys: Ids, within: Ints | None = None, cells: int = 2) -> Floats:
        spaces = [side.space for side in self.sides.values()]
        step, tables = _WORDS_AT_ONCE // (self.matrix.strings.shape[1] * self.width) + 1, []
        for start in range(0, max(len(keys), 1), step):
            self.check_time()
            tables.append(tally(self.matrix, spaces, keys[start : start + step], within, cells))
        return np.hstack(tables)


class Ledger:
    """An entry is a rule's number. The given rules come first, and any relative is added when asked for."""

    def __init__(self, keys: Keys, rules: Rules) -> None:
        self._keys, self.sides = keys, keys.sides
        self.is_implicational = all(member.implicational for member in keys.criteria.members)
        self._most = 4 * len(rules) + _MOST_RELATIVES * 8 // max(keys.width, 8)
        self._numbering = Numbering(
            keys.width, 3 * len(rules), [side.columns for side in self.sides.values()]
        )
        self.own = self._numbering.numbers(keys.of(rules))
        self._tables = np.empty((3, 0))  # by entry: a, b and confidence
        self._note(slice(len(rules)), rules.counts["a"], rules.counts["b"])

    def __len__(self) -> int:
        return self._numbering.size

    def keys(self, entries: Ints) -> Ids:
        return self._numbering.keys.take(entries, axis=0)

    def tables(self, entries: Ints) -> Floats:
        """[cell, entry]: a and b."""
        self.confidences(entries)
        return self._tables[:2].take(entries, axis=1)

    def confidences(self, entries: Ints) -> Floats:
        self._make_room()
        confidences: Floats = self._tables[2].take(entries)
        if len(uncounted := (confidences == _UNCOUNTED).nonzero()[0]):
            new = self.distinct(entries[uncounted])
            self._note(new, *self._keys.tally(self.keys(new)))
            confidences = self._tables[2].take(entries)
        return confidences

    def lifts(self, entries: Ints) -> Floats:
        return FourFold(*self._keys.tally(self.keys(entries), cells=4)).lift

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

    def _note(self, entries: Ints | slice, a: Column, b: Column) -> None:
        self._make_room()
        with np.errstate(invalid="ignore"):
            for row, values in zip(self._tables, (a, b, a / (a + b)), strict=True):
                row[entries] = values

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
        self._keys.check_time()
        if len(self) > self._most:
            raise CrowdedError(
                f"a rule has more than {self._most:,} simpler ones to be compared with. "
                "Shorten the cedents or their coefficients.",
                at=("select", "drop"),
            )
        return self._numbering.numbers(keys)


def in_ledgers(keys: Keys, rules: Rules, work: Callable[[Ledger, Ints, Ints], Column]) -> Column:
    """`work(ledger, entries, signs)` for all the rules, in as many ledgers as it takes to bound memory."""
    if len(rules) <= _RULES_AT_ONCE:
        try:
            ledger = Ledger(keys, rules)
            return work(ledger, ledger.own, keys.signs(rules))
        except CrowdedError:
            if len(rules) == 1:
                raise
        del ledger
    pieces = np.array_split(np.arange(len(rules)), max(2, len(rules) // _RULES_AT_ONCE + 1))
    return np.concatenate([in_ledgers(keys, rules.take(piece), work) for piece in pieces])
