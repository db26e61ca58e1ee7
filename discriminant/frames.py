"""Columns taken from a polars, pandas or Arrow table, as numbers or as categories."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from discriminant.errors import DiscriminantError, blaming, listed, unknown

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]
Columns = Mapping[str, pl.Series]

# Sums of squares of anything larger could overflow.
LARGEST_VALUE = 1e100
# A weighted row is repeated for each of its cases, up to this many cases times columns.
MAX_REPEATED_CELLS = 50_000_000


class Table:
    """A user's table. Columns are converted only when asked for, so unused ones may hold anything."""

    def __init__(self, frame: Any, weight: str | None = None) -> None:
        self._is_pandas = hasattr(frame, "iloc") and hasattr(frame, "columns")
        if not (self._is_pandas or isinstance(frame, pl.DataFrame)):
            if not hasattr(frame, "column_names"):
                raise DiscriminantError(
                    f"Expected a polars, pandas or Arrow table, not {type(frame).__name__}."
                )
            _refuse_repeats(frame.column_names)
            frame = pl.from_arrow(frame, rechunk=False)
        self._frame = frame
        self.names = [str(name) for name in frame.columns]
        self.height = len(frame)
        _refuse_repeats(self.names)
        self._positions = {name: position for position, name in enumerate(self.names)}
        self._weights = None
        if weight is not None:
            with blaming("weight"):
                self._weights = _frequencies(self.column(weight))
            self.names.remove(weight)
        self.size = self.height if self._weights is None else int(self._weights.sum())  # in cases
        self.unit = "row" if weight is None else "case"
        self.weightless = 0  # the rows that `keep` left out
        self.reserved: set[str] = set()  # columns that are predictors only if they are named

    def keep(self, kept: Flags) -> None:
        """Make these rows the only cases, once each."""
        self._weights, self.weightless = kept.astype(float), int((~kept).sum())

    def column(self, name: str) -> pl.Series:
        """The column, with NaN and empty text as null."""
        if name not in self.names:
            raise DiscriminantError(unknown("column", name, self.names))
        if self._is_pandas:
            series = _from_pandas(name, self._frame.iloc[:, self._positions[name]])
        else:
            series = self._frame.get_column(name)
        if series.dtype.is_float() and series.is_nan().any():
            return series.fill_nan(None)
        return series.replace("", None) if series.dtype == pl.String else series

    def columns(self, names: Iterable[str]) -> dict[str, pl.Series]:
        return {name: self.column(name) for name in names}

    def cases(self, columns: Columns) -> Integers:
        """The row of each case that has a value in every column."""
        rows = np.flatnonzero(complete_rows(columns, self.height))
        repeats_rows = self._weights is not None and (self._weights > 1).any()
        if repeats_rows and self.size * len(columns) > MAX_REPEATED_CELLS:
            raise DiscriminantError(
                f"The weights stand for {self.size:,} cases, which in {len(columns):,} columns pass the "
                f"limit of {MAX_REPEATED_CELLS:,} cells. Use fewer columns, or a sample of the cases.",
                "weight",
            )
        if self._weights is not None:
            rows = rows.repeat(self._weights[rows].astype(np.intp))
        _require_rows(rows, columns, self.size)
        return rows


def _frequencies(series: pl.Series) -> Floats:
    weights = numbers(series, np.arange(len(series)))
    if len(unfit := np.flatnonzero((weights < 0) | (weights != np.floor(weights)))):
        raise DiscriminantError(
            f"Column {series.name!r} has {weights[unfit[0]]:g} in row {unfit[0] + 1}. A weight is a whole "
            "number, 0 or more: how many cases the row stands for. Give a sampling weight in `design`."
        )
    return weights


def _refuse_repeats(names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DiscriminantError(f"The table has more than one column named {listed(repeated)}.")


def _from_pandas(name: str, column: Any) -> pl.Series:
    """Unlike `polars.from_pandas`, this keeps the order of categories and does not need pyarrow."""
    if column.dtype == "category":
        levels = [label_of(level) for level in column.cat.categories]
        codes = pl.Series(column.cat.codes.to_numpy()).replace(-1, None)
        return pl.Series(name, levels, dtype=pl.Enum(levels)).gather(codes)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy())
    try:
        return pl.Series(name, column.to_numpy(dtype=object, na_value=None).tolist())
    except (TypeError, OverflowError):
        return pl.Series(name, column.to_numpy(dtype=object, na_value=None).tolist(), strict=False)


def complete_rows(columns: Columns, height: int) -> Flags:
    """Which rows have a value in every column."""
    complete = np.ones(height, dtype=bool)
    for series in columns.values():
        if series.has_nulls():
            complete &= series.is_not_null().to_numpy()
    return complete


def _require_rows(rows: Integers, columns: Columns, height: int) -> None:
    """Refuse a table with fewer than two usable rows, naming the columns that cost the most."""
    if len(rows) < 2:
        gaps = {name: series.null_count() for name, series in columns.items() if series.has_nulls()}
        worst = sorted(gaps, key=gaps.__getitem__, reverse=True)
        cause = f" Values are missing in {listed(worst)}." if gaps else ""
        raise DiscriminantError(f"Only {len(rows)} of {height:,} rows can be used; that is too few.{cause}")


def is_numeric(series: pl.Series) -> bool:
    return series.dtype.is_numeric() or series.dtype in (pl.Boolean, pl.Null)


def numbers(series: pl.Series, rows: Integers) -> Floats:
    """A copy of the column's values in `rows`, all of them finite."""
    if not is_numeric(series) and len(rows):
        raise DiscriminantError(f"Column {series.name!r} must hold numbers, but holds {_describe(series)}.")
    values: Floats = series.cast(pl.Float64, strict=False).to_numpy().take(rows)
    require_finite(values, f"Column {series.name!r}", rows)
    return values


def _describe(series: pl.Series) -> str:
    if series.dtype != pl.String:
        return f"values of type {series.dtype.base_type()}"
    text = series.drop_nulls()
    words = text.filter(text.cast(pl.Float64, strict=False).is_null())
    return f"text such as {listed((words if len(words) else text).head(1))}"


def require_finite(values: Floats, subject: str, rows: Integers) -> None:
    if len(values) and not -LARGEST_VALUE < values.min() <= values.max() < LARGEST_VALUE:
        bad = np.flatnonzero(~(np.abs(values) < LARGEST_VALUE))
        first = bad[rows[bad].argmin()]
        value = values[first]
        fault = (
            "undefined" if np.isnan(value) else "infinite" if np.isinf(value) else f"too large ({value:g})"
        )
        others = f" and {len(bad) - 1:,} more" if len(bad) > 1 else ""
        raise DiscriminantError(f"{subject} is {fault} in row {rows[first] + 1}{others}.")


def label_of(value: object) -> str:
    """The name of a category. 4, 4.0 and "4" are the same one."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def categories(series: pl.Series, rows: Integers) -> tuple[pl.Series, Integers]:
    """The distinct values in `rows` (sorted, or in an Enum's order), and each row's place among them."""
    if series.dtype.is_nested() or series.dtype == pl.Object:
        raise DiscriminantError(
            f"Column {series.name!r} holds {_describe(series)}, which cannot be analysed."
        )
    values = series.gather(rows)
    if values.dtype == pl.Categorical:
        values = values.cast(pl.String)
    levels = values.unique().sort()
    codes = levels.to_physical().search_sorted(values.to_physical())
    return levels, codes.to_numpy().astype(np.intp)


def refuse_numbers_as_text(levels: pl.Series, plausible: int = 12) -> None:
    """A stray word turns a column of numbers into text, which must not pass for many categories."""
    if levels.dtype == pl.String and len(levels) > plausible:
        parsed = levels.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
        if parsed.null_count() < len(levels) / 2:
            raise DiscriminantError(
                f"Column {levels.name!r} looks numeric but holds {_describe(levels)}. "
                "Convert it to numbers, or to a categorical type if its values are categories."
            )
