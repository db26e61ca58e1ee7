"""Delimited text files. The csv module defines how they are read; `bulk` speeds up the regular ones."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import polars as pl

from guha.data.readers.bulk import has_plain_lines, read_bulk
from guha.data.readers.grid import Grid, Row, filled_rows
from guha.data.readers.lists import header_lines, read_rows, split_lines
from guha.data.source import Source
from guha.errors import DataError
from guha.task.data import DataSpec

SEPARATORS = ",;\t|"
_PROBED_LINES = 50
_QUOTED = re.compile(r'"[^"]*"')
_PARTING_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_SEPARATOR_LINE = re.compile(r"sep=([^\w\"\r\n])[\r\n]+", re.ASCII)

# A file in UTF-8 stays on disk. One that had to be unpacked or recoded is in memory.
Content = Path | bytes


def read_text(name: str, content: Content, spec: DataSpec) -> Source:
    try:
        if spec.encoding not in (None, "utf-8", "utf-8-sig"):
            content = _bytes(content).decode(spec.encoding or "").encode()
        with io.TextIOWrapper(_open(content), "utf-8-sig", newline="") as lines:
            skipped = sum(1 for _ in islice(lines, spec.skip_rows or 0))
            head = list(islice(lines, _PROBED_LINES))
            separator = _separator(name, head, spec)
            rows = _rows(name, chain(head, lines), separator, skipped)
            if spec.basket_per_line:
                return _read_baskets(name, content, rows, separator, spec)
            grid = Grid.of(name, rows, spec, all(line[0] == '"' for line in head[-3:] if line.strip()))
            return replace(read_bulk(content, grid, separator) or grid.read(), semicolons=separator == ";")
    except UnicodeError as error:
        raise encoding_error(name, spec, error) from None


def _read_baskets(name: str, content: Content, rows: Iterator[Row], separator: str, spec: DataSpec) -> Source:
    first = list(islice(filled_rows(rows, DataSpec()), _PROBED_LINES))
    above, notices = header_lines(name, first, spec)
    if above < len(first) and not spec.skip_footer and has_plain_lines(content):
        with suppress(pl.exceptions.PolarsError):  # row by row, the fault gets its own message
            return replace(split_lines(content, separator, first[above][0] - 1), notices=notices)
    return read_rows(name, chain(first, rows), spec)


def _bytes(content: Content) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content


def _open(content: Content) -> BinaryIO:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def _separator(name: str, head: list[str], spec: DataSpec) -> str:
    """Excel's own hint, a first line such as `sep=;`, is blanked in `head`."""
    if head and "\0" in head[0]:
        raise UnicodeError
    if head and (declared := _SEPARATOR_LINE.fullmatch(head[0])):
        head[0] = "\n"
        return spec.separator or declared[1]
    if spec.separator:
        return spec.separator
    unquoted = _QUOTED.sub("x", "".join(head))
    if not any(mark in unquoted for mark in SEPARATORS):
        is_from_r = bool(head) and head[0].startswith('"') and '" "' in head[0]
        return " " if spec.basket_per_line or is_from_r else ","
    lines = [line for line in unquoted.splitlines() if line.strip(SEPARATORS + " ")] or [""]
    if spec.basket_per_line:
        return max(SEPARATORS, key=lambda mark: (sum(mark in line for line in lines), unquoted.count(mark)))
    return _evenest_mark(name, lines)


def _evenest_mark(name: str, lines: list[str]) -> str:
    """The mark that splits the header and the lines under it most evenly. A title may stand above."""

    def fit(mark: str) -> tuple[bool, int, bool]:
        counts = [line.count(mark) for line in lines]
        usual, agreeing = Counter(counts).most_common(1)[0]
        # Commas that all stand between digits may be decimal ones.
        is_under_title = all(counts[counts.index(usual) :]) and (mark != "," or has_parting_commas)
        in_header = bool(counts[0]) and (mark != "," or has_parting_commas or ";" not in lines[-1])
        return bool(usual and (in_header or is_under_title)), agreeing if usual else 0, bool(counts[0])

    has_parting_commas = any(map(_PARTING_COMMA.search, lines[1:]))
    fits = {mark: fit(mark) for mark in SEPARATORS}
    best, second, *_ = sorted(
        SEPARATORS, key=lambda mark: (fits[mark], "".join(lines).count(mark)), reverse=True
    )
    if fits[second][1:] == (len(lines), True):
        raise DataError(
            f"The cells of {name} may be split by {best!r} or {second!r}. Set `separator` under `data`."
        )
    return best


def _rows(name: str, lines: Iterable[str], separator: str, skipped: int) -> Iterator[Row]:
    if separator != " ":  # the csv module forgives spaces before a quoted cell, but not after one
        padding = re.compile(rf'" +(?={re.escape(separator)}|[\r\n]|$)')
        lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"In {name}, a cell that starts in line {line} has no proper end ({error}). A cell that opens "
            'with a quote must close with one, and a quote inside it is written "".'
        ) from None


def encoding_error(name: str, spec: DataSpec, error: UnicodeError) -> DataError:
    near = ""
    if isinstance(error, UnicodeDecodeError):
        near = f" (near {error.object[max(0, error.start - 12) : error.end + 12]!r})"
    return DataError(
        f"{name} is not text in the encoding {spec.encoding or 'utf-8'}{near}. Set `encoding` under `data`: "
        "cp1252 is usual in Western Europe and the Americas, cp1250 in Central Europe, and utf-16 for "
        "what Excel calls Unicode text."
    )
