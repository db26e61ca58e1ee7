import numpy as np
import pytest

import guha
from guha.plugins.registry import Registry

LABELS = ("low", "mid", "high", "top")
WHOLE = (400, 300, 200, 100)


def criteria(name, value):
    return Registry().criteria({name: value}, table=guha.Histogram, rows=1000)


def measure(name, counts, labels=LABELS, whole=WHOLE, **options):
    return criteria(name, {"at_least": 0, **options}).measures(guha.Histogram(counts, whole, labels))[name][0]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("max_count", {}, 40),
        ("min_count", {}, 10),
        ("max_share", {}, 0.4),
        ("min_share", {}, 0.1),
        ("share_range", {}, 0.3),
        ("category_count", {"categories": ["low", "top"]}, 50),
        ("category_share", {"categories": "high"}, 0.3),
        ("category_lift", {"categories": ["high", "top"]}, 7 / 3),
        ("weighted_lift", {"weights": {"low": 9, "high": 2, "top": 5}}, 2 * 0.5 + 5 * 3),
        ("distance", {}, 0.4),
        ("max_distance", {}, 0.3),
        ("variation_ratio", {}, 0.6),
        ("nominal_variation", {}, 4 / 3 * (0.09 + 0.16 + 0.21 + 0.24)),
        ("ordinal_variation", {}, 4 / 3 * (0.09 + 0.21 + 0.24)),
        ("median", {}, 3),
        ("mean", {}, 3),
        ("mean", {"values": [0, 10, 20, 100]}, 48),
        ("deviation", {}, 1),
    ],
)
def test_measures_of_a_worked_histogram(name, options, expected):
    counts = [10, 20, 30, 40]
    assert measure(name, counts, **options) == pytest.approx(expected)
    both = guha.Histogram([counts, [0, 0, 0, 0]], WHOLE, LABELS)
    at_the_limit = {"at_least": expected, "at_most": expected, **options}
    assert criteria(name, at_the_limit).verdict(both).tolist() == [True, False]


@pytest.mark.parametrize(
    ("name", "counts", "options", "expected"),
    [
        ("steps_up", [1, 2, 1, 2], {}, 2),
        ("steps_up", [1, 2, 1, 2], {"consecutive": True}, 1),
        ("steps_up", [1, 2, 3, 3], {"consecutive": True}, 2),
        ("steps_down", [9, 5, 4, 0], {}, 3),
        ("steps_down", [9, 5, 4, 0], {"size": 4}, 2),
        ("steps_up", [0, 10, 11, 12], {"size": 0.1, "size_in": "previous"}, 2),
        ("steps_up", [20, 27, 23, 30], {"size": 0.07, "size_in": "n"}, 2),
        ("steps_up", [1, 6, 10, 10], {"size": 0.5, "size_in": "highest"}, 1),
        ("steps_up", [0, 9, 19, 30], {"size": 0.01, "size_in": "whole"}, 2),
    ],
)
def test_steps(name, counts, options, expected):
    assert measure(name, counts, **options) == expected


def test_location_equals_numpy_on_the_rows():
    values = [-2.5, 0, 1, 10]
    for counts in np.random.default_rng(0).integers(1, 6, (20, 4)):
        rows, labels = np.repeat(values, counts), tuple(map(str, values))
        assert measure("mean", counts, labels) == pytest.approx(rows.mean())
        assert measure("deviation", counts, labels) == pytest.approx(rows.std())
        assert measure("median", counts, labels) == np.quantile(rows, 0.5, method="inverted_cdf")


@pytest.mark.parametrize("count", [3, 4])
def test_weighted_lift_is_the_same_for_odd_and_even_totals(count):
    assert measure(
        "weighted_lift", [count, 0, 0], "abc", (10, 20, 0), weights={"a": 1, "c": 1}
    ) == pytest.approx(2)


def test_each_histogram_may_have_its_own_reference():
    tables = guha.Histogram([[1, 1], [1, 1], [1, 1]], [[5, 5], [10, 0], [3, 1]], "ab")
    assert criteria("distance", 0).measures(tables.take(slice(1, 3)))["distance"].tolist() == [0.5, 0.25]


def test_a_number_names_its_category_however_it_is_written():
    assert measure("category_count", [5, 7], ("1", "2"), (1, 1), categories=[2.0]) == 7


def test_an_unknown_category_is_an_error_at_its_quantifier():
    with pytest.raises(guha.TaskError, match=r"quantifiers\.category_share: .*'hihg'.*Did you mean 'high'"):
        measure("category_share", [1, 2, 3, 4], categories="hihg")


@pytest.mark.parametrize(
    ("value", "message"),
    [(None, "Give a limit"), ({"at_least": 0.6, "at_most": 0.5}, "Nothing is both"), (2, "≤ 1")],
)
def test_bad_limits(value, message):
    with pytest.raises(guha.TaskError, match=message):
        criteria("max_share", value)


def test_declarations():
    assert criteria("base", "3%").bounds.least_rows == 30
    assert [member.name for member in criteria("steps_up", 2).ordered] == ["steps_up"]
    assert not criteria("max_share", 0.5).ordered
    assert not criteria("max_share", {"at_most": 0.5}).members[0].measure.higher_is_better
