"""The forms in which readers hand over a column's cells, and the coding of text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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


Cells = pl.Series | NDArray[Any] | Coded | FlagRows  # the last for 0 and 1, where both occur


def gather(cells: Cells, rows: Codes) -> Cells:
    if isinstance(cells, FlagRows):
        return cells.codes()[rows]
    if isinstance(cells, Coded):
        return replace(cells, codes=cells.codes[rows])
    return cells.gather(rows) if isinstance(cells, pl.Series) else cells[rows]


def compact(name: str, cells: Cells, decimal: str | None) -> Cells:
    """Text or Python objects as codes if they have few values, and else as a series of text."""
    if isinstance(cells, pl.Series) and cells.dtype == pl.Object:
        cells = cells.to_numpy()
    if holds_collections(cells):
        raise DataError(
            f"Column {name!r} holds lists or bytes, not one plain value to a cell. Leave it out with "
            "`except` or, if each list is a basket of items, set `basket_per_line: true` under `data`."
        )
    if isinstance(cells, np.ndarray) and cells.dtype == object:
        cells = text_series(cells.tolist(), decimal)
    if isinstance(cells, pl.Series) and cells.dtype in (pl.String, pl.Categorical):
        text = cells.cast(pl.String)
        return code_text(text) if _is_repetitive(text) else text
    return cells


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


def _is_repetitive(series: pl.Series) -> bool:
    sample = series.gather_every(len(series) // _SAMPLED_ROWS + 1)
    return sample.n_unique() <= _SAMPLED_ROWS // 2


def code_text(series: pl.Series) -> Coded:
    # Categories of its own give the column dense codes, in one pass.
    categories = pl.Categories.random()
    coded = series.cast(pl.Categorical(categories))  # the categories last only while this does
    return with_missing(coded.to_physical(), categories.to_series().to_list())


def with_missing(codes: pl.Series, values: list[object]) -> Coded:
    """A null among the codes gets a value of its own."""
    if not codes.has_nulls():
        return Coded(codes.to_numpy(), values)
    return Coded(codes.cast(pl.UInt32).fill_null(len(values)).to_numpy(), [*values, None])
