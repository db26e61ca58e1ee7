"""When two sets count as the same, and what a complement holds."""

from itertools import product
from pathlib import Path

import polars as pl
import pytest

import guha
from guha.api import check_task
from guha.engine.threads import Runner
from guha.task.schema import parse_task
from tests import plain_miner
from tests.procedures import plain_procedures as plain

NAMES = ["a", "b", "c"]
ROWS = [dict(zip([*NAMES, "y"], values, strict=True)) for values in product([0, 1], repeat=4)]
SETS = [
    {"length": [0, 3], "literals": NAMES},
    {"length": 3, "connective": "or", "literals": NAMES[::-1]},
    {"length": 3, "parts": ["a", {"connective": "or", "literals": ["b", "c"]}]},
    {
        "length": 3,
        "parts": [{"connective": "or", "literals": ["b", "a"]}, {"connective": "or", "literals": "c"}],
    },
]


@pytest.mark.parametrize("first", SETS)
@pytest.mark.parametrize("second", SETS)
def test_a_cedent_is_not_compared_with_itself_however_it_is_written(first, second):
    task = {"procedure": "sdcf", "target": "y", "first_set": first, "second_set": second, "quantifiers": {}}
    expected = sum(1 for _ in plain.candidates(plain_miner.Table(ROWS, task), task))
    result = guha.mine(pl.DataFrame(ROWS), **task)
    assert len(result) == result.findings.searched == expected


def test_all_rows_have_no_complement():
    task = {"procedure": "sdcf", "target": "y", "second_set": "complement", "quantifiers": {}}
    assert len(guha.mine(pl.DataFrame(ROWS), **task, first_set={"length": [0, 0], "literals": "a"})) == 0


def test_a_column_may_be_called_complement():
    frame = pl.DataFrame(ROWS).rename({"b": "complement"})
    result = guha.mine(
        frame, procedure="sdcf", target="y", first_set="a", second_set=["complement"], quantifiers={}
    )
    assert set(result.to_polars()["second_set"]) == {"complement(0)", "complement(1)"}


@pytest.mark.parametrize("task", [{"procedure": "cf", "target": "y"}, {"antecedent": "b", "succedent": "y"}])
def test_a_length_of_none_gives_only_the_empty_cedent(task):
    result = guha.mine(
        pl.DataFrame(ROWS), **task, condition={"length": [0, 0], "literals": "a"}, quantifiers={}
    )
    assert set(result.to_polars()["condition"]) == {""}


@pytest.mark.parametrize(("procedure", "cells"), [("sdkl", 400), ("sdcf", 20)])
def test_the_tables_of_many_sets_are_counted_once_for_each_side(procedure, cells, monkeypatch):
    monkeypatch.setattr("guha.engine.targets._TARGETS_IN_A_PASS", (2 * cells, 2 * cells))
    number = pl.int_range(4000)
    frame = pl.select(x=number % 20, y=number // 20 % 20, region=number // 400).cast(pl.String)
    sets = {"literals": "region", "length": 1}
    axes = {"target": "x"} if procedure == "sdcf" else {"rows": "x", "columns": "y"}
    task = {"procedure": procedure, **axes, "first_set": sets, "second_set": sets, "quantifiers": {}}
    task["attributes"] = {"*": {"each_value": True}}
    fitted, runner = check_task(parse_task(task), frame, Path()).procedure, Runner(1)
    assert len(fitted.search(runner)) == 10 * 9
    assert runner.verified == 2 * 10 * cells
