"""A task's values are converted and checked by the quantifier's signature."""

from typing import Annotated, Literal

import numpy as np
import pytest

import guha
from guha.plugins.registry import Registry


def not_both(rows, strict):
    if rows and strict:
        raise ValueError("rows and strict exclude each other")


@guha.quantifier(check=not_both)
def varied(
    t,
    p: Annotated[float, guha.Range(above=0, at_most=1)],
    rows: guha.Count = 0,
    steps: int = 1,
    side: Literal["up", "down"] = "up",
    strict=False,
    weight=1,
    label="",
):
    return t.a > p


def criterion(raw, rows=100):
    return Registry().criteria({varied: raw}, rows=rows).members[0]


@pytest.mark.parametrize(
    ("name", "raw", "value"),
    [
        ("p", "1e-3", 0.001),
        ("p", 1, 1.0),
        ("rows", "7%", 7.0),
        ("rows", " 2.5 % ", 2.5),
        ("rows", "30", 30.0),
        ("rows", np.int64(30), 30.0),
        ("steps", "3", 3),
        ("strict", "yes", True),
        ("weight", 0.5, 0.5),
        ("label", 10, "10"),
        ("side", None, "up"),
    ],
)
def test_values_are_converted(name, raw, value):
    converted = criterion({"p": 0.5, name: raw}).arguments[name]
    assert (converted, type(converted)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "raw", "message"),
    [
        ("p", 0, "0 < p ≤ 1"),
        ("p", 90, "0 < p ≤ 1"),
        ("p", "90%", "such as 0.05 for 5%"),
        ("p", "high", "should be a number"),
        ("p", True, "should be a number"),
        ("weight", "nan", "finite"),
        ("rows", 0.05, "write 5%"),
        ("rows", -1, "0 ≤ rows"),
        ("rows", "120%", "between 0 and 100"),
        ("rows", "2,5%", "such as 2.5%"),
        ("steps", 1.5, "integer"),
        ("side", "left", "'up' or 'down'"),
        ("wieght", 1, "no parameter 'wieght'. Did you mean 'weight'"),
    ],
)
def test_a_wrong_value_is_refused_at_its_key(name, raw, message):
    with pytest.raises(guha.TaskError, match=message) as raised:
        criterion({"p": 0.5, name: raw})
    assert raised.value.at == ("quantifiers", "varied", name)


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (None, "Give a value for 0 < p ≤ 1"),
        ({"rows": 3}, "Give a value for 0 < p ≤ 1"),
        ([0.5, 3], "several parameters by name"),
        ({"p": 1, "rows": 3, "strict": True}, "exclude each other"),
    ],
)
def test_wrong_settings_are_refused_at_the_quantifier(raw, message):
    with pytest.raises(guha.TaskError, match=message) as raised:
        criterion(raw)
    assert raised.value.at == ("quantifiers", "varied")


def test_a_value_for_no_parameter_is_refused():
    with pytest.raises(guha.TaskError, match="write nothing after its name"):
        Registry().criteria({guha.quantifier(lambda t: t.a > t.b, name="plain"): 1})


def test_the_text_shows_what_differs_from_the_defaults():
    assert criterion(0.5).text == "varied(p=0.5)"
    assert criterion({"p": 1, "side": "up", "strict": True}).text == "varied(p=1, strict=true)"


@pytest.mark.parametrize(
    ("raw", "verdict"),
    [(1.5, [0, 1, 1, 0]), ({"p": 1.5}, [0, 1, 1, 0]), ({"at_least": 1, "at_most": 1.5}, [1, 1, 0, 0])],
)
def test_a_comparison_limits_a_measure_beyond_the_quantifiers_range(raw, verdict):
    [comparison] = Registry().comparisons({"founded_implication": raw})
    assert comparison.verdict(np.array([1, 1.5, np.inf, np.nan])).tolist() == verdict
    assert comparison.measure(guha.FourFold(3, 1, 0, 0)) == [0.75]


def test_a_comparison_asks_only_for_the_parameters_of_the_measure():
    measure = guha.Measure("scaled", lambda t, scale: scale * t.a, bounds=lambda value, p: guha.Bounds())
    own = guha.quantifier(lambda t, p, scale: scale * t.a >= p, name="own", measure=measure)
    [comparison] = Registry().comparisons({own: {"at_least": 1, "scale": 3}})
    assert comparison.measure(guha.FourFold(2, 0, 0, 0)) == [6]


def test_a_comparison_needs_a_measure_and_a_limit():
    with pytest.raises(guha.TaskError, match="'varied' declares no measure"):
        Registry().comparisons({varied: 1})
    with pytest.raises(guha.TaskError, match="at_least or at_most"):
        Registry().comparisons({"founded_implication": None})
