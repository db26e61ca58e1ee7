"""Reading the columns of a task's `design`."""

from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl

from guha.data.kinds import refuse_doubtful_points
from guha.data.sample import Sample
from guha.data.table import Table
from guha.data.typed import typed_series
from guha.errors import DataError, TaskError
from guha.task.data import NO_WEIGHT
from guha.task.design import Design, DesignSpec

_AT = ("design",)


def with_design(table: Table, design: Design | None, *, keep_columns: bool = False) -> Table:
    """The table with its `sample`, less any rows of weight 0 and, by default, the design's columns."""
    if not isinstance(design, DesignSpec):
        return table
    _refuse_unfit(table)
    whole, rows = table.before_where or (table, np.arange(table.height))
    columns = {key: _read(whole, key, name) for key, name in design.columns.items()}
    if len(rows) < whole.height:
        columns = {key: _filled_outside(series, key, rows) for key, series in columns.items()}
    sample = _sample(columns, rows)
    names = {series.name for series in columns.values()}
    positions = {name: place for name, place in table.positions.items() if keep_columns or name not in names}
    table = replace(table, sample=sample, positions=positions)
    if not keep_columns:
        table = table.noting(*sample.sampling.lone_cluster_notes())
    if sample.weights is None or sample.weights.all():
        return table
    left_out = np.count_nonzero(sample.weights == 0)
    notice = f"Rows with a weight of 0 are left out: {left_out:,} of {table.height:,}."
    return table.take(np.flatnonzero(sample.weights)).noting(*[notice] * (not keep_columns))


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
    elif (column.numbers != np.floor(column.numbers)).any():
        column = table.column(name, as_typed=True)
    column = replace(column, level="numeric" if key == "weight" else "nominal")
    return typed_series(column, table.notation, table.spec.letter_case, []).alias(column.name)


def _filled_outside(series: pl.Series, key: str, rows: np.ndarray) -> pl.Series:
    """Rows that `where` leaves out weigh nothing, so they may lack a weight or a place in the design."""
    inside = pl.repeat(False, len(series), eager=True).scatter(rows, True)
    if key == "weight":
        return series.cast(pl.Float64).zip_with(inside, pl.Series([0.0]))
    return series.zip_with(inside | series.is_not_null(), series.gather(rows[:1]))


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
