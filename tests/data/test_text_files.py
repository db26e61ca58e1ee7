"""CSV files as people save them: the table of the clean file, or an error with the key that mends it."""

import csv
import gzip
import io
import random
import unicodedata

import polars as pl
import pytest

from guha.data.readers import bulk
from guha.data.readers.grid import Grid
from guha.errors import DataError, TaskError
from tests.data.helpers import categories, everything, read

HEADER = ["město", "age", "income", "score", "smoker"]


def survey(height):
    chance = random.Random(height)
    return [
        [
            chance.choice(["Plzeň", "Brno", "Praha, west", 'the "old" town']),
            str(chance.randint(18, 90)),
            f"{chance.uniform(1000, 9000):.2f}",
            str(chance.randint(1, 5)),
            chance.choice(["yes", "no", "no", ""]),
        ]
        for _ in range(height)
    ]


def written(rows, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows])
    return text.getvalue()


def changed(rows, column, change):
    return [[change(cell) if index == column else cell for index, cell in enumerate(row)] for row in rows]


def with_last(rows, column, cell):
    return rows[:-1] + changed(rows[-1:], column, lambda _: cell)


def padded(rows):
    quoted = [['"' + cell.replace('"', '""') + '"' for cell in row] for row in [HEADER, *rows]]
    return "".join(" " + " , ".join(row) + " \n" for row in quoted)


@pytest.fixture(scope="module", params=[50, 2300], ids=["small", "large"])
def rows(request):
    return survey(request.param)


@pytest.fixture(scope="module")
def clean(rows):
    frame = pl.DataFrame(rows, HEADER, orient="row").cast({"age": int, "income": float, "score": int})
    return everything(frame)


SAME = {
    "clean": written,
    "semicolons": lambda rows: written(rows, delimiter=";"),
    "tabs": lambda rows: written(rows, delimiter="\t"),
    "pipes": lambda rows: written(rows, delimiter="|"),
    "separator line": lambda rows: "sep=;\n" + written(rows, delimiter=";"),
    "byte-order mark": lambda rows: "\ufeff" + written(rows, quoting=csv.QUOTE_ALL),
    "CRLF": lambda rows: written(rows, lineterminator="\r\n"),
    "CR": lambda rows: written(rows, lineterminator="\r"),
    "CR CR LF": lambda rows: written(rows, lineterminator="\r\r\n"),
    "no last line end": lambda rows: written(rows).rstrip("\n"),
    "quoted": lambda rows: written(rows, quoting=csv.QUOTE_ALL),
    "spaces": lambda rows: written(
        [[f" {cell}\xa0" for cell in row] for row in rows], [f" {name} " for name in HEADER]
    ),
    "spaces around quotes": padded,
    "empty rows": lambda rows: "\n" + written([*rows[:9], [], [""] * 5, *rows[9:], [" "], [""] * 5, []]),
    "trailing separator": lambda rows: written([[*row, ""] for row in rows], [*HEADER, ""]),
    "trailing separator in rows only": lambda rows: written([[*row, ""] for row in rows]),
    "trailing separator in header only": lambda rows: written(rows, [*HEADER, ""]),
    "row names": lambda rows: written([[index, *row] for index, row in enumerate(rows)], ["", *HEADER]),
    "decomposed accents": lambda rows: (
        unicodedata.normalize("NFD", written(rows[:20])) + written(rows[21:], rows[20])
    ),
    "12.0 for 12": lambda rows: written(changed(changed(rows, 1, "{}.0".format), 3, "{}.0".format)),
    "12.0 at the end only": lambda rows: written(with_last(rows, 3, rows[-1][3] + ".0")),
}


@pytest.mark.parametrize("way", SAME)
def test_the_same_table_as_the_clean_file(way, rows, clean, save):
    assert everything(save(SAME[way](rows))) == clean


def test_gzip(rows, clean, save):
    assert everything(save(gzip.compress(written(rows).encode()), "table.csv.gz")) == clean


def test_names_in_another_letter_case(rows, clean, save):
    catalog = read(save(written(rows, [name.upper() for name in HEADER])))
    assert {name: categories(catalog, name) for name in HEADER} == clean


def grouped(rows, marks):
    return changed(rows, 2, lambda cell: f"{float(cell):,.2f}".translate(str.maketrans(",.", marks)))


def totals(rows):
    return [
        "Total",
        "",
        f"{sum(float(row[2]) for row in rows):.2f}",
        str(sum(int(row[3]) for row in rows)),
        "",
    ]


def with_commas(rows):
    return written(changed(rows, 2, lambda cell: cell.replace(".", ",")), delimiter=";")


# What has one reading: the file, and a part of the notice.
TAKEN = {
    "title": (lambda rows: "Survey 2024\n\n" + written(rows), "from line 3 on"),
    "title with separators": (lambda rows: "Survey,,,,\n" + written(rows), "from line 2 on"),
    "comments": (lambda rows: "# by us, 2024\n# a,b,c,d,e\n#\n" + written(rows), "from line 4 on"),
    "title with a comma": (lambda rows: "Survey, 2024\n" + with_commas(rows), "from line 2 on"),
    "totals": (lambda rows: written([*rows, totals(rows)]), "sums of the others"),
    "totals without a label": (lambda rows: written([*rows, ["", *totals(rows)[1:]]]), "sums of the others"),
    "decimal commas": (with_commas, "is read as the number"),
    "thousands": (lambda rows: written(grouped(rows, ",.")), "is read as the number"),
    "both marks": (lambda rows: written(grouped(rows, ".,")), "is read as the number"),
    "dollars": (lambda rows: written(changed(grouped(rows, ",."), 2, "${}".format)), "is read as the number"),
    "euros": (lambda rows: written(changed(grouped(rows, " ,"), 2, "{} €".format)), "is read as the number"),
    "per cent": (lambda rows: written(changed(rows, 1, "{}%".format)), "is read as the number"),
    "letter case": (lambda rows: written(rows).replace("Brno", "BRNO", 1), "'BRNO', 'Brno'"),
    "R's row names": (
        lambda rows: written(
            [[at, *row] for at, row in enumerate(rows)], delimiter=" ", quoting=csv.QUOTE_ALL
        ),
        "names of rows",
    ),
}


@pytest.mark.parametrize("way", TAKEN)
def test_the_only_reading_is_taken_with_a_notice(way, rows, clean, save):
    spoil, notice = TAKEN[way]
    catalog = read(save(spoil(rows)))
    assert {name: categories(catalog, name) for name in catalog.names} == clean
    assert notice in " ".join(catalog.notices)


MENDED = {
    "two rows of units": (
        lambda rows: written([["", "years", "EUR", "", ""], ["", "whole", "net", "", ""], *rows]),
        "`skip_after_header: 2`",
        {"skip_after_header": 2},
    ),
    "units": (
        lambda rows: written([["", "years", "EUR", "", ""], *rows]),
        "line 2.*`skip_after_header: 1`",
        {"skip_after_header": 1},
    ),
    "totals": (
        lambda rows: written([*rows, ["Total", "", "99999.5", "", ""]]),
        "`skip_footer: 1`",
        {"skip_footer": 1},
    ),
    "note": (lambda rows: written([*rows, ["Source: us"]]), "`skip_footer`", {"skip_footer": 1}),
    "cp1250": (lambda rows: written(rows).encode("cp1250"), "`encoding`", {"encoding": "cp1250"}),
    "utf-16": (lambda rows: written(rows).encode("utf-16"), "`encoding`", {"encoding": "utf-16"}),
}


@pytest.mark.parametrize("way", MENDED)
def test_an_error_names_the_key_that_mends_the_file(way, rows, clean, save):
    spoil, message, keys = MENDED[way]
    path = save(spoil(rows))
    with pytest.raises(DataError, match=message):
        everything(path)
    assert everything(path, **keys) == clean


REFUSED = {
    "stray text": (
        lambda rows: written(with_last(rows, 1, "old")),
        "'old' in data row {last}.*missing_values",
    ),
    "short row": (lambda rows: written([*rows[:-1], rows[-1][:3]]), "line {line} has 3 cells where 5"),
    "long row": (lambda rows: written([*rows[:-1], [*rows[-1], "x"]]), "line {line} has 6 cells where 5"),
    "shifted row": (lambda rows: written([*rows[:-1], [*rows[-1], ""]]), "line {line} has 6 cells where 5"),
    "open quote": (
        lambda rows: written(rows[:-1]) + '"Brno,1,1,1,no\n',
        "starts in line {line} has no proper end",
    ),
    "repeated name": (lambda rows: written(rows, ["age", "sex", "age", "x", "y"]), "columns 1 and 3"),
    "nameless column": (
        lambda rows: written(rows, ["a", "b", "", "d", "e"]),
        "column 3 has values but no name",
    ),
    "no header": (lambda rows: written(rows[1:], rows[0]), "line 1 looks like data"),
    "late stray byte": (lambda rows: written(rows).encode() + b"Plze\xf2,1,1,1,no\n", "`encoding`"),
}


@pytest.mark.parametrize("way", REFUSED)
def test_an_error_names_the_cause(way, rows, save):
    spoil, message = REFUSED[way]
    with pytest.raises(DataError, match=message.format(last=len(rows), line=len(rows) + 1)):
        everything(save(spoil(rows)))


@pytest.mark.parametrize("height", [20, 9000])
@pytest.mark.parametrize("step", [1, -1])
def test_points_that_may_part_thousands(height, step, save):
    numbers = [900, *range(1001, 1001 + height)][::step]
    path = save("x\n" + "".join(f"{number:,}\n".replace(",", ".") for number in numbers))
    attributes = {"x": {"breaks": 950}}
    with pytest.raises(DataError, match="may part thousands"):
        everything(path, attributes)
    assert everything(path, attributes, decimal=",", thousands=".")["x"][1].count("<950") == 1
    assert everything(path, attributes, decimal=".")["x"][1].count("<950") == height + 1


def test_ambiguous_dates_need_their_format(save):
    path, attributes = save("day,y\n01/02/2024,a\n03/04/2024,b\n"), {"day": {"date_part": "month"}}
    with pytest.raises(DataError, match="`date_format`"):
        everything(path, attributes)
    assert everything(path, attributes, date_format="%d/%m/%Y")["day"][1] == ["Feb", "Apr"]


def test_columns_aligned_by_spaces(save):
    seen = everything(save('city       age\n"New York" 7\nBrno       30\n'), separator="space")
    assert (seen["city"][1], seen["age"][1]) == (["New York", "Brno"], ["7", "30"])


def test_letter_case_may_be_kept(save):
    assert everything(save("x\na\nA\n"), letter_case="keep")["x"] == (["A", "a"], ["a", "A"])


@pytest.mark.parametrize(
    ("name", "content", "keys", "error", "message"),
    [
        ("t.csv", "", {}, DataError, "is empty"),
        ("t.csv", "\n \n", {}, DataError, "is empty"),
        ("t.csv", "a,b\n", {}, DataError, "no rows under it"),
        ("t.csv", "a,b;c\n1,2;3\n", {}, DataError, "Set `separator`"),
        ("t.csv", "a\n1\n", {"sheet": 1}, TaskError, "`sheet` does not apply"),
        ("t.csv.gz", "a\n1\n", {}, DataError, "cannot be unpacked"),
        ("t.zip", "PK", {}, DataError, "cannot be unpacked"),
        ("t.parquet", "a\n1\n", {}, DataError, "cannot be read as Parquet"),
        ("t.xlsx", "a\n1\n", {}, DataError, "cannot be read as a workbook"),
        ("t.sav", "a\n1\n", {}, DataError, "cannot be read as an SPSS"),
    ],
)
def test_files_without_a_table(name, content, keys, error, message, save):
    with pytest.raises(error, match=message):
        read(save(content, name), **keys)


def test_a_missing_file(tmp_path):
    with pytest.raises(DataError, match="There is no file"):
        read(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("Table.CSV.txt", "Did you mean 'table.csv'"),
        ("table", "Did you mean 'table.csv'"),
        ("other/table.csv", "paths start from"),
        (".", "is a folder"),
        ("https://example.org/table.csv", "Download it"),
    ],
)
def test_a_path_that_leads_to_no_file(name, advice, save):
    with pytest.raises(DataError, match=advice):
        read(save("x\n1\n").parent / name)


@pytest.mark.parametrize("last", ['b,"', '"', 'b,"\r', 'b,"\n', 'b,"\r\n'])
def test_a_lone_quote_in_a_large_file(last, save, capfd):
    with pytest.raises(DataError, match="line 9002 has no proper end"):
        read(save("x,y\n" + "a,b\n" * 9000 + last))
    assert not capfd.readouterr().err


def test_a_regular_file_is_never_read_row_by_row(save, monkeypatch):
    monkeypatch.delattr(Grid, "read")
    assert read(save(written(survey(2300)))).table.height == 2300


@pytest.mark.parametrize("seed", range(81))
def test_reading_in_bulk_changes_nothing(seed, save, monkeypatch):
    """One oddity, below the rows that are sampled, gives the same table or error by either way."""
    monkeypatch.setattr("guha.data.readers.grid._SAMPLE_CELLS", 0)
    chance = random.Random(seed)
    kinds = [
        lambda: chance.randrange(2),
        lambda: chance.randrange(999),
        chance.random,
        lambda: chance.choice("ab"),
    ]
    columns = chance.choices(kinds, k=chance.randint(1, 3))
    lines = [
        [f"c{index}" for index in range(len(columns))],
        *([str(cell()) for cell in columns] for _ in range(60)),
    ]
    oddities = [
        "",
        " ",
        " 1",
        "1 ",
        "1.0",
        "+1",
        "300",
        "1e2",
        "NA",
        "NaN",
        "x",
        '"1"',
        '""',
        '"a,b"',
        ' "a"',
        '"a" ',
    ]
    oddities += ['"a\nb"', '5" disk', '"a"b', '"', "1,", ",", "\n", "\t1", "1_0", "inf", "nan"]
    lines[chance.choice([50, 60])][chance.randrange(len(columns))] = oddities[seed % len(oddities)]
    path = save(chance.choice(["\n", "\r\n"]).join(map(",".join, lines)) + chance.choice(["", "\n", "\n\n"]))

    def outcome(least_bytes):
        monkeypatch.setattr(bulk, "MIN_BYTES", least_bytes)
        try:
            catalog = read(path)
            return [categories(catalog, name) for name in catalog.names], catalog.notices
        except DataError as error:
            return str(error)

    assert outcome(0) == outcome(10**9)
