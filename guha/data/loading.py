"""From a source and the keys of `data` to a table: reading, weights, split cells and baskets."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from guha.data.baskets import basket_rows, basket_source
from guha.data.bits import Codes
from guha.data.cells import EXACT_INTEGERS, clean, quoted, valid_unicode
from guha.data.coded import Cells
from guha.data.column import Column, are_whole, is_count
from guha.data.forks import refuse_forked_process
from guha.data.kinds import refuse_doubtful_points
from guha.data.readers.ahead import finish_reading
from guha.data.readers.files import refuse_format_keys
from guha.data.readers.frames import read_frame
from guha.data.readers.lists import read_lists, rows_as_baskets
from guha.data.source import Source
from guha.data.splitting import Answers
from guha.data.table import Table
from guha.errors import DataError, TaskError
from guha.task.data import NO_WEIGHT, DataSpec

_QUANTITY = re.compile(r"qty|quantity", re.IGNORECASE)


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
    if marks := {column: mark for column, mark in spec.split.items() if not new_rows or table.find(column)}:
        table = _split(table, marks)
    if read.weight and not (new_rows or spec.basket):
        table = _with_own_weight(table, read.weight)
    if spec.weight and (spec.weight != NO_WEIGHT or table.find(NO_WEIGHT)):
        return weighted(table, table.column(spec.weight, ("data", "weight")))
    return table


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
    return valid_unicode(file.name), finish_reading(file, spec)


def _positions(source: Source, table: str) -> dict[str, int]:
    positions: dict[str, int] = {}
    for position, written in enumerate(source.header):
        name = clean(written) or f"column {position + 1}"
        if position not in source.left_out and (first := positions.setdefault(name, position)) != position:
            raise DataError(
                f"In {table}, columns {first + 1} and {position + 1} are both named {name!r}. Rename one."
            )
    return positions


def _split(table: Table, marks: Mapping[str, str]) -> Table:
    """Each of these columns gives way to one for each of its answers."""
    spec, source, by_column = table.spec, table.source, {}
    for name, mark in marks.items():
        column = table.column(name, ("data", "split", name), as_typed=True)
        by_column[column.name] = Answers(column, mark, spec.letter_case, spec.missing_values)
    owners = {name: answers for answers in by_column.values() for name in answers.names}
    wide = table.with_columns(list(owners), lambda name: owners[name].cells(name), numeric=False)
    positions, titles = {}, dict(source.titles)
    for old in table.names:
        for name in by_column[old].names if old in by_column else [old]:
            positions[name] = wide.positions[name]
            if name != old and (title := table.title(old)):
                titles[positions[name]] = title + name[len(old) :]

    def fetch_unlisted(name: str) -> Cells | None:
        answers = next((each for each in by_column.values() if each.has(name)), None)
        return answers.cells(name) if answers else source.fetch_unlisted(name)

    widened = replace(wide.source, titles=titles, fetch_unlisted=fetch_unlisted)
    notices = [notice for answers in by_column.values() for notice in answers.notices]
    return replace(wide, source=widened, positions=positions).noting(*notices)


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
    baskets, items = lines.require(spec.basket, ("data", "basket")), lines.column(spec.item, ("data", "item"))
    if baskets == items.name:
        raise TaskError("`basket` and `item` must name different columns.", at=("data", "item"))
    if unused := [name for name in lines.names if name not in (baskets, items.name)]:
        lines = lines.noting(f"Baskets are made of their items alone; left out: {quoted(unused)}.")
    rows = basket_rows(lines, baskets)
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
    return Table(lines.name, source, lines.spec, dict(zip(source.header, count())))


def _with_own_weight(table: Table, name: str) -> Table:
    """SPSS saves which variable weights the cases. It leaves out those with a missing or negative one.

    Whole numbers count cases. Fractions are sampling weights, and stay in the table for the task's design.
    """
    column = table.column(name)
    numbers = np.fmax(column.numbers, 0)
    if not are_whole(numbers):
        return table if (column.numbers >= 0).all() else _replaced(table, name, numbers[column.rows.codes()])
    if table.spec.weight is not None:
        return table
    notice = (
        f"Each row stands for as many cases as {name!r} says, since the file weights by it. "
        f"To count each row once, set `weight: {NO_WEIGHT}` under `data`."
    )
    return weighted(table.noting(notice), replace(column, numbers=numbers))


def _replaced(table: Table, name: str, cells: Cells) -> Table:
    return _without(table, name).with_columns([name], lambda _: cells, numeric=True)


def _without(table: Table, name: str) -> Table:
    return replace(table, positions={other: at for other, at in table.positions.items() if other != name})


def own_sampling_weight(table: Table) -> str | None:
    """The column of fractions by which the file weights its rows, unless the task says otherwise."""
    is_wanted = table.frequencies is None and table.spec.weight is None and not table.source.baskets
    return table.source.weight if is_wanted else None


def weighted(table: Table, column: Column) -> Table:
    name = column.name
    refuse_doubtful_points(column, table.notation)
    numbers = column.numbers
    unfit = ~is_count(numbers)
    if unfit.any():
        place = column.place(compress(column.texts(), unfit))
        raise DataError(
            f"Column {name!r} has {place}. A weight is a whole number, 0 or more: how many cases the row "
            f"stands for. For a sampling weight, write `design: {{weight: {name}}}` in its place.",
            at=("data", "weight"),
        )
    frequencies = numbers.astype(np.int64)[column.rows.codes()]
    if not 0 < frequencies.sum(dtype=np.float64) < EXACT_INTEGERS:
        raise DataError(f"The weights in {name!r} must add up to between 1 and 2^53.", at=("data", "weight"))
    return replace(_without(table, name), frequencies=frequencies)
