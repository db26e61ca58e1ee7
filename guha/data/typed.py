"""A cleaned column as a typed series, for the statistics."""

from dataclasses import replace

import numpy as np
import polars as pl

from guha.data.cells import Notation, quoted
from guha.data.column import Column, is_count
from guha.data.filling import filled
from guha.data.kinds import (
    holds_padded_codes,
    is_boolean,
    is_numeric,
    merges_case,
    no_answers,
    program_markers,
    require_numbers,
    require_plain_text,
    strays,
)
from guha.data.making import TICKED_BOXES, automatic_tick
from guha.data.table import Table
from guha.errors import DataError
from guha.task.attributes import AttributeSpec


def typed_attribute(
    column: Column, spec: AttributeSpec, table: Table, *, has_gap_label: bool
) -> tuple[pl.Series, list[str]]:
    """The uncut values of a column that is read as an attribute declares, and the notices on that reading."""
    if has_gap_label and column.ranked:  # to a model the gaps' label is one more category
        column = filled(column, spec.missing_as, table.notation)
    if spec.order and column.labelled and not spec.level:
        column = replace(column, level="nominal")
    if automatic_tick(column, spec, table):
        return pl.Series(~column.without_markers().missing()).gather(column.rows.codes()), [TICKED_BOXES]
    notices = list(column.notices)
    return typed_series(column, table.notation, table.spec.letter_case, notices), notices


def typed_series(
    column: Column, notation: Notation, letter_case: str | None, notices: list[str]
) -> pl.Series:
    """Int64 or Float64 for numbers and labelled codes, Boolean, Enum for other categories, or else String."""
    is_categorical = column.level == "nominal" or column.ranked or holds_padded_codes(column)
    if column.level == "numeric" or (not is_categorical and (is_numeric(column) or column.missing().all())):
        require_numbers(column, notation)
        if column.level != "numeric":
            _refuse_no_answers(column)
        return _numbers(column).gather(column.rows.codes())
    if not is_categorical and is_boolean(column):
        truths = [{"false": False, "true": True}.get(text.lower()) for text in column.texts()]
        return pl.Series(truths).gather(column.rows.codes())
    is_categorical |= column.labelled
    if not is_categorical:
        require_plain_text(column, notation)
    if program_markers(column) or not (strays(column) or column.labelled or column.ranked):
        column = column.without_markers()
    merge_case = merges_case(column, letter_case, notices)
    dtype = pl.Enum(column.labels(merge_case)) if is_categorical else pl.String
    series = pl.Series([label or None for label in column.spellings(merge_case)], dtype=dtype)
    return series.gather(column.rows.codes())


def _refuse_no_answers(column: Column) -> None:
    if labels := no_answers(column):
        raise DataError(
            f"A model takes the codes of {column.name!r} as numbers, and those of {quoted(labels)} measure "
            f"nothing. Give the attribute `missing_values: [{quoted(labels)}]`, or `level: nominal`."
        )


def _numbers(column: Column) -> pl.Series:
    series = pl.Series(column.numbers, nan_to_null=True)
    known = column.numbers[~np.isnan(column.numbers)]
    is_whole = is_count(np.abs(known)).all()
    return series.cast(pl.Int64) if is_whole else series
