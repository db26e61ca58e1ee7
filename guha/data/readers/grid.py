"""Finds the table in the rows of a text file or a sheet, and refuses a title, units or totals among them."""

import math
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import polars as pl

from guha.data.cells import MISSING_MARKERS, clean, quoted
from guha.data.readers.records import text_columns
from guha.data.source import Source
from guha.errors import DataError
from guha.task.data import DataSpec

# The number of a row's first line in the file, and its cells.
Row = tuple[int, list[str]]

_SAMPLE_CELLS = 10_000
_MIN_SAMPLE_ROWS = 40
# In fewer rows, a label that occurs once is nothing unusual.
_MIN_ROWS_FOR_LABELS = 20
_ANY_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,' ]*(e[-+]?\d+)?", re.IGNORECASE)
_UNIT = re.compile(r"\(.*\)|\[.*\]")
_TOTAL = re.compile(r"(grand )?(totals?|totale|totaal|sum|summe|suma|gesamt|celkem|razem):?", re.IGNORECASE)


def is_blank(cells: Iterable[str]) -> bool:
    return not "".join(cells).strip()


@dataclass(frozen=True)
class Grid:
    name: str
    spec: DataSpec
    header_line: int
    header: list[str]
    sample: list[Row]  # the first rows of data
    rest: Iterator[Row]

    @classmethod
    def of(cls, name: str, rows: Iterable[Row], spec: DataSpec) -> "Grid":
        """The grid of the rows below `skip_rows`, once its first rows have passed the checks."""
        filled = (row for row in rows if not is_blank(row[1]))
        if (first := next(filled, None)) is None:
            raise DataError(f"{name} is empty{' below `skip_rows`' if spec.skip_rows else ''}.")
        line, cells = first
        body = _without_last(islice(filled, spec.skip_after_header, None), spec.skip_footer or 0)
        sample = list(islice(body, max(_MIN_SAMPLE_ROWS, _SAMPLE_CELLS // len(cells))))
        if not sample:
            raise DataError(f"{name} has a header, but no rows under it.")
        grid = cls(name, spec, line, [clean(cell) for cell in cells], sample, body)
        grid._refuse_title()
        if spec.skip_after_header is None:
            grid._refuse_units()
        return grid

    @property
    def width(self) -> int:
        """The number of cells in each row of data."""
        return Counter(len(cells) for _, cells in self.sample).most_common(1)[0][0]

    def sample_columns(self) -> list[tuple[str, ...]]:
        width = self.width
        return list(zip(*(cells for _, cells in self.sample if len(cells) == width), strict=True))

    def read(self) -> Source:
        return self.source(text_columns(self.even_rows(chain(self.sample, self.rest)), self.width))

    def even_rows(self, rows: Iterable[Row]) -> Iterator[list[str]]:
        width = max(self.width, _filled_width(self.header))
        for line, cells in rows:
            if len(cells) != width:
                raise self._uneven(line, len(cells), width)
            yield cells

    def source(self, columns: Sequence[pl.Series]) -> Source:
        """The named columns. An empty one without a name is a margin, or comes of a trailing separator."""
        names = (self.header + [""] * len(columns))[: len(columns)]
        if self.spec.skip_footer is None:
            self._refuse_totals(columns)
        kept = [index for index, column in enumerate(columns) if names[index] or _has_content(column)]
        unnamed = [index for index in kept if not names[index]]
        notices = []
        if unnamed == [0] and columns[0].n_unique() == len(columns[0]) and len(kept) > 1:
            notices.append(f"The first column of {self.name} has no name. It is left out, as names of rows.")
            kept.remove(0)
        elif unnamed and (self.spec.skip_rows is None or unnamed[-1] >= len(self.header)):
            raise DataError(
                f"In {self.name}, column {unnamed[0] + 1} has values but no name in line {self.header_line}. "
                f"Name it or, if the header is the next line, set `skip_rows: {self.header_line}` under "
                "`data`."
            )
        return replace(
            Source.of(names, columns), notices=notices, left_out=set(range(len(names))) - set(kept)
        )

    def _uneven(self, line: int, found: int, width: int) -> DataError:
        remedy = (
            "Put quotes around a cell that holds the separator" if found > width else "Add the missing ones"
        )
        return DataError(
            f"In {self.name}, line {line} has {found} cells where {width} are expected. {remedy}. Under "
            "`data`, `separator` names the separator, and `skip_footer` leaves out notes at the end."
        )

    def _refuse_title(self) -> None:
        if self.spec.skip_rows is not None:
            return
        named = sum(map(bool, self.header))
        filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in self.sample[:_MIN_SAMPLE_ROWS]]
        usual = sorted(filled)[len(filled) // 2]
        if usual > named + (named > 1 or not self.header[0]):
            line = next(line for (line, _), count in zip(self.sample, filled, strict=False) if count >= usual)
            raise DataError(
                f"In {self.name}, line {self.header_line} ({quoted(filter(None, self.header), 2)}) looks "
                f"like a title, not a header. If the header is line {line}, set `skip_rows: {line - 1}` "
                "under `data`."
            )
        if (
            any("." in name and _ANY_NUMBER.fullmatch(name) for name in self.header)
            and self._header_is_data()
        ):
            raise DataError(
                f"In {self.name}, line {self.header_line} looks like data. Add a line of column names above "
                f"it or, if these are the names, set `skip_rows: {self.header_line - 1}` under `data`."
            )

    def _header_is_data(self) -> bool:
        pairs = zip(self.header, self.sample_columns(), strict=False)
        return all(_ANY_NUMBER.fullmatch(name) or name in cells for name, cells in pairs)

    def _refuse_units(self) -> None:
        line, cells = self.sample[0]
        if len(cells) != self.width or len(self.sample) < 3:
            return
        missing = {"", *MISSING_MARKERS, *(value.lower() for value in self.spec.missing_values)}
        evidence = 0.0
        for column in self.sample_columns():
            first = clean(column[0])
            if first.lower() not in missing:
                below = [text for text in map(str.strip, column[1:]) if text.lower() not in missing]
                evidence += _oddness(first, below)
                if evidence < 0:
                    return
        if evidence >= 1:
            raise DataError(
                f"In {self.name}, line {line} ({quoted(filter(None, map(clean, cells)), 3)}) looks like "
                "units or a second header. Under `data`, set `skip_after_header: 1` to leave it out, "
                f"`skip_rows: {line - 1}` if it is the header, or `skip_after_header: 0` if it is data."
            )

    def _refuse_totals(self, columns: Sequence[pl.Series]) -> None:
        for column in columns:
            text = clean(str(column[-1] or ""))
            if _TOTAL.fullmatch(text) and (column == column[-1]).sum() == 1:
                raise DataError(
                    f"The last row of {self.name} ({text!r}) looks like totals. Under `data`, set "
                    "`skip_footer: 1` to leave it out, or `skip_footer: 0` if it is data."
                )
            if text and not _ANY_NUMBER.fullmatch(text):
                return


def _oddness(first: str, below: list[str]) -> float:
    """How much a column's first cell speaks for a row of units. A cell like the others rules that out."""
    if first in below or _ANY_NUMBER.fullmatch(first):
        return -math.inf
    if _UNIT.fullmatch(first) and not any(map(_UNIT.fullmatch, below)):
        return 1
    if len(below) > 1 and all(map(_ANY_NUMBER.fullmatch, below)):
        return 0 if first.lstrip("<>=≤≥ ")[:1].isdigit() else 1
    return 0.5 if len(below) >= _MIN_ROWS_FOR_LABELS and 4 * len(set(below)) <= len(below) else 0


def _filled_width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _has_content(column: pl.Series) -> bool:
    return bool((column.cast(pl.String).str.strip_chars() != "").any())


def _without_last(rows: Iterator[Row], count: int) -> Iterator[Row]:
    held = deque(islice(rows, count))
    for row in rows:
        held.append(row)
        yield held.popleft()
