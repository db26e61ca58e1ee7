"""An Excel workbook: what was asked, the short list, every rule, and a sheet for each analysis."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, BinaryIO

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from guha.errors import LimitError
from guha.export.drafts import temporary
from guha.export.flat import flattened, frames
from guha.report import summary
from guha.report.views import view_of
from guha.report.views.view import Reading
from guha.rules.findings import Analysis, Findings

# Excel's own limits.
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767

_WIDEST = 60


class _Sheet:
    """Takes its rows in order, so that none has to stay in memory."""

    def __init__(self, workbook: Any, name: str) -> None:
        self.worksheet = workbook.add_worksheet(name)
        self._bold = workbook.add_format({"bold": True})
        self._row = 0

    def add(self, rows: Iterable[Sequence[Any]], *, bold: bool = False) -> None:
        worksheet, style = self.worksheet, self._bold if bold else None
        for cells in rows:
            for column, cell in enumerate(cells):
                if isinstance(cell, bool):
                    worksheet.write_boolean(self._row, column, cell, style)
                elif isinstance(cell, int | float) and math.isfinite(cell):
                    worksheet.write_number(self._row, column, cell, style)
                elif cell:
                    # Unlike `write`, this never takes text for a formula or a link.
                    worksheet.write_string(self._row, column, _cell_text(str(cell)), style)
            self._row += 1

    def add_lines(self, lines: Iterable[str], *, bold: bool = False) -> None:
        self.add(([line[:CELL_CHARACTERS]] for line in lines), bold=bold)

    def add_table(self, pieces: Iterable[pl.DataFrame]) -> None:
        """A table that is the whole sheet, with filters under a frozen header."""
        for frame in map(flattened, pieces):
            if not self._row:
                self._fit_columns(frame)
                self.add([frame.columns], bold=True)
            self.add(frame.iter_rows())
        self.worksheet.freeze_panes(1, 0)
        self.worksheet.autofilter(0, 0, self._row - 1, frame.width - 1)

    def _fit_columns(self, frame: pl.DataFrame) -> None:
        for position, column in enumerate(frame):
            longest = max(column.str.len_chars().fill_null(0), default=0) if column.dtype == pl.String else 7
            self.worksheet.set_column(
                position, position, min(max(longest, len(column.name) + 2) + 2, _WIDEST)
            )


def write_workbook(findings: Findings, file: BinaryIO) -> None:
    if len(findings.rules) >= SHEET_ROWS:
        raise _too_large(f"{len(findings.rules):,} rules", f"{SHEET_ROWS - 1:,} in a sheet")
    with temporary(Path(mkdtemp())) as scratch:
        workbook = Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": str(scratch)})
        _add_sheets(workbook, findings)
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _add_sheets(workbook: Any, findings: Findings) -> None:
    if not findings.is_statistical:
        _Sheet(workbook, "Rules").add_table(frames(findings))
    if len(findings.rules):
        _Sheet(workbook, "Short list").add_table([_short_list(findings)])
    for name, analysis in findings.analyses.items():
        _add_analysis(_Sheet(workbook, name.capitalize()), analysis)
    _Sheet(workbook, "About").add_lines([*summary.in_brief(findings), *findings.notices])


def _short_list(findings: Findings) -> pl.DataFrame:
    rules, view = findings.rules.take(findings.lead().rules), view_of(findings)
    return rules.to_polars().with_columns(pl.Series("in words", map(view.sentence, Reading.each(rules))))


def _add_analysis(sheet: _Sheet, analysis: Analysis) -> None:
    sheet.worksheet.set_column(0, 0, 32)
    sheet.worksheet.set_column(1, 30, 16)
    sheet.add_lines([analysis.title], bold=True)
    sheet.add_lines([*analysis.answer, *analysis.notes])
    for title, frame in analysis.tables.items():
        if frame.width > SHEET_COLUMNS:
            raise _too_large(f"{frame.width:,} columns in {title!r}", f"{SHEET_COLUMNS:,}")
        sheet.add([[], [title], frame.columns], bold=True)
        sheet.add(frame.iter_rows())


def _cell_text(text: str) -> str:
    if len(text) > CELL_CHARACTERS:
        raise _too_large(f"a text of {len(text):,} characters", f"{CELL_CHARACTERS:,} in a cell")
    # xlsxwriter would copy text between these tags into the file as its own XML.
    return f"{text} " if text.endswith("</r>") else text


def _too_large(what: str, room: str) -> LimitError:
    return LimitError(
        f"The result has {what}, and Excel holds at most {room}, so no workbook was written. "
        "Write .csv or .parquet, or keep the best rules with `select: {top: 1000}`."
    )
