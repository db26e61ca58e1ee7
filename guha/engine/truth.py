"""The rows in which given cedents hold, by Kleene's logic, and the tables of given rules."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from guha.engine.layout import ALL, TRUE, Grammar, Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.language.cedent import CedentSpace

_WORDS_AT_ONCE = 1 << 16  # keeps the strings being combined in the processor's cache


class Truth(NamedTuple):
    """A string for each cedent: the rows in which it is surely true, and those in which it possibly is."""

    sure: Ints
    possible: Ints

    @property
    def unknown(self) -> Ints:
        return self.possible ^ self.sure


def truth(matrix: BitMatrix, space: CedentSpace, ids: Ids) -> Truth:
    """Evaluate cedents, each given as a row of literal ids."""
    grammar = matrix.grammar(space)
    sure = _cedent_strings(matrix.strings, grammar, ids, "surely")
    if all(matrix.unknown[attribute] < 0 for attribute in space.attributes):
        return Truth(sure, sure)
    return Truth(sure, _cedent_strings(matrix.strings, grammar, ids, "possibly"))


def nine_fold(matrix: BitMatrix, antecedent: Truth, succedent: Truth, rows: Ints) -> Ints:
    """Counts within `rows`, indexed [antecedent, succedent, rule] in the order true, unknown, false."""
    # The sure, the possible and all rows are nested, so the cells are differences of their counts.
    nested = [
        [matrix.count(left & right) for right in (*succedent, matrix.strings[ALL])]
        for left in np.broadcast_arrays(antecedent.sure & rows, antecedent.possible & rows, rows)
    ]
    return np.diff(np.diff(np.array(nested), axis=0, prepend=0), axis=1, prepend=0)


def batches(matrix: BitMatrix, count: int) -> Iterator[slice]:
    """Slices of so many cedents that their strings can be held, and combined quickly, at once."""
    size = max(1, _WORDS_AT_ONCE // max(1, matrix.strings.shape[1]))
    return (slice(start, start + size) for start in range(0, count, size))


def _cedent_strings(pool: Ints, grammar: Grammar, ids: Ids, sign: str) -> Ints:
    used, places = np.unique(ids, return_inverse=True)
    strings = np.empty((len(used), pool.shape[1]), np.int64)
    for string, literal in zip(strings, grammar.literals[used], strict=True):
        terms = grammar.terms[literal["first_term"] : literal["end_term"]]
        np.bitwise_xor.reduce(pool[terms["string"][terms[sign] != 0]], axis=0, out=string)
    parts = grammar.literals["part"][ids]
    is_disjunct = grammar.parts["disjunctive"][parts].astype(np.bool_)
    cedents = np.tile(pool[ALL], (len(ids), 1))
    for column in range(ids.shape[1]):
        which = np.flatnonzero(~is_disjunct[:, column] & (ids[:, column] != TRUE))
        cedents[which] &= strings[places[which, column]]
    for part in np.unique(parts[is_disjunct]):
        holders = np.flatnonzero((parts == part).any(axis=1))
        either = np.zeros((len(holders), pool.shape[1]), np.int64)
        for column in range(ids.shape[1]):
            which = np.flatnonzero(parts[holders, column] == part)
            either[which] |= strings[places[holders[which], column]]
        cedents[holders] &= either
    return cedents
