"""Weighted searches against the plain miners, on random tables and tasks."""

from collections import Counter
from functools import cache
from random import Random

import numpy as np
import pandas as pd
import polars as pl
import pytest

import guha
from tests import plain_miner
from tests.procedures import plain_procedures, random_procedures
from tests.procedures.test_against_plain_procedures import PROCEDURES, as_tuples
from tests.random_tasks import Case, random_case

UNIT = 2.0**-9  # the plain miners take whole weights, and guha gets fractions


def sampled(case, seed):
    """The case with sampling weights, from nearly equal to nine orders of magnitude apart."""
    rng, spread = Random(seed), [0.3, 2, 2, 9][seed % 4]
    rows = [row | {"n": round(20 * 10 ** rng.uniform(0, spread))} for row in case.rows]
    for row in rows[1 :: 7 + seed % 50]:
        row["n"] = 0
    task = {key: value for key, value in case.task.items() if key != "data"}
    return Case(rows, task | {"design": {"weight": "n"}})


def mined(case, **keys):
    frame = guha.mine(case.frame.with_columns(pl.col("n") * UNIT), **case.task, **keys).to_polars()
    weighted = {
        name.removeprefix("weighted_"): frame[name] / UNIT for name in frame.columns if "weighted_" in name
    }
    return frame, frame.with_columns(**weighted)


def respondents(cells):
    return tuple(map(respondents, cells)) if isinstance(cells, tuple) else plain_miner.rows_in(cells)


@cache
def solved(seed):
    case = sampled(random_case(seed, "complete" if seed % 2 else None), seed)
    return case, plain_miner.mine(*case)


@pytest.fixture(params=["walk", "in place", "lists", "cubes"])
def path(request, monkeypatch):
    monkeypatch.setattr("guha.engine.cubes.cubes_pay", lambda *_, **__: request.param == "cubes")
    if request.param == "in place":
        monkeypatch.setattr("guha.engine.walk_state._MOST_COPIED_WORDS", 0)
    # As on a table of millions of rows, a cube's cells then have few digits for a weight.
    monkeypatch.setattr("guha.engine.cube_search._WEIGHTS_TOTAL", 1 << 13)
    monkeypatch.setattr("guha.engine.sparse_table.lists_pay", lambda *_: request.param == "lists")


SEEDS = range(60)


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("seed", SEEDS)
def test_4ft_gives_the_same_rules_weights_and_respondents(seed):
    case, expected = solved(seed)
    columns = ["antecedent", "succedent", "condition", *"abcd"]
    counts, weights = (Counter(each.select(columns).rows()) for each in mined(case, threads=1 + seed % 2))
    assert weights == Counter(expected), case.task
    assert counts == Counter(map(respondents, expected))


def test_most_tasks_yield_rules():
    assert sum(bool(solved(seed)[1]) for seed in SEEDS) > len(SEEDS) / 2


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("procedure", PROCEDURES)
def test_other_procedures_give_the_same_rules_weights_and_respondents(procedure, seed):
    case = sampled(random_procedures.random_case(procedure, seed, "complete" if seed % 2 else None), seed)
    expected = plain_procedures.mine(*case)
    counts, weights = (Counter(as_tuples(each, case.task)) for each in mined(case))
    assert weights == Counter(expected), case.task
    assert counts == Counter(map(respondents, expected))


@cache
def survey(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.integers(5, size=(700, 4)), columns=[f"x{each}" for each in range(4)])
    table["w"] = np.exp(random.normal(0, [0.2, 1, 5][seed % 3], 700) + 0.3 * table.x1)
    table["y"] = 100 * (seed % 2) + (table.x0 > 2) * table.x2 + random.lognormal(size=700)
    table["ill"] = table.y > table.y.median()
    table["x3"] = table.x3.mask(table.y.rank() % 4 == 0).mask(table.y > table.y.quantile(0.9))
    return table


CUTS = {"literals": {"x*": {"cuts": "all"}}, "length": 2}


@cache
def plain_means(seed):
    """Every group's respondents and measures, by pandas."""
    table, groups = survey(seed), {}
    cuts = [(name, low, high) for name in table.columns[:4] for low in range(5) for high in range(low, 5)]
    cuts = [cut for cut in cuts if (cut[1] == 0) != (cut[2] == 4)]
    columns = {name: table[name].to_numpy() for name in table}
    w, y = columns["w"], columns["y"]
    for cedent in [(one,) for one in cuts] + [
        (one, other) for one in cuts for other in cuts if one[0] < other[0]
    ]:
        known = np.all([~np.isnan(columns[name]) for name, _, _ in cedent], axis=0)
        inside = np.all(
            [(columns[name] >= low) & (columns[name] <= high) for name, low, high in cedent], axis=0
        )
        mean, overall = (np.average(y[rows], weights=w[rows]) for rows in (inside, known))
        text = " & ".join(f"{name}({low}{f'..{high}' * (high > low)})" for name, low, high in cedent)
        groups[text] = {
            "n": inside.sum(),
            "weighted_n": w[inside].sum(),
            "mean": mean,
            "mean_lift": mean / overall,
            "mean_difference": mean - overall,
            "impact": (w[inside].sum() / w.mean()) ** 0.5 * (mean - overall),
        }
    return pd.DataFrame(groups).T


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("measure", ["mean", "mean_lift", "mean_difference", "impact"])
@pytest.mark.parametrize("seed", range(6))
def test_means_gives_the_same_groups(seed, measure):
    groups = plain_means(seed).query("n >= 25").sort_values(measure, ascending=seed >= 3)
    limit = {"at_most" if seed >= 3 else "at_least": groups[measure].iloc[39:41].mean()}
    task = {"procedure": "means", "target": "y", "antecedent": CUTS, "design": {"weight": "w"}}
    found = guha.mine(survey(seed), **task, quantifiers={measure: limit, "base": 25}).to_pandas()
    columns = ["n", "weighted_n", measure]
    assert sorted(found.antecedent) == sorted(groups.index[:40])
    assert found[columns].to_numpy() == pytest.approx(
        groups.loc[found.antecedent, columns].to_numpy(), rel=1e-9
    )
    best = guha.mine(survey(seed), **task, quantifiers={measure: limit, "base": 25}, select={"top": 5})
    assert [rule.antecedent for rule in best] == list(groups.index[:5])


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("quantifier", [{"lift": 1}, {"confidence": 0.1}, {"leverage": 0}, {"support": 0.01}])
@pytest.mark.parametrize("seed", range(3))
def test_the_best_rules_are_those_of_the_full_search(seed, quantifier):
    task = {"antecedent": CUTS, "succedent": "ill", "design": {"weight": "w"}}
    task["quantifiers"] = quantifier | {"base": 10}
    column = next(iter(quantifier))
    every, best = (
        guha.mine(survey(seed), **task, select=select).to_polars()
        for select in (None, {"top": 7, "by": column})
    )
    assert best[column].to_list() == every[column].sort(descending=True)[:7].to_list()


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("measure", ["mean_difference", "impact"])
def test_means_finds_groups_that_weigh_less_than_one_respondent(measure):
    table = survey(0).eval("w = w * 0.001 ** (x0 > 2)")
    task = {"procedure": "means", "target": "y", "antecedent": CUTS, "design": {"weight": "w"}}
    every, found = (guha.mine(table, **task, quantifiers={measure: each}).to_pandas() for each in (-99, 0.5))
    assert found.weighted_n.min() < table.w.mean()
    assert sorted(found.antecedent) == sorted(every.antecedent[every[measure] >= 0.5])


def test_the_effect_size_under_a_condition_is_that_of_its_rows_alone():
    table = survey(1).eval("w = w * 0.001 ** (x1 == 0)")
    task = {"procedure": "means", "target": "y", "antecedent": "x0", "quantifiers": {"effect_size": -9}}
    within, alone = (
        guha.mine(rows, **task, **keys, design={"weight": "w"}).to_polars()["effect_size"].sort().to_list()
        for rows, keys in (
            (table, {"condition": {"literals": "x1(0)", "length": [1, 1]}}),
            (table.query("x1 == 0"), {}),
        )
    )
    assert len(within) == 5
    assert within == pytest.approx(alone)


@pytest.mark.parametrize("weight", [0.1, 1234.567])
@pytest.mark.parametrize(
    "keys",
    [
        {"quantifiers": {"confidence": 0.6}},
        {"quantifiers": {"above_average": 0}},
        {"quantifiers": {"support": 0.05, "odds_ratio": 1}},
        {"quantifiers": {"frequencies": "a >= 5% of n"}, "select": {"top": 40, "by": "confidence"}},
        {"quantifiers": {"base": 1}, "select": {"drop": ["unproductive"]}},
    ],
)
def test_equal_weights_settle_ties_as_counts_do(keys, weight):
    table = survey(0).head(60).assign(w=weight)
    plain, weighted = (
        guha.mine(table, antecedent=CUTS, succedent="ill", **keys, design=design).to_polars()
        for design in (None, {"weight": "w"})
    )
    assert len(plain) > 20
    assert sorted(weighted.select("antecedent", "succedent").rows()) == sorted(
        plain.select("antecedent", "succedent").rows()
    )


def test_a_rule_is_unproductive_by_its_weighted_confidence():
    # Beside a, b raises the plain share from 1/2 to 2/3, but lowers the weighted one from 3/4 to 2/3.
    rows = [(1, 1, 1, 1), (1, 1, 1, 1), (1, 1, 0, 1), (1, 0, 1, 7), (1, 0, 0, 1), (1, 0, 0, 1), (0, 0, 0, 1)]
    frame = pl.DataFrame([*rows, (0, 1, 0, 1)], ["a", "b", "y", "w"], orient="row")
    task = {
        "antecedent": ["a(1)", "b(1)"],
        "succedent": "y(1)",
        "quantifiers": {"base": 1},
        "select": {"drop": ["unproductive"]},
    }
    plain, weighted = (
        {rule.antecedent for rule in guha.mine(frame, **task, design=design)}
        for design in (None, {"weight": "w"})
    )
    assert "a(1) & b(1)" in plain - weighted
    assert "a(1)" in weighted
