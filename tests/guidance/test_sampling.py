"""No task takes clustered or weighted rows for independent in silence."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml

import guha
from guha.api import check_task
from guha.guidance.proposal import propose_task
from guha.task.data import DataSpec
from guha.task.schema import parse_task
from tests.guidance.test_recognition import people, pupils, visits

SURVEY = Path(__file__).parents[2] / "configs/cholesterol.csv.gz"
SEARCH = {"antecedent": ["sex", "fever"], "succedent": "ill(yes)", "quantifiers": {"base": 5}}


def used(result):
    return {attribute.name for attribute in result.findings.rules.cedents["antecedent"].space.attributes}


def remedies(error):
    return [yaml.safe_load(line) for line in re.findall("`(design: .*?)`", str(error.value))]


@pytest.mark.parametrize(
    "task",
    [
        SEARCH | {"confirm": "holdout"},
        SEARCH | {"follow_up": {"logistic": {"formula": "ill ~ age"}}},
        {"procedure": "kl", "rows": "sex", "columns": "i*", "quantifiers": {"base": 5}, "confirm": {}},
        {"rules": ["sex(f) -> ill(yes)"]},
        {"procedure": "logistic", "formula": "ill ~ sex"},
        {"procedure": "discriminant", "group": "ill", "predictors": ["age"]},
    ],
)
def test_a_test_or_a_fit_stops_and_either_remedy_mends_it(task):
    with pytest.raises(guha.TaskError, match=r"clustered by 'patient'.*fixes 'sex', 'age'") as error:
        check_task(parse_task(task), visits(), Path())
    assert remedies(error) == [{"design": {"cluster": "patient"}}, {"design": "independent"}]
    for remedy in remedies(error):
        guha.mine(visits(), **task, **remedy)


def test_a_quantifier_with_a_level_is_a_test_and_a_plain_search_is_none():
    found = guha.mine(visits(), **SEARCH)
    with pytest.raises(guha.TaskError, match="clustered"):
        guha.mine(visits(), **SEARCH | {"quantifiers": {"fisher": 0.05}})
    with pytest.raises(guha.TaskError, match="clustered"):
        guha.evaluate(visits(seed=1), found)


def test_only_the_task_s_own_outcome_matters():
    guha.mine(visits(), procedure="logistic", formula="fever ~ ill")
    guha.evaluate(visits(), "ill(yes) -> fever(yes)")


def test_a_rounded_sampling_weight_stops_a_test():
    frame = pl.read_csv(SURVEY).with_columns(pl.col("weight").round())
    task = {"rules": ["sex(male) -> high_cholesterol(yes)"]}
    with pytest.raises(guha.TaskError, match="'weight' looks like a sampling weight") as error:
        guha.mine(frame, data={"weight": "weight"}, **task)
    design, independent = remedies(error)
    assert design == {"design": {"weight": "weight", "strata": "stratum", "cluster": "cluster"}}
    assert guha.mine(frame, **task, **design)[0].a < frame.height
    assert guha.mine(frame, data={"weight": "weight"}, **task, **independent)[0].a > 1e6


def test_target_writes_a_survey_s_design_and_mines_none_of_its_columns():
    frame = pl.read_csv(SURVEY).rename({"weight": "WTMEC2YR"})
    others = {name: pl.col("WTMEC2YR") * 0.9 for name in ("WTINT2YR", "repwt1", "repwt2")}
    frame = frame.with_columns(**others).reverse()
    result = guha.mine(frame, target="high_cholesterol", **{"except": ["stratum"]})
    assert result.task.design.columns == {"weight": "WTMEC2YR", "strata": "stratum", "cluster": "cluster"}
    assert result.task.confirm.method == "layered"  # there are 16 degrees of freedom
    assert "design: {weight: WTMEC2YR, strata: stratum, cluster: cluster}" in result.findings.notices[0]
    assert used(result) == {"age", "sex", "race"}
    assert guha.run(result.task, frame).to_polars().equals(result.to_polars())
    independent = guha.mine(frame, target="high_cholesterol", design="independent")
    assert (independent.task.design, used(independent)) == ("independent", used(result))


def test_target_tests_on_the_rows_that_a_follow_up_holds_out_anyway():
    frame = pupils(schools=30).with_columns(pl.col("ill") > 0)
    result = guha.mine(frame, target="ill", follow_up={"logistic": {"formula": "ill ~ sex"}})
    assert (result.task.design.columns, result.task.confirm.method) == ({"cluster": "school"}, "holdout")


def test_a_given_design_is_kept():
    result = guha.mine(pupils(), target="ill", design={"strata": "urban"})
    assert result.task.design.columns == {"strata": "urban"}


@pytest.mark.parametrize("target", [None, "ill"])
@pytest.mark.parametrize(("schools", "method"), [(120, "holdout"), (30, "layered")])
def test_what_init_writes_for_clusters_runs(tmp_path, target, schools, method):
    frame = pupils(schools=schools).with_columns(alias="the " + pl.col("school"))
    frame.write_csv(tmp_path / "t.csv")
    (tmp_path / "t.yaml").write_text(propose_task(DataSpec(path=tmp_path / "t.csv"), target).text, "utf-8")
    result = guha.run(tmp_path / "t.yaml")
    assert (result.task.design.columns, result.task.confirm.method) == ({"cluster": "school"}, method)
    assert used(result) - {"ill"} == {"private", "urban", "sex"}


def test_a_recognised_design_that_cannot_be_read_is_explained():
    weights = np.where(np.arange(2000) == 7, np.nan, np.arange(2000) + 0.5)
    with pytest.raises(guha.DataError, match=r"looks like a sampling weight.*row 8.*design: independent"):
        guha.mine(people().with_columns(sampling_weight=weights), target="ill")
