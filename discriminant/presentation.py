"""How a fit is shown. The terminal, `print` and HTML all take their cells from here."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from io import StringIO
from types import MappingProxyType
from unicodedata import category

import polars as pl
from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

ROWS_SHOWN, COLUMNS_SHOWN = 200, 30
_PRINT_WIDTH, _GAP = 110, 2
# Control and format characters, surrogates, and line and paragraph separators.
_UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


@dataclass(frozen=True)
class TextTable:
    """A table whose cells are ready to be shown."""

    title: str
    headings: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    note: str  # on what is not shown

    @classmethod
    def of(cls, title: str, frame: pl.DataFrame) -> "TextTable":
        shown = frame[:ROWS_SHOWN, :COLUMNS_SHOWN]
        note = (
            f"Shown: {shown.height:,} of {frame.height:,} rows and {shown.width:,} of {frame.width:,} "
            "columns. The fit's `tables`, and any data file of it, hold the whole table."
        )
        return cls(
            printable(title),
            [printable(name) for name in shown.columns],
            [dtype.is_numeric() for dtype in shown.dtypes],
            list(zip(*map(_cells, shown), strict=True)),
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
        for number, positions in enumerate(self._panels(options.max_width)):
            panel = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
            for at in positions:
                panel.add_column(
                    Text(self.headings[at]), justify="right" if self.numeric[at] else "left", overflow="fold"
                )
            for row in self.rows:
                panel.add_row(*(Text(row[at]) for at in positions))
            yield from (Text(), Text(f"{self.title}, continued" if number else self.title, "bold"), panel)
        if self.note:
            yield Text(self.note)

    def _panels(self, width: int) -> Iterator[list[int]]:
        """The columns in runs that fit the width, each led by the first."""
        widths = [max(map(cell_len, column)) + _GAP for column in zip(self.headings, *self.rows, strict=True)]
        widths[0] = min(widths[0], width // 2)
        panel = [0]
        for position in range(1, len(widths)):
            if len(panel) > 1 and sum(widths[each] for each in (*panel, position)) > width:
                yield panel
                panel = [0]
            panel.append(position)
        yield panel


class Presentation(ABC):
    """A title, notes and tables. Users' text reaches rich only as `Text`, in which it reads no markup."""

    titles: Mapping[str, str] = MappingProxyType({})  # of variables, shown beside their names

    @property
    @abstractmethod
    def title(self) -> str:
        """One line that says what was fitted."""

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
        return [TextTable.of(title, self._titled(frame)) for title, frame in self.tables.items()]

    def _titled(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The table with the title of each variable, or of one of its levels, that a text cell names."""

        def titled(cell: str | None) -> str | None:
            title = cell and self.titles.get(cell.partition("[")[0].strip("`"))
            return f"{cell} “{title}”" if title else cell

        texts = [column for column in frame if self.titles and column.dtype == pl.String]
        return frame.with_columns(pl.Series(each.name, list(map(titled, each)), pl.String) for each in texts)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(printable(self.title), "bold")
        yield from (Text(printable(note)) for note in self.notes)
        yield from self.text_tables

    def __str__(self) -> str:
        text = StringIO()
        Console(file=text, width=_PRINT_WIDTH, color_system=None, force_jupyter=False).print(self)
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(printable(note))}</li>" for note in self.notes)
        tables = "".join(table.__html__() for table in self.text_tables)
        return f"<div><h3>{escape(printable(self.title))}</h3><ul>{notes}</ul>{tables}</div>"


def printable(text: str) -> str:
    """The text with anything that could steer a terminal written as an escape sequence."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if category(char) in _UNPRINTABLE else char for char in text)


def _cells(column: pl.Series) -> list[str]:
    is_p = column.name == "p" or column.name.endswith("_p")
    decimals = _decimals(column)

    def cell(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if not isinstance(value, int | float):
            return "" if value is None else printable(str(value))
        if is_p and 0 <= value <= 1:
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        # With the column's decimals, unless that would leave under two digits of it or show too many.
        is_legible = not decimals or not value or abs(value) >= 10 ** (1 - decimals)
        return f"{value:,.{decimals}f}" if is_legible and abs(value) < 1e12 else f"{value:#.3g}"

    return list(map(cell, column))


def _decimals(column: pl.Series) -> int:
    """One number of decimals for the column, so that its points line up."""
    if not column.dtype.is_float():
        return 0
    sizes = [abs(value) for value in column.drop_nulls()]
    if all(size.is_integer() for size in sizes):
        return 0
    return 4 if max(sizes) < 100 else 2
