"""What a reader hands over: a header, and cells that are fetched only for the columns that a task uses."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from guha.data.bits import Codes
from guha.data.coded import Cells, gather
from guha.data.items import Items
from guha.errors import DataError
from guha.task.attributes import Level

Fetch = Callable[[Sequence[int]], Sequence[Cells]]  # the columns at these positions


class LayoutError(DataError):
    """The table very likely needs these `keys` of `data`. A task must say so; `guha init` sets them."""

    def __init__(self, finding: str, keys: Mapping[str, object], otherwise: str = "") -> None:
        self.finding, self.keys = finding, keys
        self.setting = " and ".join(f"`{key}: {str(value).lower()}`" for key, value in keys.items())
        super().__init__(f"{finding} Under `data`, set {self.setting}{otherwise and ', or '}{otherwise}.")

    def __reduce__(self) -> tuple[type[DataError], tuple[str]]:
        """Pickle would call `__init__` with the message alone, as when a worker process fails."""
        return DataError, (self.message,)


@dataclass(frozen=True)
class Source:
    header: Sequence[str]
    height: int
    fetch: Fetch
    numeric: Sequence[bool]  # for each column, whether it is stored as numbers or Booleans
    value_labels: Mapping[int, Mapping[float | str, str]] = field(default_factory=dict)
    levels: Mapping[int, Level] = field(default_factory=dict)
    weight: str | None = None  # the column by which the file itself weights its rows
    # As `fetch`, with the cells as they were typed, where that has already made numbers of some.
    fetch_text: Fetch | None = None
    # The cells of an item or an answer that no row has, and that therefore has no column.
    fetch_unlisted: Callable[[str], Cells | None] = field(default=lambda _: None)
    notices: Sequence[str] = ()
    left_out: Collection[int] = ()  # columns that are no part of the table
    baskets: bool = False  # each column flags an item
    items: Items | None = None  # for baskets, the rows of every item, without making its column
    titles: Mapping[int, str] = field(default_factory=dict)  # variable labels, or the texts of questions
    found_keys: Mapping[str, object] = field(default_factory=dict)  # of `data`, which the file made plain
    semicolons: bool = False  # they part the cells, so a comma is likely to be a decimal mark
    basket_sizes: np.ndarray | None = None  # if the one column lists the items of basket after basket

    @classmethod
    def of(cls, header: Sequence[str], columns: Sequence[pl.Series]) -> "Source":
        def fetch(positions: Sequence[int]) -> list[pl.Series]:
            return [nameless(columns[position]) for position in positions]

        height = len(columns[0]) if columns else 0
        return cls(header, height, fetch, [is_numeric_type(column.dtype) for column in columns])

    def take(self, rows: Codes) -> "Source":
        def of_rows(fetch: Fetch) -> Fetch:
            return lambda positions: [gather(cells, rows) for cells in fetch(positions)]

        def fetch_unlisted(name: str) -> Cells | None:
            cells = self.fetch_unlisted(name)
            return None if cells is None else gather(cells, rows)

        return replace(
            self,
            height=len(rows),
            fetch=of_rows(self.fetch),
            fetch_text=self.fetch_text and of_rows(self.fetch_text),
            fetch_unlisted=fetch_unlisted,
            items=self.items and self.items.take(rows),
        )

    def extended(self, names: Sequence[str], cells: Callable[[str], Cells], numeric: bool) -> "Source":
        """The source with further columns, whose cells are made when they are fetched."""
        width = len(self.header)

        def with_new(fetch: Fetch) -> Fetch:
            def fetch_both(positions: Sequence[int]) -> list[Cells]:
                own = [position for position in positions if position < width]
                read = iter(fetch(own) if own else ())
                return [next(read) if at < width else cells(names[at - width]) for at in positions]

            return fetch_both

        return replace(
            self,
            header=[*self.header, *names],
            numeric=[*self.numeric, *[numeric] * len(names)],
            fetch=with_new(self.fetch),
            fetch_text=self.fetch_text and with_new(self.fetch_text),
        )


def nameless(series: pl.Series) -> pl.Series:
    """polars would take a name such as `*` or `^a$` for a pattern."""
    return series.alias("")


def is_numeric_type(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype == pl.Boolean
