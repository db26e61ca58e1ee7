"""What every fit shows of itself: tables, notes and figures, as frames, as text and as HTML."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from html import escape
from typing import TYPE_CHECKING, Any
from unicodedata import category

import numpy as np
import polars as pl
from rich.cells import cell_len

from discriminant.frames import Floats, Integers
from discriminant.significance import Significance

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH = 110
_ROWS_SHOWN = 120
_GAP = "  "
# Control and format characters, surrogates, and line and paragraph separators.
_UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


class Fit(ABC):
    """The surface that both kinds of fit share. Results are computed when first asked for."""

    n: int
    rows_read: int
    rows_missing: int

    @property
    @abstractmethod
    def title(self) -> str:
        """One line that says what was fitted."""

    @property
    @abstractmethod
    def tables(self) -> Mapping[str, pl.DataFrame]:
        """The tables by title, in reading order. None grows with the rows; what is undefined is null."""

    @property
    @abstractmethod
    def notes(self) -> list[str]:
        """Sentences on the rows used, what was left out, and what to beware of."""

    @property
    @abstractmethod
    def figures(self) -> Mapping[str, "Figure"]:
        """The plots by title."""

    def _rows_note(self, outside: int = 0) -> str:
        dropped = f"{self.rows_missing:,} dropped for missing values"
        no_group = f", {outside:,} in no group" if outside else ""
        return f"Rows: {self.rows_read:,} read, {self.n:,} used, {dropped}{no_group}."

    def __repr__(self) -> str:
        return f"<{printable(self.title)}, {self.n:,} rows>"

    def __str__(self) -> str:
        sections = [printable(self.title), "\n".join(f"- {printable(note)}" for note in self.notes)]
        sections += [f"{printable(title)}\n{_as_text(frame)}" for title, frame in self.tables.items()]
        return "\n\n".join(sections)

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(printable(note))}</li>" for note in self.notes)
        tables = "".join(_as_html(title, frame) for title, frame in self.tables.items())
        return f"<div><h3>{escape(printable(self.title))}</h3><ul>{notes}</ul>{tables}</div>"


def table(**columns: Any) -> pl.DataFrame:
    """A frame with null for NaN. A list without items is a column of text."""
    return pl.DataFrame(
        pl.Series(name, values, dtype=None if len(values) or isinstance(values, np.ndarray) else pl.String)
        for name, values in columns.items()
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


def printable(text: str) -> str:
    """The text with anything that could steer a terminal spelled as an escape sequence."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if category(char) in _UNPRINTABLE else char for char in text)


def _p_value(p: float) -> str:
    return "<1e-300" if p < 1e-300 else f"{p:.1e}" if p < 1e-4 else f"{p:.4f}"


def _number(value: float, decimals: int) -> str:
    """With the column's decimals, unless that would leave under two digits of it or show too many."""
    is_legible = value == 0 or 10.0 ** (1 - decimals) <= abs(value) < 1e12
    return f"{value:.{decimals}f}" if is_legible else f"{value:.3e}"


def _decimals(series: pl.Series) -> int:
    """Four, or two where all are large, or six where that suits the smallest."""
    smallest = min((abs(value) for value in series if value), default=1)
    return 2 if smallest >= 1000 else 6 if 1e-5 <= smallest < 1e-3 else 4


def _cells(series: pl.Series) -> list[str]:
    """A column's header and its first cells."""
    values = series.head(_ROWS_SHOWN)
    decimals = _decimals(values) if series.dtype.is_float() else 0
    is_p = series.name == "p" or series.name.endswith("_p")
    is_count = series.name.rstrip("12").endswith("df")

    def cell(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float):
            if is_count and value.is_integer():
                return str(int(value))
            return _p_value(value) if is_p and 0 <= value <= 1 else _number(value, decimals)
        return "" if value is None else printable(str(value))

    return [printable(series.name), *map(cell, values)]


def _rest(frame: pl.DataFrame) -> list[str]:
    hidden = frame.height - _ROWS_SHOWN
    return [f"... and {hidden:,} more rows in fit.tables"] if hidden > 0 else []


def _padded(series: pl.Series) -> list[str]:
    cells = _cells(series)
    lengths = list(map(cell_len, cells))
    width = max(lengths)
    gaps = (" " * (width - length) for length in lengths)
    right = series.dtype.is_numeric()
    header, *body = (gap + cell if right else cell + gap for gap, cell in zip(gaps, cells, strict=True))
    return [header, "-" * width, *body]


def _panels(columns: Sequence[list[str]]) -> Iterator[list[list[str]]]:
    """The columns in runs that fit the page, each led by the first."""
    panel = [columns[0]]
    for column in columns[1:]:
        if len(panel) > 1 and sum(len(each[1] + _GAP) for each in panel) + len(column[1]) > _WIDTH:
            yield panel
            panel = [columns[0]]
        panel.append(column)
    yield panel


def _as_text(frame: pl.DataFrame) -> str:
    panels = _panels([_padded(series) for series in frame])
    text = "\n\n".join(
        "\n".join(_GAP.join(row).rstrip() for row in zip(*panel, strict=True)) for panel in panels
    )
    return "\n".join([text, *_rest(frame)])


def _as_html(title: str, frame: pl.DataFrame) -> str:
    sides = ["right" if series.dtype.is_numeric() else "left" for series in frame]

    def row(tag: str, cells: Sequence[str]) -> str:
        aligned = zip(sides, map(escape, cells), strict=True)
        return (
            "<tr>" + "".join(f'<{tag} style="text-align:{s}">{cell}</{tag}>' for s, cell in aligned) + "</tr>"
        )

    header, *body = zip(*map(_cells, frame), strict=True)
    rows = "".join(row("td", cells) for cells in body)
    return (
        f'<h4>{escape(printable(title))}</h4><div style="overflow-x:auto"><table>'
        f"<thead>{row('th', header)}</thead><tbody>{rows}</tbody></table></div>"
        + "".join(f"<p>{line}</p>" for line in _rest(frame))
    )
