"""`means` against a plain version in exact fractions, on both paths of the engine."""

from fractions import Fraction
from functools import cache
from random import Random

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import guha
from tests import plain_miner
from tests.plain_miner import FALSE, TRUE
from tests.random_tasks import random_case

SEEDS = range(40)


@cache
def plain_groups(seed):
    """A table, a task without quantifiers, and each group's weighted values with those of its rest."""
    rng = Random(seed)
    rows, task = random_case(seed, ["complete", "complete", "delete", "ignore"][seed % 4])
    table = plain_miner.Table(rows, task)
    sides = [
        list(plain_miner.cedents(table, task.get(key), plain_miner.DEFAULT_LENGTHS[key]))
        for key in ("antecedent", "condition")
    ]
    draw = rng.choice(
        [lambda: rng.randint(-3, 9), lambda: 10 ** rng.uniform(-3, 7), lambda: 1e9 + rng.random()]
    )
    values = [
        None if place and rng.random() < 0.1 * (seed % 2) else float(draw()) for place in range(len(rows))
    ]
    weighted = [value for value, row in zip(values, rows, strict=True) if "data" not in task or row["n"]]
    groups, truth = {}, cache(table.truth)
    for rule in list(plain_miner.combinations_of(table, *sides)):
        cases = list(zip(weighted, table.weights, *map(truth, rule), strict=True))
        inside, rest = (
            [
                (value, weight)
                for value, weight, holds, within in cases
                if (holds, within) == (side, TRUE) and value is not None
            ]
            for side in (TRUE, FALSE)
        )
        if inside:
            groups[tuple(plain_miner.spell(table, cedent) for cedent in rule)] = inside, rest
    task = {key: value for key, value in task.items() if key not in ("succedent", "quantifiers")}
    for key in {"antecedent", "condition"} & {*task}:  # a pattern must not reach the target
        task[key] = plain_miner.in_full(task[key])
        task[key] |= {"except": [*task[key].get("except", []), "y"]}
    frame = pl.DataFrame(rows, infer_schema_length=None).with_columns(y=pl.Series(values, dtype=float))
    return (
        frame,
        task | {"procedure": "means", "target": "y"},
        {rule: figures(*sides) for rule, sides in groups.items()},
    )


def figures(inside, rest):
    def size(cases):
        return sum(weight for _, weight in cases)

    def mean(cases):
        return sum(Fraction(value) * weight for value, weight in cases) / size(cases) if cases else None

    n, own = size(inside), mean(inside)
    squares = sum(float(Fraction(value) - own) ** 2 * weight for value, weight in inside)
    deviation = (squares / (n - 1)) ** 0.5 if n > 1 else None
    return {
        "n": n,
        "mean": own,
        "deviation": deviation,
        "overall_mean": mean(inside + rest),
        "rest_mean": mean(rest),
    }


def impact(group):
    return group["n"] ** 0.5 * float(group["mean"] - group["overall_mean"])


MEASURES = {
    "mean": lambda group: float(group["mean"]),
    "mean_lift": lambda group: (
        float(group["mean"] / group["overall_mean"]) if group["overall_mean"] > 0 else None
    ),
    "mean_difference": lambda group: float(group["mean"] - group["overall_mean"]),
    "impact": impact,
}


@pytest.fixture(params=["walk", "cubes"])
def path(request, monkeypatch):
    monkeypatch.setattr("guha.engine.cubes.cubes_pay", lambda *_, **__: request.param == "cubes")


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("seed", SEEDS)
def test_the_same_groups_and_figures(seed):
    frame, task, groups = plain_groups(seed)
    name, side = list(MEASURES)[seed // 4 % 4], ["at_least", "at_most"][seed // 16 % 2]
    values = {rule: value for rule, group in groups.items() if (value := MEASURES[name](group)) is not None}
    # A limit in the widest gap, so that no last digit decides.
    ordered = np.unique([0.0, *values.values()])
    ordered = ordered[len(ordered) // 4 :]
    limit = float(ordered[np.diff(ordered).argmax() :][:2].mean()) if len(ordered) > 1 else 0.5
    expected = {
        rule
        for rule, value in values.items()
        if (value > limit) == (side == "at_least") and groups[rule]["n"] >= 2
    }
    result = guha.mine(frame, **task, quantifiers={"base": 2, name: {side: limit}}, threads=1 + seed % 3)
    assert sorted((rule.antecedent, rule.condition) for rule in result) == sorted(expected), task
    for rule in result.to_polars().iter_rows(named=True):
        wanted = {
            key: np.nan if value is None else float(value)
            for key, value in groups[rule["antecedent"], rule["condition"]].items()
        }
        assert {key: np.nan if rule[key] is None else rule[key] for key in wanted} == pytest.approx(
            wanted, rel=1e-9, abs=1e-12, nan_ok=True
        )


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("seed", SEEDS[::2])
def test_the_best_groups_are_those_of_the_full_search(seed):
    frame, task, _ = plain_groups(seed)
    quantifiers = {"impact": {"at_least": 0, "power": [0.5, 1, 0.3][seed % 3], "absolute": seed % 4 == 0}}
    every = guha.mine(frame, **task, quantifiers=quantifiers, select={"by": "impact"}).to_polars()
    for threads in (1, 3):
        best = guha.mine(frame, **task, quantifiers=quantifiers, select={"top": 3}, threads=threads)
        assert best.to_polars().equals(every.head(3))


def test_most_tasks_have_groups():
    assert sum(len(plain_groups(seed)[2]) > 5 for seed in SEEDS) > len(SEEDS) / 2


@pytest.fixture(scope="module")
def claims():
    random = np.random.default_rng(3)
    age, region = random.integers(18, 80, 3000), random.integers(0, 3, 3000)
    sports = random.random(3000) < 0.1 + 0.2 * region
    cost = random.lognormal(0.6 * (age < 30) + 0.5 * region, 0.8)
    return pl.DataFrame({"age": age, "region": region, "sports": sports, "cost": cost})


def mine(frame, **keys):
    return guha.mine(
        frame, **{"procedure": "means", "target": "cost", "quantifiers": {"mean_lift": 1.1}} | keys
    )


def test_held_out_and_adjusted_differences(claims):
    [rule] = mine(claims, antecedent="sports", confirm={"adjust_for": "region"})
    held_out = claims[np.sort(np.random.default_rng(1).choice(3000, 1500, replace=False, shuffle=False))]
    welch = stats.ttest_ind(
        *(held_out.filter(sports=side)["cost"] for side in (True, False)), equal_var=False
    )
    assert (rule.holdout_difference_low, rule.holdout_difference_high) == pytest.approx(
        welch.confidence_interval()
    )
    fit = smf.ols("cost ~ sports + C(region)", held_out.to_pandas()).fit(cov_type="HC2")
    assert rule.holdout_adjusted_difference == pytest.approx(fit.params["sports[T.True]"])
    interval = rule.holdout_adjusted_difference_low, rule.holdout_adjusted_difference_high
    assert interval == pytest.approx(fit.conf_int().loc["sports[T.True]"].tolist(), abs=0.02)
    assert (mine(claims, antecedent="sports", confirm="holdout")[0].confirmed, rule.confirmed) == (
        True,
        False,
    )


def test_cohens_d_and_the_share_of_the_total(claims):
    [rule] = mine(claims, antecedent="sports", quantifiers={"effect_size": 0})
    inside, rest = (claims.filter(sports=side)["cost"] for side in (True, False))
    assert rule.effect_size == pytest.approx(
        stats.ttest_ind(inside, rest).statistic * (1 / len(inside) + 1 / len(rest)) ** 0.5
    )
    assert rule.share_of_total == pytest.approx(inside.sum() / claims["cost"].sum())
    assert (
        f"the {len(inside):,} rows where sports is true have a mean cost of {inside.mean():.2f}"
        in rule.sentence.lower()
    )


def test_a_plugin_on_sums_and_the_stored_result(claims, tmp_path):
    @guha.quantifier(measure=lambda t, price: t.total - price * t.n)
    def profit(t: guha.Sums, price: float):
        return t.total > price * t.n

    result = mine(claims, antecedent="region", quantifiers={profit: 2.5})
    by_region = claims.group_by("region").agg((pl.col("cost") - 2.5).sum()).filter(pl.col("cost") > 0)
    assert {rule.antecedent: rule.profit for rule in result} == pytest.approx(
        {f"region({k})": v for k, v in by_region.rows()}
    )
    result.write(tmp_path / "result.json")
    assert guha.load(tmp_path / "result.json") == result


def test_unproductive_groups_have_a_simpler_one_as_high(claims):
    keys = {"antecedent": {"length": 2, "literals": ["region", "sports"]}, "quantifiers": {"mean_lift": 1}}
    means = {rule.antecedent: rule.mean for rule in mine(claims, **keys | {"quantifiers": {"base": 1}})}
    expected = {
        rule.antecedent
        for rule in mine(claims, **keys)
        if all(means[part] < rule.mean for part in rule.antecedent.split(" & ") if part != rule.antecedent)
    }
    assert {rule.antecedent for rule in mine(claims, **keys, select={"drop": "unproductive"})} == expected
    assert 0 < len(expected) < len(mine(claims, **keys))


@pytest.mark.parametrize(
    ("values", "message"), [(list("abab"), "does not hold numbers"), ([1, 2, 3, np.inf], "infinite")]
)
def test_a_target_without_a_mean_is_refused(values, message):
    with pytest.raises(guha.GuhaError, match=message):
        mine(pl.DataFrame({"x": [0, 0, 1, 1], "cost": values}, strict=False), antecedent="x")
