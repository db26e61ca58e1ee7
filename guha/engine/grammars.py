"""Making the records of a grammar: from literals, and from other grammars."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.engine.layout import ALL, NOTHING, Grammar, Ints, LiteralRecord, PartRecord, Records, Term
from guha.language.cedent import CedentSpace, Literal
from guha.language.clashes import DATE_PART_SLOTS


class Places(NamedTuple):
    """Where an attribute stands in a matrix."""

    key: int
    first: int  # the string of its first category
    categories: int
    unknown: int
    has_gaps: bool  # then the string after its categories holds them, even if they are not `unknown`


class Repeat(NamedTuple):
    """The literals of one attribute, which others have too."""

    first: int
    size: int
    moves: Ints  # for each of those attributes, how far its strings stand from the first one's


def as_sums(
    literals: Sequence[Literal], places: Mapping[Attribute, Places]
) -> tuple[Records[LiteralRecord], Records[Term]]:
    """The records of some literals, after the empty cedent: a literal that is true, in a part of its own."""
    rows = [(NOTHING, ALL, 1, NOTHING, False, 1, 0, False, -1, True, NOTHING, 1)]
    rows += [
        (*places[each.attribute], len(each.categories), each.categories[0], *each[2:]) for each in literals
    ]
    key, first, categories, unknown, has_gaps, counts, lowest, negated, part, basic, exclusive, size = (
        np.array(rows).T
    )
    says_unknown = lowest == categories
    holds_nowhere = says_unknown & (has_gaps == 0)  # it is written as all rows less all rows
    unknown = np.where(says_unknown, NOTHING, unknown)
    further = [holds_nowhere, negated != 0, unknown != NOTHING]
    ends = (counts + sum(further)).cumsum()
    starts, sign = np.append(0, ends[:-1]), 1 - 2 * negated

    terms = np.empty((ends[-1], 3), np.int64)
    owners = np.arange(len(rows)).repeat(counts)
    listed = np.fromiter(chain([0], *(each.categories for each in literals)), np.int64, len(owners))
    at = np.arange(len(owners)) + (starts + counts - counts.cumsum())[owners]
    terms[at, 0], terms[at, 1:] = (first[owners] + listed) * ~holds_nowhere[owners], sign[owners, None]
    at, one = starts + counts, np.ones_like(sign)
    ends_with = [(ALL * one, -sign, -sign), (ALL * one, one, one), (unknown, -negated, 1 - negated)]
    for has, term in zip(further, ends_with, strict=True):
        if has.any():
            terms[at[has]] = np.column_stack(term)[has]
            at += has
    fields = np.arange(len(rows)), part + 1, key, exclusive, basic, size, unknown, starts, ends
    return LiteralRecord.of_rows(np.column_stack(fields)), Term.of_rows(terms)


def repeated(
    literals: Records[LiteralRecord], terms: Records[Term], repeats: Sequence[Repeat]
) -> tuple[Records[LiteralRecord], Records[Term]]:
    """The records with some stretches written out for each attribute."""
    if not repeats:
        return literals, terms
    sources, moves, done = [], [], 0
    for first, size, own in [*repeats, Repeat(len(literals), 0, np.zeros(0, np.int64))]:
        sources += [np.arange(done, first), np.tile(np.arange(first, first + size), len(own))]
        moves += [np.zeros(first - done, np.int64), own.repeat(size)]
        done = first + size
    literals, terms = _taken(literals, terms, np.concatenate(sources))
    moved = np.concatenate(moves)
    literals["id"][:] = np.arange(len(literals))
    literals["attribute_key"][:] += DATE_PART_SLOTS * moved
    terms["string"][:] += moved.repeat(literals["end_term"] - literals["first_term"]) * (
        terms["string"] != ALL
    )
    return literals, terms


def only_literals(grammar: Grammar, positions: Ints, space: CedentSpace) -> Grammar:
    """A copy with the literals at these ascending positions."""
    literals, terms = _taken(grammar.literals, grammar.terms, positions)
    return Grammar(literals, terms, parts_of(space, literals["part"]))


def _taken(
    literals: Records[LiteralRecord], terms: Records[Term], positions: Ints
) -> tuple[Records[LiteralRecord], Records[Term]]:
    literals = LiteralRecord.array(np.asarray(literals).take(positions))
    counts = literals["end_term"] - literals["first_term"]
    ends = counts.cumsum()
    places = np.arange(ends[-1]) + (literals["end_term"] - ends).repeat(counts)
    literals["first_term"][:], literals["end_term"][:] = ends - counts, ends
    return literals, Term.array(np.asarray(terms).take(places))


def without_unknown_rows(grammar: Grammar) -> Grammar:
    """The grammar for complete cases, in which a conjunct is possibly true only where it surely is.

    A disjunct keeps its unknown rows, so that the walk can tell which rows the next one may not add.
    """
    literals, terms = np.array(grammar.literals), np.array(grammar.terms)
    owners = np.repeat(np.arange(len(literals)), literals["end_term"] - literals["first_term"])
    is_disjunct = grammar.parts["disjunctive"][literals["part"][owners]] != 0
    terms["possibly"] = np.where(is_disjunct, terms["possibly"], terms["surely"])
    kept = (terms["surely"] != 0) | is_disjunct
    ends = np.append(0, kept.cumsum())
    literals["first_term"], literals["end_term"] = ends[literals["first_term"]], ends[literals["end_term"]]
    return Grammar(LiteralRecord.array(literals), Term.array(terms[kept]), grammar.parts)


def joined(grammars: Iterable[Grammar]) -> Grammar:
    literals: list[NDArray[Any]] = []
    terms: list[NDArray[Any]] = []
    parts: list[NDArray[Any]] = []
    for grammar in grammars:
        literals.append(np.array(grammar.literals))
        for field, earlier in (("first_term", terms), ("end_term", terms), ("part", parts)):
            literals[-1][field] += sum(map(len, earlier))
        terms.append(np.asarray(grammar.terms))
        parts.append(np.asarray(grammar.parts))
    return Grammar(
        LiteralRecord.array(np.concatenate(literals)),
        Term.array(np.concatenate(terms)),
        PartRecord.array(np.concatenate(parts)),
    )


def parts_of(space: CedentSpace, part_of_literal: Ints) -> Records[PartRecord]:
    # A context counts as one literal of the first part, which must keep room for the empty cedent.
    shapes = [(0, 2, False), *space.parts]
    ends = np.searchsorted(part_of_literal, range(len(shapes)), side="right")
    parts, reach, owed = [], len(part_of_literal), 0
    for number, (least, most, disjunctive) in reversed(list(enumerate(shapes))):
        parts.append((least, most, disjunctive and most > 1, ends[number], reach, owed))
        reach, owed = ends[number] if least else reach, owed + least
    return PartRecord.array(parts[::-1])
