"""How a fit is shown. The terminal, `print` and HTML all take their cells from here."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from io import StringIO
from itertools import compress
from types import MappingProxyType

import polars as pl
from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from discriminant.cells import headings_and_cells
from discriminant.wording import printable

ROWS_SHOWN, COLUMNS_SHOWN = 200, 30
_PRINT_WIDTH, _GAP = 110, 2


@dataclass(frozen=True)
class TextTable:
    """A table whose cells are ready to be shown."""

    title: str
    headings: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    note: str  # on what is not shown

    @classmethod
    def of(cls, title: str, frame: pl.DataFrame, wording: Mapping[str, str]) -> "TextTable":
        shown = frame[:ROWS_SHOWN, :COLUMNS_SHOWN]
        note = (
            f"Shown: {shown.height:,} of {frame.height:,} rows and {shown.width:,} of {frame.width:,} "
            "columns. The fit's `tables`, and any data file of it, hold the whole table."
        )
        headings, columns = headings_and_cells(title, shown, wording)
        return cls(
            printable(title),
            headings,
            [dtype.is_numeric() for dtype in shown.dtypes],
            list(zip(*columns, strict=True)),
            "" if shown.shape == frame.shape else note,
        )

    def __html__(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            sides = ("right" if numeric else "left" for numeric in self.numeric)
            pairs = zip(sides, map(escape, cells), strict=True)
            return (
                "<tr>"
                + "".join(f'<{tag} style="text-align:{s}">{cell}</{tag}>' for s, cell in pairs)
                + "</tr>"
            )

        return (
            f'<figure class="statistics"><figcaption>{escape(self.title)}</figcaption>'
            f'<div class="scroll" style="overflow-x:auto"><table><thead>{row("th", self.headings)}</thead>'
            f"{''.join(row('td', cells) for cells in self.rows)}</table></div>"
            + (f'<p class="note">{self.note}</p>' if self.note else "")
            + "</figure>"
        )

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        columns = [[row[at] for row in self.rows] for at in range(len(self.headings))]
        for at in compress(range(len(columns)), self.numeric):
            columns[at] = _lined_up(columns[at], cell_len(self.headings[at]))
        widths = [
            max(map(cell_len, [top, *cells])) + _GAP
            for top, cells in zip(self.headings, columns, strict=True)
        ]
        for number, positions in enumerate(self._panels(widths, options.max_width)):
            panel = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
            for at in positions:
                panel.add_column(
                    Text(self.headings[at], justify="right" if self.numeric[at] else "left"), overflow="fold"
                )
            shown = [columns[at] for at in positions]
            # rich is slow for each cell, so a column is one cell, unless some text must be folded.
            fits = sum(widths[at] for at in positions) <= options.max_width
            for cells in [map("\n".join, shown)] if fits else zip(*shown, strict=True):
                panel.add_row(*map(Text, cells))
            yield from (Text(), Text(f"{self.title}, continued" if number else self.title, "bold"), panel)
        if self.note:
            yield Text(self.note)

    @staticmethod
    def _panels(widths: list[int], width: int) -> Iterator[list[int]]:
        """The columns in runs that fit the width, each led by the first."""
        widths = [min(widths[0], width // 2), *widths[1:]]
        panel = [0]
        for position in range(1, len(widths)):
            if len(panel) > 1 and sum(widths[each] for each in (*panel, position)) > width:
                yield panel
                panel = [0]
            panel.append(position)
        yield panel


def _lined_up(numbers: Sequence[str], least_width: int) -> list[str]:
    """The numbers padded so that their decimal points stand under each other."""
    tails = [len("".join(number.partition(".")[1:])) for number in numbers]
    longest = max(tails, default=0)
    padded = [number + " " * (longest - tail) for number, tail in zip(numbers, tails, strict=True)]
    width = max([least_width, *map(len, padded)])
    return [number.rjust(width) for number in padded]


class Presentation(ABC):
    """Sentences and tables. Users' text reaches rich only as `Text`, in which it reads no markup."""

    titles: Mapping[str, str] = MappingProxyType({})  # of variables, shown beside their names

    @property
    @abstractmethod
    def title(self) -> str:
        """One line that says what was fitted."""

    @property
    @abstractmethod
    def answer(self) -> list[str]:
        """The result in a few sentences: what was selected, how well it fits, and what held."""

    @property
    @abstractmethod
    def wording(self) -> Mapping[str, str]:
        """How `text_tables` shows the names of terms, such as `kind[T.b]`."""

    @property
    @abstractmethod
    def notes(self) -> list[str]:
        """Sentences on the rows used, what was left out, and what to beware of."""

    @property
    @abstractmethod
    def tables(self) -> Mapping[str, pl.DataFrame]:
        """The tables by title, in reading order. None grows with the rows; what is undefined is null."""

    @property
    def text_tables(self) -> list[TextTable]:
        wording = self.wording
        return [TextTable.of(title, self._titled(frame), wording) for title, frame in self.tables.items()]

    def _titled(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The table with the title of each variable, or of one of its levels, that a text cell names."""

        def titled(cell: str | None) -> str | None:
            title = cell and self.titles.get(cell.partition("[")[0].strip("`"))
            return f"{cell} “{title}”" if title else cell

        texts = [column for column in frame if self.titles and column.dtype == pl.String]
        return frame.with_columns(pl.Series(each.name, list(map(titled, each)), pl.String) for each in texts)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(printable(self.title), "bold")
        if self.answer:
            yield from (Text(printable(" ".join(self.answer))), Text())
        yield from (Text(printable(note)) for note in self.notes)
        yield from self.text_tables

    def __str__(self) -> str:
        text = StringIO()
        Console(file=text, width=_PRINT_WIDTH, color_system=None, force_jupyter=False).print(self)
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(printable(note))}</li>" for note in self.notes)
        tables = "".join(table.__html__() for table in self.text_tables)
        answer = escape(printable(" ".join(self.answer)))
        return f"<div><h3>{escape(printable(self.title))}</h3><p>{answer}</p><ul>{notes}</ul>{tables}</div>"
