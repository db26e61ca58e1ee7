"""Tables and measures that LISp-Miner's authors print for their Hotel data, rebuilt from their counts."""

import numpy as np
import polars as pl
import pytest

import guha

WEIGHTED = {"weight": "cases"}


def cross_table(counts):
    cells = [(row, column, int(cases)) for (row, column), cases in np.ndenumerate(counts)]
    return pl.DataFrame(cells, schema=["down", "across", "cases"], orient="row")


@pytest.mark.parametrize(("threshold", "found"), [(1.7, 1), (1.71, 0)])
def test_slovak_guests_are_dissatisfied_more_often_than_austrians(threshold, found):
    cells = [("middle", "low"), ("middle", "other"), ("other", "low"), ("other", "other")]
    counts = {"Slovakia": (31, 44, 22, 48), "Austria": (69, 216, 59, 171)}
    rows = [(state, *cell, n) for state in counts for cell, n in zip(cells, counts[state], strict=True)]
    result = guha.mine(
        pl.DataFrame(rows, schema=["state", "age", "satisfaction", "cases"], orient="row"),
        data=WEIGHTED,
        procedure="sd4ft",
        antecedent={"literals": {"age": {"category": "middle"}}},
        succedent={"literals": {"satisfaction": {"category": "low"}}},
        first_set="state",
        second_set="state",
        quantifiers={"ratio": {"founded_implication": threshold}},
    )
    assert len(result) == found
    for rule in result:
        assert [rule[cell + number] for number in "12" for cell in "abcd"] == [
            31,
            44,
            22,
            48,
            69,
            216,
            59,
            171,
        ]
        assert (round(rule.confidence1, 2), round(rule.confidence2, 2)) == (0.41, 0.24)
        assert round(rule.confidence_ratio, 3) == 1.707


def test_the_measures_of_a_cross_table():
    counts = [[2, 1, 1, 4, 1], [1, 1, 3, 8, 2], [1, 5, 8, 26, 12], [0, 1, 4, 17, 10]]
    expected = {
        "kendall": 0.200419,
        "chi_square": 14.339714,
        "cramers_v": 0.210377,
        "conditional_entropy": 1.770869,
        "normalized_mutual_information": 0.044107,
        "information_dependence": 0.041126,
    }
    quantifiers = {name: {"at_least": 0} for name in expected} | {"chi_square": 0.5}
    task = {"procedure": "kl", "rows": "down", "columns": "across", "quantifiers": quantifiers}
    [rule] = guha.mine(cross_table(counts), data=WEIGHTED, **task)
    assert rule.table == counts
    assert {name: round(rule[name], 6) for name in expected} == expected


def test_a_strong_rank_correlation():
    task = {"procedure": "kl", "rows": "down", "columns": "across", "quantifiers": {"kendall": 0.9}}
    [rule] = guha.mine(cross_table([[45, 0, 0], [2, 16, 4], [0, 1, 45]]), data=WEIGHTED, **task)
    assert (rule.n, round(rule.kendall, 2)) == (113, 0.94)
