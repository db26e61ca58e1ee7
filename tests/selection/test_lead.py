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


def test_the_list_is_productive_and_has_no_rule_twice():
    frame, _ = planted_table(1, "two literals")
    listed = shown(mine_y(frame), 40)["antecedent"]
    productive = mine_y(frame, select={"drop": "unproductive"}).to_polars()["antecedent"]
    assert listed.n_unique() == 40
    assert set(listed) <= set(productive)


def test_variants_of_a_strong_finding_do_not_hide_a_weaker_one():
    frame, rule = planted_table(2, "two literals")
    copies = {f"x9{number}": (pl.col("y") == 1) & (pl.col("x19") == 0) for number in range(6)}
    first, second = shown(mine_y(frame.with_columns(**copies)), 2)["antecedent"]
    assert (first, second) == ("x90(true)", rule)


def test_one_pair_of_attributes_does_not_fill_the_list():
    rng = np.random.default_rng(0)
    code, noisy = rng.integers(12, size=3000), rng.integers(2, size=3000)
    frame = pl.DataFrame(
        {"code": code, "twin": code, "cause": noisy, "effect": noisy ^ (rng.random(3000) < 0.1)}
    )
    result = guha.mine(frame, antecedent="*", succedent="*", quantifiers={"founded_implication": 0.8})
    assert shown(result, 4)["succedent"].str.contains("cause|effect").to_list() == [False, False, True, True]


def test_by_orders_the_list():
    frame, _ = planted_table(3, "two literals")
    result = mine_y(frame, select={"by": "lift"})
    assert shown(result)["lift"][0] == result.to_polars()["lift"].max()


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
