"""The whole miner against the plain one, on random tables and tasks."""

from collections import Counter
from functools import cache
from pathlib import Path

import pytest

import guha
from guha.api import check_task
from guha.engine.merging import merge_equal_rows
from guha.engine.processor import has_pext
from guha.task.schema import parse_task
from tests import plain_miner
from tests.random_tasks import random_case

COLUMNS = ["antecedent", "succedent", "condition", "a", "b", "c", "d"]
CASES = [(seed, None) for seed in range(210)]
CASES += [(seed, "complete") for seed in range(120)]
CASES += [(seed, missing) for missing in ("secured", "optimistic") for seed in range(35)]


@cache
def solved(seed, missing):
    case = random_case(seed, missing)
    return case, Counter(plain_miner.mine(*case))


def force_merging(monkeypatch):
    monkeypatch.setattr("guha.engine.merging._LEAST_WORDS", 0)
    monkeypatch.setattr("guha.engine.merging._LEAST_SHRINKING", 1e-3)


@pytest.mark.parametrize("path", ["portable", "pext", "lists", "merged", "cubes"])
@pytest.mark.parametrize(("seed", "missing"), CASES)
def test_the_same_rules_and_counts(seed, missing, path, monkeypatch):
    if path == "pext" and not has_pext():
        pytest.skip("this processor has no pext")
    if path == "portable":  # which also takes the ways of long cedents and of a large pool
        monkeypatch.setattr("guha.engine.reach._SHORT", 0)
        monkeypatch.setattr("guha.engine.walk_state._MOST_COPIED_WORDS", 0 if seed % 2 else 10**9)
    if path == "lists":
        monkeypatch.setattr("guha.engine.sparse_table.lists_pay", lambda *_: True)
    elif path == "cubes":
        monkeypatch.setattr("guha.engine.cubes.cubes_pay", lambda *_, **__: True)
    elif path == "merged":
        force_merging(monkeypatch)
    else:
        monkeypatch.setenv("GUHA_PROJECTION", path)
    case, expected = solved(seed, missing)
    threads = 1 + seed % 3
    found = Counter(guha.mine(case.frame, **case.task, threads=threads).to_polars().select(COLUMNS).rows())
    lost, invented = list(expected - found), list(found - expected)
    assert (lost[:5], invented[:5]) == ([], []), case.task


def test_the_merged_path_merges_the_rows_of_most_cases(monkeypatch):
    force_merging(monkeypatch)
    procedures = [
        check_task(parse_task(case.task), case.frame, Path()).procedure
        for case, _ in (solved(*case) for case in CASES[::5])
    ]
    assert sum(merge_equal_rows(each.matrix) is not each.matrix for each in procedures) > len(procedures) / 2


@pytest.mark.parametrize("missing", [None, "complete", "secured", "optimistic"])
def test_most_tasks_yield_rules(missing):
    sizes = [solved(*case)[1].total() for case in CASES if case[1] == missing]
    assert sum(size > 0 for size in sizes) >= 0.6 * len(sizes)


@pytest.mark.parametrize(
    "feature",
    [
        "'cyclic'",
        "'cuts'",
        "'left_cut'",
        "'right_cut'",
        "'sequence'",
        "'subset'",
        "'category'",
        "'negative'",
        "'both'",
        "'parts'",
        "'or'",
        "'basic'",
        "'exclusive'",
        "'except'",
        "'weight'",
        "'ignore'",
        "'bands'",
        "'all'",
    ],
)
def test_each_feature_occurs_in_tasks_that_yield_rules(feature):
    assert sum(feature in str(case.task) for case, rules in (solved(*case) for case in CASES) if rules) >= 5


@pytest.mark.parametrize("side", range(3), ids=COLUMNS[:3])
@pytest.mark.parametrize("sign", ["&", "|", "¬", "..", "(unknown)"])
def test_each_connective_occurs_on_each_side_of_true_rules(side, sign):
    assert sum(any(sign in rule[side] for rule in solved(*case)[1]) for case in CASES) >= 2


def test_empty_antecedents_occur():
    assert sum(any(not rule[0] for rule in solved(*case)[1]) for case in CASES) >= 5


# The plain miner itself, on tables small enough to count by eye.


def test_plain_miner_does_not_prune_a_disjunction():
    rows = [dict(zip("ABY", map(int, row), strict=True)) for row in ["101", "101", "011", "011", "000"]]
    task = {
        "antecedent": {"connective": "or", "literals": {"A": {"category": 1}, "B": {"category": 1}}},
        "succedent": "Y",
        "quantifiers": {"base": 4},
    }
    assert plain_miner.mine(rows, task) == [("A(1) | B(1)", "Y(1)", "", 4, 0, 0, 1)]


@pytest.mark.parametrize(
    ("missing", "p", "counts"),
    [
        ("delete", "2/3", [(2, 1, 0, 0)]),
        ("ignore", "1/2", [(2, 2, 0, 0)]),
        ("ignore", "2/3", []),
        ("secured", "1/2", [(2, 1, 0, 0)]),
        ("secured", "2/3", []),
        ("optimistic", "3/4", [(2, 1, 0, 0)]),
        ("optimistic", "4/5", []),
    ],
)
def test_plain_miner_on_an_unknown_value(missing, p, counts):
    rows = [{"A": 1, "Y": value} for value in [1, 1, 0, None]]
    task = {
        "antecedent": "A",
        "succedent": {"literals": {"Y": {"category": 1}}},
        "quantifiers": {"founded_implication": p},
        "missing": missing,
    }
    assert [rule[3:] for rule in plain_miner.mine(rows, task)] == counts
