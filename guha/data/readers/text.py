"""Delimited text files. The csv module defines how they are read; `bulk` speeds up the regular ones."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from guha.data.readers.bulk import read_bulk
from guha.data.readers.grid import Grid, Row
from guha.data.source import Source
from guha.errors import DataError
from guha.task.data import DataSpec

SEPARATORS = ",;\t|"
_PROBED_LINES = 50
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATOR_LINE = re.compile(r"sep=([^\w\"\r\n])[\r\n]+", re.ASCII)

# A file in UTF-8 stays on disk. One that had to be unpacked or recoded is in memory.
Content = Path | bytes


def read_text(path: Path, spec: DataSpec) -> Source:
    try:
        content = _content(path, spec)
        with io.TextIOWrapper(_open(content), "utf-8-sig", newline="") as lines:
            grid, separator = _grid(path.name, lines, spec)
            return read_bulk(content, grid, separator) or grid.read()
    except UnicodeError as error:
        raise _encoding_error(path.name, spec, error) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"{path.name} cannot be unpacked: {error}.") from None


def _content(path: Path, spec: DataSpec) -> Content:
    content = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path
    if spec.encoding in (None, "utf-8", "utf-8-sig"):
        return content
    return (content.read_bytes() if isinstance(content, Path) else content).decode(spec.encoding).encode()


def _open(content: Content) -> BinaryIO:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def _grid(name: str, lines: Iterator[str], spec: DataSpec) -> tuple[Grid, str]:
    skipped = sum(1 for _ in islice(lines, spec.skip_rows or 0))
    head = list(islice(lines, _PROBED_LINES))
    separator = spec.separator
    if head and "\0" in head[0]:
        raise UnicodeError
    if head and (declared := _SEPARATOR_LINE.fullmatch(head[0])):  # Excel's own hint
        separator, head[0] = separator or declared[1], "\n"
    separator = separator or _find_separator(name, head)
    return Grid.of(name, _rows(name, chain(head, lines), separator, skipped), spec), separator


def _find_separator(name: str, head: list[str]) -> str:
    """The mark that splits the header and the lines under it most evenly."""
    unquoted = _QUOTED.sub("x", "".join(head)).splitlines()
    lines = [line for line in unquoted if line.strip(SEPARATORS + " ")] or [""]

    def fit(mark: str) -> tuple[bool, int, bool]:
        in_header = lines[0].count(mark)
        usual, agreeing = Counter(line.count(mark) for line in lines).most_common(1)[0]
        return bool(usual and in_header), agreeing if usual else 0, bool(in_header)

    fits = {mark: fit(mark) for mark in SEPARATORS}
    best, second, *_ = sorted(SEPARATORS, key=fits.__getitem__, reverse=True)
    if fits[second] == (True, len(lines), True):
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


def _encoding_error(name: str, spec: DataSpec, error: UnicodeError) -> DataError:
    near = ""
    if isinstance(error, UnicodeDecodeError):
        near = f" (near {error.object[max(0, error.start - 12) : error.end + 12]!r})"
    return DataError(
        f"{name} is not text in the encoding {spec.encoding or 'utf-8'}{near}. Set `encoding` under `data`: "
        "cp1252 is usual in Western Europe and the Americas, cp1250 in Central Europe, and utf-16 for "
        "what Excel calls Unicode text."
    )
