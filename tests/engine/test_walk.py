"""The walk on tables too large for the plain miner, against NumPy."""

import os
import subprocess
import sys
from collections import Counter

import numpy as np
import polars as pl
import pytest

import guha
from guha.engine import compiling, search, sparse_table, walk_state
from guha.procedures import four_fold

FLAGS = {"*": {"category": 1}}


def flags(rows, columns, density, seed=0):
    random = np.random.default_rng(seed)
    leaning = 2 * random.random((rows, 1))  # makes the columns go together
    return random.random((rows, columns)) < density * leaning * random.uniform(0.2, 1.8, columns)


def mine_flags(table, length, base, confidence, weights=None, **options):
    frame = pl.DataFrame(table.astype(np.int8), schema=[f"x{column}" for column in range(table.shape[1])])
    if weights is not None:
        frame, options["data"] = frame.with_columns(cases=weights), {"weight": "cases"}
    return guha.mine(
        frame,
        antecedent={"length": length, "literals": FLAGS},
        succedent={"literals": FLAGS},
        quantifiers={"base": base, "founded_implication": confidence},
        **options,
    ).to_polars()


def count_with_numpy(table, length, base, confidence, weights=None):
    weights = np.ones(len(table), np.int64) if weights is None else weights
    margins, total, rules = weights @ table, weights.sum(), []

    def extend(antecedent, rows):
        together, r = weights[rows] @ table[rows], weights[rows].sum()
        for column in np.flatnonzero(together >= base):
            a, c = together[column], margins[column] - together[column]
            if antecedent and column not in antecedent and a / r >= confidence:
                left = " & ".join(f"x{item}(1)" for item in antecedent)
                rules.append((left, f"x{column}(1)", a, r - a, c, total - r - c))
            if len(antecedent) < length and column > max(antecedent, default=-1):
                extend([*antecedent, column], rows[table[rows, column]])

    extend([], np.arange(len(table)))
    return Counter(rules)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("shape", "density", "task", "path"),
    [
        ((20_000, 400), 0.008, (3, 4, 0.05), "lists"),
        ((3_000, 70), 0.1, (3, 12, 0.3), "plain"),
        ((100_000, 13), 0.45, (3, 50, 0.5), "plain"),
        ((100_000, 9), 0.45, (6, 50, 0.5), "merged"),
    ],
    ids=["baskets", "wide", "tall", "merged"],
)
def test_large_tables_give_the_counts_of_numpy(shape, density, task, path, weighted, monkeypatch):
    listed, make_lists = [], sparse_table.fill_lists
    monkeypatch.setattr(sparse_table, "fill_lists", lambda *given: listed.append(1) or make_lists(*given))
    merged, merge = [], four_fold.merge_equal_rows
    monkeypatch.setattr(
        four_fold,
        "merge_equal_rows",
        lambda matrix: merged.append(merge(matrix) is not matrix) or merge(matrix),
    )
    table = flags(*shape, density)
    weights = np.random.default_rng(1).choice([1, 1, 1, 2, 3], len(table)) if weighted else None
    expected = count_with_numpy(table, *task, weights)
    found = mine_flags(table, *task, weights).select("antecedent", "succedent", *"abcd")
    assert len(expected) > 400
    assert Counter(found.rows()) == expected
    assert (bool(listed), merged) == (path == "lists", [path == "merged"])


def test_an_arena_that_starts_too_small_grows_and_changes_nothing(monkeypatch):
    sizes, grow = [], search.Walker._grow_arena
    monkeypatch.setattr(
        search.Walker, "_grow_arena", lambda walker: sizes.append(len(walker._stack.arena)) or grow(walker)
    )
    monkeypatch.setattr(walk_state, "_first_arena", lambda words, lanes: 4 * lanes)
    monkeypatch.setattr("guha.engine.merging._LEAST_WORDS", 10**9)
    table = flags(400_000, 8, 0.9)
    found = mine_flags(table, 6, 50, 0.5, threads=1).select("antecedent", "succedent", *"abcd")
    assert Counter(found.rows()) == count_with_numpy(table, 6, 50, 0.5)
    assert max(sizes) > walk_state.CACHE_WORDS  # so it also grew with frames in it


def test_a_cache_of_counts_too_small_for_every_lane_changes_nothing():
    table = flags(300, 700, 0.3)
    found = mine_flags(table, 1, 20, 0.5).select("antecedent", "succedent", *"abcd")
    assert Counter(found.rows()) == count_with_numpy(table, 1, 20, 0.5)


def test_the_order_is_the_same_for_any_number_of_threads():
    table = flags(2_000, 40, 0.4)
    first, *others = (mine_flags(table, 3, 20, 0.3, threads=threads) for threads in (1, 2, 7))
    assert len(first) > 3 * search.Search.at_once
    assert all(other.equals(first) for other in others)


def test_progress_rises_to_the_whole():
    shares = []
    mine_flags(flags(2_000, 40, 0.4), 3, 20, 0.9, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


def test_an_endless_search_stops_at_its_limit_on_time():
    with pytest.raises(guha.LimitError, match=r"not finished after 0\.2 s"):
        mine_flags(flags(5_000, 60, 0.5), 20, 1, 1.0, limits={"seconds": 0.2, "rules": 10**9})


def test_a_kernel_with_no_place_for_its_cache_still_runs():
    assert compiling.entry(eval("lambda number: number + 1"))(2) == 3


def test_a_processor_without_pext_or_wide_vectors_gives_the_same_rules(tmp_path):
    table = flags(700, 12, 0.4)
    frame = pl.DataFrame(table.astype(np.int8), schema=[f"x{column}" for column in range(12)])
    frame.write_csv(tmp_path / "flags.csv")
    script = f"""
import guha
from guha.engine.processor import has_pext
assert not has_pext()
guha.mine("flags.csv", antecedent={{"literals": {FLAGS}}}, succedent={{"literals": {FLAGS}}},
          quantifiers={{"base": 20, "founded_implication": 0.5}}).write("rules.parquet")
"""
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "GUHA_PROJECTION": ""}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | plain, check=True)
    found = pl.read_parquet(tmp_path / "rules.parquet").select("antecedent", "succedent", *"abcd")
    assert Counter(found.rows()) == count_with_numpy(table, 3, 20, 0.5)
