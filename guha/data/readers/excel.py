"""Excel and OpenDocument workbooks."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from guha.data.cells import Names, format_cell, quoted
from guha.data.readers.extras import import_extra
from guha.data.readers.grid import Grid
from guha.data.readers.lists import read_rows
from guha.data.source import Source
from guha.errors import DataError, suggest
from guha.task.data import DataSpec

_EXCEL_DIGITS, _SHOWN_DIGITS = 15, 10  # the significant digits that it keeps, and that a plain cell shows

Place = tuple[int, int]  # a row and a column, from 0


def read_excel(path: Path, spec: DataSpec) -> Source:
    calamine = import_extra("python_calamine", "excel", "Excel files")
    has_merges = path.suffix.lower() != ".ods"  # calamine cannot tell them in OpenDocument
    try:
        with calamine.CalamineWorkbook.from_path(path) as workbook:
            load = partial(workbook.get_sheet_by_name, load_merged_cells=has_merges)
            sheets = [
                sheet for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            if spec.sheet is None:
                shown = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
                sheet, notices = _main_sheet(path.name, list(map(load, shown)))
            else:
                sheet, notices = load(_named_sheet(path.name, spec.sheet, [each.name for each in sheets])), []
            cells = sheet.to_python()
    except calamine.CalamineError as error:
        raise DataError(f"{path.name} cannot be read as a workbook: {error}") from None
    corner = sheet.start or (0, 0)
    if has_merges:
        _fill_down(cells, sheet.merged_cell_ranges, corner)
    rows = (
        (number, [format_cell(_as_shown(cell), spec.decimal) for cell in row])
        for number, row in enumerate(cells, corner[0] + 1)
        if number > (spec.skip_rows or 0)
    )
    source = (
        read_rows(path.name, rows, spec) if spec.basket_per_line else Grid.of(path.name, rows, spec).read()
    )
    return replace(source, notices=[*notices, *source.notices])


def _as_shown(cell: object) -> object:
    """A formula leaves noise in the last digits, such as 0.09999999999999964 for 0.1, which Excel hides."""
    if not isinstance(cell, float) or len(text := repr(cell)) <= _EXCEL_DIGITS or cell.is_integer():
        return cell
    shown = float(f"{cell:.{_SHOWN_DIGITS}g}")
    # A typed number has fewer digits than noise, and one that is round only by chance has few zeros.
    is_noise = len(text.lstrip("-0.")) > _EXCEL_DIGITS - 2 and shown == float(f"{cell:.{_SHOWN_DIGITS - 3}g}")
    return shown if is_noise else float(f"{cell:.{_EXCEL_DIGITS}g}")


def _fill_down(cells: list[list[object]], merges: list[tuple[Place, Place]], corner: Place) -> None:
    """A cell that is merged over several rows is stored in the first, but holds for each that has data."""
    for (top, left), (bottom, _) in merges:
        first, column = top - corner[0], left - corner[1]
        if 0 <= first < len(cells) and 0 <= column < len(cells[first]):
            for row in cells[first + 1 : bottom - corner[0] + 1]:
                if any(cell != "" for cell in row):
                    row[column] = cells[first][column]


def _main_sheet(file: str, sheets: list[Any]) -> tuple[Any, list[str]]:
    """The first sheet, unless a later one is larger: then the first may hold only notes."""
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        raise DataError(f"{file} is empty.")
    first, *others = filled
    if any(sheet.height * sheet.width > first.height * first.width for sheet in others):
        names = quoted((sheet.name for sheet in filled), 12)
        raise DataError(f"{file} has the sheets {names}. Set `sheet` under `data` to the one with the table.")
    notice = f"Of the sheets in {file}, the first, {first.name!r}, is read. `sheet` chooses another."
    return first, [notice] if others else []


def _named_sheet(file: str, wanted: str, names: list[str]) -> str:
    if name := Names(names).find(wanted):
        return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise DataError(f"{file} has no sheet {wanted!r}. {suggest(wanted, names)}", at=("data", "sheet"))
