"""A basket on each line of a file, or in each list of Python, as a table with a row for each item."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from guha.data.cells import clean, format_cell
from guha.data.coded import Cells, Coded, code_text, text_series, with_missing
from guha.data.readers import headers
from guha.data.readers.grid import Row, filled_rows
from guha.data.readers.records import text_columns
from guha.data.source import Source
from guha.errors import DataError
from guha.task.data import DataSpec

LISTS = (list, tuple, set, frozenset, np.ndarray, pl.Series)
_JUDGED_ROWS = 200


def item_source(items: Cells, sizes: np.ndarray) -> Source:
    """The items of all baskets in one column, of which each basket takes as many as `sizes` says."""
    return Source(["item"], int(sizes.sum()), lambda _: [items], [False], basket_sizes=sizes)


def header_lines(name: str, first: Sequence[Row], spec: DataSpec) -> tuple[int, list[str]]:
    """How many of the first filled rows are no baskets, and a notice if that was not asked for."""
    rows = [list(map(clean, cells)) for _, cells in first]
    above = headers.notes_above_baskets(rows, [line for line, _ in first]) if spec.skip_rows is None else 0
    if spec.header is None and rows[above + 1 :] and headers.names_places(rows[above], rows[above + 1 :]):
        above += 1
    notice = f"The baskets of {name} are read from line {first[above][0]} on." if above else ""
    return above + (spec.header or 0) + (spec.skip_after_header or 0), [notice] * bool(above)


def read_rows(name: str, rows: Iterable[Row], spec: DataSpec) -> Source:
    filled = filled_rows(rows, spec)
    first = list(islice(filled, _JUDGED_ROWS))
    above, notices = header_lines(name, first, spec)
    baskets = (cells for _, cells in islice(chain(first, filled), above, None))
    return replace(read_lists(baskets), notices=notices)


def read_lists(baskets: Iterable[Any]) -> Source:
    sizes: list[int] = []

    def items() -> Iterable[tuple[object]]:
        for basket in baskets:
            if not isinstance(basket, LISTS) and format_cell(basket):
                raise DataError(f"Basket {len(sizes) + 1} is {basket!r:.60}, not a list of items.")
            listed = list(basket) if isinstance(basket, LISTS) else []
            sizes.append(len(listed))
            yield from zip(listed)

    [column] = text_columns(items(), 1)
    return item_source(code_text(column), np.array(sizes, np.intp))


def split_lines(content: Any, separator: str, skipped: int) -> Source:
    """A UTF-8 file that has no quotes, below the skipped lines. Lines without items are passed over."""
    categories = pl.Categories.random()
    line = pl.col("line")
    scan = pl.scan_lines(content, name="line", glob=False).slice(skipped)
    filled = scan.select(line.str.strip_chars(f"{separator} \t\r\xa0\ufeff")).filter(line != "")
    lists = line.str.split(separator).cast(pl.List(pl.Categorical(categories)))
    baskets = filled.select(lists).collect(engine="streaming").to_series()
    codes = baskets.explode(empty_as_null=False).to_physical()
    return item_source(with_missing(codes, categories.to_series().to_list()), baskets.list.len().to_numpy())


def rows_as_baskets(source: Source, positions: Sequence[int]) -> Source:
    """The items of a table's one column of lists or, if it has none, the cells of each row."""
    columns = [_as_series(cells) for cells in source.fetch(positions)]
    lists = [column for column in columns if _holds_lists(column)]
    if len(lists) > 1:
        raise DataError("The table has several columns of lists. Keep the one with the items.")
    if not lists:
        texts = [text_series(column.to_list(), None) for column in columns]
        lists = [pl.select(pl.concat_list(map(pl.lit, texts))).to_series()]
    [baskets] = lists
    if baskets.dtype == pl.Object or not (inner := baskets.explode()).dtype.is_(pl.String):
        return read_lists(baskets.to_list())
    # An empty list has become one null, which is no item.
    sizes = baskets.cast(pl.List(pl.String)).list.len().fill_null(0).clip(1).to_numpy()
    return item_source(code_text(inner), sizes)


def _as_series(cells: Cells) -> pl.Series:
    if isinstance(cells, Coded):
        return pl.Series([cells.values[code] for code in cells.codes.tolist()], dtype=pl.Object)
    return cells if isinstance(cells, pl.Series) else pl.Series(list(np.asarray(cells)), dtype=pl.Object)


def _holds_lists(column: pl.Series) -> bool:
    if column.dtype == pl.Object:
        return any(isinstance(cell, LISTS) for cell in column.head(_JUDGED_ROWS))
    return column.dtype in (pl.List, pl.Array)
