"""The schema for editors agrees with the models."""

import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from guha.errors import TaskError
from guha.task.json_schema import task_json_schema
from guha.task.schema import parse_task
from tests.random_tasks import random_case

ROOT = Path(__file__).parents[2]
FIRST_TASK = {"data": "a.csv", "antecedent": "*", "succedent": "passed", "quantifiers": {"base": 30}}


@pytest.fixture(scope="module")
def validator():
    schema = task_json_schema()
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def test_the_published_copy_is_current():
    published = json.loads((ROOT / "docs/task.schema.json").read_text(encoding="utf-8"))
    assert published == task_json_schema(), "run: python -m guha.task.json_schema docs/task.schema.json"


def test_quantifiers_are_offered_but_not_imposed(validator):
    offered = validator.schema["definitions"]["FourFoldTask"]["properties"]["quantifiers"]["properties"]
    assert {"base", "founded_implication", "above_average"} <= offered.keys()
    validator.validate(FIRST_TASK | {"quantifiers": {"my_own": 0.4}})


def test_random_tasks_and_the_examples_are_valid(validator):
    examples = [yaml.safe_load(path.read_bytes()) for path in ROOT.glob("configs/*.yaml")]
    for task in [*examples, *(random_case(seed).task for seed in range(20))]:
        validator.validate(json.loads(json.dumps(task, default=str)))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"procedure": "4ft", "condition": None, "attributes": None, "limits": None},
        {"data": {"path": "a.xlsx", "sheet": 2, "missing_values": 999}},
        {"attributes": {"a": None, "b": {"breaks": 10}, "c": {"groups": {"x": 1, "y": [2, "3+", True]}}}},
        {"antecedent": ["age", 2020], "succedent": {"literals": {"y": {"category": True, "basic": "no"}}}},
        {"antecedent": {"length": [0, 2], "parts": ["a", ["b", "c"], {"literals": "*", "except": "d"}]}},
        {"quantifiers": {"fisher": None, "founded_implication": {"p": 0.9}}, "limits": {"rules": 1e6}},
    ],
)
def test_both_accept(validator, changes):
    parse_task(FIRST_TASK | changes)
    validator.validate(FIRST_TASK | changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"procedure": "guess"},
        {"antecendent": "*"},
        {"missing": "drop"},
        {"succedent": None},
        {"antecedent": {"age": None}},
        {"antecedent": {"literals": "*", "length": [1, 2, 3]}},
        {"antecedent": {"literals": "*", "exclusive": ["a", "b"]}},
        {"antecedent": {"literals": {"age": {"sign": "minus"}}}},
        {"attributes": {"age": {"breaks": ["old"]}}},
        {"quantifiers": ["fisher"]},
        {"limits": {"rules": 0}},
    ],
)
def test_both_refuse(validator, changes):
    with pytest.raises(TaskError):
        parse_task(FIRST_TASK | changes)
    assert not validator.is_valid(FIRST_TASK | changes)
