"""What a reader hands over: a header, and cells that are fetched only for the columns that a task uses."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from guha.data.coded import Cells
from guha.task.attributes import Level


@dataclass(frozen=True)
class Source:
    header: Sequence[str]
    height: int
    fetch: Callable[[Sequence[int]], Sequence[Cells]]  # the columns at these positions
    numeric: Sequence[bool]  # for each column, whether it is stored as numbers or Booleans
    value_labels: Mapping[int, Mapping[float | str, str]] = field(default_factory=dict)
    levels: Mapping[int, Level] = field(default_factory=dict)
    weight: str | None = None  # the column by which the file itself weights its rows
    # As `fetch`, with the cells as they were typed, where that has already made numbers of some.
    fetch_text: Callable[[Sequence[int]], Sequence[Cells]] | None = None
    notices: Sequence[str] = ()
    left_out: Collection[int] = ()  # columns that are no part of the table
    baskets: bool = False  # each column flags an item, and an item without a column is in no basket

    @classmethod
    def of(cls, header: Sequence[str], columns: Sequence[pl.Series]) -> "Source":
        def fetch(positions: Sequence[int]) -> list[pl.Series]:
            return [nameless(columns[position]) for position in positions]

        height = len(columns[0]) if columns else 0
        return cls(header, height, fetch, [is_numeric_type(column.dtype) for column in columns])


def nameless(series: pl.Series) -> pl.Series:
    """polars would take a name such as `*` or `^a$` for a pattern."""
    return series.alias("")


def is_numeric_type(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype == pl.Boolean
