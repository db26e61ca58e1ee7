"""Evaluating cedents that are given, not walked: their rows, and the four-fold tables of rules.

A *key* is a row of numbers that holds the literal ids of some cedents side by side, each cedent sorted and
padded with 0.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from guha.engine.bit_strings import assign, count_both, intersect, subtract, toggle, unite, weigh_both
from guha.engine.compiling import entry, kernel
from guha.engine.layout import ALL, NOTHING, TRUE, Floats, Grammar, Ids, Ints, LiteralRecord, Strings
from guha.engine.matrix import BitMatrix
from guha.engine.numbering import equal
from guha.engine.pool import clear, toggle_string
from guha.engine.weights import Weights
from guha.language.cedent import Cedents, CedentSpace, in_declared_order

_WORDS_AT_ONCE = 1 << 16  # keeps the strings of a batch in the processor's cache
# The rows of the scratch space.
_LITERAL, _DISJUNCTION, _CONTEXT, _ROWS, _SUCCEDENT = _SCRATCH = range(5)


class Truth(NamedTuple):
    """A string for each cedent: the rows in which it is surely true, and those in which it possibly is."""

    sure: Ints
    possible: Ints

    @property
    def unknown(self) -> Ints:
        return self.possible ^ self.sure


class _Scale(NamedTuple):
    """What a row adds to a cell: its weight, or else its word's multiplier, or else 1."""

    weights: Ints
    multipliers: Ints


class KeyColumns(NamedTuple):
    """Where each stretch of a rule's key begins. The antecedent's begins at 0."""

    within: int  # cedents that must be true in the rows counted
    outside: int  # a cedent that must be false there
    gaps: int  # the rule's gap set: no literal ids, but the unknown strings whose rows are left out
    succedent: int


def truth(matrix: BitMatrix, *conjuncts: Cedents) -> Truth:
    """Where several cedents all hold, for each of their entries.

    Under `missing: complete` that is unknown wherever one of their attributes is. Otherwise it follows
    Kleene's logic.
    """
    spaces = [cedents.space for cedents in conjuncts]
    grammar = matrix.grammar(*spaces)
    keys = in_joint_grammar(np.hstack([in_declared_order(each.ids) for each in conjuncts]), offsets(spaces))

    def evaluate(*, possibly: bool) -> Ints:
        rows = np.empty((len(keys), matrix.words), np.int64)
        _fill_rows(matrix.strings, grammar, keys, possibly, _scratch(matrix), rows)
        return rows

    sure = evaluate(possibly=False)
    if not matrix.with_gaps(*spaces):
        return Truth(sure, sure)
    if not matrix.is_complete:
        return Truth(sure, evaluate(possibly=True))
    unknown = incomplete_rows(matrix, grammar.literals["unknown"][keys])
    return Truth(sure & ~unknown, sure | unknown)


def incomplete_rows(matrix: BitMatrix, unknown_strings: Ints | Ids) -> Ints:
    """For each row of unknown strings, which may be padded with 0 or NOTHING, their union."""
    rows = np.zeros((len(unknown_strings), matrix.words), np.int64)
    for strings in unknown_strings.T:
        which = np.flatnonzero(strings > 0)
        rows[which] |= matrix.bit_strings[strings[which]]
    return rows


def batches(matrix: BitMatrix, count: int, strings_each: int = 1) -> Iterator[slice]:
    """Slices of so many entries that their strings can be held, and combined quickly, at once."""
    size = max(1, _WORDS_AT_ONCE // max(1, matrix.words * strings_each))
    return (slice(start, start + size) for start in range(0, count, size))


def offsets(spaces: Iterable[CedentSpace]) -> Ids:
    """For each column of a key, where its space begins in the grammar of all these spaces."""
    starts: list[int] = []
    start = 0
    for space in spaces:
        starts += [start] * space.width
        start += 1 + len(space.literals)
    return np.array(starts, np.int32)


def in_joint_grammar(keys: Ids, starts: Ids) -> Ids:
    """The keys with their `offsets` added. Padding stays 0."""
    joint: Ids = keys + (keys != TRUE) * starts
    return joint


def tally(
    matrix: BitMatrix,
    spaces: Sequence[CedentSpace],
    keys: Ids,
    columns: KeyColumns,
    rows: Ints,
    cells: int,
    weights: Weights | None = None,
) -> Floats:
    """[cell, rule]: a and b, or all four cells, among some rows. The keys are in the joint grammar.

    Neighbouring keys that differ only in the succedent share most of the work.
    """
    tables, multipliers = (
        np.empty((cells, len(keys))),
        matrix.multipliers[: matrix.words * matrix.has_frequencies],
    )
    scale = _Scale(weights.fixed if weights else multipliers[:0], multipliers)
    _tally(matrix.strings, scale, matrix.grammar(*spaces), keys, columns, rows, _scratch(matrix), tables)
    return tables * weights.unit if weights else tables


def _scratch(matrix: BitMatrix) -> Ints:
    return np.empty((len(_SCRATCH), matrix.words), np.int64)


@kernel
def _literal_string(
    pool: Strings, grammar: Grammar, literal: LiteralRecord, possibly: bool, out: Ints
) -> int:
    """The place in `pool.bits` of a literal's rows; or NOTHING, and then `out` holds them."""
    string, terms = NOTHING, 0
    for position in range(literal.first_term, literal.end_term):
        term = grammar.terms[position]
        if term.possibly if possibly else term.surely:
            string, terms = term.string, terms + 1
    if terms == 1 and pool.places[string] != NOTHING:
        return int(pool.places[string])
    clear(out)
    for position in range(literal.first_term, literal.end_term):
        term = grammar.terms[position]
        if term.possibly if possibly else term.surely:
            toggle_string(out, pool, term.string)
    return NOTHING


@kernel
def _narrow(pool: Strings, grammar: Grammar, ids: Ids, possibly: bool, scratch: Ints, out: Ints) -> None:
    """Leave in `out` the rows in which some cedents are all surely, or possibly, true."""
    disjunction, is_open = scratch[_DISJUNCTION], False
    for place in range(len(ids)):
        if ids[place] == TRUE:
            continue
        literal = grammar.literals[ids[place]]
        string = _literal_string(pool, grammar, literal, possibly, scratch[_LITERAL])
        rows = scratch[_LITERAL] if string == NOTHING else pool.bits[string]
        goes_on = place + 1 < len(ids) and grammar.literals[ids[place + 1]].part == literal.part
        goes_on &= grammar.parts[literal.part].disjunctive != 0
        if is_open:
            unite(disjunction, rows)
        elif goes_on:
            assign(disjunction, rows)
        if not goes_on:
            intersect(out, disjunction if is_open else rows)
        is_open = goes_on


@entry
def _fill_rows(pool: Strings, grammar: Grammar, keys: Ids, possibly: bool, scratch: Ints, out: Ints) -> None:
    for index in range(len(keys)):
        assign(out[index], pool.bits[ALL])
        _narrow(pool, grammar, keys[index], possibly, scratch, out[index])


@kernel
def _confine(
    pool: Strings, grammar: Grammar, key: Ids, columns: KeyColumns, scratch: Ints, out: Ints
) -> None:
    """Leave in `out` the rows that a rule's table counts."""
    _narrow(pool, grammar, key[columns.within : columns.outside], False, scratch, out)
    if columns.outside < columns.gaps:
        assign(scratch[_ROWS], out)
        _narrow(pool, grammar, key[columns.outside : columns.gaps], True, scratch, scratch[_ROWS])
        toggle(out, scratch[_ROWS])
    for place in range(columns.gaps, columns.succedent):
        if key[place] != 0:
            subtract(out, pool.bits[pool.places[key[place]]])


@kernel
def _total(left: Ints, right: Ints, scale: _Scale) -> int:
    if len(scale.weights):
        return weigh_both(left, right, scale.weights)
    return count_both(left, right, scale.multipliers)


@kernel
def _count_with(
    pool: Strings, scale: _Scale, grammar: Grammar, ids: Ids, possibly: bool, scratch: Ints, rows: Ints
) -> int:
    """How many of the rows satisfy a succedent."""
    string, holds, is_compound = NOTHING, scratch[_SUCCEDENT], len(ids) == 0
    for place in range(1, len(ids)):
        is_compound |= ids[place] != TRUE
    if is_compound:
        assign(holds, rows)
        _narrow(pool, grammar, ids, possibly, scratch, holds)
    else:
        string = _literal_string(pool, grammar, grammar.literals[ids[0]], possibly, holds)
    return _total(rows, holds if string == NOTHING else pool.bits[string], scale)


@kernel
def _can_be_unknown(grammar: Grammar, ids: Ids) -> bool:
    unknown = False
    for place in range(len(ids)):
        unknown |= grammar.literals[ids[place]].unknown != NOTHING
    return unknown


@entry
def _tally(
    pool: Strings,
    scale: _Scale,
    grammar: Grammar,
    keys: Ids,
    columns: KeyColumns,
    within: Ints,
    scratch: Ints,
    tables: Floats,
) -> None:
    context, rows = scratch[_CONTEXT], scratch[_ROWS]
    first, last = columns.within, columns.succedent
    for cell in range(0, len(tables), 2):
        is_false, size = cell > 0, 0  # c and d count the rows in which the antecedent is false
        for rule in range(len(keys)):
            key, previous = keys[rule], keys[rule - 1]
            if rule == 0 or not equal(key[first:last], previous[first:last]):
                assign(context, within)
                _confine(pool, grammar, key, columns, scratch, context)
            if rule == 0 or not equal(key[:last], previous[:last]):
                assign(rows, context)
                _narrow(pool, grammar, key[:first], is_false, scratch, rows)
                if is_false:
                    toggle(rows, context)
                size = _total(rows, rows, scale)
            for reading in range(1 + _can_be_unknown(grammar, key[last:])):
                both = _count_with(pool, scale, grammar, key[last:], reading > 0, scratch, rows)
                if reading == 0:
                    tables[cell, rule] = both
                tables[cell + 1, rule] = size - both
