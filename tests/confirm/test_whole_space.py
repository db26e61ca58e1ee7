"""The methods that test on all rows, and so must allow for the whole search space."""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import xlogy
from scipy.stats import chisquare

import guha
from guha.api import check_task
from guha.confirm import shuffles
from guha.confirm.permutation import Permutation
from guha.task.schema import parse_task
from tests import plain_miner
from tests.confirm.oracles import cells, fisher, table_without_gaps

SHUFFLES = 19
SIDES = {"above_average": 1, "below_average": -1, "outside_average": 0}
VARIANTS = {
    "two values": {"succedent": "y"},
    "three values": {"succedent": "z"},
    "gaps": {"succedent": "gapped"},
    "gaps ignored": {"succedent": "gapped", "missing": "ignore"},
    "two targets": {"succedent": {"literals": {"y": None, "gapped": {"sign": "negative"}}, "length": 2}},
    "condition": {"succedent": "y", "condition": "site"},
    "weights": {"succedent": "z", "data": {"weight": "n"}},
    "disjunctions": {"succedent": "y", "antecedent": {"literals": ["p", "q"], "connective": "or"}},
}


@pytest.mark.parametrize(
    ("quantifier", "sides"), [("above_average", 1), ("below_average", 1), ("outside_average", 2)]
)
def test_layered_shares_alpha_among_lengths_and_all_their_rules(survey, task, quantifier, sides):
    task |= {"antecedent": ["coached", "town", "shoe"], "quantifiers": {"base": 10, quantifier: 0.1}}
    rules = guha.mine(survey, **task, confirm="layered").to_polars()
    sizes = 2 * np.array([2 + 3 + 4, 2 * 3 + 2 * 4 + 3 * 4, 2 * 3 * 4])
    tests = sides * 3 * sizes[rules["antecedent"].str.count_matches("&")]
    p = np.where(rules["lift"] > 1, fisher(*cells(rules)), fisher(*cells(rules), sign=-1))
    assert rules["p_adjusted"].to_numpy() == pytest.approx(np.minimum(p * tests, 1), rel=1e-8)
    assert rules["confirmed"].any()


def g_squared(a, b, c, d, side):
    table = np.array([[a, b], [c, d]])
    if (a * d - b * c) * side < 0 or a * d == b * c:
        return 0
    return 2 * xlogy(table, table * table.sum() / np.outer(table.sum(axis=1), table.sum(axis=0))).sum()


@pytest.mark.parametrize("seed", range(2 * len(VARIANTS)))
def test_permutation_matches_a_plain_search_of_each_shuffle(seed, monkeypatch):
    random, height, base = np.random.default_rng(seed), 70, 4
    name, (quantifier, side) = list(VARIANTS)[seed % len(VARIANTS)], list(SIDES.items())[seed % 3]
    sizes = {"p": 3, "q": 3, "y": 2, "z": 3, "gapped": 3, "site": 2, "n": 3}
    frame = pl.DataFrame({column: random.integers(size, size=height) for column, size in sizes.items()})
    frame = frame.with_columns(pl.col("gapped", "q").replace(2, None))
    task = {"antecedent": ["p", "q"], "quantifiers": {"base": base, quantifier: 0.01}} | VARIANTS[name]
    task["confirm"] = {"method": "permutation", "permutations": SHUFFLES, "seed": seed}
    if seed % 2:
        monkeypatch.setattr(shuffles, "_TARGETS_AT_ONCE", 20)
    rules = guha.mine(frame, **task, threads=1 + seed % 3).to_polars()

    parsed = parse_task(task)
    orders = Permutation(check_task(parsed, frame, Path()).procedure, parsed.confirm).shuffles
    cases = frame[np.repeat(np.arange(height), frame["n"])] if name == "weights" else frame
    kept = {"condition": "site", "gaps": "gap", "two targets": "gap"}.get(name)
    plain_task, strongest = task | {"quantifiers": {}, "data": {}}, []
    targets = cases.select(["y", "gapped"] if name == "two targets" else task["succedent"])
    for number in range(SHUFFLES):
        order = orders.order(number)
        assert Counter(targets[order].rows()) == Counter(targets.rows())
        if kept:
            strata = cases.with_columns(gap=pl.col("gapped").is_null())[kept]
            assert strata[order].equals(strata)
        rows = cases.with_columns(pl.col("y", "z", "gapped").gather(order)).to_dicts()
        tables = [rule[3:] for rule in plain_miner.mine(rows, plain_task) if rule[3] + rule[4] >= base]
        strongest.append(max(g_squared(*table, side) for table in tables))
    observed = []
    for rule in rules.iter_rows(named=True):
        a, b, c, d = (rule[cell] for cell in "abcd")
        answered = table_without_gaps(cases, plain_task, rule)
        observed.append(min(g_squared(a, b, c, d, side), g_squared(*answered, np.sign(a * d - b * c))))
    expected = [(1 + sum(each >= own - 1e-7 for each in strongest)) / (1 + SHUFFLES) for own in observed]
    assert expected
    assert rules["p_adjusted"].to_list() == pytest.approx(expected)


def test_thresholds_and_selection_change_no_permutation_p(survey, task):
    task["confirm"] = {"method": "permutation", "permutations": 99}
    loose = guha.mine(survey, **task).to_polars()
    task |= {"quantifiers": {"base": 10, "above_average": 0.3}, "select": {"drop": ["unproductive"]}}
    strict = guha.mine(survey, **task).to_polars()
    both = strict.join(loose, on=["antecedent", "succedent"])
    assert both["p_adjusted"].n_unique() > 3
    assert both["p_adjusted"].equals(both["p_adjusted_right"])


def test_a_star_beside_one_target_shares_nothing(survey, task):
    result = guha.mine(survey.drop("score"), **task | {"antecedent": "*"}, confirm="permutation")
    assert result.best(1)[0]["p_adjusted"] == 1 / 1001
    assert "a target unrelated to all the antecedent's attributes" in result.remarks[-1]


@pytest.mark.parametrize(("strata", "arrangements"), [([0, 0, 0, 0], 12), ([0, 1, 0, 1], 4)])
def test_every_arrangement_is_as_likely_as_any_other(strata, arrangements):
    profiles = np.array([0, 0, 1, 2])
    orders = shuffles.Shuffles(np.array(strata), profiles, count=1200, seed=0)
    seen = Counter(tuple(profiles[orders.order(number)]) for number in range(orders.count))
    assert len(seen) == arrangements
    assert chisquare(list(seen.values())).pvalue > 0.001
