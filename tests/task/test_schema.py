"""The keys of a task, their shorthands, and the faults that need no table to be seen."""

from copy import deepcopy
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
import pytest

from guha.errors import TaskError
from guha.task.common import Task
from guha.task.schema import TASKS, parse_task


def parse(**changes):
    return parse_task({"antecedent": "*", "succedent": "y", "quantifiers": {"base": 1}} | changes)


def test_defaults():
    task = parse()
    assert (task.procedure, task.data, task.condition, task.missing) == ("4ft", None, None, "complete")
    assert (task.limits.rules, task.limits.seconds) == (20_000_000, None)


@pytest.mark.parametrize(
    "cedent",
    ["age", ["age"], ("age",), {"literals": "age"}, {"literals": ["age"]}, {"literals": {"age": None}}],
)
def test_shorthands_for_a_cedent(cedent):
    assert parse(antecedent=cedent).antecedent == parse(antecedent={"literals": {"age": {}}}).antecedent


def test_one_number_is_a_length_from_one():
    cedent = parse(
        antecedent={"length": 4, "literals": {"a": {"cuts": "2"}, "b": {"cyclic": [2, 3]}}}
    ).antecedent
    assert cedent.length == (1, 4)
    assert [literal.generator for literal in cedent.literals.values()] == [
        ("cuts", (1, 2)),
        ("cyclic", (2, 3)),
    ]


def test_python_values():
    def mine(t):
        return t.a > 0

    task = parse(
        data=Path("a.csv"),
        antecedent={"length": np.int64(2), "literals": np.array(["a", "b"])},
        succedent={"literals": {2020: {"category": [True, np.int64(1), np.False_, 2.5]}}},
        condition={"a": 1, "b": 2}.keys(),
        quantifiers={mine: None},
    )
    assert task.data.path == "a.csv"
    assert (task.antecedent.length, list(task.antecedent.literals)) == ((1, 2), ["a", "b"])
    assert task.succedent.literals["2020"].category == ("true", "1", "false", "2.5")
    assert list(task.condition.literals) == ["a", "b"]
    assert task.quantifiers == {mine: None}


@pytest.mark.parametrize("options", [{}, {"exclude_defaults": True}, {"exclude_unset": True}])
def test_a_dumped_task_reads_back(options):
    parts = [
        {"literals": {"a": {"sequence": 2}, "*": None}, "except": "b"},
        {"literals": "b", "connective": "or"},
    ]
    written = {
        "antecedent": {"parts": parts, "exclusive": [["a", "b"]]},
        "attributes": {"a": {"breaks": [1]}},
    }
    untouched = deepcopy(written)
    task = parse(**written)
    assert parse_task(task.model_dump(mode="json", **options)).model_dump() == task.model_dump()
    assert written == untouched


@pytest.mark.parametrize(
    ("cedent", "at", "words"),
    [
        (None, (), "found nothing"),
        ([], (), "no attribute is named"),
        ({"length": 2}, (), "no attribute is named"),
        ({"age": {"sequence": 2}}, ("age",), "put it under `literals:`"),
        ({"literals": "a", "sequence": 2}, ("sequence",), "belongs to an attribute"),
        ({"literals": "a", "lenght": 2}, ("lenght",), "Did you mean 'length'?"),
        ({"literals": "a", "length": 0}, ("length",), "from 1 to 0"),
        ({"literals": "a", "length": [-1, 2]}, ("length",), "from -1 to 2"),
        ({"literals": "a", "length": [1, 2, 3]}, ("length",), "[min, max]"),
        ({"literals": "a", "length": "1-3"}, ("length",), "[min, max]"),
        ({"literals": "a", "length": 2.5}, ("length",), "whole number"),
        ({"literals": "a", "length": True}, ("length",), "whole number"),
        ({"literals": "a", "connective": "xor"}, ("connective",), "'and' or 'or'"),
        ({"literals": ["a", "b"], "exclusive": ["a", "b"]}, ("exclusive",), "a list of lists"),
        ({"literals": "a", "parts": ["b"]}, ("parts",), "either `literals` or `parts`"),
        ({"parts": ["a"], "connective": "or"}, ("connective",), "move `connective` into a part"),
        ({"parts": [{"parts": ["a"]}]}, ("parts", 0, "parts"), "a part cannot have parts"),
        (["a", {"b": {"sequence": 2}}], ("literals", 1), "only names and patterns"),
        ({"literals": {"a": "yes"}}, ("literals", "a"), "{category: yes}"),
        ({"literals": {"a": {"subset": 2, "cuts": 1}}}, ("literals", "a"), "keep one"),
        ({"literals": {"a": {"sequence": None}}}, ("literals", "a", "sequence"), "write a length"),
        ({"literals": {"a": {"category": None}}}, ("literals", "a", "category"), "write a label"),
        ({"literals": {"a": {"category": []}}}, ("literals", "a", "category"), "at least one"),
        ({"literals": {"a": {"subset": [0, 1]}}}, ("literals", "a", "subset"), "at least one category"),
        ({"literals": {"a": {"basic": "maybe"}}}, ("literals", "a", "basic"), "true or false"),
    ],
)
def test_faults_in_a_cedent(cedent, at, words):
    with pytest.raises(TaskError) as caught:
        parse(antecedent=cedent)
    assert caught.value.at == ("antecedent", *at)
    assert words in caught.value.message


@pytest.mark.parametrize(
    ("changes", "at", "words"),
    [
        ({"procedure": "4tf"}, ("procedure",), "Did you mean '4ft'?"),
        ({"succedent": {"literals": "y", "length": [0, 1]}}, ("succedent", "length"), "cannot be empty"),
        ({"quantifiers": ["fisher"]}, ("quantifiers",), "with its threshold"),
        ({"limits": {"rules": 0}}, ("limits", "rules"), "more than 0"),
        ({"limits": {"seconds": "nan"}}, ("limits", "seconds"), "but found 'nan'"),
        ({"limits": {"second": 1}}, ("limits", "second"), "Did you mean 'seconds'?"),
        ({"data": {"path": "a", "seperator": ";"}}, ("data", "seperator"), "Did you mean 'separator'?"),
        ({"attributes": {"a": {"break": [1]}}}, ("attributes", "a", "break"), "Did you mean 'breaks'?"),
    ],
)
def test_faults_in_other_keys(changes, at, words):
    with pytest.raises(TaskError) as caught:
        parse(**changes)
    assert caught.value.at == at
    assert words in caught.value.message


def test_a_key_of_another_procedure_is_refused_as_such(monkeypatch):
    class Forecast(Task):
        procedure: Literal["forecast"] = "forecast"
        horizon: int

    monkeypatch.setitem(TASKS, "forecast", Forecast)
    assert parse_task({"procedure": "forecast", "horizon": "3"}).horizon == 3
    with pytest.raises(TaskError, match="belongs to the procedure forecast, not to 4ft"):
        parse(horizon=3)
    with pytest.raises(TaskError, match=r"belongs to the procedure 4ft.*, not to forecast"):
        parse(procedure="forecast", horizon=3)


def test_sets_from_python_have_one_order_or_are_refused():
    keys = {"antecedent": set("edcba"), "succedent": "y", "quantifiers": {"base": 1}}
    task = parse_task(keys | {"attributes": {"a": {"breaks": {100, 8, 30}}}})
    assert list(task.antecedent.literals) == list("abcde")
    assert task.attributes["a"].breaks == (8, 30, 100)
    with pytest.raises(TaskError, match="a set has no order"):
        parse_task(keys | {"attributes": {"a": {"order": {"low", "high"}}}})


def test_a_frame_under_data_is_sent_to_its_place():
    with pytest.raises(TaskError, match="first argument"):
        parse_task({"data": pl.DataFrame({"x": [1]}), "antecedent": "x"})
