import math

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score

import guha
from guha.plugins.registry import Registry

HOTEL = [(2, 1, 1, 4, 1), (1, 1, 3, 8, 2), (1, 5, 8, 26, 12), (0, 1, 4, 17, 10)]


def criteria(name, value):
    return Registry().criteria({name: value}, table=guha.CrossTable)


def measure(name, counts, value=0.1, column=None):
    return criteria(name, value).measures(guha.CrossTable(counts))[column or name][0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("kendall", 0.200419),
        ("chi_square", 14.339714),
        ("cramers_v", 0.210377),
        ("conditional_entropy", 1.770869),
        ("normalized_mutual_information", 0.044107),
        ("information_dependence", 0.041126),
        ("functional_dependence", 55 / 108),
    ],
)
def test_hotel_table(name, expected):
    assert measure(name, HOTEL) == pytest.approx(expected, abs=1e-6)


def test_published_kendall():
    table = [(45, 0, 0), (2, 16, 4), (0, 1, 45)]
    assert measure("kendall", table) == pytest.approx(0.94, abs=0.005)
    assert not criteria("kendall", 0.9).verdict(guha.CrossTable(table[::-1]))[0]
    assert criteria("kendall", {"at_least": 0.9, "absolute": True}).verdict(guha.CrossTable(table[::-1]))[0]


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_with_an_empty_row_equal_scipy_and_scikit_learn(seed):
    random = np.random.default_rng(seed)
    full = random.integers(0, 12, random.integers(2, 5, 2))
    full[0] += 1
    full[:, 0] += 1
    table = np.insert(full, 1, 0, axis=0)
    rows, columns = (np.repeat(index.ravel(), full.ravel()) for index in np.indices(full.shape))
    test = stats.chi2_contingency(full, correction=False)
    bits = mutual_info_score(rows, columns) / math.log(2)
    expected = {
        "kendall": stats.kendalltau(rows, columns).statistic,
        "chi_square": test.statistic,
        "cramers_v": stats.contingency.association(full),
        "mutual_information": bits,
        "conditional_entropy": stats.entropy(full.sum(axis=0), base=2) - bits,
        "normalized_mutual_information": normalized_mutual_info_score(rows, columns, average_method="min"),
    }
    assert {name: measure(name, table) for name in expected} == pytest.approx(expected)
    assert 10 ** measure("chi_square", table, column="chi_square_log10_p") == pytest.approx(test.pvalue)
    assert criteria("chi_square", 0.1).verdict(guha.CrossTable(table))[0] == (test.pvalue <= 0.1)


def test_chi_square_keeps_the_far_tail():
    # With one degree of freedom the tail is a normal one, and with four it is exp(−x/2) (1 + x/2).
    one = (stats.norm.logsf(math.sqrt(2000)) + math.log(2)) / math.log(10)
    four = (-3000 + math.log(3001)) / math.log(10)
    assert measure("chi_square", np.eye(2) * 1000, column="chi_square_log10_p") == pytest.approx(
        one, rel=1e-12
    )
    assert measure("chi_square", np.eye(3) * 1000, column="chi_square_log10_p") == pytest.approx(
        four, rel=1e-12
    )


@pytest.mark.parametrize(
    "name", ["kendall", "cramers_v", "normalized_mutual_information", "information_dependence"]
)
def test_a_constant_column_is_undefined_and_a_perfect_one_reaches_1(name):
    tables = guha.CrossTable([[[3, 0], [4, 0]], [[0, 0], [0, 0]], [[3, 0], [0, 7]]])
    assert criteria(name, 0).verdict(tables).tolist() == [False, False, True]
    assert criteria(name, 1).verdict(tables).tolist() == [False, False, True]


def test_a_bare_number_caps_the_conditional_entropy():
    tables = guha.CrossTable([[[5, 0], [0, 5]], [[5, 5], [5, 5]]])
    assert criteria("conditional_entropy", 0.5).verdict(tables).tolist() == [True, False]


def test_functional_dependence_in_every_row():
    assert (
        measure("functional_dependence", [[9, 1], [0, 0], [2, 3]], {"at_least": 0, "every_row": True}) == 0.6
    )
