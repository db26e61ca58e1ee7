"""The attributes on offer for one table, each made with its bit strings when a task first uses it."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np
import polars as pl

from guha.data.attribute import Attribute, Categories
from guha.data.bits import Codes, Words, unpack, word_count
from guha.data.cells import Names
from guha.data.coded import Cells, compact
from guha.data.column import FEW_VALUES, Column
from guha.data.encoding import sample_if_unique
from guha.data.kinds import IDENTIFIER_SHARE, is_identifier
from guha.data.making import Maker
from guha.data.rows import Counts, FlagRows
from guha.data.table import Table
from guha.data.typed import typed_series
from guha.errors import GuhaError, LimitError
from guha.task.data import AttributeSpec

MAX_STRING_BYTES = 2 << 30
# Shorter columns spend their time in Python, where threads only wait for each other.
MIN_THREADED_ROWS = 200_000


class Catalog:
    def __init__(self, table: Table, specs: Mapping[str, AttributeSpec], threads: int | None = None) -> None:
        self.table = table
        self.notices = list(table.source.notices)
        self._specs = specs
        self._automatic = AttributeSpec.model_construct()
        self._threads = (threads or os.cpu_count() or 1) if table.height >= MIN_THREADED_ROWS else 1
        self._column_of = _columns_of_attributes(table, specs)
        self._names = Names(self._column_of)
        self.names = list(self._column_of)
        self._attributes: dict[str, Attribute] = {}
        self._strings: dict[Attribute, Words] = {}
        self._flags: dict[Attribute, tuple[Column, Codes]] = {}  # a third the size of their strings
        self._encoded: dict[str, Column] = {}  # text columns that were looked at, until they are used
        self._is_identifier: dict[str, bool] = {}
        self._scales: dict[Hashable, tuple[Categories, Codes, list[str]]] = {}
        self._reserved = 0
        self._lock = Lock()

    def find(self, name: str) -> str | None:
        """The attribute that a user means: letter case, spaces and accent composition are forgiven."""
        return self._names.find(name)

    def identifiers(self, names: Iterable[str]) -> set[str]:
        """Those of these attributes that are undeclared text columns in which nearly every value differs."""
        texts = [name for name in names if name not in self._specs and not self.table.stores_numbers(name)]
        self._for_columns([name for name in texts if name not in self._is_identifier], self._look_at)
        return {name for name in texts if self._is_identifier[name]}

    def attributes(self, names: Iterable[str]) -> list[Attribute]:
        names = list(names)
        wanted: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            if name not in self._attributes:
                wanted.setdefault(self._column_of[name], []).append(name)
        notices: dict[str, list[str]] = {}
        for column in filter(self._encoded.__contains__, wanted):
            notices[column] = self._make_all(self._encoded.pop(column), wanted[column])

        def make(column: str, cells: Cells) -> None:
            notices[column] = self._make_all(self.table.encode(column, cells), wanted[column])

        self._for_columns([column for column in wanted if column not in notices], make)
        said = set(self.notices)
        self.notices += [
            text for column in wanted for text in dict.fromkeys(notices[column]) if text not in said
        ]
        return [self._attributes[name] for name in names]

    def strings(self, attribute: Attribute) -> Words:
        """The attribute's bit strings on this table, as `Attribute.strings` describes them."""
        if attribute in self._flags:
            return attribute.strings_of(*self._flags[attribute])
        if attribute not in self._strings:
            self._reserve(attribute)
            self._strings[attribute] = attribute.strings(self.table)
        return self._strings[attribute]

    def counts(self, attribute: Attribute) -> Counts:
        """The number of cases in each category and, last, of those whose value is unknown."""
        strings, weights = self.strings(attribute), self.table.weights
        if weights is None:
            return np.asarray(np.bitwise_count(strings).sum(axis=1, dtype=np.int64))
        return np.array([weights[unpack(string, len(weights))].sum() for string in strings], np.int64)

    def typed(self, names: Sequence[str]) -> pl.DataFrame:
        """The values of these attributes or columns, uncut: numbers as numbers, and missing as null."""
        table = self.table
        missing: dict[str, list[str]] = {}
        for name, spec in self._specs.items():
            missing.setdefault(self._column_of[name], []).extend(spec.missing_values)
        wanted: dict[str, list[str]] = {}
        for name in names:
            wanted.setdefault(self._column_of.get(name) or table.require(name), []).append(name)
        series = {}
        for column in table.columns(list(wanted)):
            for name in wanted[column.name]:
                missing_as = self._specs.get(name, self._automatic).missing_as
                declared = table.as_declared(column, missing.get(column.name, ()), missing_as)
                series[name] = typed_series(declared, table.notation, table.spec.letter_case)
        return pl.DataFrame({name: series[name] for name in names})

    def _for_columns(self, columns: list[str], work: Callable[[str, Cells], None]) -> None:
        for batch in self.table.batches(columns):
            if self._threads == 1 or len(batch) == 1:
                list(map(work, batch, batch.values()))
            else:
                with ThreadPoolExecutor(self._threads) as pool:
                    list(pool.map(work, batch, batch.values()))
            batch.clear()  # before the next one is fetched

    def _look_at(self, name: str, cells: Cells) -> None:
        table = self.table
        cells = compact(name, cells, table.spec.decimal)
        sample = sample_if_unique(cells, IDENTIFIER_SHARE) if table.weights is None else None
        if sample is not None and is_identifier(table.encode(name, sample), None):
            self._is_identifier[name] = True
            return
        column = table.encode(name, cells)
        self._is_identifier[name] = is_identifier(column, table.weights)
        self._encoded[name] = column

    def _make_all(self, column: Column, names: list[str]) -> list[str]:
        """Make the attributes of one column, and return their notices."""
        weights = self.table.weights
        if weights is not None and not weights.all():  # a value that no case has makes no category
            column = column.hide(column.counts(weights) == 0)
        notices = []
        for name in names:
            try:
                notices += self._make(name, column)
            except GuhaError as error:
                error.at = ("attributes", name) if name in self._specs else ()
                raise
        return notices

    def _make(self, name: str, column: Column) -> list[str]:
        spec = self._specs.get(name, self._automatic)
        column = self.table.as_declared(column, spec.missing_values, spec.missing_as)
        categories, assigned, notices = self._categorise(column, spec)
        missing_values = self.table.spec.missing_values + spec.missing_values
        attribute = Attribute(name, column.name, categories, missing_values, spec.missing_as)
        self._reserve(attribute)
        if isinstance(column.rows, FlagRows):
            self._flags[attribute] = column, assigned
        else:
            self._strings[attribute] = attribute.strings_of(column, assigned)
        self._attributes[name] = attribute
        return notices

    def _categorise(self, column: Column, spec: AttributeSpec) -> tuple[Categories, Codes, list[str]]:
        # Wide tables repeat a few scales, such as 0 and 1, whose categories are worked out once.
        is_scale = spec is self._automatic and len(column.numbers) <= FEW_VALUES and not self.table.merge_case
        scale = column.signature() if is_scale else None
        if known := self._scales.get(scale):
            return known
        maker = Maker(column, spec, self.table)
        categories = maker.categories()
        made = categories, categories.assign(column), maker.notices
        if is_scale and not maker.notices:
            self._scales[scale] = made
        return made

    def _reserve(self, attribute: Attribute) -> None:
        with self._lock:
            reserved = self._reserved + (len(attribute.labels) + 1) * word_count(self.table.height) * 8
            if reserved > MAX_STRING_BYTES:
                raise LimitError(
                    f"With the {len(attribute.labels):,} categories of {attribute.name!r} on "
                    f"{self.table.height:,} rows, the bit strings would pass the limit of "
                    f"{MAX_STRING_BYTES >> 30} GB. Bin or group the columns that have many values, or use "
                    "fewer columns or rows."
                )
            self._reserved = reserved


def _columns_of_attributes(table: Table, specs: Mapping[str, AttributeSpec]) -> dict[str, str]:
    """Each attribute's column, in column order. A column that feeds no declared attribute is its own."""
    declared: dict[str, list[str]] = {}
    for name, spec in specs.items():
        at = ("attributes", name) if spec.column is None else ("attributes", name, "column")
        declared.setdefault(table.require(spec.column or name, at), []).append(name)
    return {
        name: column
        for column in table.positions
        for name in declared.get(column, [] if column in specs else [column])
    }
