"""Rows of Python values, gathered into columns of text a batch at a time."""

from collections.abc import Iterable, Sequence
from itertools import islice

import polars as pl

from guha.data.coded import text_series
from guha.errors import LimitError

MAX_TEXT_BYTES = 4 << 30
_BATCH_CELLS = 100_000
_BYTES_PER_CELL = 16


def text_columns(rows: Iterable[Sequence[object]], width: int, decimal: str | None = None) -> list[pl.Series]:
    """The first `width` cells of each row."""
    columns = [pl.Series(dtype=pl.String) for _ in range(width)]
    remaining = iter(rows)
    size = 0.0
    while batch := list(islice(remaining, max(1000, _BATCH_CELLS // width))):
        for column, cells in zip(columns, zip(*batch, strict=False), strict=False):
            texts = text_series(cells, decimal)
            size += texts.estimated_size() + _BYTES_PER_CELL * len(texts)
            column.append(texts)
        if size > MAX_TEXT_BYTES:
            raise LimitError(
                f"The table passes the limit of {MAX_TEXT_BYTES >> 30} GB for one read row by row. Take "
                "fewer rows or columns, or save it as Parquet."
            )
    return columns
