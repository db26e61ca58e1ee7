"""Every procedure beyond 4ft against a plain miner, on random tables and tasks."""

from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import guha
from guha.api import check_task
from guha.engine import split_search, targets
from guha.engine.threads import Runner
from guha.procedures.tabulation import target_batch, two_tables
from guha.task.schema import parse_task
from tests import plain_miner
from tests.procedures import plain_procedures as plain
from tests.procedures.random_procedures import random_case

PROCEDURES = ("cf", "kl", "sd4ft", "sdcf", "sdkl", "ac4ft")
SEEDS = range(48)  # the later half count complete cases
CASES = [(procedure, seed) for procedure in PROCEDURES for seed in SEEDS]


@cache
def solved(procedure, seed):
    case = random_case(procedure, seed, "complete" if seed >= 24 else None)
    return case, Counter(plain.mine(*case))


def frozen(value):
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def as_tuples(frame, task):
    kind = plain.kind_of(task)
    numbers = [""] if task["procedure"] == kind else ["1", "2"]
    for row in frame.iter_rows(named=True):
        if kind == "4ft":
            tables = [[row[cell + number] for cell in "abcd"] for number in numbers]
        else:
            tables = [row[{"cf": "histogram", "kl": "table"}[kind] + number] for number in numbers]
        yield (*(row[key] for key in plain.keys_of(task)), *frozen(tables))


@pytest.mark.parametrize(("procedure", "seed"), CASES)
def test_the_same_rules_and_counts(procedure, seed, monkeypatch):
    case, expected = solved(procedure, seed)
    if seed % 3 == 0:  # many passes and batches
        monkeypatch.setattr(
            targets, "_TARGETS_IN_A_PASS", [{"4ft": 9, "cf": 30, "kl": 120}[plain.kind_of(case.task)]] * 2
        )
        monkeypatch.setattr(target_batch, "_CELLS_AT_ONCE", 200)
    if seed % 6 == 0:  # a family of sets in several blocks, and those in passes, stretches and turns
        monkeypatch.setattr(two_tables, "_MOST_PARTNERS", 5)
        monkeypatch.setattr(targets, "_TARGETS_IN_A_PASS", [2, 2])
        monkeypatch.setattr(split_search, "_MOST_HELD", {"4ft": 60}.get(plain.kind_of(case.task), 400))
    progress = []
    result = guha.mine(case.frame, **case.task, threads=1 + seed % 2, progress=progress.append)
    found = Counter(as_tuples(result.to_polars(), case.task))
    assert (list(expected - found)[:5], list(found - expected)[:5]) == ([], []), case.task
    assert all(0 <= share <= 1 + 1e-9 for share in progress)
    assert (np.diff(progress) > -1e-9).all()


@pytest.mark.parametrize(("procedure", "seed"), [case for case in CASES if case[1] < 24])
def test_the_size_is_the_number_of_candidates(procedure, seed):
    case, _ = solved(procedure, seed)
    checked = check_task(parse_task(case.task), case.frame, Path())
    candidates = plain.candidates(plain_miner.Table(*case), case.task)
    assert sum(checked.procedure.sizes) == sum(1 for _ in candidates), case.task


@pytest.mark.parametrize(("procedure", "seed"), [case for case in CASES if case[1] % 24 < 10])
def test_recounting_the_same_table_gives_the_same_rules(procedure, seed):
    case, expected = solved(procedure, seed)
    fitted, runner = check_task(parse_task(case.task), case.frame, Path()).procedure, Runner(1)
    recounted = fitted.recount(fitted.matrix, fitted.search(runner), runner.check_time)
    assert Counter(as_tuples(recounted.to_polars(), case.task)) == expected


@pytest.mark.parametrize("procedure", PROCEDURES)
def test_most_tasks_yield_rules(procedure):
    assert sum(bool(solved(procedure, seed)[1]) for seed in SEEDS) >= 0.5 * len(SEEDS)


@pytest.mark.parametrize(
    "feature",
    [
        "complement",
        "disjoint",
        "between",
        "ratio",
        "difference",
        "succedent_change",
        "from",
        "weight",
        "ignore",
        "or",
    ],
)
def test_each_feature_occurs_in_tasks_that_yield_rules(feature):
    assert (
        sum(repr(feature) in str(case.task) for case, rules in (solved(*case) for case in CASES) if rules)
        >= 3
    )
