"""The cells of a polars, pandas or NumPy column, reduced to distinct values and their rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.bits import Codes, code_type
from guha.data.cells import (
    BOOLEANS,
    EXACT_INTEGERS,
    MISSING_MARKERS,
    Notation,
    clean,
    may_be_thousands,
    parse_number,
    spell,
)
from guha.data.column import Column
from guha.data.rows import NumberRows, occurring_rows
from guha.errors import DataError

# A polars or pandas series, or a NumPy array. pandas is never imported, so it has no type here.
Cells = Any

# Whole numbers within this range serve as their own codes.
MAX_RANGE = 1 << 16
_PROBED_ROWS = 64
# From this many rows, a column whose values may all differ is worth a look before Python sees each.
LONG_COLUMN = 5_000
_CODE = r"^(0\d+|\d{16,})$"


def encode(name: str, cells: Cells, notation: Notation) -> Column:
    if isinstance(cells, pl.Series):
        return _from_polars(name, cells, notation)
    if isinstance(cells, np.ndarray):
        return _from_array(name, cells)
    return _from_pandas(name, cells, notation)


def gather(cells: Cells, rows: Codes) -> Cells:
    return cells.gather(rows) if isinstance(cells, pl.Series) else cells.take(rows)


def sample_if_unique(cells: Cells, share: float) -> Cells | None:
    """A few cells of a long column, if at least this share of its known cells are different values."""
    if len(cells) < LONG_COLUMN:
        return None
    sample = gather(cells, np.arange(0, len(cells), len(cells) // _PROBED_ROWS))
    if len(set(map(str, sample.to_list()))) < share * len(sample):
        return None
    distinct = cells.drop_nulls().n_unique() if isinstance(cells, pl.Series) else cells.astype(str).nunique()
    return sample if distinct >= share * cells.count() else None


def _from_polars(name: str, series: pl.Series, notation: Notation) -> Column:
    dtype = series.dtype
    if dtype.is_numeric():
        return _from_polars_numbers(name, series)
    if dtype == pl.Boolean:
        return _from_codes(name, _filled(series.cast(pl.UInt8), 2), [*BOOLEANS, None], notation)
    if isinstance(dtype, pl.Enum):
        values = [*dtype.categories, None]
        return _from_codes(
            name, _filled(series.to_physical(), len(values) - 1), values, notation, ranked=True
        )
    if dtype.is_nested() or dtype == pl.Binary:
        raise _not_plain(name, f"values of type {dtype}")
    if dtype == pl.Object:
        series = pl.Series([spell(value) for value in series], dtype=pl.String)
    elif dtype != pl.String:
        distinct = series.drop_nulls().unique()
        codes = series.to_physical().replace_strict(
            distinct.to_physical(), range(len(distinct)), default=None
        )
        return _from_codes(name, _filled(codes, len(distinct)), [*distinct, None], notation)
    return _from_written_numbers(name, series, notation) or _from_polars_text(name, series, notation)


def _from_written_numbers(name: str, series: pl.Series, notation: Notation) -> Column | None:
    """Measurements held as text have too many values to parse in Python. None unless all are plain."""
    if len(series) < LONG_COLUMN or notation.thousands:
        return None
    probe = set(series.gather_every(len(series) // _PROBED_ROWS).drop_nulls())
    if sum(not math.isnan(notation.number(text.strip())) for text in probe) < _PROBED_ROWS // 4:
        return None
    if notation.decimal is None and may_be_thousands(probe):
        return None
    texts = series.str.strip_chars()
    if texts.str.contains(_CODE).any() or (
        notation.decimal == "," and texts.str.contains(r"\d\.|\.\d").any()
    ):
        return None
    pointed = texts.str.replace(",", ".", literal=True) if notation.decimal == "," else texts
    numbers = pointed.cast(pl.Float64, strict=False)
    words = set(texts.filter(numbers.fill_nan(None).is_null()).drop_nulls().unique()) - {
        "",
        *notation.missing_values,
    }
    if any(word.lower() not in MISSING_MARKERS for word in words):
        return None
    return replace(_from_array(name, numbers.to_numpy()), markers=sorted(words))


def _from_polars_text(name: str, series: pl.Series, notation: Notation) -> Column:
    # Categories of its own give the column dense codes, in one pass.
    categories = pl.Categories.random()
    coded = series.cast(pl.Categorical(categories))
    values = categories.to_series().to_list()
    codes = _filled(coded.to_physical(), len(values))
    return _from_codes(name, codes, [*values, None], notation)


def _from_polars_numbers(name: str, series: pl.Series) -> Column:
    if series.dtype.is_decimal() or series.dtype in (pl.Int128, pl.UInt128):
        return _from_polars_text(name, series.cast(pl.String), Notation())
    if series.has_nulls() and series.dtype.is_integer():
        numbers = series.cast(pl.Float64).to_numpy()
        if (np.abs(numbers) >= EXACT_INTEGERS).any():
            return _from_polars_text(name, series.cast(pl.String), Notation())
        return _from_array(name, numbers)
    return _from_array(name, series.to_numpy())


def _filled(codes: pl.Series, missing: int) -> Codes:
    return (codes.cast(pl.UInt32).fill_null(missing) if codes.has_nulls() else codes).to_numpy()


def _from_pandas(name: str, series: Cells, notation: Notation) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
        return _from_array(name, series.to_numpy())
    if series.dtype.kind == "f":
        return _from_array(name, series.to_numpy(series.dtype.numpy_dtype, na_value=np.nan))
    ranked = False
    if series.dtype == "category":
        codes, distinct, ranked = series.array.codes, series.dtype.categories, bool(series.dtype.ordered)
    else:
        try:
            codes, distinct = series.array.factorize()
        except (TypeError, NotImplementedError):
            raise _not_plain(name, "lists or other collections") from None
    values = [None, *distinct.tolist()]  # pandas gives a missing cell the code -1
    codes = codes.astype(code_type(len(values)))
    codes += 1
    return _from_codes(name, codes, values, notation, ranked=ranked)


def _not_plain(name: str, what: str) -> DataError:
    return DataError(f"Column {name!r} holds {what}, not one value to a cell. Leave it out with `except`.")


def _from_array(name: str, cells: NDArray[Any]) -> Column:
    if cells.dtype.kind == "b":
        return _from_codes(name, cells.view(np.uint8), BOOLEANS, Notation())
    if cells.dtype.kind == "f":
        return _from_whole_floats(name, cells) or _from_measurements(name, cells)
    # One pass bounds the usual flags and scores; only other integers need their least and greatest.
    least, greatest = 0, int(np.bitwise_or.reduce(cells))
    if not 0 <= greatest < 16:
        least, greatest = int(cells.min()), int(cells.max())
    if max(-least, greatest) >= EXACT_INTEGERS:
        return _from_polars_text(name, pl.Series(cells).cast(pl.String), Notation())
    size = greatest - least + 1
    if size > min(MAX_RANGE, 16 + len(cells)):
        return _from_measurements(name, cells)
    # A difference that overflows its signed type is still right once it is unsigned.
    codes = (cells - least).view(f"u{cells.itemsize}") if least else cells
    rows, occurring = occurring_rows(codes, size)
    return Column(name, rows, np.add(occurring, least, dtype=np.float64))


def _from_whole_floats(name: str, cells: NDArray[Any]) -> Column | None:
    """Small integers become floats when one is missing. They need no sorting."""
    probe = cells[:_PROBED_ROWS]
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


def _from_codes(
    name: str, codes: Codes, values: Sequence[object], notation: Notation, *, ranked: bool = False
) -> Column:
    rows, occurring = occurring_rows(codes, len(values))
    values = [values[code] for code in occurring.tolist()]
    written = [clean(spell(value)) for value in values]
    numbers = [
        notation.number(text) if isinstance(value, str) else parse_number(text)
        for value, text in zip(values, written, strict=True)
    ]
    return Column(name, rows, np.array(numbers, np.float64), written, ranked)
