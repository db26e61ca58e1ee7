import csv
import json
import resource
import shutil
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

import guha
from guha.export import check_output, flat

EXTENSIONS = [".csv", ".json", ".parquet", ".xlsx", ".html"]
TASK = "data: t.csv\nantecedent: x\nsuccedent: y\nquantifiers: {base: 1}\n"


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    monkeypatch.setattr(flat, "SLICE", 16)


pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")


def sheets(path):
    workbook = CalamineWorkbook.from_path(path)
    return {name: workbook.get_sheet_by_name(name).to_python() for name in workbook.sheet_names}


def read_back(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    if path.suffix == ".json":
        return json.loads(path.read_bytes())["rules"]
    if path.suffix == ".parquet":
        return pl.read_parquet(path).to_dicts()
    header, *rows = sheets(path)["Rules"]
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("extension", EXTENSIONS[:4])
def test_files_hold_every_rule_in_order(result, empty, tmp_path, extension):
    path = tmp_path / f"rules{extension}"
    result.write(path)
    assert len(result) > 2 * flat.SLICE
    for written, rule in zip(read_back(path), result.to_polars().to_dicts(), strict=True):
        for name, cell in rule.items():
            assert type(cell)(written[name]) == (pytest.approx(cell, 1e-15) if type(cell) is float else cell)
    empty.write(path)
    assert read_back(path) == []
    assert list(tmp_path.iterdir()) == [path]


def test_csv_cells_never_start_a_formula(awkward, tmp_path):
    awkward.write(tmp_path / "r.csv")
    written = [row["antecedent"] for row in read_back(tmp_path / "r.csv")]
    assert {text[:3] for text in written} == {"'=1", "'@s", "'-x", '"<b'}
    assert [text.removeprefix("'") for text in written] == [rule.antecedent for rule in awkward]


@pytest.mark.parametrize("separator", ",;\t")
def test_csv_has_no_formula_however_a_spreadsheet_splits_it(tmp_path, separator):
    labels = ["x;=1+1", "x; -2;@y", 'x;"+3"', "x\t=4", "x\n=5", "x,=6", "x;7-1"]
    found = guha.mine(
        pl.DataFrame({"x": ["a"] * 7, "y": range(7)}),
        attributes={"y": {"breaks": [1, 2, 3, 4, 5, 6], "labels": labels}},
        antecedent="x",
        succedent="y",
        quantifiers={"base": 1},
    )
    found.write(tmp_path / "r.csv")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]
    assert {"y(x;'=1+1)", "y(x;7-1)"} < {row["succedent"] for row in read_back(tmp_path / "r.csv")}


@pytest.mark.parametrize(
    ("name", "label", "written"),
    [
        ("=x", "a", "'=x(a)"),
        ("x;@y", "a", "x;'@y(a)"),
        ("=x,y", "a", '\'"=x,y"(a)'),
        ("x", "a;-b", "x(a;'-b)"),
        ("x", "-b", "x(-b)"),
    ],
)
def test_csv_finds_a_formula_in_one_name_or_label(tmp_path, name, label, written):
    table = pl.DataFrame({name: [label, "other"] * 2, "y": ["yes", "no"] * 2})
    guha.mine(table, antecedent="*", succedent="y(yes)", quantifiers={"base": 2}).write(tmp_path / "r.csv")
    assert [row["antecedent"] for row in read_back(tmp_path / "r.csv")] == [written]


def test_workbook_cells_are_text_and_not_formulas(awkward, tmp_path):
    awkward.write(tmp_path / "r.xlsx")
    rows = read_back(tmp_path / "r.xlsx")
    assert [row["antecedent"] for row in rows] == [rule.antecedent for rule in awkward]
    assert {row["antecedent"][0] for row in rows} >= set("=@-")
    assert {row["odds_ratio"] for row in rows} == {"inf"}
    assert b"<f>" not in ZipFile(tmp_path / "r.xlsx").read("xl/worksheets/sheet1.xml")


def test_a_workbook_has_the_short_list_in_words(smokers, tmp_path):
    smokers.write(tmp_path / "r.xlsx")
    written = sheets(tmp_path / "r.xlsx")
    assert list(written) == ["Rules", "Short list", "About"]
    assert written["Short list"][1][-1].startswith("Of the 40 rows where smoker is yes")
    assert any("exploratory" in line for (line,) in written["About"])


def test_a_workbook_is_refused_rather_than_cut_short(result, tmp_path, monkeypatch):
    monkeypatch.setattr("guha.export.workbook.SHEET_ROWS", 6)
    result[:5].write(tmp_path / "fits.xlsx")
    with pytest.raises(guha.LimitError, match="6 rules, and Excel holds at most 5"):
        result[:6].write(tmp_path / "r.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["fits.xlsx"]


def test_a_statistical_task_writes_its_tables(regression, survey, tmp_path):
    slope = pytest.approx(np.polyfit(survey["age"], survey["income"], 1)[0])
    for extension in (".csv", ".parquet"):
        regression.write(tmp_path / f"r{extension}")
        cells = read_back(tmp_path / f"r{extension}")
        (cell,) = (cell for cell in cells if (cell["label"], cell["column"]) == ("age", "estimate"))
        assert float(cell["value"]) == slope
    regression.write(tmp_path / "r.xlsx")
    assert ["age", slope] in [row[:2] for row in sheets(tmp_path / "r.xlsx")["Regression"]]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_write_that_runs_out_of_room_leaves_the_old_file(result, tmp_path, extension):
    path = tmp_path / f"r{extension}"
    result.write(path)  # so that no module is imported, and cached in part, under the limit
    path.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(guha.OutputError, match="Cannot write"):
            result.write(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {path.name: "old"}


def test_an_interrupted_write_leaves_nothing(result, tmp_path, monkeypatch):
    def interrupted(findings):
        yield findings.rules.to_polars()
        raise KeyboardInterrupt

    monkeypatch.setattr(flat, "frames", interrupted)
    with pytest.raises(KeyboardInterrupt):
        result.write(tmp_path / "r.csv")
    assert not list(tmp_path.iterdir())


def test_a_replaced_file_keeps_its_permissions_and_links(smokers, tmp_path):
    private, link = tmp_path / "private.csv", tmp_path / "link.csv"
    private.touch(0o600)
    link.symlink_to(private)
    smokers.write(link)
    assert link.is_symlink()
    assert len(read_back(private)) == 1
    assert private.stat().st_mode & 0o777 == 0o600


def test_inputs_are_never_overwritten(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("x,y\na,b\n")
    (tmp_path / "task.yaml").write_text(TASK)
    (tmp_path / "link.csv").symlink_to("t.csv")
    shutil.copy(tmp_path / "task.yaml", tmp_path / "task.json")
    monkeypatch.chdir(tmp_path)
    ran, mined = (
        guha.run("task.json"),
        guha.mine("t.csv", antecedent="x", succedent="y", quantifiers={"base": 1}),
    )
    monkeypatch.chdir(tmp_path.parent)
    for found, name in [(ran, "t.csv"), (ran, "task.json"), (ran[:1], "link.csv"), (mined, "t.csv")]:
        with pytest.raises(guha.OutputError, match="the task reads this file"):
            found.write(tmp_path / name)
    assert (tmp_path / "t.csv").read_text() == "x,y\na,b\n"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("rules.txt", "one of .csv, .json"),
        ("absent/rules.csv", "there is no folder"),
        ("folder.csv", "this is a folder"),
        ("x" * 300 + ".csv", "choose another name"),
    ],
    ids=["extension", "no folder", "folder", "long name"],
)
def test_a_bad_path_is_refused_before_the_run(tmp_path, name, cause):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(guha.OutputError, match=cause):
        check_output(tmp_path / name)


def test_a_workbook_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr("guha.export.files.find_spec", lambda name: None)
    with pytest.raises(guha.OutputError, match=r"\[excel\]"):
        check_output(tmp_path / "r.xlsx")
