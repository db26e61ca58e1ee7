"""One flat table, as CSV or Parquet: the rules or, for a statistical task, the cells of its tables."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import BinaryIO

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from guha.report.text import FORMULA_START
from guha.rules.findings import Findings
from guha.rules.table import Rules

# Only a few slices of this many rules are text at any time, which bounds the memory.
SLICE = 1 << 16
_ROW_GROUP = 1 << 16
_CELLS = pl.Schema(
    {
        "table": pl.String,
        "row": pl.Int64,
        "label": pl.String,
        "column": pl.String,
        "value": pl.Float64,
        "text": pl.String,
    }
)


def slices(rules: Rules) -> Iterator[Rules]:
    """At least one slice, so that an empty result has its columns."""
    for start in range(0, max(len(rules), 1), SLICE):
        yield rules.take(np.arange(start, min(start + SLICE, len(rules))))


def frames(findings: Findings) -> Iterator[pl.DataFrame]:
    if findings.is_statistical:
        return iter([analysis_cells(findings)])
    return (rules.to_polars() for rules in slices(findings.rules))


def analysis_cells(findings: Findings) -> pl.DataFrame:
    """A line for each cell of each table. The text with which a row starts is its label."""
    cells = []
    for analysis in findings.analyses.values():
        for title, frame in analysis.tables.items():
            labels = next((at for at, dtype in enumerate(frame.dtypes) if dtype != pl.String), 1)
            for number, row in enumerate(frame.iter_rows(), start=1):
                label = " / ".join(filter(None, row[:labels]))
                for column, cell in zip(frame.columns[labels:], row[labels:], strict=True):
                    value, text = (cell, None) if isinstance(cell, int | float) else (None, cell)
                    cells.append((title, number, label, column, value, text))
    return pl.DataFrame(cells, _CELLS, orient="row")


def write_csv(findings: Findings, file: BinaryIO) -> None:
    harmless = _harmless_columns(findings.rules)
    pieces = (_without_formulas(flattened(frame), harmless) for frame in frames(findings))
    with ThreadPoolExecutor(1) as writer:
        # Without the byte-order mark, Excel misreads accents.
        writing = writer.submit(next(pieces).write_csv, file, include_bom=True)
        for piece in pieces:  # each is spelled while the one before it is written
            writing.result()
            writing = writer.submit(piece.write_csv, file, include_header=False)
        writing.result()


def write_parquet(findings: Findings, file: BinaryIO) -> None:
    source = register_io_source(lambda *_: frames(findings), schema=next(frames(findings)).schema)
    packed = BytesIO()  # a few bytes for each rule; polars would report a full disk as a fault of its own
    source.sink_parquet(packed, row_group_size=_ROW_GROUP)
    file.write(packed.getbuffer())


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """With each histogram or table of counts in one cell, as JSON text."""
    return pl.DataFrame([_as_json(column) if column.dtype.is_nested() else column for column in frame])


def _as_json(column: pl.Series) -> pl.Series:
    wrapped = column.rename("").to_frame().to_struct().struct.json_encode()
    return wrapped.str.strip_prefix('{"":').str.strip_suffix("}").rename(column.name)


def _harmless_columns(rules: Rules) -> set[str]:
    """The cedents' columns, unless a name or a label could make a formula of one.

    Searching the attributes is far quicker than searching the text of every rule.
    """
    attributes = {attribute for cedents in rules.cedents.values() for attribute in cedents.space.attributes}
    # A name may begin a cell, and a label only follows a bracket. What follows either is never a formula.
    texts = [each.name for each in attributes] + [f"({text}" for each in attributes for text in each.labels]
    if pl.Series(texts, dtype=pl.String).str.contains(FORMULA_START).any():
        return set()
    return {cedents.role.key for cedents in rules.cedents.values()}


def _without_formulas(frame: pl.DataFrame, harmless: set[str]) -> pl.DataFrame:
    """A spreadsheet runs a cell that starts like a formula; after an apostrophe it is text."""
    texts = (column for column in frame if column.dtype == pl.String and column.name not in harmless)
    return frame.with_columns(column.str.replace_all(FORMULA_START, "$1'$2") for column in texts)
