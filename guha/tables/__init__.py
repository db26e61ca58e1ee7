"""The tables that quantifiers judge. Each object is a batch: its arrays have an entry for each table."""

from guha.tables.batch import Batch, Counts, Flags, Floats, Selection, as_counts, cells_from
from guha.tables.four_fold import FourFold
from guha.tables.grids import CrossTable, Histogram
from guha.tables.sums import Sums

__all__ = [
    "TABLE_KINDS",
    "Batch",
    "Counts",
    "CrossTable",
    "Flags",
    "Floats",
    "FourFold",
    "Histogram",
    "Selection",
    "Sums",
    "Tables",
    "as_counts",
    "cells_from",
    "columns_of",
]

Tables = FourFold | Histogram | CrossTable | Sums
TABLE_KINDS: tuple[type[Tables], ...] = (FourFold, Sums, Histogram, CrossTable)


def columns_of(table: type[Tables]) -> list[str]:
    """The names of the values that a kind of table offers."""
    held = [name for name in table.__annotations__ if name != "kind"]
    return held + [name for name, member in vars(table).items() if isinstance(member, property)]
