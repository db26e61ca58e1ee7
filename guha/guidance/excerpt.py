"""A random part of a table's rows and a few dozen of its columns, which is enough to see its structure."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import isqrt

import numpy as np
import polars as pl

from guha.data.bits import Codes
from guha.data.cells import MISSING_MARKERS
from guha.data.coded import Cells, compact, holds_collections
from guha.data.table import Table
from guha.guidance.columns import gaps_of
from guha.tables import Floats

# Of n rows, k √n hold about k² / 2 pairs that share a group, even if each group has just two rows.
_LEAST_ROWS, _ROWS_PER_ROOT = 4000, 16
# Identifiers, and what describes the things that they identify, mostly stand at the ends of a wide table.
_FIRST_COLUMNS, _LAST_COLUMNS = 40, 8
_PROBED_ROWS = 64


@dataclass
class ExcerptColumn:
    name: str
    codes: Codes  # for each row, −1 where unknown
    numbers: Floats | None  # for each code, if the column holds numbers

    @cached_property
    def sizes(self) -> Codes:
        """The rows of each value that occurs."""
        sizes = np.bincount(self.codes + 1)[1:]
        return sizes[sizes > 0]

    @cached_property
    def has_fractions(self) -> bool:
        return self.numbers is not None and bool((self.numbers > np.floor(self.numbers)).any())

    @cached_property
    def variety(self) -> float:
        """The chance that two rows differ in it."""
        return 1 - float(np.square(self.sizes / max(self.sizes.sum(), 1)).sum())


def excerpt(table: Table, wanted: Iterable[str] = ()) -> dict[str, ExcerptColumn]:
    """The `wanted` columns and those at the table's ends. The rows keep their order."""
    names, size = table.names, max(_LEAST_ROWS, _ROWS_PER_ROOT * isqrt(table.height))
    if size < table.height:
        table = table.take(np.sort(np.random.default_rng(0).choice(table.height, size, replace=False)))
    chosen = {*names[:_FIRST_COLUMNS], *names[-_LAST_COLUMNS:], *wanted}
    return {
        name: _column(table, name, cells)
        for batch in table.batches([name for name in names if name in chosen])
        for name, cells in batch.items()
        if not holds_collections(cells)
    }


def _column(table: Table, name: str, cells: Cells) -> ExcerptColumn:
    cells = compact(name, cells, table.spec.decimal)
    if isinstance(cells, pl.Series) and _are_many_labels(cells):
        # Cleaning thousands of labels one by one would take longer than all the rest.
        if cells.dtype == pl.String:
            cells = cells.set(cells.str.to_lowercase().is_in(["", *MISSING_MARKERS]), None)
        return ExcerptColumn(name, cells.rank("dense").fill_null(0).to_numpy().astype(np.intp) - 1, None)
    column = table.encode(name, cells)
    gaps = gaps_of(column)
    codes = np.where(gaps, -1, np.arange(len(gaps)))[column.rows.codes()]
    return ExcerptColumn(name, codes, None if np.isnan(column.numbers[~gaps]).any() else column.numbers)


def _are_many_labels(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype.is_temporal()
    return not cells.drop_nulls().head(_PROBED_ROWS).str.contains(r"^ *-?[\d.,]+ *$").any()
