from functools import reduce

import numpy as np
import polars as pl
import pytest
from scipy.stats import hypergeom
from statsmodels.stats.contingency_tables import StratifiedTable, Table2x2
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import guha
from guha.confirm.holdout import holm
from guha.rules.stratified import stratified_log_p
from tests import plain_miner
from tests.confirm.oracles import CONFIGS, cells, fisher, parts_of
from tests.random_tasks import HEIGHTS, random_case

RULE = ["antecedent", "succedent", "condition"]


@pytest.mark.parametrize("seed", [seed for seed in range(40) if HEIGHTS[seed % len(HEIGHTS)] > 1])
def test_both_parts_add_up_to_the_plain_miners_counts(seed):
    case = random_case(seed)
    task = case.task | {"quantifiers": {"base": 1}}
    whole = {rule[:3]: rule[3:] for rule in plain_miner.mine(case.rows, task)}
    rules = guha.mine(case.frame, **task, confirm={"seed": seed}).to_polars()
    sums = rules.select(*RULE, *(pl.col(cell) + pl.col(f"holdout_{cell}") for cell in "abcd")).rows()
    assert [rule[3:] for rule in sums] == [whole[rule[:3]] for rule in sums]


def test_bins_search_and_selection_see_the_search_part_only(survey, task):
    task["select"] = {"drop": ["unproductive"], "top": 15}
    searched, _ = parts_of(survey, seed=3, share=0.3)
    result = guha.mine(survey, **task, confirm={"seed": 3, "share": 0.3})
    alone = guha.mine(searched, **task).to_polars()
    assert result.to_polars().select(alone.columns).equals(alone)
    assert "180 of 600 rows were held out at random (seed 3)" in " ".join(result.remarks)


@pytest.mark.parametrize("quantifier", ["above_average", "below_average", "outside_average"])
def test_p_is_holms_correction_of_fishers_test_on_the_search_rows_side(survey, task, quantifier):
    task["quantifiers"] = {"base": 10, quantifier: 0.1}
    rules = guha.mine(survey, **task, confirm={"favour": 0, "alpha": 0.1}).to_polars()
    held_out = cells(rules, "holdout_")
    p = np.where(rules["lift"] > 1, fisher(*held_out), fisher(*held_out, sign=-1))
    confirmed, adjusted, *_ = multipletests(p, 0.1, "holm")
    assert rules["p_adjusted"].to_numpy() == pytest.approx(adjusted, rel=1e-8)
    assert rules["confirmed"].to_list() == confirmed.tolist()
    assert 0 < confirmed.sum() < len(rules)


def test_weighted_holm_by_its_steps():
    # p / weight is 0.005, 0.004, 0.3, and the weights still in play are 3, 4 and 1.
    adjusted = holm(np.log([0.01, 0.004, 0.3]), np.array([2.0, 1.0, 1.0]))
    assert adjusted == pytest.approx([0.016, 0.016, 0.3])


def test_the_rules_that_lead_on_the_search_rows_get_half_of_alpha(survey, task):
    task["quantifiers"] = {"base": 3, "above_average": 0}
    leading = guha.mine(parts_of(survey)[0], **task).best(10).to_polars()
    rules = guha.mine(survey, **task, confirm="holdout").to_polars()
    rules = rules.with_columns(p=fisher(*cells(rules, "holdout_")))
    first = rules.join(leading, on=RULE, how="semi").sort("p").row(0, named=True)
    assert len(rules) > 100
    assert first["p_adjusted"] == pytest.approx(first["p"] * 2 * len(leading))


def test_effects_and_intervals_come_from_the_held_out_rows(survey, task):
    task["antecedent"] = "coached"
    rule = guha.mine(survey, **task, confirm={"alpha": 0.1, "adjust_for": "town"})[0]
    held_out = parts_of(survey)[1]
    left, right = (np.array(rule.rows(held_out, role).tolist(), bool) for role in RULE[:2])

    def table(rows):
        return [[(rows & (left == x) & (right == y)).sum() for y in (True, False)] for x in (True, False)]

    crude = Table2x2(table(np.True_))
    strata = StratifiedTable(
        [table(held_out["town"].to_numpy() == town) for town in ("north", "south", "west")]
    )
    expected = {
        "confidence": (right[left].mean(), *proportion_confint(right[left].sum(), left.sum(), 0.1, "wilson")),
        "odds_ratio": (crude.oddsratio, *crude.oddsratio_confint(0.1)),
        "adjusted_odds_ratio": (strata.oddsratio_pooled, *strata.oddsratio_pooled_confint(0.1)),
    }
    for name, values in expected.items():
        assert [rule[f"holdout_{name}{end}"] for end in ("", "_low", "_high")] == pytest.approx(values)


@pytest.mark.parametrize(("strata", "most"), [(1, 30), (3, 4), (40, 2), (4, 400), (2, 1000)])
def test_the_stratified_p_is_the_tail_of_a_convolution(strata, most):
    random = np.random.default_rng(most)
    tables = random.integers(0, most + 1, (4, strata, 12))
    tables[1:3] = tables[[0, 3]] * random.uniform(1 - most**-0.4, 1, (2, strata, 12))
    tables[2:] = tables[[3, 2]] if most < 10 else tables[[1, 0]]
    found = np.exp(stratified_log_p(guha.FourFold(*tables)))
    for p, (a, b, c, d) in zip(found, tables.transpose(2, 0, 1), strict=True):
        margins = [(n, r, k) for n, r, k in zip(a + b + c + d, a + b, a + c, strict=True) if n]
        chances = reduce(np.convolve, [hypergeom.pmf(np.arange(r + 1), n, r, k) for n, r, k in margins])
        above_mean = a.sum() > chances @ np.arange(len(chances)) + 1e-9
        assert p == pytest.approx(chances[a.sum() :].sum() if above_mean else 1, rel=1e-7, abs=2e-13)


def test_a_huge_stratum_gets_nearly_fishers_p():
    table = [1_002_000, 1_000_000, 1_000_000, 1_002_500]
    log_p = stratified_log_p(guha.FourFold(*np.reshape(table, (4, 1, 1))))
    assert np.exp(log_p[0]) == pytest.approx(fisher(*table), rel=1e-3)


def test_cases_with_an_unknown_confounder_are_in_no_stratum():
    # Only among those whose kind is unknown do x and y go together.
    rows = [(None, x, x) for x in (0, 1)] + [("k", x, y) for x in (0, 1) for y in (0, 1)]
    frame = pl.DataFrame(rows * 200, ["kind", "x", "y"], orient="row", infer_schema_length=None)
    task = {"antecedent": "x", "succedent": "y", "quantifiers": {"above_average": 0.1}}
    assert guha.mine(frame, **task, confirm={}).to_polars()["confirmed"].to_list() == [True, True]
    adjusted = guha.mine(frame, **task, confirm={"adjust_for": "kind"})
    assert adjusted.to_polars()["confirmed"].to_list() == [False, False]
    assert "whose group is unknown" in adjusted.remarks[-1]


@pytest.mark.parametrize("scale", [1, 10**8])
def test_the_cases_of_a_weighted_row_go_to_both_parts(scale):
    frame = pl.DataFrame({"x": [1, 1, 0, 0], "y": [1, 0, 1, 0], "n": np.array([300, 100, 100, 300]) * scale})
    task = {"antecedent": "x", "succedent": "y", "quantifiers": {"above_average": 0.2}}
    rules = guha.mine(frame, **task, data={"weight": "n"}, confirm={}).to_polars()
    assert (rules["a"] + rules["holdout_a"]).to_list() == [300 * scale] * 2
    assert rules["holdout_a"].to_numpy() == pytest.approx(150 * scale, rel=0.2)
    assert rules["confirmed"].all()


def test_a_value_that_only_the_held_out_part_has_keeps_its_place():
    frame = pl.DataFrame({"row": range(200), "x": [1, 3, 4, 5] * 50, "y": [1, 1, 0, 0] * 50})
    row = parts_of(frame)[1].filter(y=1)["row"][0]
    frame[row, "x"] = 2
    task = {"succedent": "y", "quantifiers": {"founded_implication": 1}, "confirm": {}}
    for setting in ({"sequence": 3}, {"category": [1, 2, 3]}):
        rules = guha.mine(frame, antecedent={"literals": {"x": setting}}, **task).to_polars()
        assert rules.filter(antecedent="x(1..3)").select(pl.col("a") + pl.col("holdout_a")).item() == 100


def test_a_bad_cell_is_named_by_its_row_in_the_whole_table():
    frame = pl.DataFrame({"x": [*map(str, range(99)), "9+"], "y": [0, 1] * 50})
    for seed in range(4):
        with pytest.raises(guha.DataError, match="row 100"):
            guha.mine(
                frame,
                attributes={"x": {"equifrequent": 3}},
                antecedent="x",
                succedent="y",
                quantifiers={"base": 1},
                confirm={"seed": seed},
            )


def test_another_procedure_is_counted_on_both_parts():
    rules = guha.mine(
        CONFIGS / "election.csv",
        procedure="cf",
        target="vote",
        condition="party",
        quantifiers={"base": 5},
        confirm="holdout",
    ).to_polars()
    rule = rules.filter(condition="party(strong Democrat)").row(0, named=True)
    votes = pl.read_csv(CONFIGS / "election.csv").filter(party="strong Democrat")["vote"]
    assert np.add(rule["histogram"], rule["holdout_histogram"]).tolist() == [
        (votes == name).sum() for name in ("Clinton", "Dole")
    ]
    assert rule["confirmed"]


def test_rules_that_are_listed_as_dropped_take_no_alpha(survey, task):
    plain, explained = (
        guha.mine(
            survey, **task, select={"drop": ["unproductive"], "explain": explain}, confirm={}
        ).to_polars()
        for explain in (False, True)
    )
    tested = explained.drop_nulls("p_adjusted")
    assert len(tested) < len(explained)
    assert tested["p_adjusted"].equals(plain["p_adjusted"])


def test_baskets_without_an_item_are_a_stratum_of_their_own():
    # Wine and cheese go together only because both go with bread.
    random = np.random.default_rng(0)
    bread = random.random(2000) < 0.5
    bought = {"bag": bread | True, "bread": bread}
    bought |= {item: random.random(2000) < np.where(bread, 0.8, 0.2) for item in ("wine", "cheese")}
    lines = pl.concat(
        pl.DataFrame({"id": np.flatnonzero(rows), "item": item}) for item, rows in bought.items()
    )
    task = {"antecedent": "wine", "succedent": "cheese", "quantifiers": {"above_average": 0.1}}
    task["data"] = {"basket": "id", "item": "item"}
    assert [guha.mine(lines, **task, confirm={"adjust_for": by})[0].confirmed for by in ([], "bread")] == [
        True,
        False,
    ]


@pytest.mark.parametrize(("effect", "confirmed"), [(0, False), (0.2, True)])
def test_a_numeric_confounder_is_adjusted_for_more_finely_than_it_is_mined(effect, confirmed):
    z, first, second = np.random.default_rng(0).normal(size=(3, 100_000))
    x = z + 0.7 * first > 0
    frame = pl.DataFrame({"z": z, "x": x, "y": z + 0.7 * second + effect * x > 0})
    task = {"antecedent": "x", "succedent": "y", "quantifiers": {"above_average": 0.1}}
    task["confirm"] = {"adjust_for": "z"}
    assert guha.mine(frame, **task)[0].confirmed == confirmed
    coarse = guha.mine(frame, **task, attributes={"z": {"equifrequent": 5}})
    assert coarse[0].confirmed
    assert "inside one bin" in coarse.remarks[-1]
