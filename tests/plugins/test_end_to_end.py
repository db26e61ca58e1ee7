"""Every four-fold quantifier through `guha.mine`, where the engine prunes by its bounds."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import guha
from guha.plugins.registry import Registry
from tests import plain_miner
from tests.builtin_quantifiers.settings import EACH, RANKED

SIDES = {
    "antecedent": {"length": 2, "literals": {"u": {"subset": 2}, "v": {"sign": "both"}}},
    "succedent": {"literals": {"y": {"subset": 2}}},
    "condition": "w",
}
ROLES = list(SIDES)


def random_rows(count, unknown):
    """The first `unknown` rows lack some values."""
    random = np.random.default_rng(3)
    u = random.integers(3, size=count)
    y = np.where(random.random(count) < 0.75, u, random.integers(3, size=count))
    columns = {"u": u, "v": random.integers(2, size=count), "w": random.integers(2, size=count), "y": y}
    rows = pl.DataFrame(columns).to_dicts()
    for row in rows[:unknown]:
        row.update(dict.fromkeys(random.choice(list(row), 2).tolist()))
    return rows


@cache
def hypotheses(case):
    """A frame and a task, each rule that it allows, and the tables by which each is judged."""
    rows, task = random_rows(22, unknown=6), SIDES | {"missing": "delete"}
    if case == "large":
        weights = np.random.default_rng(4).lognormal(5, 3, len(rows)).astype(int) + 1
        rows = [row | {"weight": weight} for row, weight in zip(rows, weights.tolist(), strict=True)]
        task["data"] = {"weight": "weight"}
    if case == "known condition":
        rows = [row | {"w": row["w"] or 0} for row in rows]
    table, rules, tables = plain_miner.Table(rows, task), [], []
    for rule in plain_miner.combinations_of(table, *plain_miner.sides_of(table, task)):
        cases = plain_miner.tally(table.weights, *map(table.truth, rule))
        rules.append(tuple(plain_miner.spell(table, cedent) for cedent in rule))
        completed = "condition" in case
        tables.append(list(plain_miner.completions(cases)) if completed else [plain_miner.four_fold(cases)])
    starts = np.cumsum([0, *map(len, tables[:-1])])
    return pl.DataFrame(rows), task, rules, guha.FourFold(*np.concatenate(tables).T), starts


def assert_same_rules(case, quantifiers, missing="delete"):
    """Mining equals the bare verdict on every table of every rule. Gives the number of rules."""
    frame, task, rules, tables, starts = hypotheses(case)
    holds = Registry().criteria(quantifiers).verdict(tables)
    true = (np.logical_or if missing == "optimistic" else np.logical_and).reduceat(holds, starts)
    found = guha.mine(frame, **task | {"missing": missing}, quantifiers=quantifiers, threads=1).to_polars()
    assert sorted(found.select(ROLES).rows()) == sorted(rules[i] for i in np.flatnonzero(true)), quantifiers
    return true.sum()


@pytest.mark.parametrize("name", dict(EACH))
def test_bounds_never_change_a_result(name):
    settings = [{name: value} for each, value in EACH if each == name]
    assert sum(assert_same_rules(case, setting) for case in ("small", "large") for setting in settings)


@pytest.mark.parametrize("missing", ["secured", "optimistic"])
@pytest.mark.parametrize("name", dict(RANKED))
def test_unknown_values_equal_a_search_through_completions(name, missing):
    settings = [{name: value} for each, value in RANKED if each == name][:3]
    counts = [assert_same_rules("unknown condition", setting, missing) for setting in settings]
    counts += [assert_same_rules("known condition", {"base": 2} | settings[0], missing)]
    assert any(counts)


@pytest.mark.parametrize("missing", ["secured", "optimistic"])
def test_a_refusal_names_the_quantifier(mine, missing):
    with pytest.raises(guha.TaskError, match=rf"conviction\(p=2\) cannot .* `missing: {missing}`"):
        mine({"base": 1, "conviction": 2}, missing=missing)


@pytest.mark.parametrize(
    ("missing", "expected"),
    [
        ("secured", {"secured_a": 40, "secured_lift": 1.397624}),
        ("optimistic", {"optimistic_a": 45, "optimistic_d": 40, "optimistic_lift": 1.636364}),
    ],
)
def test_the_result_gives_the_known_counts_and_what_it_was_judged_by(missing, expected):
    truths = [1, None, 0]
    frame = pl.DataFrame(
        {"x": sorted(truths * 3, key=truths.index), "y": truths * 3, "n": [40, 3, 5, 2, 4, 1, 10, 2, 33]}
    )
    sides = {
        "antecedent": {"literals": {"x": {"category": 1}}},
        "succedent": {"literals": {"y": {"category": 1}}},
    }
    quantifiers = {"base": 40, "above_average": 0.39}
    result = guha.mine(frame, **sides, data={"weight": "n"}, quantifiers=quantifiers, missing=missing)
    expected = {"a": 40, "b": 5, "c": 10, "d": 33, "lift": 1.564444, **expected}
    assert result.to_polars().select(list(expected)).to_dicts() == [pytest.approx(expected, abs=1e-6)]


def test_a_hundred_million_rows():
    frame = pl.DataFrame(
        {"x": [1, 1, 0, 0], "y": [1, 0, 1, 0], "n": [40_000_000, 10_000_000, 10_000_000, 40_000_000]}
    )
    quantifiers = {
        "chi_square": 1e-9,
        "fisher": 1e-300,
        "lower_critical_implication": 0.799,
        "above_average": 0.6,
    }
    result = guha.mine(frame, antecedent="x", succedent="y", data={"weight": "n"}, quantifiers=quantifiers)
    assert (
        result.to_polars().select("a", "lift", "chi_square").rows() == [pytest.approx((4e7, 1.6, 3.6e7))] * 2
    )
