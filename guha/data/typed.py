"""A cleaned column as a typed series, for the statistics."""

import numpy as np
import polars as pl

from guha.data.cells import EXACT_INTEGERS, Notation
from guha.data.column import Column
from guha.data.kinds import is_boolean, is_numeric, refuse_mixed_case, require_numbers, require_plain_text


def typed_series(column: Column, notation: Notation, letter_case: str | None) -> pl.Series:
    """Int64 or Float64 for numbers, Boolean, Enum for labels in a declared order, or else String."""
    is_scale = column.ranked or column.is_label_set()
    if not is_scale and (is_numeric(column) or column.missing().all()):
        require_numbers(column, notation)
        return _numbers(column).gather(column.rows.codes())
    if not is_scale and is_boolean(column):
        truths = [{"false": False, "true": True}.get(text.lower()) for text in column.texts()]
        return pl.Series(truths).gather(column.rows.codes())
    if not is_scale:
        require_plain_text(column, notation)
    if letter_case is None:
        refuse_mixed_case(column)
    merge_case = letter_case == "merge"
    dtype = pl.Enum(column.labels(merge_case)) if is_scale else pl.String
    series = pl.Series([label or None for label in column.spellings(merge_case)], dtype=dtype)
    return series.gather(column.rows.codes())


def _numbers(column: Column) -> pl.Series:
    series = pl.Series(column.numbers, nan_to_null=True)
    known = column.numbers[~np.isnan(column.numbers)]
    is_whole = ((known == np.floor(known)) & (np.abs(known) < EXACT_INTEGERS)).all()
    return series.cast(pl.Int64) if is_whole else series
