"""What a message advises works when it is followed."""

import re

import numpy as np
import polars as pl
import pytest
import yaml

import guha


def test_a_follow_up_on_a_number_is_told_how_to_cut_it():
    random = np.random.default_rng(0)
    town = random.random(600) < 0.5
    frame = pl.DataFrame({"net pay": random.normal(45 + 10 * town, 8), "town": town, "x": random.random(600)})
    task = {"target": "net pay", "follow_up": {"regression": {"formula": "x ~ 1"}}}
    with pytest.raises(guha.TaskError, match=r"needs 4ft rules.*net pay\(>=50\)") as caught:
        guha.mine(frame, **task)
    advised = yaml.safe_load(re.search("`(attributes: .*?)`", str(caught.value))[1])
    result = guha.mine(frame, **task, **advised)
    assert "regression" in result.analyses
    assert set(result.to_polars()["succedent"]) <= {"net pay(>=50)", "net pay(<50)"}


def test_a_star_that_is_an_item_is_said_to_stand_for_that_alone():
    baskets = [["*", "jam"], ["tea", "jam"], ["milk"]]
    task = {"data": {"basket_per_line": True}, "succedent": "jam", "quantifiers": {"base": 1}}
    named = guha.mine(baskets, antecedent="*", **task)
    assert named.to_polars()["antecedent"].to_list() == ["*(1)"]
    assert any('write "**"' in notice for notice in named.notices)
    every = guha.mine(baskets, antecedent="**", **task)
    assert set(every.to_polars()["antecedent"]) == {"*(1)", "tea(1)"}
    assert not every.notices
