"""An empty result names the quantifier that removed the candidates, and the nearest miss."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import guha
from guha.api import check_task
from guha.guidance.nothing import explain_nothing
from guha.task.schema import parse_task

# x(p) → y(u) has the table (6, 2, 4, 8): a lift of 1.5. x(q) → y(v) has (8, 4, 2, 6): a lift of 4/3.
TABLE = pl.DataFrame({"x": list("p" * 8 + "q" * 12), "y": list("uuuuuuvv" + "uuuuvvvvvvvv")})


def why(quantifiers, table=TABLE, **task):
    keys = task if "procedure" in task else {"antecedent": "x", "succedent": "y", **task}
    result = guha.mine(table, quantifiers=quantifiers, **keys)
    assert not len(result)
    return list(result.findings.why_nothing)


def test_each_quantifier_that_stands_alone_in_the_way():
    assert why({"base": 7, "above_average": 0.4}) == [
        "base(count=7) rejects 1 rule that the other quantifiers accept.",
        "The nearest miss has a = 6: x(p) → y(u)",
        "above_average(p=0.4) rejects 1 rule that the other quantifiers accept.",
        "The nearest miss has lift = 1.333: x(q) → y(v)",
    ]


def test_a_miss_from_below():
    assert why({"below_average": 0.9}) == [
        "below_average(p=0.9) rejects 4 rules.",
        "The nearest miss has lift = 0.5000: x(p) → y(v)",
    ]


def test_quantifiers_that_each_reject_everything():
    assert why({"base": 100, "founded_implication": 0.9}) == [
        "base(count=100) by itself rejects every rule.",
        "The nearest miss has a = 8: x(q) → y(v)",
        "founded_implication(p=0.9) by itself rejects every rule.",
        "The nearest miss has confidence = 0.7500: x(p) → y(u)",
    ]


def test_quantifiers_that_only_clash():
    (sentence,) = why({"base": 8, "ceiling": 2, "above_average": 0.4})
    assert sentence.startswith("Removing any one quantifier would still leave no rule")


def test_a_plugin_without_a_measure():
    @guha.quantifier
    def never(t: guha.FourFold):
        return t.a < 0

    assert why({never: None, "base": 5}) == ["never() rejects 2 rules that the other quantifiers accept."]


def test_a_secured_miss_is_measured_at_its_worst():
    table = pl.concat([TABLE, pl.DataFrame({"x": ["p", "p"], "y": [None, None]}, TABLE.schema)])
    *_, miss = why({"founded_implication": 0.7}, table, missing="secured")
    assert miss == "The nearest miss has secured_confidence = 0.6667: x(q) → y(v)"


def test_rules_that_were_all_dropped():
    (sentence,) = why({"base": 1}, TABLE.with_columns(y=pl.lit("u")), select={"drop": ["unproductive"]})
    assert "select.drop" in sentence


def test_a_histogram():
    _, miss = why({"max_share": 0.9}, procedure="cf", target="y", condition="x")
    assert "0.7500" in miss
    assert "x(p)" in miss


def test_two_tables():
    table = pl.concat(
        [TABLE.with_columns(z=pl.lit("s")), TABLE.reverse().with_columns(x=TABLE["x"], z=pl.lit("t"))]
    )
    task = {"procedure": "sd4ft", "antecedent": "x", "succedent": "y", "first_set": "z", "second_set": "z"}
    rejection, miss = why({"difference": {"founded_implication": 0.9}}, table, **task)
    assert rejection == "difference: confidence ≥ 0.9 rejects 8 rules."
    assert "confidence_difference = 0.7500" in miss


@pytest.mark.parametrize("seed", range(4))
def test_counts_and_misses_equal_a_search_without_the_quantifier(seed):
    table = pl.DataFrame(
        dict(zip("abcdy", np.random.default_rng(seed).integers(3, size=(5, 80)), strict=True))
    )
    sides = {"antecedent": "*", "succedent": "y"}
    frequent = guha.mine(table, quantifiers={"base": 9}, **sides).to_polars()
    strong = guha.mine(table, quantifiers={"founded_implication": 0.95}, **sides).to_polars()
    lines = why({"base": 9, "founded_implication": 0.95}, table, **sides)
    assert f"rejects {len(strong)} rules" in lines[0]
    assert f"a = {strong['a'].max()}:" in lines[1]
    assert f"rejects {len(frequent)} rules" in lines[2]
    assert f"confidence = {frequent['confidence'].max():.4f}:" in lines[3]


def test_an_endless_inquiry_is_cut_short_and_says_so():
    table = pl.DataFrame({f"c{number}": [1, 1] for number in range(41)})
    task = parse_task(
        {"antecedent": {"literals": "*", "length": 40}, "succedent": "c0", "quantifiers": {"base": 3}}
    )
    why({"base": 100})  # compiles the search
    sentences = explain_nothing(check_task(task, table, Path()).procedure, 2, seconds=0.4)
    assert "short search" in sentences[-1]
