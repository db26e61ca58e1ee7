"""Reading the columns of a task's `design`."""

from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl

from guha.data.column import are_whole
from guha.data.kinds import refuse_doubtful_points
from guha.data.sample import Sample
from guha.data.table import Table
from guha.data.typed import typed_series
from guha.errors import DataError, TaskError
from guha.task.data import NO_WEIGHT
from guha.task.design import Design, DesignSpec

_AT = ("design",)
_LARGEST_SCALE = 1e30  # measures multiply several totals of weights, and the product has to stay a float


def with_design(table: Table, design: Design | None, *, keep_columns: bool = False) -> Table:
    """The table with its `sample`, less any rows of weight 0 and, by default, the design's columns."""
    if not isinstance(design, DesignSpec):
        return table
    _refuse_unfit(table)
    whole, rows = table.before_where or (table, np.arange(table.height))
    columns = {key: _read(whole, key, name) for key, name in design.columns.items()}
    if len(rows) < whole.height:
        columns = _filled_outside(columns, pl.repeat(False, whole.height, eager=True).scatter(rows, True))
    sample = _sample(columns, rows)
    if not 1 / _LARGEST_SCALE <= sample.sampling.weights.max() <= _LARGEST_SCALE:
        raise DataError(
            f"The largest weight is {sample.sampling.weights.max():g}, but it has to lie between "
            f"{1 / _LARGEST_SCALE:g} and {_LARGEST_SCALE:g}. Multiply all the weights by one number.",
            at=(*_AT, "weight"),
        )
    names = {series.name for series in columns.values()}
    positions = {name: place for name, place in table.positions.items() if keep_columns or name not in names}
    table = replace(table, sample=sample, positions=positions)
    notices = sample.sampling.lone_cluster_notes()
    if sample.weights is not None and (left_out := np.count_nonzero(sample.weights == 0)):
        notices.append(f"Rows with a weight of 0 are left out: {left_out:,} of {table.height:,}.")
        table = table.take(np.flatnonzero(sample.weights))
    return table if keep_columns else table.noting(*notices)  # a model says both in its own notes


def _refuse_unfit(table: Table) -> None:
    if table.frequencies is not None:
        raise TaskError(
            "a row either stands for several cases or was sampled. Name a sampling weight under "
            f"`design`, or set `weight: {NO_WEIGHT}` under `data`.",
            at=_AT,
        )
    if table.source.baskets:
        raise TaskError(
            "baskets hold only their items, so have no columns for a design. Give each basket a row, with a "
            "column for each item.",
            at=_AT,
        )


def _read(table: Table, key: str, name: str) -> pl.Series:
    """Strata and clusters stay as typed, so that 3.1 is not 3.10."""
    column = table.column(name, (*_AT, key))
    if key == "weight":
        refuse_doubtful_points(column, table.notation)
        if (is_word := np.isnan(column.numbers) & ~column.missing()).any():
            place = column.place(compress(column.texts(), is_word))
            raise DataError(f"Column {column.name!r} has {place}, but a weight is a number.", at=(*_AT, key))
    elif not are_whole(column.numbers):
        column = table.column(name, as_typed=True)
    is_plain = not (column.written or column.labelled)  # spelling a million households would take seconds
    column = replace(column, level="numeric" if key == "weight" or is_plain else "nominal")
    return typed_series(column, table.notation, table.spec.letter_case, []).alias(column.name)


def _filled_outside(columns: dict[str, pl.Series], inside: pl.Series) -> dict[str, pl.Series]:
    """Rows that `where` leaves out weigh nothing, so they may lack a weight or a place in the design.

    Those without a place join the cluster of the first row inside, since a new one would shape the variance.
    """
    is_placed = ~inside
    for key in columns.keys() - {"weight"}:
        is_placed &= columns[key].is_not_null()
    return {
        key: series.cast(pl.Float64).zip_with(inside, pl.Series([0.0]))
        if key == "weight"
        else series.zip_with(inside | is_placed, series.filter(inside).head(1))
        for key, series in columns.items()
    }


def _sample(columns: dict[str, pl.Series], rows: np.ndarray) -> Sample:
    from discriminant import DiscriminantError  # it brings SciPy
    from discriminant.sampling import read_table

    frame = pl.DataFrame({series.name: series for series in columns.values()})
    try:
        _, sampling = read_table(frame, None, {key: series.name for key, series in columns.items()})
    except DiscriminantError as error:
        raise DataError(str(error), at=_AT) from None
    assert sampling is not None
    return Sample(columns, sampling, rows, np.ones(len(sampling.strata), np.bool_))
