"""Estimates, intervals and tests under a design, against R's survey package 4.5 and a plain score test."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import guha
from guha.api import check_task
from guha.engine.threads import Runner
from guha.rules.counting import no_time_limit
from guha.rules.linearised import Units
from guha.task.schema import parse_task

FULL = {"weight": "weight", "strata": "stratum", "cluster": "cluster"}
DESIGNS = {
    "full": FULL,
    "weight": {"weight": "weight"},
    "strata": {"weight": "weight", "strata": "stratum"},
    "cluster": {"cluster": "unit"},
    "lone": FULL | {"strata": "lone"},
    "domain": FULL,
}
GROUP = "age(40-59) & sex(male)"
# By svyciprop(method = "beta"), and by svyglm with the design's degrees of freedom.
SHARES = {
    "full": [0.16666883, 0.131213594, 0.207224953, 1.75777763, 1.34521901, 2.29686181],
    "weight": [0.16666883, 0.138299955, 0.198223747, 1.75777763, 1.39052574, 2.22202444],
    "strata": [0.16666883, 0.13829676, 0.198227694, 1.75777763, 1.39068446, 2.22177084],
    "cluster": [0.182489451, 0.153484232, 0.214419878, 2.2846107, 1.82840888, 2.85463831],
    "lone": [0.16666883, 0.131005821, 0.207496496, 1.75777763, 1.34044945, 2.30503447],
    "domain": [0.113604962, 0.0134854453, 0.357950454, 1.18215415, 0.306101463, 4.56544189],
}
# By svymean, svyvar and svyglm.
MEANS = {
    "full": [86.5757245, 2.15332089, 33.4364367, 27.6968854, 31.9207411],
    "weight": [86.5757245, 1.18639901, 33.4364367, 27.3079533, 32.3096731],
    "strata": [86.5757245, 1.17778974, 33.4364367, 27.3103486, 32.3072779],
    "cluster": [61.2598788, 2.94965121, 32.3354226, 18.6573478, 24.7357993],
    "lone": [86.5757245, 2.14668307, 33.4364367, 27.4969609, 32.1206656],
    "domain": [91.7137587, 5.08117329, 28.1050247, 15.5708876, 39.9674086],
}


@pytest.fixture(scope="module")
def people():
    table = pd.read_csv(Path(__file__).parents[2] / "configs" / "cholesterol.csv.gz")
    table["x"] = table.weight / 1000 + 20 * (table.sex == "male")
    table["unit"] = 10 * table.stratum + table.cluster
    table["lone"] = table.stratum.mask(table.stratum == 75, table.unit)
    return table


def evaluated(people, name, outcome):
    data = {"where": "race(other)"} if name == "domain" else None
    return guha.evaluate(people, f"{GROUP} -> {outcome}", design=DESIGNS[name], data=data).to_pandas().iloc[0]


def with_limits(*names):
    return [name + end for name in names for end in ("", "_low", "_high")]


@pytest.mark.parametrize("name", DESIGNS)
def test_shares_and_odds_ratios(people, name):
    rule = evaluated(people, name, "high_cholesterol(yes)")
    assert list(rule[with_limits("confidence", "odds_ratio")]) == pytest.approx(SHARES[name], rel=1e-7)


@pytest.mark.parametrize("name", DESIGNS)
def test_means_and_differences(people, name):
    columns = ["mean", "mean_std_error", "deviation", "difference_low", "difference_high"]
    assert list(evaluated(people, name, "x")[columns]) == pytest.approx(MEANS[name], rel=1e-7)


def on_all_rows(table, task, layers=None):
    """The rules of a search, and their tests on the same rows."""
    procedure = check_task(parse_task(task), table, Path()).procedure
    rules, matrix = procedure.search(Runner(1)), procedure.matrix
    units = Units(matrix, None if layers is None else matrix.laid_out(pd.factorize(layers)[0], -1))
    return (
        rules.to_polars().to_pandas().assign(**procedure.test_under_design(units, rules, 0.05, no_time_limit))
    )


ANTECEDENT = {"literals": ["age(40-59)", "sex(male)"], "length": [2, 2]}


def test_adjusted_effects(people):
    task = {"antecedent": ANTECEDENT, "quantifiers": {}, "design": FULL}
    shares = on_all_rows(people, task | {"succedent": "high_cholesterol(yes)"}, people.race).iloc[0]
    means = on_all_rows(people, task | {"procedure": "means", "target": "x"}, people.race).iloc[0]
    # By svycontrast on the formula of Mantel and Haenszel, and by svyglm.
    assert list(shares[with_limits("adjusted_odds_ratio")]) == pytest.approx(
        [1.72646348, 1.32399971, 2.25126646]
    )
    assert list(means[with_limits("adjusted_difference")]) == pytest.approx(
        [27.9054454, 25.8503784, 29.9605124]
    )


def plain_p(table, design, scores, null_variances, layers=0, between=0):
    """One-sided, from each row's score before weighting. A row that the rule leaves out has none.

    `between` is the part of a score that comes from the means of its cluster in its layer.
    """
    weights = table[design["weight"]] if "weight" in design else 1
    weights = pd.Series(weights, table.index)[scores.index]
    by_layer = weights.groupby(pd.Series(layers, scores.index))
    gain = 1 / (1 - by_layer.transform(lambda each: (each**2).sum() / each.sum() ** 2))
    corrected = scores * gain**0.5
    if np.ndim(between):
        units = [layers, *(table[name] for key, name in design.items() if key != "weight")]
        shares = weights.groupby(units).transform("sum") / by_layer.transform("sum")
        corrected += between * ((1 - shares) ** -0.5 - gain**0.5).clip(0)
    rows = pd.DataFrame({"score": (weights * corrected).reindex(table.index)})
    rows["stratum"] = table[design["strata"]] if "strata" in design else 0
    rows["cluster"] = table[design["cluster"]] if "cluster" in design else table.index
    totals = rows.groupby(["stratum", "cluster"]).score.sum()
    variance = sum(
        len(each) * each.var() if len(each) > 1 else each.sum() ** 2 for _, each in totals.groupby("stratum")
    )
    floor = (gain * weights**2 * null_variances).sum()
    freedom = len(rows.dropna().groupby(["stratum", "cluster"])) - rows.dropna().stratum.nunique()
    return stats.t.sf(abs((weights * scores).sum()) / max(variance, floor) ** 0.5, freedom)


def plain_group_p(table, design, inside, outcome, layers=0):
    """`inside` and `outcome` are NaN in the rows that are left out."""
    rows = pd.DataFrame({"g": inside, "y": outcome, "layer": layers}).dropna()
    weights = table[design["weight"]][rows.index] if "weight" in design else pd.Series(1, rows.index)

    def mean(values, *by):
        keys = [rows.layer, *(table[design[key]] for key in by if key in design)]
        return (values * weights).groupby(keys).transform("sum") / weights.groupby(keys).transform("sum")

    contrast, residual, between = rows.g - mean(rows.g), rows.y - mean(rows.y), 0
    if "cluster" in design and rows.layer.nunique() > 1:
        between = mean(contrast, "strata", "cluster") * mean(residual, "strata", "cluster")
    return plain_p(table, design, contrast * residual, contrast**2 * mean(residual**2), rows.layer, between)


def flag(column, *values):
    return column.isin(values).astype(float).where(column.notna())


@pytest.mark.parametrize("adjusted", [False, True])
@pytest.mark.parametrize("name", list(DESIGNS)[:5])
def test_the_score_test_of_shares_and_means(people, name, adjusted):
    task = {"antecedent": {"literals": ["age", "race"], "length": [2, 2]}, "design": DESIGNS[name]}
    layers = people.sex if adjusted else None
    for keys, outcome in (
        (
            {"succedent": "high_cholesterol(yes)", "quantifiers": {"lift": 1.1}},
            flag(people.high_cholesterol, "yes"),
        ),
        ({"procedure": "means", "target": "x", "quantifiers": {"mean_lift": 1}}, people.x),
    ):
        rules = on_all_rows(people, task | keys, layers)
        assert len(rules) > 3
        for rule in rules.itertuples():
            inside = ("age(" + people.age + ") & race(" + people.race + ")").eq(
                rule.antecedent.replace('"', "")
            ) * 1.0
            expected = plain_group_p(people, DESIGNS[name], inside, outcome, layers if adjusted else 0)
            assert np.exp(rule.log_p) == pytest.approx(max(expected, np.finfo(float).tiny), rel=1e-6)


SETS = {"first_set": "sex(male)", "second_set": "sex(female)"}
PAIR = {"quantifiers": {"first": {"base": 1}}}
ILL = "high_cholesterol(yes)"
CONTRASTS = {
    "cf": {
        "target": "high_cholesterol",
        "condition": {"literals": "sex(male)", "length": [1, 1]},
        "quantifiers": {},
    },
    "kl": {"rows": "sex", "columns": "high_cholesterol", "quantifiers": {}},
    "sdcf": {"target": "high_cholesterol", **SETS, **PAIR},
    "sd4ft": {"antecedent": "age(60+)", "succedent": ILL, **SETS, **PAIR},
    "ac4ft": {
        "antecedent": {"literals": "age(60+)", "length": [1, 1]},
        "antecedent_change": {"literals": {"sex": {"from": "male", "to": "female"}}},
        "succedent": ILL,
        **PAIR,
    },
}


@pytest.mark.parametrize("name", ["full", "strata", "cluster"])
@pytest.mark.parametrize("procedure", CONTRASTS)
def test_the_other_procedures_test_their_contrast(people, procedure, name):
    [log_p] = on_all_rows(
        people, {"procedure": procedure, "design": DESIGNS[name], **CONTRASTS[procedure]}
    ).log_p
    inside = flag(people.sex, "male").where((people.age == "60+") | ("4ft" not in procedure))
    assert np.exp(log_p) == pytest.approx(
        plain_group_p(people, DESIGNS[name], inside, flag(people.high_cholesterol, "yes"))
    )


@pytest.mark.parametrize("name", ["full", "strata"])
def test_two_odds_ratios_are_compared_with_the_common_one(people, name):
    table = people.assign(old=people.age == "60+")
    task = {"procedure": "sdkl", "rows": "old", "columns": "high_cholesterol", **SETS, **PAIR}
    [log_p] = on_all_rows(table, task | {"design": DESIGNS[name]}).log_p
    rows = table.dropna()
    cells = [rows.sex == "male", rows.old, rows.high_cholesterol == "yes"]
    totals, signs = rows.weight.groupby(cells).transform("sum"), 1 - 2 * (sum(each * 1 for each in cells) % 2)
    firsts = ~pd.concat(cells, axis=1).duplicated()
    reach = totals.min() * 0.999
    shift = optimize.brentq(
        lambda shift: (signs * np.log(totals - signs * shift))[firsts].sum(), -reach, reach
    )
    expected, sides = totals - signs * shift, rows.weight.groupby(cells[:2]).transform("sum")
    spreads = (1 / expected + 1 / (sides - expected)) / sides
    assert np.exp(log_p) == pytest.approx(plain_p(table, DESIGNS[name], signs / expected, spreads))
