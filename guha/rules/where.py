"""A task's table with all its preparation. `data.where` is a cedent, so this stands above the language."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from guha.data.cells import Names
from guha.data.computing import Specs, catalog_of, with_computed
from guha.data.loading import in_baskets, open_table, without_returns
from guha.data.table import Table
from guha.errors import DataError
from guha.language.notation import Parser, Source
from guha.rules.coverage import true_rows
from guha.task.data import DataSpec

_AT = ("data", "where")


def read_table(source: Any, spec: DataSpec | None, folder: Path, specs: Specs) -> Table:
    """As `load_table`, with the computed columns, and only the rows that `where` keeps."""
    table = with_computed(open_table(source, spec, folder), specs)
    if (where := table.spec.where) is None:
        return in_baskets(without_returns(table))
    cedent = Parser().cedent(Source(where, _AT))
    declared = Names(specs)
    names = [declared.find(each.name) or each.name for factor in cedent for each in factor]
    # Of baskets in long form it may choose either lines, by their columns, or baskets, by their items.
    if table.spec.basket is not None and not any(table.find(name) or name in specs for name in names):
        return _narrowed(in_baskets(without_returns(table)), where, specs, names)
    return in_baskets(without_returns(_narrowed(table, where, specs, names), unless_named=names))


def _narrowed(table: Table, where: str, specs: Specs, names: list[str]) -> Table:
    catalog = catalog_of(table, specs, names)
    rows = np.flatnonzero(true_rows(where, catalog, _AT))
    if not len(rows) or (table.frequencies is not None and not table.frequencies[rows].any()):
        raise DataError(f"No {table.unit} of {table.name} has {where}.", at=_AT)
    notice = f"`where` leaves out {table.height - len(rows):,} of {table.height:,} rows, and keeps {where}."
    return replace(table.take(rows), before_where=(table, rows)).noting(*catalog.notices, notice)
