"""A table as the engine sees it: the bit strings of some attributes, and literals as sums of those."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.data.bits import Words, all_rows, word_count
from guha.data.sample import Sample
from guha.engine.layout import ALL, NOTHING, Floats, Grammar, Ints, LiteralRecord, PartRecord, Records, Term
from guha.engine.weights import Weights, weight_classes
from guha.language.cedent import CedentSpace, Literal
from guha.language.clashes import attribute_keys
from guha.tables import Counts


class BitMatrix:
    """The pool of strings: all rows, then each attribute's categories and its unknown values.

    With frequencies, a row is repeated once for each bit of its frequency, in a run of words whose rows all
    stand for that power of two: its `multipliers`. With sampling weights, each run holds a class of them.
    """

    def __init__(
        self,
        attributes: Iterable[Attribute],
        bit_strings_of: Callable[[Attribute], Words],
        rows: int,
        missing: str,
        frequencies: Counts | None = None,
        origins: NDArray[np.intp] | slice = slice(None),
        sample: Sample | None = None,
    ) -> None:
        self.sample = sample
        self._origins = origins  # its rows' places in the whole table
        self.first: dict[Attribute, int] = {}  # the string of the attribute's first category
        self.unknown: dict[Attribute, int] = {}
        self._with_gap_string: set[Attribute] = set()  # under `ignore` too, for the literal `x(unknown)`
        attributes = dict.fromkeys(attributes)
        room = 1 + sum(len(attribute.labels) + 1 for attribute in attributes)
        pool, size = np.empty((room, word_count(rows)), np.uint64), 1
        pool[ALL] = all_rows(rows)
        for attribute in attributes:
            strings = bit_strings_of(attribute)
            if has_gaps := bool(strings[-1].any()):
                self._with_gap_string.add(attribute)
            self.first[attribute] = size
            self.unknown[attribute] = size + len(strings) - 1 if has_gaps and missing != "ignore" else NOTHING
            kept = len(strings) - (not has_gaps)
            pool[size : size + kept], size = strings[:kept], size + kept
        # Whether a rule counts only the rows that have a value for each of its attributes.
        self.is_complete = missing == "complete"
        self._keys = attribute_keys(self.first)
        self._grammars: dict[tuple[CedentSpace, ...], Grammar] = {}
        self.set_rows(pool[:size].view(np.int64), frequencies)

    def set_rows(self, strings: Ints, frequencies: Counts | None) -> None:
        weights = self.sample.weights if self.sample else None
        self.bit_strings, self.multipliers = strings, np.ones(strings.shape[1], np.int64)
        self._rows: Ints | None = None  # by bit, or NOTHING in the padding; None if they keep their order
        self.weights: Weights | None = None
        if frequencies is not None:
            self.multipliers = 1 << self._lay_out(_by_power_of_two(frequencies))
        elif weights is not None:
            classes = self._lay_out(weight_classes(weights))
            self.weights, self.multipliers = (
                Weights.of(self.laid_out(weights, 0), classes),
                np.ones_like(classes),
            )
        self.words: int = self.bit_strings.shape[1]
        self.has_frequencies = bool((self.multipliers > 1).any())
        self.margins = self.count(self.bit_strings)
        # The number of bits in each string, whatever the frequencies.
        self.sizes = (
            _bits(self.bit_strings).sum(axis=1, dtype=np.int64) if self.has_frequencies else self.margins
        )

    def _lay_out(self, runs: list[NDArray[np.intp]]) -> Ints:
        """Begin each run of rows on a new word, and give the run of each word."""
        self._rows = rows = np.concatenate([np.append(run, np.full(-len(run) % 64, NOTHING)) for run in runs])
        strings, filled = self.bit_strings, pack_flags((rows != NOTHING)[None])
        self.bit_strings = np.vstack(
            [pack_flags(unpack_flags(each).take(rows)[None]) & filled for each in strings]
        )
        return np.repeat(np.arange(len(runs)), [word_count(len(run)) for run in runs])

    def laid_out(self, values: NDArray[Any], padding: float) -> NDArray[Any]:
        """A value for each of the matrix's own rows as one for each bit of a string."""
        if self._rows is None:
            return np.append(values, np.full(-len(values) % 64, padding))
        return np.append(values, padding).take(self._rows)

    def by_bit(self, values: Floats) -> Floats:
        """A value for each row of the whole table as one for each bit of a string. Padding gets NaN."""
        return self.laid_out(values[self._origins], np.nan)

    def cases_by_bit(self, string: Ints) -> Ints:
        """For each bit, the number of cases that it stands for, or 0 if it is not in the string."""
        cases: Ints = unpack_flags(string).reshape(-1, 64) * self.multipliers[:, None]
        return cases.ravel()

    def as_complete(self) -> Self:
        """The same rows, read under `missing: complete`."""
        complete = copy(self)
        complete.is_complete = True
        return complete

    def strings_of(self, attribute: Attribute) -> range:
        """Those of its categories, and then that of its gaps, if it has any."""
        first = self.first[attribute]
        return range(first, first + len(attribute.labels) + (attribute in self._with_gap_string))

    def with_gaps(self, *spaces: CedentSpace) -> list[Attribute]:
        """The attributes of some spaces that are unknown in some row."""
        attributes = dict.fromkeys(attribute for space in spaces for attribute in space.attributes)
        return [attribute for attribute in attributes if self.unknown[attribute] != NOTHING]

    def count(self, strings: Ints) -> Counts:
        """The number of cases in each string, along the last axis."""
        bits = _bits(strings)
        counts: Counts = (
            bits @ self.multipliers if self.has_frequencies else bits.sum(axis=-1, dtype=np.int64)
        )
        return counts

    def supports(self, grammar: Grammar, *, possibly: bool, within: Ints | None = None) -> Ints:
        """By id, in how many cases, of all or of one string, each literal is surely or possibly true."""
        margins = self.margins if within is None else self.count(self.bit_strings & within)
        literals, terms, _ = grammar
        signs = terms["possibly" if possibly else "surely"]
        return np.add.reduceat(margins[terms["string"]] * signs, literals["first_term"])

    def grammar(self, *spaces: CedentSpace) -> Grammar:
        """A space with its literals in declared order, so that a literal's position is its id.

        Several spaces stand one after the other, each beginning with its own empty cedent.
        """
        if spaces not in self._grammars:
            self._grammars[spaces] = (
                self._make_grammar(*spaces) if len(spaces) == 1 else _joined(map(self.grammar, spaces))
            )
        return self._grammars[spaces]

    def _make_grammar(self, space: CedentSpace) -> Grammar:
        # The empty cedent is a literal that is always true, in a part of its own.
        terms, literals = [(ALL, 1, 1)], [(0, 0, NOTHING, NOTHING, True, 1, NOTHING, 0, 1)]
        for number, literal in enumerate(space.literals, start=1):
            first_term = len(terms)
            terms += self._terms(literal)
            attribute = literal.attribute
            unknown = NOTHING if literal.is_unknown else self.unknown[attribute]
            traits = self._keys[attribute], literal.exclusive, literal.basic, literal.size, unknown
            literals.append((number, literal.part + 1, *traits, first_term, len(terms)))
        records = LiteralRecord.array(literals)
        return Grammar(records, Term.array(terms), _parts(space, records["part"]))

    def _terms(self, literal: Literal) -> list[tuple[int, int, int]]:
        first, unknown = self.first[literal.attribute], self.unknown[literal.attribute]
        sign = -1 if literal.negated else 1
        terms = [(first + category, sign, sign) for category in literal.categories]
        if literal.is_unknown and literal.attribute not in self._with_gap_string:
            terms = [(ALL, 1, 1), (ALL, -1, -1)]  # no row
        if literal.negated:
            terms.append((ALL, 1, 1))
        if unknown != NOTHING and not literal.is_unknown:
            terms.append((unknown, -1, 0) if literal.negated else (unknown, 0, 1))
        return terms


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


def _joined(grammars: Iterable[Grammar]) -> Grammar:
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


def _bits(strings: Ints) -> NDArray[np.uint8]:
    return np.bitwise_count(strings.view(np.uint64))


def _parts(space: CedentSpace, part_of_literal: Ints) -> Records[PartRecord]:
    # A context counts as one literal of the first part, which must keep room for the empty cedent.
    shapes = [(0, 2, False), *space.parts]
    ends = np.searchsorted(part_of_literal, range(len(shapes)), side="right")
    parts, reach, owed = [], len(part_of_literal), 0
    for number, (least, most, disjunctive) in reversed(list(enumerate(shapes))):
        parts.append((least, most, disjunctive and most > 1, ends[number], reach, owed))
        reach, owed = ends[number] if least else reach, owed + least
    return PartRecord.array(parts[::-1])


def pack_flags(flags: NDArray[np.bool_ | np.uint8]) -> Ints:
    packed = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return packed.view(np.int64)


def unpack_flags(string: Ints) -> NDArray[np.uint8]:
    return np.unpackbits(np.ascontiguousarray(string).view(np.uint8), bitorder="little")


def _by_power_of_two(frequencies: Counts) -> list[NDArray[np.intp]]:
    """For each power, the rows whose frequency holds it."""
    powers = range(max(1, int(frequencies.max()).bit_length()))
    return [np.flatnonzero(frequencies >> power & 1) for power in powers]
