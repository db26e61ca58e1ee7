"""Conditions as polars expressions, which fit a column of whatever type holds its values."""

import re
from collections.abc import Sequence

import polars as pl

from guha.rules.literals import Limit
from guha.task.data import DataSpec

_CLOCK = r"^(?<sign>-?)(?<hours>\d+):(?<minutes>\d\d):(?<seconds>[\d.]+)$"


class PolarsLanguage:
    def __init__(self, data: DataSpec) -> None:
        self._data = data

    def constant(self, value: Limit | bool) -> pl.Expr:
        return pl.repeat(value, pl.len()) if isinstance(value, bool) else pl.lit(value)

    def numbers(self, column: str, missing: Sequence[float]) -> pl.Expr:
        def read(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
            # By way of its text, a single-precision 0.1 becomes the 0.1 that a rule names.
            if dtype == pl.Float32:
                cells = cells.cast(pl.String)
            elif not (dtype.is_numeric() or dtype == pl.Boolean):
                cells = _text(cells, dtype).str.replace_all(self._data.thousands or " ", "", literal=True)
                cells = cells.str.replace(self._data.decimal or ".", ".", literal=True)
            return cells.cast(pl.Float64, strict=False).fill_nan(None)

        return _without(_column(column).pipe_with_dtype(read), missing)

    def texts(self, column: str, missing: Sequence[str], *, lower: bool = False) -> pl.Expr:
        text = _column(column).pipe_with_dtype(_text)
        return _without(text.str.to_lowercase() if lower else text, ["", *missing])

    def moments(self, column: str, missing: Sequence[str], date_format: str | None) -> pl.Expr:
        text = self.texts(column, missing)
        iso = (text.str.replace("T", " ").str.replace(r"^(.{10})$", "$1 00:00") + ":00").str.head(19)
        forms = [(text, date_format)] * bool(date_format) + [(iso, "%Y-%m-%d %H:%M:%S")]
        return pl.coalesce(cells.str.to_datetime(form, strict=False) for cells, form in forms)

    def durations(self, column: str, missing: Sequence[str]) -> pl.Expr:
        def read(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
            if dtype == pl.Duration:
                return cells
            part = self.texts(column, missing).str.extract_groups(_CLOCK).struct.field
            hours, minutes, seconds = (
                part(unit).cast(pl.Float64) for unit in ("hours", "minutes", "seconds")
            )
            length = pl.duration(hours=hours, minutes=minutes, seconds=seconds)
            return pl.when(part("sign") == "-").then(-length).otherwise(length)

        return _column(column).pipe_with_dtype(read)

    def date_part(self, moments: pl.Expr, part: str) -> pl.Expr:
        numbers: pl.Expr = getattr(moments.dt, part)()
        return numbers.cast(pl.Float64)

    def in_basket(self, basket: str, is_item: pl.Expr) -> pl.Expr:
        return is_item.any().over(_column(basket))


def _column(name: str) -> pl.Expr:
    """polars would take a name such as `*` or `^a$` for a pattern."""
    return pl.col(f"^{re.escape(name)}$" if name == "*" or name.startswith("^") else name)


def _text(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """The cells as guha spells them."""
    if dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if dtype == pl.Datetime:
        return cells.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    return cells.cast(pl.String).str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars()


def _without(cells: pl.Expr, missing: Sequence[str | float]) -> pl.Expr:
    return cells.replace(list(missing), None) if missing else cells
