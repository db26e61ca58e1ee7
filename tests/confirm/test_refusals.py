import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import guha
from guha.api import check_task
from guha.task.schema import parse_task

METHOD = ("confirm", "method")
GROUPS = ("follow_up", "discriminant")


@pytest.mark.parametrize(
    ("change", "at", "words"),
    [
        ({"confirm": {"method": "permutation", "adjust_for": "town"}}, ("confirm", "adjust_for"), "holdout"),
        ({"confirm": {"permutations": 100}}, ("confirm", "permutations"), "method: permutation"),
        ({"confirm": {"method": "layered", "share": 0.3}}, ("confirm", "share"), "nothing is held out"),
        ({"confirm": {"method": "permutation", "alpha": 1e-4}}, ("confirm", "alpha"), "1/1001"),
        ({"confirm": {"share": 1e-6}}, ("confirm",), "one part empty"),
        ({"confirm": {"adjust_for": "twon"}}, ("confirm", "adjust_for", 0), "Did you mean 'town'"),
        ({"confirm": "permutation", "succedent": ["passed", "town"]}, METHOD, "succedent share 'town'"),
        ({"confirm": "permutation", "condition": "town"}, METHOD, "condition share 'town'"),
        (
            {"confirm": "permutation", "condition": "score", "attributes": {"score": {"each_value": True}}},
            METHOD,
            "no such partner",
        ),
        ({"follow_up": {}}, ("follow_up",), "name a model"),
        ({"follow_up": {"discriminant": {"group": "pased"}}}, (*GROUPS, "group"), "Did you mean 'passed'"),
        ({"follow_up": {"discriminant": {"group": "passed", "priors": [1]}}}, (*GROUPS, "priors"), "each of"),
        (
            {"follow_up": {"regression": {"formula": "score ~ f(1)"}}},
            ("follow_up", "regression", "formula"),
            "'f'",
        ),
    ],
)
def test_a_task_is_refused_before_its_search(survey, task, change, at, words):
    with pytest.raises(guha.GuhaError, match=words) as caught:
        check_task(parse_task(task | change), survey, Path())
    assert caught.value.at == at


@pytest.mark.parametrize("confirm", ["layered", "permutation", {"adjust_for": "town"}])
def test_other_procedures_have_plain_holdout_only(survey, confirm):
    with pytest.raises(guha.TaskError, match=r"4ft (and means )?rules"):
        guha.mine(
            survey,
            procedure="cf",
            target="passed",
            condition="shoe",
            quantifiers={"base": 5},
            confirm=confirm,
        )


def test_too_many_weighted_cases_are_not_shuffled(survey, task):
    with pytest.raises(guha.LimitError, match="6,000,000"):
        guha.mine(survey.with_columns(n=pl.lit(10_000)), **task, data={"weight": "n"}, confirm="permutation")


@pytest.mark.parametrize("confirm", ["layered", "permutation", {"adjust_for": "town"}])
def test_no_rules_still_have_the_columns(survey, task, confirm):
    rules = guha.mine(survey, **task | {"quantifiers": {"base": 599}}, confirm=confirm).to_polars()
    assert rules.is_empty()
    assert rules.columns[-2:] == ["p_adjusted", "confirmed"]


def test_a_script_that_hides_the_statistics_is_named(tmp_path):
    task = Path(__file__).parents[2] / "configs" / "discriminant.yaml"
    script = tmp_path / "discriminant.py"
    script.write_text("import sys, guha\nguha.run(sys.argv[1])\n")
    done = subprocess.run([sys.executable, script, task], capture_output=True, text=True)
    assert "Your own discriminant.py" in done.stderr.splitlines()[-1]
