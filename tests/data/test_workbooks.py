import datetime
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from guha.errors import DataError, TaskError
from tests.data.helpers import everything, read

TABLE = [
    ["city ", "score", "share", "member", "visit", 2024],
    ["Plzeň", 1, 0.1, True, datetime.date(2024, 2, 29), "010"],
    [" NA", "2", None, False, datetime.datetime(2024, 3, 1, 18, 30), "10"],
    [None, 1.0, 2.5, True, None, "010"],
]
ROWS = {
    "city": ["Plzeň", "NA", None],
    "score": ["1", "2", "1"],
    "share": ["0.1", None, "2.5"],
    "member": ["true", "false", "true"],
    "visit": ["2024-02-29", "2024-03-01 18:30:00", None],
    "2024": ["010", "10", "010"],
}


@pytest.fixture
def save(tmp_path):
    def save(corner=(0, 0), hidden=(), merged=None, **sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                if merged:
                    sheet.merge_range(merged, "")
                for number, row in enumerate(rows, corner[0]):
                    sheet.write_row(number, corner[1], row)
                if name in hidden:
                    sheet.hide()
        return tmp_path / "book.xlsx"

    return save


def rows_of(path, **data):
    return {name: rows for name, (_, rows) in everything(path, **data).items()}


@pytest.mark.parametrize("corner", [(0, 0), (3, 2)])
def test_cells_of_every_type(corner, save):
    assert rows_of(save(corner, Data=[*TABLE[:2], [], *TABLE[2:]])) == ROWS


def test_the_old_binary_format():
    """The file holds TABLE, as xlwt wrote it."""
    assert rows_of(Path(__file__).with_name("every_type.xls")) == ROWS


def test_a_merged_cell_holds_for_each_of_its_rows(save):
    rows = [["region", "score"], ["north", 1], [None, 2], [None, 3], ["south", 4]]
    assert rows_of(save((2, 1), merged="B4:B5", Data=rows))["region"] == ["north", "north", None, "south"]


def test_an_error_value_is_missing(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", "a", "b"])
        sheet.write_column(0, 1, ["y", "red"])
        sheet.write_formula(2, 1, "=NA()", None, "#N/A")
    assert rows_of(tmp_path / "book.xlsx")["y"] == ["red", None]


def test_open_document(tmp_path):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ("x", "a", "b"))
    body = f'<office:spreadsheet><table:table table:name="Data">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>",
        )
    assert rows_of(tmp_path / "book.ods") == {"x": ["a", "b"]}


def test_typed_numbers_and_numbers_as_text_share_a_column(save):
    assert rows_of(save(Data=[["x"], [1.5], ["1,5"]]), decimal=",") == {"x": ["1.5", "1.5"]}


def test_a_title_is_passed_over(save):
    path = save((1, 0), Data=[["Survey"], [], *TABLE])
    assert "from line 4 on" in read(path).notices[0]
    assert rows_of(path) == rows_of(path, skip_rows=3) == ROWS


@pytest.mark.parametrize("sheet", ["Data", "data", 2])
def test_a_sheet_of_notes_is_not_taken_for_the_table(sheet, save):
    path = save(Notes=[["About"], ["A survey"]], Data=TABLE)
    with pytest.raises(DataError, match=r"'Notes', 'Data'\. Set `sheet`"):
        read(path)
    assert rows_of(path, sheet=sheet) == ROWS


def test_the_first_sheet_is_read_and_the_run_says_so(save):
    path = save(hidden=["Lists"], Data=TABLE, Notes=[["About"]], Lists=TABLE * 9)
    assert rows_of(path) == ROWS
    assert "the first, 'Data', is read" in read(path).notices[0]


@pytest.mark.parametrize(
    ("rows", "keys", "error", "message"),
    [
        ([], {}, DataError, "is empty"),
        (TABLE, {"sheet": "Date"}, DataError, "Did you mean 'Data'"),
        (TABLE, {"separator": ";"}, TaskError, "does not apply"),
        ([["a", "b", "a"], [1, 2, 3]], {}, DataError, "columns 1 and 3"),
    ],
)
def test_refusals(rows, keys, error, message, save):
    with pytest.raises(error, match=message):
        read(save(Data=rows), **keys)
