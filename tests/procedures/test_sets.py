"""When two sets count as the same, and what a complement holds."""

from itertools import product

import polars as pl
import pytest

import guha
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
