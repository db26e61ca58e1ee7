"""The default for unknown values: a rule counts the rows that have a value for each of its attributes."""

from collections import Counter
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy.stats.contingency import odds_ratio

import guha
from guha.engine import gap_sets
from tests import plain_miner
from tests.confirm.oracles import parts_of

ANAEMIA = {"literals": {"anaemia": {"category": "yes"}}}
BOTH = {"length": [2, 2], "literals": {"smoker": {"category": "yes"}, "pregnancies": {"category": "some"}}}


@pytest.fixture(scope="module")
def clinic():
    """Only women are asked about pregnancies. Anaemia is 30% in women and 5% in men, whatever else holds."""
    cells = [
        {"sex": sex, "smoker": smoker, "pregnancies": asked if sex == "F" else None, "anaemia": anaemia}
        for sex, smoker, asked, anaemia in product("FM", ["yes", "no"], ["some", "none"], ["yes", "no"])
        for _ in range({"F": (30, 70), "M": (5, 95)}[sex][anaemia == "no"])
    ]
    return pl.DataFrame(cells)


def test_a_question_that_some_skip_invents_no_association(clinic):
    task = {"antecedent": BOTH, "succedent": ANAEMIA, "quantifiers": {}}
    [rule] = guha.mine(clinic, **task)
    assert (rule.a, rule.b, rule.c, rule.d, rule.lift) == (30, 70, 90, 210, 1)
    assert rule.sentence.endswith("against 30.0% of the 400 rows with a value for pregnancies.")
    [by_kleene] = guha.mine(clinic, **task, missing="delete")
    assert by_kleene.lift == pytest.approx(0.3 / (130 / 600))


def test_held_out_figures_are_those_of_the_complete_cases(clinic):
    [rule] = guha.mine(clinic, antecedent=BOTH, succedent=ANAEMIA, quantifiers={}, confirm="holdout")
    women = parts_of(clinic)[1].drop_nulls()
    matching, ill = (women["smoker"] == "yes") & (women["pregnancies"] == "some"), women["anaemia"] == "yes"
    table = [[(left & right).sum() for right in (ill, ~ill)] for left in (matching, ~matching)]
    assert [rule[f"holdout_{cell}"] for cell in "abcd"] == [*table[0], *table[1]]
    assert rule.holdout_odds_ratio == pytest.approx(odds_ratio(table, kind="sample").statistic)


def test_a_rival_is_counted_on_the_rows_of_the_rule_that_it_challenges(clinic):
    """Among all smokers anaemia is 17.5%, which a rule about women would beat for no reason."""
    task = {"antecedent": BOTH, "succedent": ANAEMIA, "quantifiers": {}, "select": {"drop": "unproductive"}}
    assert len(guha.mine(clinic, **task)) == 0


def test_a_histogram_is_compared_with_the_rows_that_could_match(clinic, tmp_path):
    result = guha.mine(
        clinic, procedure="cf", target="anaemia", condition=BOTH, quantifiers={"distance": {"at_most": 1}}
    )
    result.write(tmp_path / "result.json")
    for [rule] in (result, guha.load(tmp_path / "result.json")):
        assert (rule.histogram, rule.rest, rule.distance) == ([70, 30], [210, 90], 0)
        assert "of all 400 rows." in rule.sentence
        assert rule.sentence.endswith("Only rows with a value for pregnancies are counted.")


def test_two_sets_both_keep_to_the_rows_that_the_other_needs(clinic):
    sets = {"first_set": {"literals": {"smoker": {"category": "yes"}}}, "second_set": "pregnancies"}
    rules = guha.mine(clinic, procedure="sdcf", target="anaemia", **sets, quantifiers={}).to_polars()
    assert rules["histogram1"].to_list() == rules["histogram2"].to_list() == [[140, 60]] * 2


def test_a_feature_is_null_wherever_one_of_its_attributes_is(clinic):
    result = guha.mine(clinic, antecedent=BOTH, succedent=ANAEMIA, quantifiers={})
    assert result.features(clinic).to_series().is_null().equals(clinic["sex"] == "M")


@pytest.mark.parametrize("room", [1, 3, 1000])
def test_margins_are_right_however_few_gap_sets_are_remembered(room, monkeypatch):
    monkeypatch.setattr(gap_sets, "_MOST_SETS", room)
    random = np.random.default_rng(room)
    cells = np.where(random.random((150, 6)) < 0.2, None, random.integers(2, size=(150, 6)))
    rows = [dict(zip("uvwxyz", row, strict=True)) for row in cells.tolist()]
    task = {"antecedent": list("uvwx"), "succedent": "y", "condition": "z", "quantifiers": {"base": 1}}
    found = guha.mine(pl.DataFrame(rows), **task).to_polars()
    counted = found.select("antecedent", "succedent", "condition", *"abcd").rows()
    assert Counter(counted) == Counter(plain_miner.mine(rows, task))
