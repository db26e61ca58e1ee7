"""The attributes on offer for one table, each made with its bit strings when a task first uses it."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.attribute import Attribute, Categories
from guha.data.bits import Codes, Positions, Words, unpack
from guha.data.cells import Names, quoted
from guha.data.coded import Cells, compact
from guha.data.column import FEW_VALUES, Column
from guha.data.declared import columns_of_attributes, named_and_matched
from guha.data.encoding import sample_if_unique
from guha.data.families import Alike, Families
from guha.data.filling import filled, labels_gaps
from guha.data.kinds import IDENTIFIER_SHARE, is_identifier
from guha.data.making import TICKED_BOXES, Maker
from guha.data.patterns import suits
from guha.data.rows import FlagRows
from guha.data.store import Store
from guha.data.table import Table
from guha.data.typed import typed_attribute
from guha.errors import GuhaError
from guha.tables import Counts
from guha.task.attributes import AttributeSpec

# Shorter columns spend their time in Python, where threads only wait for each other.
MIN_THREADED_ROWS = 200_000


class Catalog:
    def __init__(self, table: Table, specs: Mapping[str, AttributeSpec], threads: int | None = None) -> None:
        self.table = table
        self.notices = list(table.source.notices)
        self._specs, self._patterns = named_and_matched(table, specs)
        self.threads = threads
        self._suited: dict[str, AttributeSpec] = {}
        self._automatic = AttributeSpec.model_construct()
        self._threads = (threads or os.cpu_count() or 1) if table.height >= MIN_THREADED_ROWS else 1
        self._column_of = columns_of_attributes(table, self._specs)
        self._names = Names(self._column_of)
        self.names = list(self._column_of)
        self._attributes: dict[str, Attribute] = {}
        self._store = Store(table.height)
        linked = (name for column, sources in table.made_from.items() for name in (column, *sources))
        # Attributes with settings, or that a computed column ties to others, are unlike any other.
        self._apart = {*self._specs, *self._patterns, *filter(self.has, linked)}
        self.families = Families(table, self.names, self.places(self._apart))
        self._encoded: dict[str, Column] = {}  # text columns that were looked at, until they are used
        self._is_identifier: dict[str, bool] = {}
        self._scales: dict[Hashable, tuple[Categories, Codes, list[str]]] = {}

    @property
    def whole(self) -> "Catalog":
        """The catalog of all the table's cases. It is another one only for a part, such as a holdout."""
        return self

    @property
    def origins(self) -> NDArray[np.intp] | slice:
        """The places of its rows in the whole table."""
        return slice(None)

    def notify(self, *notices: str) -> None:
        """Each notice is given once, however many columns or cedents lead to it."""
        said = set(self.notices)
        self.notices += [text for text in dict.fromkeys(notices) if text not in said]

    def find(self, name: str) -> str | None:
        """The attribute that a user means: letter case, spaces and accent composition are forgiven."""
        return self._names.find(name)

    def has(self, name: str) -> bool:
        """Whether an attribute has exactly this name."""
        return name in self._column_of

    def places(self, names: Iterable[str]) -> Positions:
        """Where some attributes stand among the `names`."""
        return np.array([self._place_of[name] for name in names], np.intp)

    @cached_property
    def _place_of(self) -> dict[str, int]:
        return dict(zip(self.names, count()))

    def column_of(self, name: str) -> str:
        return self._column_of[name]

    def names_of(self, column: str) -> list[str]:
        """The attributes that are made from a column."""
        declared = [name for name in self._specs if self._column_of[name] == column]
        return declared or [column] * (column in self._column_of)

    def spec_of(self, attribute: Attribute) -> AttributeSpec:
        """The settings that an attribute was made by: its own, a pattern's, or none."""
        return self._specs.get(attribute.name) or self._suited.get(attribute.name, self._automatic)

    def identifiers(self, names: Iterable[str]) -> set[str]:
        """Those of these attributes that are undeclared text columns in which nearly every value differs."""
        texts = [name for name in names if name not in self._specs and not self.table.stores_numbers(name)]
        unseen = [name for name in texts if name not in self._is_identifier]
        self.table.for_each(unseen, self._look_at, self._threads)
        return {name for name in texts if self._is_identifier[name]}

    def identifiers_among(self, places: Positions) -> Positions:
        names = [self.names[place] for place in self.whole.families.outside(places).tolist()]
        return np.sort(self.places(self.identifiers(names)))

    def prepare(self, places: Positions) -> None:
        """Make the attributes at these places, so that it is known which of them are alike."""
        self.whole.make([self.names[place] for place in self.whole.families.outside(places).tolist()])

    def alike(self, places: Positions, kinds: Positions) -> dict[int, Alike]:
        """Prepared attributes in runs of neighbours that are alike and of one kind, by their first place."""
        runs = dict(self.whole.families.runs(places, kinds))
        others = iter(self.attributes(self.names[place] for place, run in runs.items() if not run))
        return {place: run or Alike(next(others)) for place, run in runs.items()}

    def attributes(self, names: Iterable[str]) -> list[Attribute]:
        names = list(names)
        self.make([name for name in names if not self._made(name)])
        return [attribute for name in names if (attribute := self._made(name))]

    def _made(self, name: str) -> Attribute | None:
        return self._attributes.get(name) or self.families.member(self._place_of[name])

    def make(self, names: Sequence[str]) -> None:
        """Read the columns of some attributes, several at a time. None may be a family's member yet."""
        wanted: dict[str, tuple[str, ...]] = {}
        for name in dict.fromkeys(names):
            if name not in self._attributes:
                wanted[self._column_of[name]] = (*wanted.get(self._column_of[name], ()), name)
        notices: dict[str, tuple[str, ...]] = {}
        for column, own in wanted.items():
            if encoded := self._as_typed(column, own) or self._encoded.pop(column, None):
                notices[column] = self._make_all(encoded, own)

        def make(column: str, cells: Cells) -> None:
            notices[column] = self._make_all(self.table.encode(column, cells), wanted[column])

        self.table.for_each([column for column in wanted if column not in notices], make, self._threads)
        self.notify(*(text for column in wanted for text in notices[column]))

    def bit_strings(self, attribute: Attribute) -> Words:
        """The attribute's bit strings on this table, as `Attribute.bit_strings` describes them."""
        strings = self._store.get(attribute)
        if strings is None and (strings := self.families.bit_strings(attribute)) is None:
            self._store.reserve(attribute.name, len(attribute.labels))
            self._store.put(attribute, strings := attribute.bit_strings(self.table))
        return strings

    def share(self, attribute: Attribute, strings: Words) -> None:
        """Take a matrix's copy of an attribute's strings in place of its own, to save their memory."""
        self._store.share(attribute, strings)

    def counts(self, attribute: Attribute) -> Counts:
        """The number of cases in each category and, last, of those whose value is unknown."""
        if (baskets := self.whole.families.baskets_with(attribute, self.table)) is not None:
            return np.array([baskets, 0])
        strings, frequencies = self.bit_strings(attribute), self.table.frequencies
        if frequencies is None:
            return np.asarray(np.bitwise_count(strings).sum(axis=1, dtype=np.int64))
        return np.array([frequencies[unpack(string, len(frequencies))].sum() for string in strings], np.int64)

    def typed(self, names: Sequence[str]) -> pl.DataFrame:
        """The values of these attributes or columns, uncut: numbers as numbers, and missing as null."""
        table = self.table
        missing: dict[str, list[str]] = {}
        for name, spec in self._specs.items():
            missing.setdefault(self._column_of[name], []).extend(spec.missing_values)
        wanted: dict[str, list[str]] = {}
        for name in names:
            wanted.setdefault(self._column_of.get(name) or table.require(name), []).append(name)
        series, by_codes = {}, []
        for column in table.columns(list(wanted)):
            column = self._as_typed(column.name, wanted[column.name]) or column
            for name in wanted[column.name]:
                spec = self.spec_for(name, column)
                codes = missing.get(column.name, spec.missing_values)
                declared, has_gap_label = self.as_declared(column, spec, codes)
                series[name], notices = typed_attribute(declared, spec, table, has_gap_label=has_gap_label)
                self.notify(*notices)
                if series[name].dtype.is_numeric() and declared.is_label_set() and not spec.level:
                    by_codes.append(name)
        if by_codes:
            self.notify(
                f"Models take {quoted(by_codes)} as numbers, by the codes. `level: nominal` makes indicators."
            )
        return pl.DataFrame({name: series[name] for name in names})

    def _look_at(self, name: str, cells: Cells) -> None:
        table = self.table
        cells = compact(name, cells, table.spec.decimal)
        sample = sample_if_unique(cells, IDENTIFIER_SHARE) if table.frequencies is None else None
        if sample is not None and self._identifies(table.encode(name, sample), None):
            self._is_identifier[name] = True
            return
        column = table.encode(name, cells)
        self._is_identifier[name] = self._identifies(column, table.frequencies)
        self._encoded[name] = column

    def _identifies(self, column: Column, frequencies: Counts | None) -> bool:
        """Dates may all differ, and yet a pattern can make a few categories of them."""
        if not is_identifier(column, frequencies):
            return False
        specs = (spec for spec in self._patterns.get(column.name, ()) if spec.cut_points or spec.date_part)
        return not any(suits(spec, column, self.table) for spec in specs)

    def spec_for(self, name: str, column: Column) -> AttributeSpec:
        if name in self._patterns and name not in self._suited:
            suited = (spec for spec in self._patterns[name] if suits(spec, column, self.table))
            self._suited[name] = next(suited, self._automatic)
        return self._specs.get(name) or self._suited.get(name, self._automatic)

    def _make_all(self, column: Column, names: Sequence[str]) -> tuple[str, ...]:
        """Make the attributes of one column, and return their notices."""
        frequencies = self.table.frequencies
        if frequencies is not None and not frequencies.all():  # a value that no case has makes no category
            column = column.hide(column.counts(frequencies) == 0)
        notices = list(column.notices)
        for name in names:
            try:
                notices += self._make(name, column)
            except GuhaError as error:
                error.at = ("attributes", name) if name in self._specs else ()
                raise
        return tuple(notices)

    def _make(self, name: str, column: Column) -> list[str]:
        is_plain = name not in self._apart and not (self.table.merge_case or self.table.title(name))
        scale = column.signature() if is_plain and isinstance(column.rows, FlagRows) else None
        if (notices := self._join(scale, name, column)) is not None:
            return notices
        spec = self.spec_for(name, column)
        column, has_gap_label = self.as_declared(column, spec, spec.missing_values)
        categories, assigned, notices = self._categorise(column, spec)
        missing_values = self.table.missing_values + spec.missing_values
        attribute = Attribute(name, column.name, categories, missing_values, spec.missing_as, has_gap_label)
        attribute.title = spec.title or (self.table.title(name) if name == column.name else None)
        attribute.made_from = self.table.made_from.get(column.name, ())
        attribute.is_item = self.table.source.baskets and attribute.labels == ("1",)
        if scale in self._scales:  # the first flag on a scale starts the family that later ones join
            self.families.start(scale, attribute, assigned, notices)
        if self._join(scale, name, column) is None:
            self._store.reserve(name, len(attribute.labels))
            self._store.put(attribute, attribute.bit_strings_of(column.rows, assigned))
            self._attributes[name] = attribute
        return notices

    def _join(self, scale: Hashable, name: str, column: Column) -> list[str] | None:
        """Put a flag in the family of its scale, if that has one, and give its notices."""
        if not isinstance(column.rows, FlagRows):
            return None
        if not (joined := self.families.join(scale, self._place_of[name], column.rows)):
            return None
        self._store.reserve(name, len(joined[0].labels))
        return joined[1]

    def as_declared(self, column: Column, spec: AttributeSpec, missing: Sequence[str]) -> tuple[Column, bool]:
        """The column as an attribute reads it, and whether its gaps are left for a category of their own."""
        column = self.table.as_declared(column, missing)
        if spec.level:
            column = replace(column, level=spec.level)
        has_gap_label = labels_gaps(column, spec)
        return filled(column, None if has_gap_label else spec.missing_as, self.table.notation), has_gap_label

    def _as_typed(self, column: str, names: Iterable[str]) -> Column | None:
        """The column with the text of its cells, if one of these attributes may take digits for codes."""
        specs = [self._specs[name] for name in names if name in self._specs] or self._patterns.get(column, [])
        if any(spec.each_value or spec.level in ("nominal", "ordinal") for spec in specs):
            return self.table.column(column, as_typed=True)
        return None

    def _categorise(self, column: Column, spec: AttributeSpec) -> tuple[Categories, Codes, list[str]]:
        # Wide tables repeat a few scales, such as 0 and 1, whose categories are worked out once.
        is_scale = spec is self._automatic and len(column.numbers) <= FEW_VALUES and not self.table.merge_case
        scale = column.signature() if is_scale else None
        if known := self._scales.get(scale):
            return known
        maker = Maker(column, spec, self.table)
        categories = maker.categories()
        made = categories, categories.assign(column), maker.notices
        if is_scale and set(maker.notices) <= {TICKED_BOXES}:  # any other notice names its column
            self._scales[scale] = made
        return made
