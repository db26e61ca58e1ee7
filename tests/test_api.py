"""The parts of the Python API that are there for editors and notebooks."""

import re
from pathlib import Path

import polars as pl
import pytest

import guha
from guha.task.keys import EvaluationKeys, TaskKeys
from guha.task.schema import TASKS, RulesTask
from guha.task.searches import TargetTask

ELECTION = "configs/election.csv"


def mined(**keys):
    return guha.mine(ELECTION, **{"antecedent": "party", "quantifiers": {"base": 1}} | keys).to_polars()


def test_the_typed_keywords_are_the_keys_of_the_tasks():
    keys = {key for model in (*TASKS.values(), RulesTask, TargetTask) for key in model.known_keys()}
    assert TaskKeys.__optional_keys__ == keys - {"except"}  # which Python has taken
    assert EvaluationKeys.__optional_keys__ == set(RulesTask.known_keys()) - {"rules"}


def test_a_task_is_changed_and_run_again_from_any_folder(tmp_path, monkeypatch):
    result = guha.run("configs/vote.yaml")
    monkeypatch.chdir(tmp_path)
    assert guha.run(result.task) == result
    strong = guha.run(result.task, quantifiers=result.task.quantifiers | {"confidence": 0.9})
    assert strong.to_polars().equals(result.to_polars().filter(pl.col("confidence") >= 0.9))
    with pytest.raises(guha.TaskError, match="Did you mean 'antecedent'"):
        guha.run(result.task, antecedant="age")
    with pytest.raises(guha.TaskError, match="top"):
        guha.run(result.task.model_copy(update={"select": {"top": -1}}))


def test_a_task_on_a_frame_takes_its_table_again():
    voters = pl.read_csv(ELECTION)
    result = guha.mine(voters, antecedent="party", succedent="vote", quantifiers={"lift": 1.5})
    assert guha.run(result.task, voters) == result


def test_filter_sort_and_head_show_the_rules_in_the_order_asked_for():
    result = guha.run("configs/vote.yaml")
    chosen = result.sort("a", descending=True).filter(pl.col("lift") > 1.6, succedent="vote(Dole)").head(12)
    rows = [row for row in result.to_polars().rows(named=True) if row["succedent"] == "vote(Dole)"]
    expected = sorted((row for row in rows if row["lift"] > 1.6), key=lambda row: -row["a"])[:12]
    assert [rule.to_dict() for rule in chosen] == expected
    assert list(chosen.best(3)) == list(chosen)[:3]
    assert chosen.remarks[len(result.remarks) :] == ("This is a part of a result of 71 rules.",)
    with pytest.raises(guha.TaskError, match="lfit"):
        result.sort("lfit")


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("vote(Dole)", {"succedent": {"literals": {"vote": {"category": "Dole"}}}}),
        (
            "not tv_news(0..1)",
            {"succedent": {"literals": {"tv_news": {"category": [0, 1], "sign": "negative"}}}},
        ),
        (
            ["vote(dole)", "tv_news"],
            {"succedent": {"literals": {"vote": {"category": "Dole"}, "tv_news": None}}},
        ),
        (
            "age(>=60)",
            {"succedent": {"literals": {"age": {"right_cut": 1}}}, "attributes": {"age": {"breaks": 60}}},
        ),
    ],
)
def test_a_cedent_may_be_written_as_in_a_rule(text, keys):
    assert mined(succedent=text).equals(mined(**keys))


def test_a_text_alone_is_the_whole_cedent():
    text = "vote(Dole) & (age(<30) | education(master))"
    assert mined(succedent=text, condition="tv_news(7)").select("succedent", "condition").unique().rows() == [
        (text, "tv_news(7)")
    ]


def test_a_column_with_brackets_is_still_a_name():
    frame = pl.DataFrame({"x": [1, 1, 2], "cost (EUR)": [5, 5, 6]})
    rules = guha.mine(frame, antecedent="x", succedent="cost (EUR)", quantifiers={"base": 2})
    assert list(map(str, rules)) == ['x(1) → "cost (EUR)"(5)']


def test_confidence_and_lift_are_the_quantifiers_of_those_measures():
    everything = mined(antecedent="*", succedent="vote")
    strong = mined(antecedent="*", succedent="vote", quantifiers={"confidence": 0.8, "lift": 2})
    assert strong.height > 0
    assert strong.equals(everything.filter(pl.col("confidence") >= 0.8, pl.col("lift") >= 2))


@pytest.mark.parametrize("page", ["rules.md", "estimators.md"])
def test_the_example_of_a_page_runs(page, capsys):
    [code] = re.findall(r"^```python\n(.*?)^```", Path("docs", page).read_text("utf-8"), re.M | re.S)
    exec(code, {})
    assert "Dole" in capsys.readouterr().out
