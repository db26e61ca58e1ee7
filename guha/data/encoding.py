"""The cells of a column, reduced to distinct values and their rows."""

import datetime
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.bits import code_type, pack
from guha.data.cells import (
    BOOLEANS,
    CODE,
    EXACT_INTEGERS,
    MISSING_MARKERS,
    SHORT_WHOLE,
    Notation,
    clean,
    format_cell,
    points_fit_thousands,
)
from guha.data.coded import Cells, Coded, code_text, compact, with_missing
from guha.data.column import Column
from guha.data.rows import FlagRows, NumberRows, occurring_rows

# Whole numbers within this range serve as their own codes.
MAX_RANGE = 1 << 16
_SAMPLED_ROWS = 256
_PLAIN_INTEGERS = pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64


def encode(name: str, cells: Cells, notation: Notation, *, as_typed: bool = False) -> Column:
    """`as_typed` keeps the text of each value, even where many values are all plain numbers."""
    if isinstance(cells, pl.Series) and isinstance(cells.dtype, _PLAIN_INTEGERS) and not cells.null_count():
        return _from_array(name, cells.to_numpy())
    cells = compact(name, cells, notation.decimal)
    if isinstance(cells, FlagRows):
        return Column(name, cells, np.arange(2.0))
    if isinstance(cells, Coded):
        return _from_codes(name, cells, notation)
    if isinstance(cells, np.ndarray):
        return _from_array(name, cells)
    if cells.dtype == pl.String:
        numbers = None if as_typed else _from_written_numbers(name, cells, notation)
        return numbers or _from_codes(name, code_text(cells), notation)
    if cells.dtype.is_numeric():
        return _from_polars_numbers(name, cells)
    return _from_codes(name, _code_typed(cells), notation)


def sample_if_unique(cells: Cells, share: float) -> pl.Series | None:
    """A few cells of a series, if at least this share of its known cells are different values."""
    if not isinstance(cells, pl.Series) or len(cells) < _SAMPLED_ROWS:
        return None
    known = cells.drop_nulls()
    if known.n_unique() < share * len(known):
        return None
    return known.gather_every(len(known) // _SAMPLED_ROWS + 1)


def _code_typed(series: pl.Series) -> Coded:
    if series.dtype == pl.Boolean:
        return with_missing(series.cast(pl.UInt8), list(BOOLEANS))
    if isinstance(series.dtype, pl.Enum):
        return replace(with_missing(series.to_physical(), series.dtype.categories.to_list()), ranked=True)
    distinct = series.drop_nulls().unique()
    codes = series.to_physical().replace_strict(distinct.to_physical(), range(len(distinct)), default=None)
    return with_missing(codes, _python_values(distinct))


def _python_values(series: pl.Series) -> list[object]:
    """A date outside Python's years, 1 to 9999, stays the text that polars makes of it."""
    if series.dtype not in (pl.Date, pl.Datetime):
        return series.to_list()
    fits = series.dt.year().is_between(datetime.MINYEAR, datetime.MAXYEAR).fill_null(False)
    if fits.all():
        return series.to_list()
    values = zip(series.clone().scatter((~fits).arg_true(), None), series.cast(pl.String), strict=True)
    return [value or text for value, text in values]


def _from_written_numbers(name: str, series: pl.Series, notation: Notation) -> Column | None:
    """Measurements held as text have too many values to parse in Python. None unless all are plain."""
    if len(series) > _SAMPLED_ROWS and not _from_written_numbers(name, series.head(_SAMPLED_ROWS), notation):
        return None
    texts = series.str.strip_chars()
    pointed = texts.str.replace(",", ".", literal=True) if notation.decimal == "," else texts
    numbers = pointed.cast(pl.Float64, strict=False).fill_nan(None)
    words = []
    for word in texts.filter(numbers.is_null()).unique():
        if word and word not in notation.missing_values:
            if word.lower() not in MISSING_MARKERS:
                return None
            words.append(word)
    if texts.str.contains(CODE.pattern).any() or _has_doubtful_points(texts, notation):
        return None
    return replace(_from_array(name, numbers.to_numpy()), markers=sorted(words))


def _has_doubtful_points(texts: pl.Series, notation: Notation) -> bool:
    if notation.decimal == ".":
        return False
    pointed = texts.filter(texts.str.contains(r"\d\.|\.\d"))
    if notation.decimal == ",":
        return not pointed.is_empty()
    return points_fit_thousands(pointed.head(_SAMPLED_ROWS)) and texts.str.contains(SHORT_WHOLE.pattern).any()


def _from_polars_numbers(name: str, series: pl.Series) -> Column:
    if series.dtype.is_decimal() or series.dtype in (pl.Int128, pl.UInt128):
        return _from_digits(name, series)
    if series.has_nulls() and series.dtype.is_integer():
        numbers = series.cast(pl.Float64).to_numpy()
        is_exact = not (np.abs(numbers) >= EXACT_INTEGERS).any()
        return _from_array(name, numbers) if is_exact else _from_digits(name, series)
    return _from_array(name, series.to_numpy())


def _from_digits(name: str, series: pl.Series) -> Column:
    """Numbers that a float may not hold are read as a text file would show them."""
    return encode(name, series.cast(pl.String), Notation("."))


def _from_array(name: str, cells: NDArray[Any]) -> Column:
    if cells.dtype.kind == "b":
        return _from_codes(name, Coded(cells.view(np.uint8), BOOLEANS), Notation())
    if cells.dtype.kind == "f":
        return _from_whole_floats(name, cells) or _from_measurements(name, cells)
    # One pass bounds the usual flags and scores; only other integers need their least and greatest.
    least, greatest = 0, int(np.bitwise_or.reduce(cells))
    if greatest == 1 and not (flags := cells.astype(np.bool_)).all():
        return Column(name, FlagRows(pack(flags), len(flags)), np.arange(2.0))
    if not 0 <= greatest < 16:
        least, greatest = int(cells.min()), int(cells.max())
    if max(-least, greatest) >= EXACT_INTEGERS:
        return _from_digits(name, pl.Series(cells))
    size = greatest - least + 1
    if size > min(MAX_RANGE, 16 + len(cells)):
        return _from_measurements(name, cells)
    # A difference that overflows its signed type is still right once it is unsigned.
    codes = (cells - least).view(f"u{cells.itemsize}") if least else cells
    rows, occurring = occurring_rows(codes, size)
    return Column(name, rows, np.add(occurring, least, dtype=np.float64))


def _from_whole_floats(name: str, cells: NDArray[Any]) -> Column | None:
    """Small integers become floats when one is missing. They need no sorting."""
    probe = cells[:_SAMPLED_ROWS]
    if (probe > np.floor(probe)).any():
        return None
    least, greatest = float(np.fmin.reduce(cells)), float(np.fmax.reduce(cells))
    if not (-MAX_RANGE < least <= greatest < MAX_RANGE) or (cells > np.floor(cells)).any():
        return None
    missing = int(greatest - least) + 1
    codes = np.fmin(np.subtract(cells, least, dtype=np.float32), missing).astype(code_type(missing + 1))
    rows, occurring = occurring_rows(codes, missing + 1)
    return Column(name, rows, np.where(occurring == missing, np.nan, occurring + least))


def _from_measurements(name: str, cells: NDArray[Any]) -> Column:
    distinct, counts = np.unique(cells, return_counts=True)
    if cells.dtype.kind == "f" and cells.itemsize < 8:
        # By way of its shortest spelling, a single-precision 0.1 becomes the 0.1 that a task names.
        numbers = pl.Series(distinct.astype(np.float32)).cast(pl.String).cast(pl.Float64).to_numpy()
    else:
        numbers = distinct.astype(np.float64, copy=False)
    return Column(name, NumberRows(cells, distinct, counts), numbers)


def _from_codes(name: str, coded: Coded, notation: Notation) -> Column:
    rows, occurring = occurring_rows(coded.codes, len(coded.values))
    written = [clean(format_cell(coded.values[code], notation.decimal)) for code in occurring.tolist()]
    numbers = np.array(list(map(notation.number, written)), np.float64)
    return Column(name, rows, numbers, written, coded.ranked)
