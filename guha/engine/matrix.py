"""A table as the engine sees it: the bit strings of some attributes, and literals as sums of those."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.data.bits import Words, word_count
from guha.data.families import Alike
from guha.data.sample import Sample
from guha.engine.grammars import Places, Repeat, as_sums, joined, parts_of, repeated
from guha.engine.layout import NOTHING, Floats, Grammar, Ints, Strings
from guha.engine.pool import PoolStrings, count_each, for_kernels
from guha.engine.pooling import Pooling, Supply
from guha.engine.weights import Weights, weight_classes
from guha.language.cedent import CedentSpace, Literal, Literals
from guha.language.clashes import DATE_PART_SLOTS, attribute_keys
from guha.tables import Counts


class _Unknown(dict[Attribute, int]):
    """The string of each attribute's unknown values."""

    def __missing__(self, attribute: Attribute) -> int:
        return NOTHING


class BitMatrix:
    """The pool of strings: all rows, then each attribute's categories and its unknown values.

    With frequencies, a row is repeated once for each bit of its frequency, in a run of words whose rows all
    stand for that power of two: its `multipliers`. With sampling weights, each run holds a class of them.
    """

    def __init__(
        self,
        attributes: Iterable[Attribute | Alike],
        bit_strings_of: Callable[[Attribute], Words],
        rows: int,
        missing: str,
        frequencies: Counts | None = None,
        origins: NDArray[np.intp] | slice = slice(None),
        sample: Sample | None = None,
        supply: Supply | None = None,
    ) -> None:
        self.sample = sample
        self._origins = origins  # its rows' places in the whole table
        pooled = Pooling(attributes, bit_strings_of, rows, supply or Supply())
        self.first = pooled.first  # by attribute, the string of its first category
        self.starts = pooled.starts  # the same for all attributes, ascending
        # The strings of unknown values are there under `ignore` too, for the literal `x(unknown)`.
        self._with_gap_string = set(pooled.gaps)
        self.unknown = _Unknown({} if missing == "ignore" else pooled.gaps)
        # Whether a rule counts only the rows that have a value for each of its attributes.
        self.is_complete = missing == "complete"
        self._keys = attribute_keys(pooled.singles)
        self._grammars: dict[tuple[CedentSpace, ...], Grammar] = {}
        self.set_rows(pooled.strings, frequencies)

    def set_rows(self, strings: PoolStrings, frequencies: Counts | None) -> None:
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
        self.margins = self.margins_within(None)
        # The number of bits in each string, whatever the frequencies.
        self.sizes = count_each(self.bit_strings, None, None) if self.has_frequencies else self.margins

    @property
    def strings(self) -> Strings:
        return for_kernels(self.bit_strings)

    def margins_within(self, rows: Ints | None) -> Counts:
        """The number of cases in each string of the pool, among all or among some rows."""
        return count_each(self.bit_strings, rows, self.multipliers if self.has_frequencies else None)

    def _lay_out(self, runs: list[NDArray[np.intp]]) -> Ints:
        """Begin each run of rows on a new word, and give the run of each word."""
        self._rows = rows = np.concatenate([np.append(run, np.full(-len(run) % 64, NOTHING)) for run in runs])
        strings, filled = self.bit_strings, pack_flags((rows != NOTHING)[None])
        self.bit_strings = moved = np.empty((len(strings), filled.shape[1]), np.int64)
        for string in range(len(strings)):
            moved[string] = pack_flags(unpack_flags(strings[string]).take(rows)[None]) & filled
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
        attributes = (each for space in spaces if self.unknown for each in space.attributes)
        return [attribute for attribute in dict.fromkeys(attributes) if attribute in self.unknown]

    def count(self, strings: Ints) -> Counts:
        """The number of cases in each string, along the last axis."""
        bits = _bits(strings)
        counts: Counts = (
            bits @ self.multipliers if self.has_frequencies else bits.sum(axis=-1, dtype=np.int64)
        )
        return counts

    def supports(self, grammar: Grammar, *, possibly: bool, within: Ints | None = None) -> Ints:
        """By id, in how many cases, of all or of one string, each literal is surely or possibly true."""
        margins = self.margins if within is None else self.margins_within(within)
        literals, terms, _ = grammar
        signs = terms["possibly" if possibly else "surely"]
        return np.add.reduceat(margins[terms["string"]] * signs, literals["first_term"])

    def grammar(self, *spaces: CedentSpace) -> Grammar:
        """A space with its literals in declared order, so that a literal's position is its id.

        Several spaces stand one after the other, each beginning with its own empty cedent.
        """
        if spaces not in self._grammars:
            self._grammars[spaces] = (
                self._make_grammar(*spaces) if len(spaces) == 1 else joined(map(self.grammar, spaces))
            )
        return self._grammars[spaces]

    def _make_grammar(self, space: CedentSpace) -> Grammar:
        literals: list[Literal] = []
        repeats = []
        for run in space.runs:
            firsts = self.first.of_members(run.attributes)
            if firsts is not None and len(firsts) > 1:
                repeats.append(Repeat(1 + len(literals), len(run.literals), firsts - firsts[0]))
            literals += run.literals if firsts is not None or run.attributes.size == 1 else Literals([run])
        places = {attribute: self._places(attribute) for attribute in {each.attribute for each in literals}}
        records, terms = repeated(*as_sums(literals, places), repeats)
        return Grammar(records, terms, parts_of(space, records["part"]))

    def _places(self, attribute: Attribute) -> Places:
        first = self.first[attribute]
        # Members of families stand last and clash with no other, so their strings can number them.
        key = self._keys.get(attribute, DATE_PART_SLOTS * first)
        return Places(
            key, first, len(attribute.labels), self.unknown[attribute], attribute in self._with_gap_string
        )


def _bits(strings: Ints) -> NDArray[np.uint8]:
    return np.bitwise_count(strings.view(np.uint64))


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
