"""A table: named columns of equal height, from any source, and the weight of each row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from guha.data.baskets import basket_source
from guha.data.cells import EXACT_INTEGERS, Names, Notation, clean, quoted, valid_unicode
from guha.data.coded import Cells, gather
from guha.data.column import Column
from guha.data.encoding import encode
from guha.data.filling import filled
from guha.data.forks import refuse_forked_process
from guha.data.kinds import refuse_doubtful_points
from guha.data.readers.files import read_file, refuse_format_keys
from guha.data.readers.frames import read_frame
from guha.data.source import Source
from guha.errors import DataError, KeyPath, TaskError, suggest
from guha.tables import Counts
from guha.task.data import NO_WEIGHT, DataSpec

# Columns are fetched in batches of about this many cells, which bounds the memory that a file takes.
BATCH_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    source: Source
    spec: DataSpec
    positions: Mapping[str, int]  # each column's place in the source
    frequencies: Counts | None = None  # how many cases each row stands for, by `data.weight`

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

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.spec.decimal, self.spec.thousands, self.spec.missing_values)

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
        return self.as_declared(column, self.spec.missing_values)

    def as_declared(
        self, column: Column, missing_values: Sequence[str], missing_as: str | None = None
    ) -> Column:
        known = column.hide_declared(missing_values, self.notation, self.merge_case)
        return filled(known, missing_as, self.notation)

    def columns(self, names: Sequence[str]) -> Iterator[Column]:
        return (self.encode(name, cells) for batch in self.batches(names) for name, cells in batch.items())

    def column(self, name: str, at: KeyPath = (), *, as_typed: bool = False) -> Column:
        """`as_typed` keeps the text of cells that would otherwise be read straight into numbers."""
        if self.source.baskets and self.find(name) is None:
            return encode(name, np.zeros(self.height, np.uint8), self.notation)
        name = self.require(name, at)
        [cells] = (self.source.fetch_text if as_typed and self.source.fetch_text else self.source.fetch)(
            [self.positions[name]]
        )
        return self.encode(name, cells, as_typed=as_typed)

    def take(self, row_indices: Sequence[int] | np.ndarray) -> "Table":
        """The table of these rows, in this order."""
        rows = np.asarray(row_indices, np.intp)

        def fetch(positions: Sequence[int]) -> list[Cells]:
            return [gather(cells, rows) for cells in self.source.fetch(positions)]

        frequencies = None if self.frequencies is None else self.frequencies[rows]
        return replace(
            self,
            source=replace(self.source, height=len(rows), fetch=fetch, fetch_text=None),
            frequencies=frequencies,
        )


def load_table(
    source: Any, spec: DataSpec | None = None, folder: Path = Path(), *, use_weights: bool = True
) -> Table:
    """The table in memory or at the path that `source` is; if that is None, the one that `spec` names."""
    refuse_forked_process()
    spec = spec or DataSpec()
    name, read = _read(source, spec, folder)
    table = Table(name, read, spec, _positions(read, name))
    if not table.height or not table.positions:
        raise DataError(f"There are no rows in {name}.")
    if spec.weight is not None and (spec.weight != NO_WEIGHT or table.find(NO_WEIGHT)):
        return _weighted(table, table.column(spec.weight, ("data", "weight")))
    if spec.basket is not None and spec.item is not None:
        return _in_baskets(
            table, table.column(spec.basket, ("data", "basket")), table.column(spec.item, ("data", "item"))
        )
    return _with_own_weight(table, read.weight) if read.weight and use_weights and not spec.weight else table


def _read(source: Any, spec: DataSpec, folder: Path) -> tuple[str, Source]:
    if source is not None and (spec.path or spec.database):
        raise TaskError("The table is given twice: directly, and under `data`. Keep one.", at=("data",))
    if source is not None and not isinstance(source, str | PathLike):
        refuse_format_keys(spec, "a table in memory")
        return "the table", read_frame(source)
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


def _in_baskets(lines: Table, baskets: Column, items: Column) -> Table:
    if baskets.name == items.name:
        raise TaskError("`basket` and `item` must name different columns.", at=("data", "item"))
    notices = list(lines.source.notices)
    if unused := [name for name in lines.names if name not in (baskets.name, items.name)]:
        notices.append(f"Baskets are made of their items alone; left out: {quoted(unused)}.")
    source = replace(basket_source(baskets, items, lines.spec.letter_case), notices=notices)
    # The missing values of the lines say nothing about the flags made from them.
    spec = lines.spec.model_copy(update={"missing_values": ()})
    return Table(lines.name, source, spec, _positions(source, lines.name))


def _with_own_weight(table: Table, name: str) -> Table:
    """SPSS saves which variable weights the cases. It leaves out those with a missing or negative one."""
    column = table.column(name)
    numbers = np.fmax(column.numbers, 0)
    if (numbers != np.floor(numbers)).any():
        raise DataError(
            f"{table.name} weights its cases by {name!r}, which holds fractions and so is a sampling weight. "
            f"With those, the counts and tests would not hold. To ignore it, set `weight: {NO_WEIGHT}` under "
            "`data`; the results then describe the respondents, not the population."
        )
    notice = (
        f"Each row stands for as many cases as {name!r} says, since the file weights by it. "
        f"To count each row once, set `weight: {NO_WEIGHT}` under `data`."
    )
    noted = replace(table, source=replace(table.source, notices=[*table.source.notices, notice]))
    return _weighted(noted, replace(column, numbers=numbers))


def _weighted(table: Table, column: Column) -> Table:
    name = column.name
    refuse_doubtful_points(column, table.notation)
    numbers = column.numbers
    unfit = ~((numbers >= 0) & (numbers == np.floor(numbers)) & (numbers < EXACT_INTEGERS))
    if unfit.any():
        place = column.place(compress(column.texts(), unfit))
        raise DataError(
            f"Column {name!r} has {place}. A weight is a whole number, 0 or more: how many "
            "cases the row stands for. With sampling weights, the counts and tests would not hold.",
            at=("data", "weight"),
        )
    frequencies = numbers.astype(np.int64)[column.rows.codes()]
    if not 0 < frequencies.sum(dtype=np.float64) < EXACT_INTEGERS:
        raise DataError(f"The weights in {name!r} must add up to between 1 and 2^53.", at=("data", "weight"))
    positions = {other: position for other, position in table.positions.items() if other != name}
    return replace(table, positions=positions, frequencies=frequencies)
