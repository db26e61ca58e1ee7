"""Large text files read by polars, as long as that gives what reading them row by row would give."""

import mmap
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from guha.data.cells import points_fit_thousands
from guha.data.coded import Cells
from guha.data.column import FEW_VALUES
from guha.data.readers.grid import Grid
from guha.data.source import Source, nameless

MIN_BYTES = 20_000
_COUNTED_BYTES = 1 << 18  # small enough to stay in the processor's cache
_DIGIT = re.compile(r"\d?", re.ASCII)
_INTEGER = re.compile(r"(-?(0|[1-9]\d{0,14}))?", re.ASCII)
_DECIMAL = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?)?", re.ASCII)
_BARE_CR = re.compile(rb"\r(?!\n)")

Buffer = bytes | mmap.mmap


def read_bulk(content: Path | bytes, grid: Grid, separator: str) -> Source | None:
    """The table, or None if the file is small or irregular."""
    size = content.stat().st_size if isinstance(content, Path) else len(content)
    if size < MIN_BYTES or grid.spec.skip_footer or separator == " ":
        return None
    buffer = _map(content) if isinstance(content, Path) else content
    if buffer[-2:] in (f'{separator}"'.encode(), b'\n"'):  # polars panics aloud at a lone last quote
        return None
    list(grid.even_rows(grid.sample))
    types = [_guess_type(cells, grid) for cells in grid.sample_columns()]
    frame = _parse(content, grid, separator, types)
    if frame is None or _has_nan(frame):  # a later cell may not fit the guess
        frame = _parse(content, grid, separator, [pl.String] * len(types))
    if frame is None or not _starts_like(frame, grid):
        return None
    has_quotes = buffer.find(b'"') >= 0
    if has_quotes and _has_padded_quotes(frame):
        return None
    blank = _blank_rows(frame)
    # polars pads a short row with nulls, and drops a separator that ends the file. Counting shows both.
    if frame.to_series(-1).has_nulls() or buffer[-1] == ord(separator):
        found = _separators(buffer, grid.sample[0][0], separator)
        found -= _in_cells(frame, separator) if has_quotes else 0
        if found not in {(frame.width - 1) * rows for rows in (frame.height, frame.height - len(blank))}:
            return None

    def without_blanks(parsed: pl.DataFrame) -> pl.DataFrame:
        return parsed.filter(~pl.int_range(pl.len()).is_in(blank.tolist())) if len(blank) else parsed

    def fetch_text(positions: Sequence[int]) -> Sequence[Cells]:
        if all(types[position] in (pl.String, pl.Int8) for position in positions):
            return source.fetch(positions)
        typed = _parse(content, grid, separator, [pl.String] * len(types), positions)
        assert typed is not None  # it has been parsed before
        return list(map(nameless, without_blanks(typed).head(source.height)))

    source = grid.source(without_blanks(frame).get_columns())
    return replace(source, fetch_text=fetch_text)


def has_plain_lines(content: Path | bytes) -> bool:
    """Whether a file has no quotes and no bare CR, so that splitting its lines gives its cells."""
    buffer = _map(content) if isinstance(content, Path) else content
    return buffer.find(b'"') < 0 and (buffer.find(b"\r") < 0 or not _BARE_CR.search(buffer))


def _guess_type(cells: tuple[str, ...], grid: Grid) -> type[pl.DataType]:
    """Flags and measurements are parsed here. Other numbers may be codes, such as 010, and stay text."""
    distinct = set(cells)
    if all(map(_DIGIT.fullmatch, distinct)):
        return pl.Int8 if any(distinct) else pl.String
    if len(distinct) <= FEW_VALUES or grid.spec.thousands or grid.spec.decimal == ",":
        return pl.String
    if grid.spec.decimal is None and points_fit_thousands(distinct):
        return pl.String
    if all(map(_INTEGER.fullmatch, distinct)):
        # Codes have one width, so later ones may begin with a zero.
        return pl.String if len({len(cell) for cell in distinct if cell}) == 1 else pl.Int64
    return pl.Float64 if all(map(_DECIMAL.fullmatch, distinct)) else pl.String


def _parse(
    content: Path | bytes,
    grid: Grid,
    separator: str,
    types: list[type[pl.DataType]],
    columns: Sequence[int] | None = None,
) -> pl.DataFrame | None:
    schema = {f"column_{index + 1}": dtype for index, dtype in enumerate(types)}
    above = grid.sample[0][0] - 1
    try:
        return pl.read_csv(
            content,
            has_header=False,
            separator=separator,
            schema=schema,
            columns=columns,
            skip_lines=above,
            glob=False,
        )
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None


def _has_nan(frame: pl.DataFrame) -> bool:
    return any(column.is_nan().any() for column in frame if column.dtype == pl.Float64)


def _starts_like(frame: pl.DataFrame, grid: Grid) -> bool:
    """Whether polars began at the right row. It counts lines differently if some end in a bare CR."""
    return frame.height >= len(grid.sample) and all(
        float(cell or "nan") == parsed
        if isinstance(parsed, int | float)
        else cell.strip() == (parsed or "").strip()
        for cell, parsed in zip(grid.sample[0][1], frame.row(0), strict=True)
    )


def _map(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _has_padded_quotes(frame: pl.DataFrame) -> bool:
    """polars keeps the quotes of a cell that starts with a space."""
    texts = pl.col(pl.String)
    padded = frame.select(texts.filter(texts < "!").str.strip_chars_start().str.starts_with('"').any())
    return any(column.item() for column in padded)


def _blank_rows(frame: pl.DataFrame) -> np.ndarray:
    columns = sorted(frame.get_columns(), key=lambda column: (column.dtype == pl.String, column.null_count()))
    first = columns[0]
    rows = (first.is_null() | (first < "!") if first.dtype == pl.String else first.is_null()).arg_true()
    for column in columns:
        if rows.is_empty():
            break
        rows = rows.filter(column.gather(rows).cast(pl.String).fill_null("").str.strip_chars() == "")
    return rows.to_numpy()


def _separators(buffer: Buffer, first_line: int, separator: str) -> int:
    """The number of separators from this line on, quoted ones included."""
    start = 0
    for _ in range(first_line - 1):
        start = buffer.find(b"\n", start) + 1
    data = np.frombuffer(buffer, np.uint8)
    pieces = (data[at : at + _COUNTED_BYTES] for at in range(start, len(data), _COUNTED_BYTES))
    return sum(int(np.count_nonzero(piece == ord(separator))) for piece in pieces)


def _in_cells(frame: pl.DataFrame, separator: str) -> int:
    counts = frame.select(pl.col(pl.String).str.count_matches(separator, literal=True).sum())
    return sum(column.item() for column in counts)
