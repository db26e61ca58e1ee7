"""The four-fold tables of given rules, for when they are too many to count with NumPy."""

from collections.abc import Sequence

import numpy as np

from guha.engine.compiling import entry, kernel
from guha.engine.lanes import popcount
from guha.engine.layout import ALL, NOTHING, TRUE, Floats, Grammar, Ids, Ints, Record
from guha.engine.matrix import BitMatrix
from guha.engine.numbering import equal
from guha.language.cedent import CedentSpace

# The scratch strings.
_LITERAL, _DISJUNCTION, _CONTEXT, _ROWS, _SUCCEDENT = range(5)


def tally(
    matrix: BitMatrix, spaces: Sequence[CedentSpace], keys: Ids, within: Ints | None = None, cells: int = 2
) -> Floats:
    """[cell, rule]: a and b, or all four cells, among the rows `within`.

    A key holds the ids of an antecedent, a condition and a succedent, each sorted and as wide as its space
    allows. Neighbouring keys that differ only in the succedent share most of the work.
    """
    antecedent, condition, succedent = map(matrix.grammar, spaces)
    first, second = max(spaces[0].most, 1), max(spaces[1].most, 1)
    pool, shifts = matrix.strings, matrix.shifts[: len(matrix.shifts) * matrix.is_weighted]
    scratch, tables = np.empty((_SUCCEDENT + 1, pool.shape[1]), np.int64), np.empty((cells, len(keys)))
    rows = pool[ALL] if within is None else within
    _tally(pool, shifts, antecedent, condition, succedent, keys, first, first + second, rows, scratch, tables)
    return tables


@kernel
def _count_both(left: Ints, right: Ints, shifts: Ints) -> int:
    total = 0
    if len(shifts):
        for word in range(len(left)):
            total += popcount(left[word] & right[word]) << shifts[word]
    else:
        for word in range(len(left)):
            total += popcount(left[word] & right[word])
    return total


@kernel
def _copy(source: Ints, out: Ints) -> None:
    for word in range(len(out)):
        out[word] = source[word]


@kernel
def _intersect(out: Ints, string: Ints) -> None:
    for word in range(len(out)):
        out[word] &= string[word]


@kernel
def _unite(out: Ints, string: Ints) -> None:
    for word in range(len(out)):
        out[word] |= string[word]


@kernel
def _toggle(out: Ints, string: Ints) -> None:
    for word in range(len(out)):
        out[word] ^= string[word]


@kernel
def _literal_string(pool: Ints, grammar: Grammar, literal: Record, possibly: bool, out: Ints) -> int:
    """The string of the pool that holds a literal's rows; or NOTHING, and then `out` holds them."""
    string, terms = NOTHING, 0
    for position in range(literal.first_term, literal.end_term):
        term = grammar.terms[position]
        if term.possibly if possibly else term.surely:
            if terms == 1:
                _copy(pool[string], out)
            if terms > 0:
                _toggle(out, pool[term.string])
            string, terms = NOTHING if terms else term.string, terms + 1
    return string


@kernel
def _narrow(pool: Ints, grammar: Grammar, ids: Ids, possibly: bool, scratch: Ints, out: Ints) -> None:
    """Leave in `out` the rows in which a cedent is surely, or possibly, true."""
    disjunction, is_open = scratch[_DISJUNCTION], False
    for place in range(len(ids)):
        if ids[place] == TRUE:
            break
        literal = grammar.literals[ids[place]]
        string = _literal_string(pool, grammar, literal, possibly, scratch[_LITERAL])
        rows = scratch[_LITERAL] if string == NOTHING else pool[string]
        goes_on = place + 1 < len(ids) and grammar.literals[ids[place + 1]].part == literal.part
        goes_on &= grammar.parts[literal.part].disjunctive != 0
        if is_open:
            _unite(disjunction, rows)
        elif goes_on:
            _copy(rows, disjunction)
        if not goes_on:
            _intersect(out, disjunction if is_open else rows)
        is_open = goes_on


@kernel
def _count_with(
    pool: Ints, shifts: Ints, grammar: Grammar, ids: Ids, possibly: bool, scratch: Ints, rows: Ints
) -> int:
    """How many of the rows satisfy a succedent."""
    string, holds = NOTHING, scratch[_SUCCEDENT]
    if len(ids) == 1 or ids[1] == TRUE:
        string = _literal_string(pool, grammar, grammar.literals[ids[0]], possibly, holds)
    else:
        _copy(rows, holds)
        _narrow(pool, grammar, ids, possibly, scratch, holds)
    return _count_both(rows, holds if string == NOTHING else pool[string], shifts)


@kernel
def _can_be_unknown(grammar: Grammar, ids: Ids) -> bool:
    unknown = False
    for place in range(len(ids)):
        unknown |= grammar.literals[ids[place]].unknown != NOTHING
    return unknown


@entry
def _tally(
    pool: Ints,
    shifts: Ints,
    antecedent: Grammar,
    condition: Grammar,
    succedent: Grammar,
    keys: Ids,
    first: int,
    second: int,
    within: Ints,
    scratch: Ints,
    tables: Floats,
) -> None:
    context, rows = scratch[_CONTEXT], scratch[_ROWS]
    for cell in range(0, len(tables), 2):
        is_false, size = cell > 0, 0  # c and d count the rows in which the antecedent is false
        for rule in range(len(keys)):
            key, previous = keys[rule], keys[rule - 1]
            if rule == 0 or not equal(key[first:second], previous[first:second]):
                _copy(within, context)
                _narrow(pool, condition, key[first:second], False, scratch, context)
            if rule == 0 or not equal(key[:second], previous[:second]):
                _copy(context, rows)
                _narrow(pool, antecedent, key[:first], is_false, scratch, rows)
                if is_false:
                    _toggle(rows, context)
                size = _count_both(rows, rows, shifts)
            for reading in range(1 + _can_be_unknown(succedent, key[second:])):
                both = _count_with(pool, shifts, succedent, key[second:], reading > 0, scratch, rows)
                if reading == 0:
                    tables[cell, rule] = both
                tables[cell + 1, rule] = size - both
