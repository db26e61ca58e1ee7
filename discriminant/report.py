"""What every kind of fit has, and the making of their tables."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from discriminant.frames import Floats, Integers, Table
from discriminant.presentation import Presentation
from discriminant.significance import Significance
from discriminant.wording import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Fit(Presentation):
    """Results are computed when first asked for."""

    n: int
    rows_read: int
    rows_missing: int
    rows_weightless: int  # left out by a sampling weight of 0
    unit: str  # what these count: "case" where a weight lets a row stand for several, else "row"

    @property
    @abstractmethod
    def figures(self) -> Mapping[str, "Figure"]:
        """The plots by title."""

    def _count_rows(self, source: Table, complete: int, used: int) -> None:
        self.n, self.rows_read, self.rows_weightless = used, source.size, source.weightless
        self.rows_missing, self.unit = source.size - source.weightless - complete, source.unit

    def _rows_note(self) -> str:
        outside = self.rows_read - self.rows_weightless - self.rows_missing - self.n
        dropped = f"{self.rows_missing:,} dropped for missing values"
        dropped += f", {self.rows_weightless:,} with a weight of 0" if self.rows_weightless else ""
        no_group = f", {outside:,} in no group" if outside else ""
        return f"{self.unit.capitalize()}s: {self.rows_read:,} read, {self.n:,} used, {dropped}{no_group}."

    def __repr__(self) -> str:
        return f"<{printable(self.title)}, {self.n:,} {self.unit}s>"


def table(**columns: Any) -> pl.DataFrame:
    """A frame with null for NaN. A list without items is a column of text."""
    return pl.DataFrame(
        [
            pl.Series(
                name, values, dtype=None if len(values) or isinstance(values, np.ndarray) else pl.String
            )
            for name, values in columns.items()
        ]
    ).fill_nan(None)


def matrix_table(corner: str, rows: Sequence[str], headers: Sequence[str], values: Any) -> pl.DataFrame:
    """A matrix with its labels. Where a user's label repeats another, ours or the later one gains a `_`."""
    names: dict[str, None] = {}
    for name in (*headers, corner):
        while name in names:
            name += "_"
        names[name] = None
    *headers, corner = names
    return table(**{corner: list(rows)}, **dict(zip(headers, values.T, strict=True)))


def significance_table(tests: Mapping[str, Significance]) -> pl.DataFrame:
    rows = pl.DataFrame([asdict(test) for test in tests.values()])
    return table(test=list(tests), **rows.to_dict())


def spread(values: Floats, rows: Integers, height: int) -> Floats:
    """The values placed in their `rows` of a table, with NaN in the others."""
    whole = np.full((height, *values.shape[1:]), np.nan)
    whole[rows] = values
    return whole
