"""Splits, verdicts, follow-ups and refusals under a design."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import discriminant
import guha
from guha.data.cases import split
from guha.data.catalog import Catalog
from guha.data.design import with_design
from guha.data.loading import load_table
from guha.task.design import DesignSpec

DESIGN = {"weight": "w", "strata": "region", "cluster": "school"}
TASK = {
    "antecedent": {"literals": "x*", "length": 2},
    "succedent": "y(true)",
    "quantifiers": {"base": 5, "lift": 1.05},
}


def pupils(seed=0, sizes=(2,) * 30, effect=0.0, each=25):
    """Schools differ in the outcome, and x0 and x1 describe schools. Only x2 has an effect, if any has."""
    random = np.random.default_rng(seed)
    schools = pd.DataFrame([(region, school) for region, size in enumerate(sizes) for school in range(size)])
    schools.columns = ["region", "school"]
    schools[["x0", "x1"]], schools["shift"] = (
        random.integers(3, size=(len(schools), 2)),
        random.normal(size=len(schools)),
    )
    table = schools.loc[schools.index.repeat(each)].reset_index(drop=True)
    table["x2"], table["w"] = random.integers(2, size=len(table)), random.lognormal(size=len(table))
    table["score"] = table.pop("shift") + effect * table.x2 + random.normal(size=len(table))
    return table.assign(y=table.score > 0.5)


def parts(table, design=DESIGN, share=0.5, seed=1):
    catalog = Catalog(with_design(load_table(table), DesignSpec(**design)), {})
    return [table.iloc[part.rows] for part in split(catalog, share, seed)]


@pytest.mark.parametrize("share", [0.3, 0.5])
@pytest.mark.parametrize("sizes", [(2,) * 20, (3, 2, 9, 4, 5, 1, 2, 30), (40,)])
def test_a_split_keeps_clusters_whole_and_leaves_none_alone(sizes, share):
    table = pupils(sizes=sizes, each=3)
    for seed in range(5):
        searched, held_out = (
            part.groupby(["region", "school"]).size() for part in parts(table, DESIGN, share, seed)
        )
        assert {*searched, *held_out} == {3}
        assert len(searched) + len(held_out) == sum(sizes)
        assert len(held_out) == pytest.approx(share * sum(sizes), abs=4)
        for part in (searched, held_out):
            assert all(
                count > 1 or sizes[region] == 1 for region, count in part.groupby("region").size().items()
            )


@pytest.mark.parametrize("design", [DESIGN, {"weight": "w"}, {"strata": "region", "cluster": "school"}])
def test_a_holdout_gives_the_figures_of_its_part_as_a_survey_of_its_own(design):
    table = pupils(sizes=(2,) * 8 + (9, 12), effect=1)
    result = guha.mine(table, **TASK, design=design, confirm="holdout")
    found, alone = result.to_pandas(), guha.evaluate(parts(table, design)[1], result).to_pandas()
    columns = ["a", "d", "confidence", "confidence_low", "odds_ratio_high"]
    assert found[[f"holdout_{name}" for name in columns]].to_numpy() == pytest.approx(
        alone[columns].to_numpy(), nan_ok=True
    )
    assert found.confirmed[found.antecedent == "x2(1)"].item()


@pytest.mark.parametrize("confirm", ["holdout", "layered"])
def test_effects_of_clusters_confirm_no_rule_about_them(confirm):
    def share(design):
        results = (
            guha.mine(pupils(seed), **TASK, design=design, confirm=confirm, threads=1) for seed in range(30)
        )
        return np.mean([result.to_polars()["confirmed"].any() for result in results])

    assert share(DESIGN) <= 0.15 < 0.5 < share("independent")  # 5 of 30 have a chance of 1.6% at 5%


@pytest.mark.parametrize("method", ["holdout", "layered"])
@pytest.mark.parametrize("design", [DESIGN, "independent"])
def test_a_confounder_explains_its_rule_away(method, design):
    table = pupils(effect=2, each=60)
    table["x3"] = table.x2 ^ (np.random.default_rng(1).random(len(table)) < 0.15)
    task = TASK | {"antecedent": "x3", "design": design}
    [plain], [adjusted] = (
        guha.mine(table, **task, confirm={"method": method, "adjust_for": by}) for by in ([], "x2")
    )
    assert (plain.confirmed, adjusted.confirmed) == (True, False)


@pytest.mark.parametrize("confirm", ["layered", {"adjust_for": "x0"}])
@pytest.mark.parametrize("keys", [{"succedent": "y"}, {"procedure": "means", "target": "score"}])
def test_an_empty_result_has_the_columns_of_a_full_one(keys, confirm):
    task = {"antecedent": "x2", "design": DESIGN, "confirm": confirm, **keys}
    full, empty = (guha.mine(pupils(), **task, quantifiers={"base": base}).to_polars() for base in (1, 9999))
    assert (len(empty), empty.schema) == (0, full.schema)


@pytest.mark.parametrize("design", [DESIGN, {"weight": "w"}, "independent"])
@pytest.mark.parametrize(("level", "step"), [(0.1, 0), (0.1, 1 / 3), (3.1, 1 / 3)])
@pytest.mark.filterwarnings("error")
def test_an_outcome_that_is_constant_within_layers_confirms_nothing(design, level, step):
    table = pupils(effect=1, each=20)
    table = table.assign(z=level + step * table.x2, x3=table.x2 ^ (table.index % 5 == 0))
    task = {"procedure": "means", "target": "z", "antecedent": ["x0", "x1", "x3"], "quantifiers": {"base": 5}}
    rules = guha.mine(table, **task, design=design, confirm={"adjust_for": "x2"}).to_pandas()
    assert len(rules) > 40
    assert rules.p_adjusted.min() == pytest.approx(1)
    assert (rules.rest_deviation >= 0).all()


def test_a_tiny_spread_changes_no_test():
    table = pupils(effect=0.3)
    plain, tiny = (
        guha.evaluate(table.assign(z=z), "x2(1) -> z", design={"weight": "w"}).to_pandas().iloc[0]
        for z in (table.score, 0.7 + 1e-9 * table.score)
    )
    assert tiny.p_value == pytest.approx(plain.p_value, rel=1e-4)
    assert 1e9 * tiny.mean_std_error == pytest.approx(plain.mean_std_error, rel=1e-4)


def test_layers_of_two_clusters_are_tested_as_pairs():
    """With one of each pair in the group, the statistic is the paired one, but for a factor 60 / 59."""
    table = pupils(each=200).eval("inside = school").eval("pair = region")
    table["score"] += 0.5 * table.inside
    task = {"procedure": "means", "target": "score", "antecedent": "inside(1)", "quantifiers": {}}
    [rule] = guha.mine(
        table.eval("unit = 2 * region + school"),
        **task,
        attributes={"pair": {"each_value": True}},
        design={"cluster": "unit"},
        confirm={"method": "layered", "adjust_for": "pair"},
    )
    gaps = table.groupby(["pair", "inside"]).score.mean().unstack().diff(axis=1)[1]
    statistic = gaps.sum() / (((gaps - gaps.mean()) ** 2).sum() * 60 / 59) ** 0.5
    assert rule.p_adjusted == pytest.approx(2 * stats.t.sf(statistic, 59), rel=1e-6)


TABLES = {"rows": "level", "columns": "x3"}
SETS = {"procedure": "sdkl", **TABLES, "first_set": "x0", "second_set": "complement"}


@pytest.mark.parametrize(
    "task",
    [
        {"procedure": "kl", **TABLES, "condition": "x0", "quantifiers": {"cramers_v": 0.01}},
        {"procedure": "kl", **TABLES, "condition": "x0", "quantifiers": {"kendall": 0.01}},
        SETS | {"quantifiers": {"first": {"base": 5}}},
        SETS | {"quantifiers": {"difference": {"kendall": -1}}},
        {"antecedent": "x*", "succedent": "y", "quantifiers": {"lift": 1.05}, "select": {"findings": 3}},
    ],
)
def test_the_scale_of_the_weights_changes_no_verdict(task):
    table = pupils(effect=1, each=20)
    table = table.assign(level=pd.qcut(table.score, 4, labels=False), x3=2 * table.x2 + table.index % 3)
    figures = []
    for scale in (1, 1e-9, 1e12):
        result = guha.mine(table.assign(w=table.w * scale), **task, design=DESIGN, confirm="holdout")
        again = guha.evaluate(table, result).to_pandas()
        figures.append(again[["earlier_p_adjusted", "p_value", "effect_kept"]].to_numpy())
    assert len(figures[0])
    assert figures[1:] == [pytest.approx(figures[0])] * 2


@pytest.mark.parametrize("scale", [1e-90, 1e90])
def test_weights_whose_products_are_no_floats_are_refused(scale):
    with pytest.raises(guha.DataError, match="Multiply all the weights"):
        guha.mine(pupils().assign(w=scale), **TASK, design=DESIGN)


def test_an_empty_cell_leaves_the_odds_ratio_without_an_interval():
    table = pupils().eval("y = y | (x2 == 0)")
    for rule in (
        guha.evaluate(table, ["x2(1) -> y(true)", "x2(0) -> y(true)"], design=DESIGN)
        .to_polars()
        .rows(named=True)
    ):
        assert rule["odds_ratio"] in (0, np.inf)
        assert rule["odds_ratio_low"] is None


def test_a_group_that_was_oversampled_can_be_a_finding():
    table = pupils(effect=1).eval("w = w * 0.01 ** x2")
    result = guha.mine(table, **TASK, design=DESIGN, select={"findings": 3, "by": "lift"})
    assert [rule.antecedent for rule in result] == ["x2(1)"]


def test_rows_outside_a_domain_without_a_cluster_make_no_new_one():
    table = pupils().eval("school = 2 * region + school")
    blanked = table.assign(school=table.school.mask((table.x2 == 0) & (table.index % 3 == 0)))
    whole, gapped = (
        guha.evaluate(each, "x0(1) -> score", design=DESIGN, data={"where": "x2(1)"}).to_polars()
        for each in (table, blanked)
    )
    assert gapped["mean_std_error"].item() == pytest.approx(whole["mean_std_error"].item())


def test_a_follow_up_is_fitted_on_the_held_out_clusters():
    table = pupils(effect=1)
    follow_up = {"regression": {"formula": "score ~ x0", "rules": 1}}
    result = guha.mine(table, **TASK | {"antecedent": "x2"}, design=DESIGN, follow_up=follow_up)
    expected = discriminant.regress(parts(table)[1], "score ~ x0 + x2", design=DESIGN).coefficients
    assert result.analyses["regression"].coefficients["std_error"].to_list() == pytest.approx(
        expected["std_error"].to_list()
    )


@pytest.mark.parametrize("design", [DESIGN, {"cluster": "region"}])
def test_where_makes_a_domain_for_a_model(design):
    table = pupils()
    keys = {"procedure": "regression", "formula": "score ~ x2", "data": {"where": "x0(1, 2)"}}
    fit = guha.mine(table.assign(w=table.w.where(table.x0 > 0)), **keys, design=design).analyses["regression"]
    domain = table.assign(w=(table.x0 > 0) * (table.w if "weight" in design else 1))
    expected = discriminant.regress(domain, "score ~ x2", design=design | {"weight": "w"})
    assert fit.coefficients["std_error"].to_list() == pytest.approx(
        expected.coefficients["std_error"].to_list()
    )


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("w", -1, "-1 in row 8"),
        ("w", None, "no value in row 8"),
        ("region", None, "row 8"),
        ("school", None, "row 8"),
    ],
)
def test_a_bad_cell_of_the_design_is_named_by_its_row(column, value, words):
    table = pupils()
    table.loc[7, column] = value
    for data in (None, {"where": f"x2({table.x2[7]})"}):
        with pytest.raises(guha.DataError, match=f"{column}.*{words}"):
            guha.mine(table, **TASK, design=DESIGN, data=data)


def test_rows_of_weight_0_are_in_no_count():
    table = pupils().assign(w=lambda rows: rows.w.mask(rows.index < 40, 0))
    result = guha.evaluate(table, "x2(1) -> y(true)", design=DESIGN)
    assert result.to_polars().select(pl.sum_horizontal(*"abcd")).item() == len(table) - 40
    assert "weight of 0" in " ".join(result.notices)


def test_a_stratum_with_one_cluster_gets_a_notice():
    assert "only one cluster: '1'" in " ".join(guha.mine(pupils(sizes=(9, 1)), **TASK, design=DESIGN).notices)


@pytest.mark.parametrize("confirm", ["holdout", "layered"])
def test_too_few_clusters_give_no_verdict(confirm):
    result = guha.mine(pupils(sizes=(3,), effect=3, each=300), **TASK, design=DESIGN, confirm=confirm)
    assert result.to_polars()["p_adjusted"].unique().to_list() == [1]
    assert "too few clusters for any verdict" in " ".join(result.remarks)


@guha.quantifier
def many(t, count: int):
    return t.a >= count


@guha.quantifier
def many_respondents(t, count: int):
    return (t.respondents.a >= count) & (t.a > t.b / 9)


TWO_SETS = {"procedure": "sd4ft", "antecedent": "x2", "first_set": "x0", "second_set": "complement"}


@pytest.mark.parametrize(
    ("keys", "at", "words"),
    [
        *(
            ({"quantifiers": {name: value}}, ("quantifiers", name), "independent cases.*`confirm`")
            for name, value in {"fisher": 0.05, "chi_square": 1e-9, "lower_critical_implication": 0.5}.items()
        ),
        ({"quantifiers": {many: 5}}, ("quantifiers", "many"), "t.respondents"),
        (
            TWO_SETS | {"quantifiers": {"difference": {"chi_square": 2}}},
            ("quantifiers", "difference", "chi_square"),
            "independent",
        ),
        ({"confirm": "permutation"}, ("confirm", "method"), "`layered`"),
        ({"missing": "secured"}, ("missing",), "weighted"),
        ({"antecedent": "school"}, ("antecedent", "literals", "school"), "design's cluster"),
        ({"confirm": {"adjust_for": "region"}}, ("confirm", "adjust_for", 0), "design's strata"),
        ({"design": {"cluster": "everyone"}, "confirm": "holdout"}, ("confirm",), "too few clusters"),
    ],
)
def test_what_would_not_hold_is_refused(keys, at, words):
    with pytest.raises(guha.GuhaError, match=words) as caught:
        guha.mine(pupils().assign(everyone=1), **TASK | {"design": DESIGN} | keys)
    assert caught.value.at == at


def test_a_plugin_counts_respondents():
    table = pupils()
    count = int((table.y & (table.x2 == 1)).sum())
    task = TASK | {"antecedent": "x2(1)", "design": DESIGN}
    assert [
        len(guha.mine(table, **task | {"quantifiers": {many_respondents: each}}))
        for each in (count, count + 1)
    ] == [1, 0]


def test_patterns_pass_over_the_design():
    task = TASK | {
        "antecedent": {"literals": "*", "except": "school", "length": 1},
        "quantifiers": {"base": 1},
    }
    named = {rule.antecedent.partition("(")[0] for rule in guha.mine(pupils(), **task, design=DESIGN)}
    assert named == {"x0", "x1", "x2", "score"}


def test_a_column_named_none_is_no_weight():
    table = pupils().rename(columns={"x2": "none"})
    [rule] = guha.evaluate(table, "none(1) -> y(true)", design=DESIGN)
    assert rule.a == (table.y & (table["none"] == 1)).sum()
