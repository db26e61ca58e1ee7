import json
import math
import pickle
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from bitarray import bitarray

import guha
from tests.random_tasks import random_case

# Files as the first release wrote them. They are never regenerated: every later release must open them.
STORED = Path(__file__).parent / "stored"


def reloaded(result, folder):
    result.write(folder / "stored.json")
    return guha.load(folder / "stored.json")


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


@pytest.mark.parametrize("name", ["result", "confirmed", "empty", "awkward", "regression"])
def test_a_result_comes_back_equal_and_reads_the_same(request, name, tmp_path):
    result = request.getfixturevalue(name)
    loaded = reloaded(result, tmp_path)
    assert loaded == result
    assert loaded.to_polars().schema == result.to_polars().schema
    assert str(loaded) == str(result)
    loaded.write(tmp_path / "again.json")
    written = (tmp_path / "stored.json").read_bytes()
    assert (tmp_path / "again.json").read_bytes() == written
    assert json.loads(written, parse_constant=refuse)["version"] == 2


@pytest.mark.parametrize("seed", range(12))
def test_loaded_rules_of_random_tasks_count_their_rows_again(seed, tmp_path):
    case = random_case(seed)
    result = guha.mine(case.frame, **case.task)
    loaded = reloaded(result, tmp_path)
    assert loaded == result
    weight = case.task.get("data", {}).get("weight")
    weights = case.frame[weight].to_numpy() if weight else np.ones(len(case.frame))
    for rule in loaded[:: 1 + len(loaded) // 5]:
        both = rule.rows(case.frame, "antecedent", "succedent", "condition")
        assert weights @ both.tolist() == rule.a


@pytest.mark.parametrize("size", [1, 1000])
def test_rules_are_read_a_few_at_a_time(confirmed, tmp_path, monkeypatch, size):
    monkeypatch.setattr("guha.export.loading._BYTES_AT_ONCE", size)
    assert reloaded(confirmed, tmp_path) == confirmed
    lines = (tmp_path / "stored.json").read_bytes().splitlines(keepends=True)
    for lost in (1, 2, len(confirmed) + 1):
        (tmp_path / "cut.json").write_bytes(b"".join(lines[:-lost]))
        with pytest.raises(guha.OutputError, match="cut short"):
            guha.load(tmp_path / "cut.json")


def test_infinite_undefined_and_text_values_survive(smokers, tmp_path):
    values = {"up": [np.inf], "down": [-np.inf], "none": [np.nan], "word": ["é\n"]}
    result = smokers[:]
    result.findings.rules.values.update({name: np.array(cells) for name, cells in values.items()})
    (rule,) = reloaded(result, tmp_path)
    assert (rule.up, rule.down, rule.none, rule.word) == (math.inf, -math.inf, None, "é\n")


def test_a_users_own_quantifier_is_not_needed_to_load(survey, survey_task, tmp_path):
    @guha.quantifier
    def jaccard(t: guha.FourFold, p: float):
        return t.a / (t.a + t.b + t.c) >= p

    result = guha.mine(survey, **survey_task | {"quantifiers": {jaccard: np.float32(0.25)}})
    loaded = reloaded(result, tmp_path)
    assert loaded == result
    assert loaded.task.quantifiers == {"jaccard": 0.25}


def test_files_are_the_same_for_any_number_of_threads(survey, survey_task, tmp_path):
    for extension in (".json", ".csv", ".html"):
        paths = [tmp_path / f"{threads}{extension}" for threads in (1, 3)]
        for path in paths:
            guha.mine(survey, **survey_task, threads=int(path.stem)).write(path)
        assert paths[0].read_bytes() == paths[1].read_bytes()


def test_a_database_is_named_without_its_password_and_is_never_overwritten(tmp_path, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "hunter2")
    with closing(sqlite3.connect(tmp_path / "base.json")) as database:
        database.executescript("create table t (x, y); insert into t values ('a', 'b')")
    data = {"database": f"sqlite:///{tmp_path / 'base.json'}", "query": "select * from t"}
    result = guha.mine(data=data, antecedent="x", succedent="y", quantifiers={"base": 1})
    assert reloaded(result, tmp_path).task.data.query == "select * from t"
    assert "hunter2" not in (tmp_path / "stored.json").read_text()
    with pytest.raises(guha.OutputError, match="the task reads this file"):
        result.write(tmp_path / "base.json")


def test_version_1_rules_open_and_apply_to_new_rows(tmp_path):
    result = guha.load(STORED / "version_1_rules.json")
    (rule,) = result
    assert str(rule) == "(age(<30) | job(office)) & ¬born(Jan) → passed(yes) / city(Brno)"
    assert (rule.a, rule.b, rule.c, rule.d, rule.lift, rule.odds_ratio) == (3, 0, 1, 2, 1.5, math.inf)
    new = pl.DataFrame(
        {
            "age": [29, 30, 30, 20, 20, 999],
            "job": ["miner", "typist", "pilot", "clerk", "clerk", "miner"],
            "born": [date(2001, month, 1) for month in (2, 2, 2, 1, 2, 2)],
            "city": ["Brno", "Brno", "Brno", "Brno", "Praha", "Brno"],
        }
    )
    assert rule.bits(new) == bitarray("110000")
    assert result.features(new).to_series().to_list() == [1, 1, 0, 0, 0, None]
    result.write(tmp_path / "report.html")
    assert "job is office" in (tmp_path / "report.html").read_text()


def test_version_1_statistics_open():
    """The fit of y = 1, 3, 2, 6 on x = 0, 1, 2, 3."""
    fit = guha.load(STORED / "version_1_regression.json").analyses["regression"]
    assert fit.tables["Coefficients"]["estimate"].to_list() == pytest.approx([0.9, 1.4])


@pytest.mark.parametrize(("indent", "newline"), [(2, "\r\n"), (0, "\n"), (None, "\n")])
def test_a_file_that_another_program_laid_out_anew_still_opens(tmp_path, indent, newline):
    document = json.loads((STORED / "version_1_rules.json").read_bytes())
    (tmp_path / "r.json").write_text(json.dumps(document, indent=indent), "utf-8-sig", newline=newline)
    assert guha.load(tmp_path / "r.json") == guha.load(STORED / "version_1_rules.json")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 3', "format version 3.*Upgrade"),
        ('"version": 1', '"version": null', "damaged"),
        ('"guha-result"', '"other"', "not a stored result"),
        ("\n]}", "", "cut short"),
        ('"rows": 7', '"rows": "many"', r"damaged \(rows"),
        ('"a":3,', "", "damaged.*'a' is missing"),
        ('"a":3,', '"a":"x",', "damaged"),
        ('"a":3,', '"a":3.5,', "damaged"),
        ('"succedent":[1]', '"succedent":[9]', "a literal of the succedent does not exist"),
        ('"categories": [0]', '"categories": [77]', "a category of the antecedent does not exist"),
        ('"rules": [0]', '"rules": [1]', "a rule of `lead` does not exist"),
        ('"kind": "bins"', '"kind": "pots"', "damaged"),
        ('"procedure": "4ft"', '"procedure": "5ft"', "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_with_the_cause(tmp_path, old, new, cause):
    text = (STORED / "version_1_rules.json").read_text(encoding="utf-8")
    assert old in text
    (tmp_path / "r.json").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(guha.OutputError, match=cause):
        guha.load(tmp_path / "r.json")


def test_other_files_are_refused(smokers, tmp_path):
    with pytest.raises(guha.OutputError, match="No such file"):
        guha.load(tmp_path / "absent.json")
    smokers.write(tmp_path / "r.parquet")
    with pytest.raises(guha.OutputError, match=r"reads the \.json file"):
        guha.load(tmp_path / "r.parquet")


@pytest.mark.parametrize("name", ["confirmed", "empty", "regression"])
def test_a_result_can_be_pickled(request, name):
    result = request.getfixturevalue(name)
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    assert str(copy) == str(result)


def test_tables_of_unequal_shapes_are_written_and_read(survey, tmp_path):
    result = guha.mine(
        survey, procedure="kl", rows=["job", "region"], columns="passed", quantifiers={"base": 1}
    )
    expected = [pd.crosstab(survey[rows], survey["passed"]).to_numpy().tolist() for rows in ("job", "region")]
    assert [rule.table for rule in reloaded(result, tmp_path)] == expected
    result.write(tmp_path / "r.csv")
    assert list(map(json.loads, pl.read_csv(tmp_path / "r.csv")["table"])) == expected


def test_version_1_histograms_open():
    result = guha.load(STORED / "version_1_histograms.json")
    assert {str(rule): rule.histogram for rule in result} == {
        "size / shop(A)": [2, 0, 1],
        "size / shop(B)": [0, 1, 1],
    }
    assert all("of all 5 rows" in rule.sentence for rule in result)
