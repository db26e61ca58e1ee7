"""Finds the table in the rows of a text file or a sheet: its header, and where its data begin and end."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice

import polars as pl

from guha.data.cells import MISSING_MARKERS, clean, quoted
from guha.data.readers import headers
from guha.data.readers.headers import Line, filled_width
from guha.data.readers.records import text_columns
from guha.data.readers.totals import ends_with_totals
from guha.data.source import LayoutError, Source
from guha.errors import DataError
from guha.task.data import DataSpec

# The number of a row's first line in the file, and its cells.
Row = tuple[int, list[str]]

_SAMPLE_CELLS = 10_000
_MIN_SAMPLE_ROWS = 40
_JUDGED_ROWS = 200
_NAME_OF_NUMBERING = re.compile(r".*(id|no\.?|nr|number|index|row|case|subject|#)|n", re.IGNORECASE)


def is_blank(cells: Iterable[str]) -> bool:
    return not "".join(cells).strip()


def filled_rows(rows: Iterable[Row], spec: DataSpec) -> Iterator[Row]:
    """The rows that have cells, down to `skip_footer`."""
    held: deque[Row] = deque()
    for row in rows:
        if not is_blank(row[1]):
            held.append(row)
            if len(held) > (spec.skip_footer or 0):
                yield held.popleft()


@dataclass
class Grid:
    name: str
    spec: DataSpec
    sample: list[Row]  # the first rows; of data, once the header has been taken off
    rest: Iterator[Row]
    quotes_first_cells: bool = False
    header: list[str] = field(default_factory=list)
    header_line: int = 0
    titles: Mapping[int, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    found_keys: dict[str, object] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, rows: Iterable[Row], spec: DataSpec, quotes_first_cells: bool = False) -> "Grid":
        """The grid of the rows below `skip_rows`, once its first rows have passed the checks."""
        filled = filled_rows(rows, spec)
        if not (sample := list(islice(filled, _MIN_SAMPLE_ROWS + (spec.skip_after_header or 0)))):
            raise DataError(f"{name} is empty{' below `skip_rows`' if spec.skip_rows else ''}.")
        sample += islice(filled, max(0, _SAMPLE_CELLS // len(sample[-1][1]) - len(sample)))
        grid = cls(name, spec, sample, filled, quotes_first_cells)
        grid._take_header()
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
        width = max(self.width, filled_width(self.header))
        for line, cells in rows:
            if len(cells) != width:
                raise self._uneven(line, len(cells), width)
            yield cells

    def source(self, columns: Sequence[pl.Series]) -> Source:
        """The named columns. An empty one without a name is a margin, or comes of a trailing separator."""
        notices = list(self.notices)
        if self.spec.skip_footer is None and ends_with_totals(self.name, columns, self.spec):
            notices.append(f"The last row of {self.name} holds the sums of the others. It is left out.")
            columns = [column.head(-1) for column in columns]
        names = self._names(columns)
        kept = [index for index, column in enumerate(columns) if names[index] or _has_content(column)]
        unnamed = [index for index in kept if not names[index]]
        if unnamed == [0] and _is_unique(columns[0]) and len(kept) > 1:
            notices.append(f"The first column of {self.name} has no name. It is left out, as names of rows.")
            kept.remove(0)
        elif unnamed and (self.spec.skip_rows is None or unnamed[-1] >= len(self.header)):
            raise self._unnamed(unnamed[0])
        return replace(
            Source.of(names, columns),
            notices=notices,
            left_out=set(range(len(names))) - set(kept),
            titles=self.titles,
            found_keys=self.found_keys,
        )

    def _take_header(self) -> None:
        spec, rows = self.spec, self._judged()
        self._refuse_baskets(rows)
        if spec.skip_rows is None and (lines := headers.title_lines(rows)):
            rows = self._without_title(rows, lines)
            self._refuse_baskets(rows, {"skip_rows": self.sample[0][0] - 1})
        # `skip_rows` vouches for a header of numbers.
        is_doubted = spec.skip_rows is None or not all(
            map(headers.ANY_NUMBER.fullmatch, filter(None, rows[0]))
        )
        if spec.header is None and is_doubted and headers.is_data(rows[0], rows[1:]):
            raise LayoutError(
                f"In {self.name}, line {self.sample[0][0]} looks like data.",
                {"header": 0},
                "`header: 1` if it holds the names",
            )
        self.header_line, lines = self.sample[0][0], self._header_lines(rows)
        self.header = headers.joined_names(*rows[:2]) if lines == 2 <= len(rows) else list(rows[0]) * lines
        self._drop(lines)
        self._drop(self._lines_under_header(rows[lines:]) if lines else spec.skip_after_header or 0)

    def _judged(self) -> list[Line]:
        cleaned = cache(clean)
        return [list(map(cleaned, cells)) for _, cells in self.sample[:_JUDGED_ROWS]]

    def _drop(self, count: int) -> None:
        del self.sample[:count]
        if not self.sample:
            raise DataError(f"{self.name} has a header, but no rows under it.")

    def _refuse_baskets(self, rows: list[Line], keys: Mapping[str, object] | None = None) -> None:
        if self.spec.header is not None or self.spec.basket is not None:
            return
        rows = rows[headers.notes_above_baskets(rows, [line for line, _ in self.sample[: len(rows)]]) :]
        if self.spec.separator is None and max(map(len, rows)) == 1:
            rows = [cells[0].split() or [""] for cells in rows]
        if not headers.are_baskets(rows):
            return
        first, *below = rows
        is_ragged = len(set(map(len, below))) > 1
        # A header is as long as the longest row.
        is_short = filled_width(first) < max(map(filled_width, below)) and not headers.title_lines(rows)
        if headers.is_basket(first, below) or is_short or (is_ragged and headers.names_places(first, below)):
            raise LayoutError(
                f"Each line of {self.name} looks like a basket of items.",
                {"basket_per_line": True, **(keys or {})},
                "`header: 1` if it is a table under a line of names",
            )

    def _without_title(self, rows: list[Line], lines: int) -> list[Line]:
        if self.spec.header is None and headers.is_surveymonkey(rows):
            return rows
        first, line, shown = self.sample[0][0], self.sample[lines][0], quoted(filter(None, rows[0]), 2)
        header, *below = rows[lines:]
        is_set_apart = line > self.sample[lines - 1][0] + 1  # by an empty line
        may_be_padded = is_set_apart or self.spec.header in (None, 1)
        if all(headers.is_title(cells, header, may_be_padded=may_be_padded) for cells in rows[:lines]) and (
            rows[lines - 1][0].startswith("#")
            or is_set_apart
            or not may_be_padded
            or headers.are_names(header, below)
        ):
            self.notices.append(f"{self.name} is read from line {line} on, below its title ({shown}).")
            self._drop(lines)
            return rows[lines:]
        is_one_short = len(rows[0]) + 1 == len(header) > 2
        if self.spec.header is not None or is_one_short or headers.is_data(rows[0], rows[1:]):
            return rows
        raise DataError(
            f"In {self.name}, line {first} ({shown}) looks like a title, or like a header that lacks names. "
            f"Under `data`, set `skip_rows: {line - 1}` if the header is line {line}, or `header: 2` if it "
            "has two lines, or `basket_per_line: true` if the lines list items. Otherwise name every column."
        )

    def _header_lines(self, rows: list[Line]) -> int:
        if self.spec.header is not None:
            return self.spec.header
        if self.spec.skip_after_header is None and headers.is_surveymonkey(rows):
            self.notices.append(
                f"{self.name} has two lines of names, as SurveyMonkey writes. They are joined."
            )
            self.found_keys["header"] = 2
            return 2
        return 1

    def _lines_under_header(self, rows: list[Line]) -> int:
        given = self.spec.skip_after_header
        if lines := headers.qualtrics_lines(self.header, rows):
            self.titles = {at: text for at, text in enumerate(rows[0]) if given != 0 and text}
        program, lines = ("Qualtrics", lines) if lines else ("Orange", headers.orange_lines(rows))
        if lines and given is None:
            self.notices.append(f"The {program} header of {self.name} has {lines + 1} lines. Data follow it.")
            self.found_keys["skip_after_header"] = lines
            return lines
        if given and given < lines:
            raise DataError(
                f"The {program} header of {self.name} has {lines} lines under the names. Set "
                f"`skip_after_header: {lines}` under `data`."
            )
        if given is None:
            self._refuse_units(rows)
        return given or 0

    def _refuse_units(self, rows: list[Line]) -> None:
        missing = {*MISSING_MARKERS, *(value.lower() for value in self.spec.missing_values)}
        if len(rows) < 3 or len(rows[0]) != self.width:
            return
        lines = 0
        while lines < 3 and headers.is_second_header(rows[lines], rows[lines + 1 :], missing):
            lines += 1
        # Two lines of units hide each other, since neither stands above numbers alone.
        if not lines and rows[4:] and headers.is_second_header(rows[0], rows[2:], missing):
            lines = 2 * headers.is_second_header(rows[1], rows[2:], missing)
        if lines:
            line = self.sample[0][0]
            raise DataError(
                f"In {self.name}, line {line} ({quoted(filter(None, rows[0]), 3)}) looks like units or a "
                f"second header. Under `data`, set `skip_after_header: {lines}` to leave it out, `header: 2` "
                f"to join it to the names, `skip_rows: {line - 1}` if it is the header, or "
                "`skip_after_header: 0` if it is data."
            )

    def _names(self, columns: Sequence[pl.Series]) -> list[str]:
        if self.spec.header == 0:
            return [f"column_{at + 1}" if _has_content(column) else "" for at, column in enumerate(columns)]
        if (
            len(self.header) + 1 == len(columns)
            and _has_content(columns[filled_width(self.header)])
            and self._names_rows(columns[0])
        ):
            return ["", *self.header]
        return (self.header + [""] * len(columns))[: len(columns)]

    def _names_rows(self, column: pl.Series) -> bool:
        """R's write.table starts each row with its name, in quotes or else its number, under no header."""
        if not _is_unique(column) or _NAME_OF_NUMBERING.fullmatch(self.header[0]):
            return False
        counts_up = column.cast(pl.Int64, strict=False).eq_missing(
            pl.int_range(1, len(column) + 1, eager=True)
        )
        return self.quotes_first_cells or (len(self.header) > 1 and counts_up.all())

    def _unnamed(self, position: int) -> DataError:
        start = f"In {self.name}, column {position + 1} has values but no name in line {self.header_line}."
        if position >= filled_width(self.header):
            return DataError(
                f"{start} If each row begins with its own name, as R writes, put a separator at the start of "
                "that line. Otherwise add the missing name in its place."
            )
        return DataError(
            f"{start} Name it or, if the next line has more names, set `header: 2` under `data`."
        )

    def _uneven(self, line: int, found: int, width: int) -> DataError:
        remedy = (
            "Put quotes around a cell that holds the separator" if found > width else "Add the missing ones"
        )
        return DataError(
            f"In {self.name}, line {line} has {found} cells where {width} are expected. {remedy}. Under "
            "`data`, `separator` names the separator, `skip_footer` leaves out notes at the end, and "
            "`basket_per_line: true` reads lists of items."
        )


def _has_content(column: pl.Series) -> bool:
    return bool((column.cast(pl.String).str.strip_chars() != "").any())


def _is_unique(column: pl.Series) -> bool:
    return column.n_unique() == len(column)
