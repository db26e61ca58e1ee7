"""The short list with which the terminal and the report begin."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import guha

PLANTED = {
    "two literals": (3, {"x00": 0, "x01": 0}),  # categories of each attribute, and the antecedent
    "three literals": (2, {"x00": 0, "x01": 0, "x02": 0}),
    "one literal": (10, {"x00": 0}),
}


def planted_table(seed, shape, sign=1):
    """5,000 rows and 20 attributes. A tenth of the rows has twice the usual share of y, or a fifth of it."""
    rng, (categories, antecedent) = np.random.default_rng(seed), PLANTED[shape]
    columns = {
        f"x{number:02}": rng.integers(categories if number < 3 else 3, size=5000) for number in range(20)
    }
    inside = np.all([columns[name] == value for name, value in antecedent.items()], axis=0)
    usual, within = 0.2, 0.4 if sign > 0 else 0.04
    outside = (usual - within * inside.mean()) / (1 - inside.mean())
    columns["y"] = (rng.random(5000) < np.where(inside, within, outside)).astype(int)
    return pl.DataFrame(columns), " & ".join(f"{name}({value})" for name, value in antecedent.items())


def shown(result, count=10):
    findings = result.findings
    return findings.rules.take(findings.lead(count).rules).to_polars()


def mine_y(frame, **keys):
    keys = {"antecedent": "x*", "quantifiers": {"base": 10, "above_average": 0.2}} | keys
    return guha.mine(frame, succedent={"literals": {"y": {"category": 1}}}, **keys)


@pytest.mark.parametrize("shape", PLANTED)
def test_a_planted_rule_is_among_the_first_three(shape):
    tables = (planted_table(seed, shape) for seed in range(10))
    assert sum(rule in shown(mine_y(frame), 3)["antecedent"] for frame, rule in tables) >= 9


def test_a_planted_lack_leads():
    frame, rule = planted_table(0, "two literals", sign=-1)
    assert shown(mine_y(frame, quantifiers={"below_average": 0.3}))["antecedent"][0] == rule


@pytest.mark.parametrize("shape", PLANTED)
def test_the_list_has_no_variant_of_the_planted_rule(shape):
    frame, rule = planted_table(1, shape)
    result = mine_y(frame)
    assert shown(result)["antecedent"].to_list() == [rule]
    longer = shown(result, 40)["antecedent"]
    assert (longer[0], longer.n_unique()) == (rule, 40)


def test_variants_of_a_strong_finding_do_not_hide_a_weaker_one():
    frame, rule = planted_table(2, "two literals")
    copies = {f"x9{number}": (pl.col("y") == 1) & (pl.col("x19") == 0) for number in range(6)}
    result = mine_y(frame.with_columns(**copies))
    first, second = shown(result, 2)["antecedent"]
    assert result.findings.lead().twins[0] == ("x91(true)", "x92(true)")
    assert (first, second) == ("x90(true)", rule)


def test_one_pair_of_attributes_does_not_fill_the_list():
    rng = np.random.default_rng(0)
    code, noisy = rng.integers(12, size=3000), rng.integers(2, size=3000)
    frame = pl.DataFrame(
        {"code": code, "twin": code, "cause": noisy, "effect": noisy ^ (rng.random(3000) < 0.1)}
    )
    result = guha.mine(frame, antecedent="*", succedent="*", quantifiers={"founded_implication": 0.8})
    assert shown(result, 4)["succedent"].str.contains("cause|effect").sum() == 1


def two_segments():
    """A large group with a lift of about 2, and a small one with a lift of about 4."""
    rng = np.random.default_rng(3)
    large, small = rng.random(5000) < 0.2, rng.random(5000) < 0.01
    y = rng.random(5000) < np.where(small, 0.9, np.where(large, 0.45, 0.15))
    return pl.DataFrame({"x0": large, "x1": small, "x2": rng.random(5000) < 0.5, "y": y}).cast(pl.Int8)


@guha.quantifier(measure=guha.Measure("purity", lambda t: t.confidence), direction=guha.Direction.MORE)
def pure(t):
    return t.confidence > 0.25


@pytest.mark.parametrize(
    ("keys", "first"),
    [
        ({}, "x0(1)"),
        ({"select": {"by": "lift"}}, "x1(1)"),
        ({"quantifiers": {pure: None}}, "x1(1)"),
        ({"quantifiers": {pure: None}, "select": {"findings": 5}}, "x1(1)"),
    ],
)
def test_the_list_follows_a_measure_that_the_task_names(keys, first):
    listed = shown(mine_y(two_segments(), **keys), 2)["antecedent"]
    assert (listed[0], set(listed)) == (first, {"x0(1)", "x1(1)"})


def test_a_short_top_is_shown_whole_and_in_order():
    result = mine_y(planted_table(3, "two literals")[0], select={"top": 6})
    assert shown(result).equals(result.to_polars())


def test_confirmed_rules_lead():
    findings = mine_y(planted_table(4, "two literals")[0]).findings
    weakest = np.argsort(findings.rules.values["lift"])[:3]
    confirmed = np.isin(np.arange(len(findings.rules)), weakest)
    lead = replace(findings, rules=findings.rules.with_values({"confirmed": confirmed})).lead(10)
    assert confirmed[lead.rules].tolist() == [True] * 3 + [False] * 7


def test_the_list_is_the_same_for_any_number_of_threads():
    frame, _ = planted_table(5, "three literals")
    assert shown(mine_y(frame, threads=1)).equals(shown(mine_y(frame, threads=3)))


def test_there_is_a_list_even_if_no_rule_is_productive():
    frame = pl.DataFrame({f"x{number}": [1, 1] for number in range(8)} | {"y": [1, 1]})
    assert len(shown(mine_y(frame, quantifiers={"base": 1}))) == 10


def test_a_literal_that_excludes_one_row_makes_a_variant():
    rows = np.arange(200)
    frame = pl.DataFrame({"x0": rows < 55, "x1": rows != 54, "y": (rows < 53) | (rows > 170)}).cast(pl.Int8)
    flags = {"literals": {"x*": {"category": 1}}, "length": 2}
    assert shown(mine_y(frame, antecedent=flags), 1)["antecedent"].to_list() == ["x0(1)"]
