"""The tables of a statistical analysis, as cells of text."""

from typing import NamedTuple

import polars as pl

from guha.report.text import number, p_value, plain

ROWS_SHOWN = 200
COLUMNS_SHOWN = 30


class TextTable(NamedTuple):
    title: str
    headings: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    note: str  # on what is not shown


def text_table(title: str, frame: pl.DataFrame) -> TextTable:
    shown = frame[:ROWS_SHOWN, :COLUMNS_SHOWN]
    note = (
        f"Shown: {shown.height:,} of {frame.height:,} rows and {shown.width:,} of {frame.width:,} columns. "
        "An .xlsx or .json file holds the whole table."
    )
    return TextTable(
        plain(title),
        [plain(name) for name in shown.columns],
        [dtype.is_numeric() for dtype in shown.dtypes],
        list(zip(*map(_cells, shown), strict=True)),
        "" if shown.shape == frame.shape else note,
    )


def _cells(column: pl.Series) -> list[str]:
    is_p = column.name == "p" or column.name.endswith("_p")
    decimals = _decimals(column)

    def cell(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if not isinstance(value, int | float):
            return "" if value is None else plain(str(value))
        if is_p and 0 <= value <= 1:
            return p_value(value)
        is_legible = not decimals or not value or abs(value) >= 10 ** (1 - decimals)
        return f"{value:,.{decimals}f}" if is_legible and abs(value) < 1e12 else number(value)

    return list(map(cell, column))


def _decimals(column: pl.Series) -> int:
    """One number of decimals for the column, so that its points line up."""
    if not column.dtype.is_float():
        return 0
    sizes = [abs(value) for value in column.drop_nulls()]
    if all(size.is_integer() for size in sizes):
        return 0
    return 4 if max(sizes) < 100 else 2
