"""The forms in which readers hand over a column's cells, and the coding of text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.bits import Codes
from guha.data.cells import format_cell, valid_unicode
from guha.data.rows import FlagRows
from guha.errors import DataError

_COLLECTIONS = (list, tuple, set, frozenset, dict, bytes, np.ndarray)
_PROBED_ROWS = 64
_SAMPLED_ROWS = 512


@dataclass(frozen=True)
class Coded:
    """Row i holds `values[codes[i]]`. A value may occur in no row."""

    codes: Codes
    values: Sequence[object]
    ranked: bool = False  # the values stand in a declared order


Cells = pl.Series | NDArray[Any] | Coded | FlagRows  # `FlagRows` hold 0 and 1, and both occur


def gather(cells: Cells, rows: Codes) -> Cells:
    if isinstance(cells, FlagRows):
        return cells.codes()[rows]
    if isinstance(cells, Coded):
        return replace(cells, codes=cells.codes[rows])
    return cells.gather(rows) if isinstance(cells, pl.Series) else cells[rows]


def run_starts(cells: Cells) -> Codes:
    """The first row, and each whose cell may differ from the one above."""
    if isinstance(cells, pl.Series):
        if cells.dtype == pl.Object or cells.dtype.is_nested():
            return np.arange(len(cells))
        return np.append(0, cells[1:].ne_missing(cells[:-1]).arg_true().to_numpy().astype(np.intp) + 1)
    codes = (
        cells.codes() if isinstance(cells, FlagRows) else cells.codes if isinstance(cells, Coded) else cells
    )
    if codes.dtype == object:
        return np.arange(len(codes))
    return np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))


def in_natural_order(texts: pl.Series) -> pl.Series:
    """Sorted as by `natural_order`, in a third of the time."""
    # Each number is padded to one width, behind a mark that sorts before any letter.
    folded = pl.Series([text.casefold() for text in texts.to_list()], dtype=pl.String)
    marked = pl.col("key").str.replace_all("[0-9]{1,18}", "\0" + "0" * 17 + "$0")
    frame = pl.DataFrame({"key": folded, "text": texts})
    return frame.sort(marked.str.replace_all("\0" + "0*([0-9]{18})", "\0$1"), "text")["text"]


def compact(name: str, cells: Cells, decimal: str | None) -> Cells:
    """Text or Python objects as codes if they have few values, and else as a series of text."""
    if isinstance(cells, pl.Series):
        if cells.dtype.is_numeric():
            return cells
        cells = cells.to_numpy() if cells.dtype == pl.Object else cells
    if holds_collections(cells):
        raise DataError(
            f"Column {name!r} holds lists or bytes, not one plain value to a cell. Leave it out with "
            "`except` or, if each list is a basket of items, set `basket_per_line: true` under `data`."
        )
    if isinstance(cells, np.ndarray) and cells.dtype == object:
        cells = text_series(cells.tolist(), decimal)
    if isinstance(cells, pl.Series) and cells.dtype in (pl.String, pl.Categorical):
        text = cells.cast(pl.String)
        return code_text(text) if all(_are_repetitive(text.alias("text").to_frame())) else text
    return cells


def compact_texts(columns: dict[str, Cells]) -> None:
    """Do what `compact` does to text with few values, for several columns at once and so on all cores."""
    names = [
        name
        for name, cells in columns.items()
        if isinstance(cells, pl.Series) and isinstance(cells.dtype, pl.String)
    ]
    if len(names) > 1:
        frame = pl.DataFrame({str(place): columns[name] for place, name in enumerate(names)})
        repetitive = list(compress(range(len(names)), _are_repetitive(frame)))
        columns.update(
            zip([names[place] for place in repetitive], _code_texts(frame[:, repetitive]), strict=True)
        )


def holds_collections(cells: Cells) -> bool:
    if isinstance(cells, np.ndarray) and cells.dtype == object:
        return any(isinstance(cell, _COLLECTIONS) for cell in cells[:_PROBED_ROWS])
    if isinstance(cells, Coded):
        return any(isinstance(value, _COLLECTIONS) for value in cells.values[:_PROBED_ROWS])
    return isinstance(cells, pl.Series) and (cells.dtype.is_nested() or cells.dtype == pl.Binary)


def text_series(cells: Sequence[object], decimal: str | None) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {float} and decimal != ",":
        return pl.Series(cells, dtype=pl.Float64).fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if not kinds <= {str}:
        cells = [cell if type(cell) is str else format_cell(cell, decimal) for cell in cells]
    try:
        return pl.Series(cells, dtype=pl.String)
    except UnicodeError:
        return pl.Series(
            [valid_unicode(cell) if isinstance(cell, str) else cell for cell in cells], dtype=pl.String
        )


def _are_repetitive(texts: pl.DataFrame) -> list[bool]:
    sample = texts[np.arange(0, texts.height, texts.height // _SAMPLED_ROWS + 1)]
    return [column.n_unique() <= _SAMPLED_ROWS // 2 for column in sample]


def code_text(series: pl.Series) -> Coded:
    return _code_texts(series.alias("text").to_frame())[0]


def _code_texts(texts: pl.DataFrame) -> list[Coded]:
    # Categories of its own give a column dense codes, in one pass.
    categories = {name: pl.Categories.random() for name in texts.columns}
    # They last only while this frame does.
    coded = texts.cast({name: pl.Categorical(own) for name, own in categories.items()})
    return [with_missing(each.to_physical(), list(categories[each.name])) for each in coded]


def with_missing(codes: pl.Series, values: list[object]) -> Coded:
    """A null among the codes gets a value of its own."""
    if not codes.has_nulls():
        return Coded(codes.to_numpy(), values)
    return Coded(codes.cast(pl.UInt32).fill_null(len(values)).to_numpy(), [*values, None])
