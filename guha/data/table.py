"""A table: named columns of equal height, from any source, and the weight of each row."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from guha.data.answers import separating_mark, split_setting
from guha.data.baskets import basket_rows, basket_source
from guha.data.bits import Codes
from guha.data.cells import EXACT_INTEGERS, Names, Notation, clean, quoted, valid_unicode
from guha.data.coded import Cells
from guha.data.column import Column
from guha.data.encoding import encode
from guha.data.filling import filled
from guha.data.forks import refuse_forked_process
from guha.data.kinds import refuse_doubtful_points
from guha.data.notations import in_own_notation
from guha.data.readers.files import read_file, refuse_format_keys
from guha.data.readers.frames import read_frame
from guha.data.readers.lists import read_lists, rows_as_baskets
from guha.data.source import Source
from guha.data.splitting import Answers
from guha.errors import DataError, KeyPath, TaskError, suggest
from guha.tables import Counts
from guha.task.data import NO_WEIGHT, DataSpec

# Columns are fetched in batches of about this many cells, which bounds the memory that a file takes.
BATCH_CELLS = 20_000_000
_QUANTITY = re.compile(r"qty|quantity", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    source: Source
    spec: DataSpec
    positions: Mapping[str, int]  # each column's place in the source
    frequencies: Counts | None = None  # how many cases each row stands for, by `data.weight`
    made_from: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of each computed column

    @property
    def height(self) -> int:
        return self.source.height

    @cached_property
    def cases(self) -> int:
        return self.height if self.frequencies is None else int(self.frequencies.sum())

    @property
    def unit(self) -> str:
        """What a count of this table counts."""
        return "row" if self.frequencies is None else "case"

    @property
    def names(self) -> list[str]:
        return list(self.positions)

    @property
    def merge_case(self) -> bool:
        return self.spec.letter_case == "merge"

    @property
    def missing_values(self) -> tuple[str, ...]:
        """Those of the lines of baskets say nothing about the flags made from them."""
        return () if self.source.baskets else self.spec.missing_values

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.spec.decimal, self.spec.thousands, self.missing_values)

    @cached_property
    def _names(self) -> Names:
        return Names(self.positions)

    def find(self, name: str) -> str | None:
        return self._names.find(name)

    def require(self, name: str, at: KeyPath = ()) -> str:
        """The column that a user means by this name."""
        if (found := self.find(name)) is None:
            raise TaskError(
                f"There is no column {name!r} in {self.name}. {suggest(name, self.positions)}", at=at
            )
        return found

    def title(self, name: str) -> str | None:
        """What the file calls a column for its readers. A title that several share tells none apart."""
        title = clean(self.source.titles.get(self.positions.get(name, -1), ""))
        return title if title and title != name and self._uses_of_titles[title] == 1 else None

    @cached_property
    def _uses_of_titles(self) -> Counter[str]:
        return Counter(map(clean, self.source.titles.values()))

    def stores_numbers(self, name: str) -> bool:
        return self.source.numeric[self.positions[name]]

    def batches(self, names: Sequence[str]) -> Iterator[dict[str, Cells]]:
        """The cells of these columns, a few columns at a time."""
        names = list(dict.fromkeys(names))
        step = max(1, BATCH_CELLS // max(1, self.height))
        for start in range(0, len(names), step):
            batch = names[start : start + step]
            yield dict(zip(batch, self.source.fetch([self.positions[name] for name in batch]), strict=True))

    def encode(self, name: str, cells: Cells, *, as_typed: bool = False) -> Column:
        column = encode(name, cells, self.notation, as_typed=as_typed)
        column.level = self.source.levels.get(self.positions[name])
        if value_labels := self.source.value_labels.get(self.positions[name]):
            column = column.with_labels(value_labels)
        elif column.written and not as_typed and column.level != "nominal":
            column = in_own_notation(column, self.notation, semicolons=self.source.semicolons)
            if mark := separating_mark(column):
                notice = (
                    f"The cells of {name!r} seem to hold several answers. Each combination is a category. "
                    f"To have a column for each answer, set {split_setting(name, mark)} under `data`."
                )
                column.notices = (notice,)
        return self.as_declared(column, self.missing_values)

    def as_declared(
        self, column: Column, missing_values: Sequence[str], missing_as: str | None = None
    ) -> Column:
        known = column.hide_declared(missing_values, self.notation, self.merge_case)
        return filled(known, missing_as, self.notation)

    def columns(self, names: Sequence[str]) -> Iterator[Column]:
        return (self.encode(name, cells) for batch in self.batches(names) for name, cells in batch.items())

    def column(self, name: str, at: KeyPath = (), *, as_typed: bool = False) -> Column:
        """`as_typed` keeps the text of cells that would otherwise be read straight into numbers."""
        if self.find(name) is None and (unlisted := self.source.fetch_unlisted(name)) is not None:
            return encode(name, unlisted, self.notation)
        name = self.require(name, at)
        [cells] = (self.source.fetch_text if as_typed and self.source.fetch_text else self.source.fetch)(
            [self.positions[name]]
        )
        return self.encode(name, cells, as_typed=as_typed)

    def take(self, row_indices: Sequence[int] | np.ndarray) -> "Table":
        """The table of these rows, in this order."""
        rows = np.asarray(row_indices, np.intp)
        frequencies = None if self.frequencies is None else self.frequencies[rows]
        return replace(self, source=self.source.take(rows), frequencies=frequencies)

    def noting(self, *notices: str) -> "Table":
        said = list(dict.fromkeys([*self.source.notices, *notices]))
        return replace(self, source=replace(self.source, notices=said))

    def with_columns(
        self, names: Sequence[str], cells: Callable[[str], Cells], *, numeric: bool, instead_of: str = ""
    ) -> "Table":
        """The table with further columns: at its end, or where another column stood."""
        if taken := [name for name in names if name in self.positions]:
            raise DataError(f"{self.name} already has a column {taken[0]!r}. Rename it.")
        new = {name: position for position, name in enumerate(names, len(self.source.header))}
        positions: dict[str, int] = {}
        for name, position in self.positions.items():
            positions |= new if name == instead_of else {name: position}
        return replace(self, source=self.source.extended(names, cells, numeric), positions=positions | new)


def load_table(source: Any, spec: DataSpec | None = None, folder: Path = Path()) -> Table:
    """The table as it stands, before `compute` and `where`."""
    return in_baskets(without_returns(open_table(source, spec, folder)))


def open_table(source: Any, spec: DataSpec | None, folder: Path = Path(), *, new_rows: bool = False) -> Table:
    """The table in memory or at the path that `source` is; if that is None, the one that `spec` names.

    Baskets in long form are still lines. New rows, to which rules are applied, count once each and need not
    have every column.
    """
    refuse_forked_process()
    spec = spec or DataSpec()
    name, read = _read(source, spec, folder)
    table = Table(name, read, spec, _positions(read, name))
    if not table.height or not table.positions:
        raise DataError(f"There are no rows in {name}.")
    if spec.basket_per_line:
        return _listed_baskets(table)
    for column, mark in spec.split.items():
        if not new_rows or table.find(column):
            table = _split(table, table.column(column, ("data", "split", column), as_typed=True), mark)
    if spec.weight is not None and (spec.weight != NO_WEIGHT or table.find(NO_WEIGHT)):
        return weighted(table, table.column(spec.weight, ("data", "weight")))
    is_wanted = not (new_rows or spec.weight or spec.basket)
    return _with_own_weight(table, read.weight) if read.weight and is_wanted else table


def _read(source: Any, spec: DataSpec, folder: Path) -> tuple[str, Source]:
    if source is not None and (spec.path or spec.database):
        raise TaskError("The table is given twice: directly, and under `data`. Keep one.", at=("data",))
    if source is not None and not isinstance(source, str | PathLike):
        refuse_format_keys(spec, "a table in memory")
        is_list = spec.basket_per_line and isinstance(source, Iterable) and not hasattr(source, "columns")
        return "the table", read_lists(source) if is_list else read_frame(source)
    if spec.database is not None and spec.query is not None:
        from guha.data.readers.databases import read_database  # sqlite3 takes time to import

        refuse_format_keys(spec, "a database")
        return "the query's result", read_database(spec.database, spec.query, folder, spec.decimal)
    if (path := source or spec.path) is None:
        raise TaskError("The task names no table. Add a line such as `data: survey.csv`.", at=("data",))
    file = folder / Path(path).expanduser()
    return valid_unicode(file.name), read_file(file, spec)


def _positions(source: Source, table: str) -> dict[str, int]:
    positions: dict[str, int] = {}
    for position, written in enumerate(source.header):
        name = clean(written) or f"column {position + 1}"
        if position not in source.left_out and (first := positions.setdefault(name, position)) != position:
            raise DataError(
                f"In {table}, columns {first + 1} and {position + 1} are both named {name!r}. Rename one."
            )
    return positions


def _split(table: Table, column: Column, mark: str) -> Table:
    answers = Answers(column, mark, table.spec.letter_case, table.spec.missing_values)
    title, first = table.title(column.name), len(table.source.header)
    table = table.with_columns(answers.names, answers.cells, numeric=False, instead_of=column.name)
    titles = {at: title + name[len(column.name) :] for at, name in enumerate(answers.names, first) if title}
    source = table.source

    def fetch_unlisted(name: str) -> Cells | None:
        return answers.cells(name) if answers.has(name) else source.fetch_unlisted(name)

    widened = replace(source, titles={**source.titles, **titles}, fetch_unlisted=fetch_unlisted)
    return replace(table, source=widened).noting(*answers.notices)


def without_returns(lines: Table, unless_named: Sequence[str] = ()) -> Table:
    """Tills record an item that was brought back as a line with a negative quantity."""
    name = next(filter(_QUANTITY.fullmatch, lines.names), None) if lines.spec.basket else None
    if name is None or name in map(lines.find, unless_named):
        return lines
    column = lines.column(name)
    if not (returned := (column.numbers < 0)[column.rows.codes()]).any() or returned.all():
        return lines
    return lines.take(np.flatnonzero(~returned)).noting(
        f"{returned.sum():,} lines with a negative {name!r} are returns, not purchases, and are left out. "
        f"A `where` under `data` that names {name!r} decides otherwise."
    )


def in_baskets(lines: Table) -> Table:
    """The baskets that `basket` and `item` ask for, if they do."""
    spec = lines.spec
    if spec.basket is None or spec.item is None:
        return lines
    baskets, items = lines.column(spec.basket, ("data", "basket")), lines.column(spec.item, ("data", "item"))
    if baskets.name == items.name:
        raise TaskError("`basket` and `item` must name different columns.", at=("data", "item"))
    if unused := [name for name in lines.names if name not in (baskets.name, items.name)]:
        lines = lines.noting(f"Baskets are made of their items alone; left out: {quoted(unused)}.")
    rows = basket_rows(baskets, lines.merge_case)
    return _flags(lines, rows, int(rows.max()) + 1, items)


def _listed_baskets(table: Table) -> Table:
    source = table.source
    if source.basket_sizes is None:
        source = replace(rows_as_baskets(source, list(table.positions.values())), notices=source.notices)
    sizes = source.basket_sizes
    assert sizes is not None
    lines = Table(table.name, source, table.spec, {"item": 0})
    items = lines.column("item", as_typed=True)
    rows = np.arange(len(sizes), dtype=np.uint32).repeat(sizes)
    # Programs that pad short baskets write NA or the like in the empty places.
    return _flags(lines, rows, len(sizes), items.without_markers())


def _flags(lines: Table, rows: Codes, height: int, items: Column) -> Table:
    source = basket_source(rows, height, items, lines.spec.letter_case)
    source = replace(source, notices=[*lines.source.notices, *source.notices])
    return Table(lines.name, source, lines.spec, _positions(source, lines.name))


def _with_own_weight(table: Table, name: str) -> Table:
    """SPSS saves which variable weights the cases. It leaves out those with a missing or negative one."""
    column = table.column(name)
    numbers = np.fmax(column.numbers, 0)
    if (numbers != np.floor(numbers)).any():
        raise DataError(
            f"{table.name} weights its cases by {name!r}, which holds fractions and so is a sampling weight. "
            f"For logistic, regression or discriminant, write `design: {{weight: {name}}}`. The counts and "
            f"tests of a search would not hold. To ignore it, set `weight: {NO_WEIGHT}` under "
            "`data`; the results then describe the respondents, not the population."
        )
    notice = (
        f"Each row stands for as many cases as {name!r} says, since the file weights by it. "
        f"To count each row once, set `weight: {NO_WEIGHT}` under `data`."
    )
    return weighted(table.noting(notice), replace(column, numbers=numbers))


def weighted(table: Table, column: Column) -> Table:
    name = column.name
    refuse_doubtful_points(column, table.notation)
    numbers = column.numbers
    unfit = ~((numbers >= 0) & (numbers == np.floor(numbers)) & (numbers < EXACT_INTEGERS))
    if unfit.any():
        place = column.place(compress(column.texts(), unfit))
        raise DataError(
            f"Column {name!r} has {place}. A weight is a whole number, 0 or more: how many "
            "cases the row stands for. With sampling weights, the counts and tests would not hold; "
            "logistic, regression and discriminant take those under `design`.",
            at=("data", "weight"),
        )
    frequencies = numbers.astype(np.int64)[column.rows.codes()]
    if not 0 < frequencies.sum(dtype=np.float64) < EXACT_INTEGERS:
        raise DataError(f"The weights in {name!r} must add up to between 1 and 2^53.", at=("data", "weight"))
    positions = {other: position for other, position in table.positions.items() if other != name}
    return replace(table, positions=positions, frequencies=frequencies)
