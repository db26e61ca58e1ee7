"""A table as the engine sees it: the bit strings of some attributes, and cedents spelled out over them."""

from collections.abc import Callable, Iterable

import numpy as np

from guha.data.attribute import Attribute
from guha.data.bits import Words, all_rows, word_count
from guha.engine.layout import ALL, FACETS, LITERAL, NOTHING, PART, TERM, Grammar, Ints, Records
from guha.language.cedent import CedentSpace, Literal


class BitMatrix:
    """The pool of strings: all rows, then each attribute's categories and its unknown values.

    With weights, a row is repeated once for each bit of its weight, in a run of words whose rows all stand
    for that power of two. `shifts` gives each word's power.
    """

    def __init__(
        self,
        attributes: Iterable[Attribute],
        strings_of: Callable[[Attribute], Words],
        rows: int,
        weights: Ints | None = None,
        *,
        ignore_unknown: bool = False,
    ) -> None:
        self.first: dict[Attribute, int] = {}  # the string of the attribute's first category
        self.unknown: dict[Attribute, int] = {}
        attributes = dict.fromkeys(attributes)
        room = 1 + sum(len(attribute.labels) + (not ignore_unknown) for attribute in attributes)
        pool, size = np.empty((room, word_count(rows)), np.uint64), 1
        pool[ALL] = all_rows(rows)
        for attribute in attributes:
            strings = strings_of(attribute)
            has_unknown = not ignore_unknown and bool(strings[-1].any())
            self.first[attribute] = size
            self.unknown[attribute] = size + len(strings) - 1 if has_unknown else NOTHING
            kept = len(strings) - (not has_unknown)
            pool[size : size + kept], size = strings[:kept], size + kept
        self.footprint = _footprints(self.first)
        self._grammars: dict[CedentSpace, Grammar] = {}
        self.set_rows(pool[:size].view(np.int64), weights)

    def set_rows(self, strings: Ints, weights: Ints | None) -> None:
        unweighted = strings, np.zeros(strings.shape[1], np.int64)
        self.strings, self.shifts = unweighted if weights is None else _spread(strings, weights)
        self.is_weighted = bool(self.shifts.any())
        self.margins = self.count(self.strings)
        # The number of bits in each string, whatever their weights.
        self.sizes = _bits(self.strings).sum(axis=1, dtype=np.int64) if self.is_weighted else self.margins

    def count(self, strings: Ints) -> Ints:
        """The number of cases in each string, along the last axis."""
        bits = _bits(strings)
        counts: Ints = bits @ (1 << self.shifts) if self.is_weighted else bits.sum(axis=-1, dtype=np.int64)
        return counts

    def supports(self, space: CedentSpace, *, possibly: bool) -> Ints:
        """By id, the number of cases in which each literal is surely, or possibly, true."""
        literals, terms, _ = self.grammar(space)
        signs = terms["possibly" if possibly else "surely"]
        return np.add.reduceat(self.margins[terms["string"]] * signs, literals["first_term"])

    def grammar(self, space: CedentSpace) -> Grammar:
        """The space with its literals in declared order, so that a literal's position is its id."""
        if space not in self._grammars:
            self._grammars[space] = self._make_grammar(space)
        return self._grammars[space]

    def _make_grammar(self, space: CedentSpace) -> Grammar:
        # The empty cedent is a literal that is always true, in a part of its own.
        terms, literals = [(ALL, 1, 1)], [(0, 0, NOTHING, NOTHING, True, NOTHING, 0, 1)]
        for number, literal in enumerate(space.literals, start=1):
            first_term = len(terms)
            terms += self._terms(literal)
            attribute = literal.attribute
            traits = self.footprint[attribute], literal.exclusive, literal.basic, self.unknown[attribute]
            literals.append((number, literal.part + 1, *traits, first_term, len(terms)))
        records = np.array(literals, LITERAL)
        return Grammar(records, np.array(terms, TERM), _parts(space, records))

    def _terms(self, literal: Literal) -> list[tuple[int, int, int]]:
        first, unknown = self.first[literal.attribute], self.unknown[literal.attribute]
        sign = -1 if literal.negated else 1
        terms = [(first + category, sign, sign) for category in literal.categories]
        if literal.negated:
            terms.append((ALL, 1, 1))
        if unknown != NOTHING:
            terms.append((unknown, -1, 0) if literal.negated else (unknown, 0, 1))
        return terms


def _bits(strings: Ints) -> np.typing.NDArray[np.uint8]:
    return np.bitwise_count(strings.view(np.uint64))


def _parts(space: CedentSpace, literals: Records) -> Records:
    # A context counts as one literal of the first part, which must keep room for the empty cedent.
    shapes = [(0, 2, False), *space.parts]
    ends = np.searchsorted(literals["part"], range(len(shapes)), side="right")
    parts, reach, owed = np.zeros(len(shapes), PART), len(literals), 0
    for number, (least, most, disjunctive) in reversed(list(enumerate(shapes))):
        parts[number] = (least, most, disjunctive and most > 1, ends[number], reach, owed)
        reach, owed = ends[number] if least else reach, owed + least
    return parts


def _footprints(attributes: Iterable[Attribute]) -> dict[Attribute, int]:
    columns: dict[str, int] = {}
    facets: dict[str | None, int] = {None: 0}
    return {
        attribute: FACETS * columns.setdefault(attribute.column, len(columns))
        + facets.setdefault(attribute.date_part, len(facets))
        for attribute in attributes
    }


def pack_flags(flags: np.typing.NDArray[np.bool_ | np.uint8]) -> Ints:
    packed = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return packed.view(np.int64)


def _spread(strings: Ints, weights: Ints) -> tuple[Ints, Ints]:
    runs = [np.flatnonzero(weights >> power & 1) for power in range(max(1, int(weights.max()).bit_length()))]
    spread = []
    for string in strings:
        flags = np.unpackbits(string.view(np.uint8), bitorder="little")[None]
        spread.append(np.hstack([pack_flags(flags[:, rows]) for rows in runs]))
    return np.vstack(spread), np.repeat(np.arange(len(runs)), [-(-len(rows) // 64) for rows in runs])
