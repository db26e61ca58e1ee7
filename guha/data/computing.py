"""The columns of `data.compute`. Their arithmetic is that of formulas: interpreted, never run as code."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from guha.data.catalog import Catalog
from guha.data.cells import clean
from guha.data.patterns import is_pattern, matching
from guha.data.table import Table
from guha.errors import DataError, KeyPath, TaskError
from guha.tables import Floats
from guha.task.attributes import AttributeSpec

Specs = Mapping[str, AttributeSpec]

_KEPT_DIGITS = 11


def with_computed(table: Table, specs: Specs, *, new_rows: bool = False) -> Table:
    """New rows need only some of the columns, so there one that cannot be made is left out."""
    for name, text in table.spec.compute.items():
        table = _with_column(table, name, text, specs, new_rows)
    return table


def _with_column(table: Table, written: str, text: str, specs: Specs, new_rows: bool) -> Table:
    from discriminant import FormulaError  # it takes time to import
    from discriminant.formula import parse_arithmetic

    name, at = clean(written), ("data", "compute", written)
    try:
        factor = parse_arithmetic(text)
    except FormulaError as error:
        raise TaskError(str(error), at=at) from None
    if new_rows and (name in table.positions or not all(map(table.find, factor.columns))):
        return table
    if table.find(name) is not None:
        raise TaskError(f"{table.name} already has a column {name!r}. Choose another name.", at=at)
    sources = {each: table.require(each, at) for each in factor.columns}
    catalog = catalog_of(table, specs, sources.values())
    values = factor.values({each: _numbers(catalog, column, at) for each, column in sources.items()})
    cells = _rounded(values)
    made_from = {each for column in sources.values() for each in (column, *table.made_from.get(column, ()))}
    table = table.with_columns([name], lambda _: cells, numeric=True).noting(*catalog.notices)
    return replace(table, made_from={**table.made_from, name: tuple(sorted(made_from))})


def _rounded(values: Floats) -> Floats:
    """Without the noise of binary fractions, so that 70.3 - 70 falls on a break at 0.3."""
    values = np.where(np.isfinite(values), values + 0.0, np.nan)  # the sum turns -0 into 0
    return np.where(values % 1 == 0, values, pl.Series(values).round_sig_figs(_KEPT_DIGITS).to_numpy())


def catalog_of(table: Table, specs: Specs, names: Iterable[str]) -> Catalog:
    """The attributes of a table that is still being prepared. Each column among `names` is one too."""
    own = {
        name: spec
        for name, spec in specs.items()
        if table.find(spec.column or name) or (is_pattern(name) and matching(name, table.names))
    }
    for column in set(map(table.find, names)) - set(map(table.find, own)):
        feeding = [spec for spec in own.values() if spec.column and table.find(spec.column) == column]
        if column and feeding:
            own[column] = AttributeSpec(
                missing_values=tuple(v for spec in feeding for v in spec.missing_values)
            )
    return Catalog(table, own)


def _numbers(catalog: Catalog, column: str, at: KeyPath) -> Floats:
    series = catalog.typed([column]).to_series()
    if not (series.dtype.is_numeric() or series.dtype == pl.Boolean):
        raise DataError(
            f"Arithmetic needs numbers, and column {column!r} has {series.drop_nulls().first()!r}. If it "
            "holds codes, give the attribute `level: numeric`; words for no answer go in `missing_values`.",
            at=at,
        )
    return series.cast(pl.Float64).to_numpy()
