import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from bitarray import bitarray

import guha
from guha.rules import coverage
from guha.rules.findings import Ranking


def test_a_rule_gives_its_columns_formula_and_sentence(smokers):
    (rule,) = smokers
    assert (rule.a, rule.b, rule.c, rule["d"], rule.confidence) == (30, 10, 15, 45, 0.75)
    assert str(rule) == "smoker(yes) → ill(yes)"
    assert rule.attributes == ["smoker", "ill"]
    assert rule.sentence == (
        "Of the 40 rows where smoker is yes, ill is yes in 30 (75.0%), against 45.0% of all 100 rows."
    )
    assert repr(smokers) == "<Result: 1 rule on 100 rows of the table>"
    with pytest.raises(AttributeError, match="Did you mean 'lift'"):
        _ = rule.lifts


def test_indexing_and_iteration_follow_the_frame(result, monkeypatch):
    monkeypatch.setattr("guha.export.flat.SLICE", 7)
    frame = result.to_polars()
    assert [rule.to_dict() for rule in result] == frame.to_dicts()
    assert result[-1].to_dict() == frame.row(-1, named=True)
    assert result[np.int64(3)] == result[3] != result[4]
    assert result[2:9:3].to_polars().equals(frame[2:9:3])
    assert result[[5, 1]].to_polars().equals(frame[[5, 1]])
    assert result[frame["lift"] > 1.5].to_polars().equals(frame.filter(pl.col("lift") > 1.5))
    assert len(result[[]]) == 0
    assert result.to_pandas()["a"].tolist() == frame["a"].to_list()
    with pytest.raises(IndexError, match="no rule"):
        result[len(result)]


def test_the_best_rules_are_the_short_list(result):
    shown = [line for line in str(result).splitlines() if line.lstrip().startswith("1  ")]
    assert str(result.best()[0]) in shown[0]
    assert list(result.best(3).best()) == list(result.best(3))


@pytest.mark.parametrize("count", [1, 2, 7, 30, 1000])
def test_ranking_breaks_ties_by_rows_and_then_literals(result, count):
    scores = np.random.default_rng(count).choice([1.0, 2.0, np.inf, np.nan], len(result))
    rules = result.findings.rules.with_values({"score": scores})
    keys = [
        (-score if score > 0 else np.inf, -rule.a, len(rule.attributes), -rule.a / (rule.a + rule.b))
        for score, rule in zip(scores, result, strict=True)
    ]
    assert [keys[rule] for rule in Ranking("score").best(rules, count)] == sorted(keys)[:count]


def test_results_are_equal_by_content(survey, survey_task, result):
    assert guha.mine(survey.to_pandas(), **survey_task, threads=1) == result
    assert guha.mine(survey[1:], **survey_task) != result
    assert result[1:] != result


@pytest.mark.parametrize("missing", ["delete", "ignore"])
@pytest.mark.parametrize("connective", ["and", "or"])
def test_rows_recount_every_rule(survey, survey_task, connective, missing):
    antecedent = survey_task["antecedent"] | {"connective": connective}
    found = guha.mine(survey, **survey_task | {"antecedent": antecedent, "missing": missing})
    features = found.features(survey)
    for rule in found[::5]:
        rows = rule.rows(survey)
        assert np.sum(rows) == rule.a + rule.b
        assert (rows & rule.rows(survey, "succedent")).sum() == rule.a
        column = features[" / ".join(filter(None, [rule.antecedent, rule.condition]))]
        assert column.fill_null(0).to_list() == rows.tolist()


def only_rule(frame, antecedent, **task):
    (rule,) = found = guha.mine(frame, antecedent=antecedent, succedent="y", quantifiers={"base": 1}, **task)
    return rule, found


def test_new_rows_go_into_the_bins_that_were_mined():
    frame = pl.DataFrame({"x": [0, 4, 6, 10], "y": ["p"] * 4})
    rule, _ = only_rule(frame, {"literals": {"x": {"left_cut": 1}}}, attributes={"x": {"equidistant": 2}})
    assert rule.bits(pl.DataFrame({"X": [-7.0, 4.9, 5, 1000, None]})) == bitarray("11000")


@pytest.mark.parametrize(("missing", "unknown"), [("delete", None), ("ignore", 1)])
def test_a_missing_value_is_unknown_and_an_unseen_one_is_in_no_category(missing, unknown):
    frame = pl.DataFrame({"x": ["a", "b"], "y": ["p", "p"]})
    antecedent = {"literals": {"x": {"category": "a", "sign": "negative"}}}
    _, found = only_rule(frame, antecedent, missing=missing)
    features = found.features(pl.DataFrame({"x": ["a", "b", "new", None]}))
    assert features.to_dict(as_series=False) == {"¬x(a)": [0, 1, 1, unknown]}


def test_new_files_are_read_as_the_mined_one_was_but_need_no_weights(tmp_path):
    (tmp_path / "old.csv").write_text("Title\nx;y;n\n1,5;p;3\n2,5;p;4\n?;p;1\n")
    (tmp_path / "new.csv").write_text("Title\nx;z\n2,5;0\n1,5;0\n?;0\n")
    pl.DataFrame({"x": [1.5, 2.5]}).write_parquet(tmp_path / "new.parquet")
    data = {
        "path": tmp_path / "old.csv",
        "skip_rows": 1,
        "decimal": ",",
        "weight": "n",
        "missing_values": "?",
    }
    rule, found = only_rule(None, {"literals": {"x": {"category": 1.5}}}, data=data)
    assert found.features(tmp_path / "new.csv").to_series().to_list() == [0, 1, None]
    assert rule.bits(tmp_path / "new.parquet") == bitarray("10")


def test_applying_rules_names_what_is_wrong(smokers, result, survey, monkeypatch):
    with pytest.raises(guha.TaskError, match="no column 'smoker'"):
        smokers[0].rows(survey)
    with pytest.raises(guha.TaskError, match="Did you mean 'succedent'"):
        smokers[0].rows(survey, "sucedent")
    monkeypatch.setattr(coverage, "MAX_INDICATOR_CELLS", 1000)
    with pytest.raises(guha.LimitError, match="Take fewer rules"):
        result.features(survey)


def test_an_empty_result_has_the_usual_columns(empty, survey):
    assert empty.to_polars().columns[:9] == [
        "antecedent",
        "succedent",
        "condition",
        *"abcd",
        "confidence",
        "lift",
    ]
    assert list(empty) == list(empty.best()) == []
    assert empty.features(survey).width == 0


def test_a_notebook_shows_labels_as_text(awkward, regression):
    html = awkward[:8]._repr_html_()
    assert "&lt;/script&gt;" in html
    assert "<script" not in html
    assert "exploratory" in html
    assert f"{regression.analyses['regression'].r_squared:.3f}" in regression._repr_html_()


def test_the_manuals_example_runs(monkeypatch):
    root = Path(__file__).parents[2]
    monkeypatch.chdir(root)
    names = {}
    exec(
        re.findall(r"```python\n(.*?)```", (root / "docs/results.md").read_text("utf-8"), re.DOTALL)[0], names
    )
    assert names["hits"].sum() == names["rule"].a + names["rule"].to_dict().get("holdout_a", 0)
    assert names["features"].height == 944
