"""SAS, SPSS portable, JSON lines, Arrow, ARFF and archives, and the titles that files give their columns."""

import datetime
import gzip
import io
import sqlite3
import zipfile
from contextlib import closing

import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

import guha
from guha.errors import DataError, LimitError
from tests.data.helpers import everything, read

TABLE = pl.DataFrame({"CITY": ["Brno", "Linz", None], "AGE": [31.5, None, 7]})
EXPECTED = {"CITY": (["Brno", "Linz"], ["Brno", "Linz", None]), "AGE": (["7", "31.5"], ["31.5", None, "7"])}
CSV = "CITY,AGE\nBrno,31.5\nLinz,\n,7\n"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


WRITERS = {
    "t.xpt": lambda path: pyreadstat.write_xport(TABLE, path),
    "t.por": lambda path: pyreadstat.write_por(TABLE, path),
    "t.jsonl": TABLE.write_ndjson,
    "t.arrow": TABLE.write_ipc,
    "t.arrows": TABLE.write_ipc_stream,
    "t.parquet": TABLE.write_parquet,
    "t.csv": lambda path: path.write_text(CSV),
    "t.arff": lambda path: path.write_text(
        "@relation t\n@attribute CITY {Brno, Linz}\n@attribute AGE real\n@data\nBrno,31.5\nLinz,?\n?,7\n"
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_plain_and_packed(name, tmp_path, save):
    WRITERS[name](path := tmp_path / name)
    beside = {"README.txt": "a", f"__MACOSX/._{name}": "b"}
    assert everything(path) == EXPECTED
    assert everything(save(zipped({f"../in/{name}": path.read_bytes(), **beside}), "t.zip")) == EXPECTED
    assert everything(save(gzip.compress(path.read_bytes()), f"{name}.gz")) == EXPECTED


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.jsonl", '{"město": "Plzeň, west", "day": "2024-01-04"}\n{"day": "2024-03-02"}\n'),
        (
            "t.arff",
            "% note\n@RELATION t\n@ATTRIBUTE 'město' {'Plzeň, west'}\n@attribute day date \"yyyy-MM-dd\"\n"
            '@DATA\n"Plzeň, west", 2024-01-04\n?,2024-03-02\n',
        ),
    ],
)
def test_text_formats_as_people_save_them(name, text, end, save):
    seen = everything(save("\ufeff" + text.replace("\n", end), name), {"day": {"date_part": "month"}})
    assert (seen["město"][1], seen["day"][1]) == (["Plzeň, west", None], ["Jan", "Mar"])


def test_arrow_keeps_an_order_and_drops_an_index(tmp_path):
    sizes = pd.Categorical(["big", "small"], ["small", "big"], ordered=True)
    frame = pd.DataFrame({"size": sizes}, pd.Index([4, 9], name="id"))
    table = pa.Table.from_pandas(frame)
    with pa.ipc.new_file(tmp_path / "t.feather", table.schema) as file:
        file.write_table(table)
    assert everything(tmp_path / "t.feather") == {"size": (["small", "big"], ["big", "small"])}


def test_the_dates_of_sas(tmp_path):
    table = pl.DataFrame({"DAY": [datetime.date(2024, 1, 4)], "AT": [datetime.datetime(1959, 3, 2, 10, 30)]})
    pyreadstat.write_xport(table, tmp_path / "t.xpt")
    assert [labels for labels, _ in everything(tmp_path / "t.xpt").values()] == [
        ["2024-01-04"],
        ["1959-03-02 10:30:00"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.zip", zipped({"a.csv": CSV, "b.csv": CSV}), "holds 'a.csv', 'b.csv'"),
        ("t.zip", zipped({"README": "a"}), "holds no table"),
        ("t.zip", zipped({"in.zip": "a"}), "inside an archive"),
        ("t.rds", "a", "R's own format"),
        ("t.json", "[]", "JSON lines"),
        ("t.sas7bdat", "a", "cannot be read as a SAS file"),
        ("t.arrow", "a", "cannot be read as Arrow"),
        ("t.jsonl", '{"a": 1}\nb\n', "cannot be read as JSON lines"),
        ("t.arff", "@relation t\n@attribute a {x}\n@data\n5%\n", "cannot be read as ARFF.*5%"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_refused(name, content, message, save):
    with pytest.raises(DataError, match=message):
        read(save(content, name))


@pytest.mark.parametrize("name", ["t.zip", "t.csv.gz"])
def test_the_limit_on_an_unpacked_size(name, save, monkeypatch):
    monkeypatch.setattr("guha.data.readers.archives.MAX_UNPACKED_BYTES", len(CSV) - 1)
    with pytest.raises(LimitError, match="unpacks to more"):
        read(save(zipped({"t.csv": CSV}) if name == "t.zip" else gzip.compress(CSV.encode()), name))


@pytest.mark.parametrize(
    "query",
    [
        """SELECT value AS x FROM json_each('["red fox"]')""",
        "SELECT x FROM notes WHERE notes MATCH 'fox'",
        "WITH found AS (SELECT x FROM notes('fox')) SELECT x FROM found",
    ],
)
def test_sqlite_takes_virtual_tables_and_a_home_folder(query, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with closing(sqlite3.connect(tmp_path / "t.db")) as connection:
        connection.executescript(
            "CREATE VIRTUAL TABLE notes USING fts5(x); INSERT INTO notes VALUES ('red fox'), ('hen');"
        )
    assert everything(database="sqlite:///~/t.db", query=query)["x"][1] == ["red fox"]


def test_people_read_titles_and_programs_names(tmp_path):
    table = pl.DataFrame({"N4": [1.0, 1, 2, 2, 3], "y": [1.0, 1, 2, 2, 4]})
    pyreadstat.write_sav(table, path := tmp_path / "t.sav", column_labels={"N4": "Often feel blue"})
    rules = guha.mine(path, antecedent="N4", succedent="y", quantifiers={"base": 2})
    model = guha.mine(path, procedure="regression", formula="y ~ N4")
    assert sorted(rules.to_polars()["antecedent"]) == ["N4(1)", "N4(2)"]
    for result in (rules, model):
        result.write(tmp_path / "result.json")
        guha.load(tmp_path / "result.json").write(tmp_path / "report.html")
        assert "“Often feel blue”" in (tmp_path / "report.html").read_text()
