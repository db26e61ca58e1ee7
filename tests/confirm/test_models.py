"""The statistical models, as tasks and as follow-ups."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import discriminant
import guha
from tests.confirm.oracles import parts_of

HALVES = {"half": {"column": "score", "breaks": [0], "labels": ["low", "high"]}}


def fit(frame, procedure, **task):
    return guha.mine(frame, procedure=procedure, **task).analyses[procedure]


def least_squares(response, predictors):
    return sm.OLS(response.to_numpy(), sm.add_constant(predictors.cast(pl.Float64).to_numpy())).fit()


def assert_same_fit(found, expected):
    assert found.n == expected.nobs
    assert found.coefficients["estimate"].to_numpy() == pytest.approx(expected.params)
    assert found.coefficients["std_error"].to_numpy() == pytest.approx(expected.bse)


def test_regression_reads_names_codes_and_declared_categories(survey):
    frame = survey.rename({"hours": "hours a week"}).with_columns(pl.col("shoe").replace(39, 999))
    attributes = {
        "shoe": {"missing_values": [999], "breaks": [37]},
        "coached": {"order": ["yes", "no"]},
        "region": {"column": "town", "groups": {"cold": "north"}, "other": "warm"},
    }
    found = fit(
        frame,
        "regression",
        attributes=attributes,
        formula="Score ~ log(`hours a week`) + shoe + coached + region",
    )
    known = survey.filter(pl.col("shoe") != 39)
    predictors = known.select(
        pl.col("hours").log(), "shoe", pl.col("coached") == "no", pl.col("town") != "north"
    )
    assert_same_fit(found, least_squares(known["score"], predictors))


def test_the_dot_takes_columns_and_not_the_attributes_made_of_them(survey):
    found = fit(survey, "regression", attributes=HALVES, formula="score ~ . - passed - town")
    assert found.terms == ["hours", "coached", "shoe"]


def test_groups_are_intervals_of_a_column_that_is_then_no_predictor(survey):
    found = fit(survey, "discriminant", attributes=HALVES, group="half", priors={"High": 1, "low": 1})
    predictors, groups = survey.select("hours", "shoe").to_numpy(), survey["score"].to_numpy() >= 0
    expected = LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(predictors, groups)
    assert (found.groups, found.predictors) == (["low", "high"], ["hours", "shoe"])
    assert found.accuracy == pytest.approx(expected.score(predictors, groups))


def test_patterns_exceptions_and_chosen_groups(survey):
    settings = {
        "groups": ["west", "north"],
        "predictors": "*",
        "except": "s*",
        "stepwise": True,
        "force": "HOURS",
    }
    found = fit(survey, "discriminant", group="town", **settings)
    assert (found.groups, found.n) == (["west", "north"], (survey["town"] != "south").sum())
    assert {*found.predictors, *found.tables["Predictors left out"][:, 0]} == {"hours", "coached", "passed"}
    assert found.predictors[0] == "hours"


def test_weights_count_as_repeated_rows(survey):
    frame = survey.with_columns(n=pl.col("shoe") - 36)
    cases = survey[np.repeat(np.arange(len(frame)), frame["n"])]
    found = fit(frame, "regression", data={"weight": "n"}, formula="score ~ hours")
    assert_same_fit(found, least_squares(cases["score"], cases.select("hours")))
    found = fit(frame, "discriminant", data={"weight": "n"}, group="passed", predictors="hours")
    assert found.wilks_lambda == pytest.approx(
        1 - least_squares(cases["passed"] == "yes", cases.select("hours")).rsquared
    )
    with pytest.raises(guha.LimitError, match="50,000,000"):
        fit(frame.with_columns(n=10**6), "regression", data={"weight": "n"}, formula="score ~ hours")


@pytest.mark.parametrize(
    ("procedure", "task", "at", "words"),
    [
        ("regression", {"formula": "score ~ open('x')"}, ("formula",), "'open'"),
        ("regression", {"formula": "score ~ I(hours.__class__)"}, ("formula",), "no column"),
        ("regression", {"formula": "score ~ {1 + 1}"}, ("formula",), "not allowed"),
        ("regression", {"formula": "score ~ huors"}, ("formula",), "Did you mean 'hours'"),
        ("regression", {"formula": "score ~ half"}, ("formula",), "the one to predict"),
        ("regression", {"formula": "score ~ hours", "force": "hours"}, ("force",), "method: stepwise"),
        ("regression", {"formula": "score ~ hours", "exclude": "x"}, ("exclude",), "no term 'x'"),
        ("regression", {"formula": "log(score) ~ hours"}, ("procedure",), "undefined in row"),
        ("discriminant", {"group": "half", "predictors": "score"}, ("predictors",), "the one to predict"),
        ("discriminant", {"group": "half", "predictors": ["hours", "x"]}, ("predictors", 1), "'x'"),
        ("discriminant", {"group": "half", "predictors": "passed"}, ("procedure",), "perfectly"),
        ("discriminant", {"group": "half", "groups": ["low", "hihg"]}, ("groups",), "Did you mean 'high'"),
        ("discriminant", {"group": "half", "priors": "same"}, ("priors",), "equal"),
        (
            "discriminant",
            {"group": "half", "stepwise": True, "f_enter": 1, "f_remove": 2},
            ("f_enter",),
            "strict",
        ),
        ("discriminant", {"group": "half", "folds": 5}, ("folds",), "stepwise: true"),
    ],
)
def test_errors_have_their_place(survey, procedure, task, at, words):
    with pytest.raises(guha.GuhaError, match=words) as caught:
        fit(survey, procedure, attributes=HALVES, **task)
    assert caught.value.at == at


@pytest.mark.parametrize(
    ("confirm", "weight"), [(None, None), ("holdout", None), ("layered", None), ("holdout", "n")]
)
def test_a_follow_up_takes_the_rules_shown_to_the_held_out_rows(survey, task, confirm, weight):
    frame = survey.with_columns(n=pl.col("shoe") - 35) if weight else survey
    follow_up = {"regression": {"formula": "score ~ shoe", "rules": 2}}
    result = guha.mine(frame, **task, data={"weight": weight}, confirm=confirm, follow_up=follow_up)
    held_out = parts_of(frame, weight=weight)[1]
    features = result.best(2).features(held_out)
    assert features.width == 2
    expected = least_squares(held_out["score"], held_out.select("shoe").hstack(features))
    assert_same_fit(result.analyses["regression"], expected)
    assert ("since the follow-up needs rows" in result.remarks[0]) == (confirm != "holdout")
    assert ("optimistic" in result.remarks[-1]) == (confirm == "holdout")


def test_a_follow_up_takes_confirmed_rules_before_stronger_ones_that_failed():
    random = np.random.default_rng(0)
    frame = pl.DataFrame({"y": random.random(2000) < 0.5}).with_row_index()
    searched = pl.col("index").is_in(parts_of(frame)[0]["index"].implode())
    real, fluke = (pl.col("y") ^ pl.Series(random.random(2000) < flips) for flips in (0.3, 0.1))
    frame = frame.with_columns(
        real=real, fluke=pl.when(searched).then(fluke).otherwise(pl.col("index") % 2 == 0)
    )
    task = {
        "antecedent": {"length": 1, "literals": ["real", "fluke"]},
        "succedent": "y",
        "confirm": "holdout",
    }
    follow_up = {"logistic": {"formula": "y ~ 1", "rules": 1}}
    result = guha.mine(frame, **task, quantifiers={"above_average": 0.1}, follow_up=follow_up)
    assert "fluke" in max(result, key=lambda rule: rule.lift).antecedent
    assert result.analyses["logistic"].terms == [result.best()[0].antecedent]
    assert "real" in result.best()[0].antecedent


def test_a_certain_rule_gets_firths_estimate(survey, task):
    task |= {"antecedent": "copy", "follow_up": {"logistic": {"formula": "passed ~ 1", "rules": 1}}}
    found = guha.mine(survey.with_columns(copy="passed"), **task).analyses["logistic"]
    # Firth's estimate for a four-fold table adds a half to each cell.
    odds_ratio = (found.events + 0.5) * (found.n - found.events + 0.5) / 0.25
    assert abs(found.coefficients["estimate"][1]) == pytest.approx(np.log(odds_ratio))
    assert found.separating == found.terms


def test_a_logistic_outcome_may_be_cut_from_a_number(survey, tmp_path):
    expected = sm.Logit((survey["score"] >= 0).to_numpy(), sm.add_constant(survey["hours"].to_numpy())).fit(
        disp=0
    )
    assert_same_fit(fit(survey, "logistic", attributes=HALVES, formula="half ~ hours"), expected)
    assert_same_fit(
        fit(survey, "logistic", attributes={"score": {"breaks": [0]}}, formula="score ~ hours"), expected
    )
    result = guha.mine(survey, procedure="logistic", formula="passed ~ town", event="no")
    result.write(tmp_path / "fit.json")
    assert "passed: no vs yes" in str(result)
    assert str(guha.load(tmp_path / "fit.json").analyses["logistic"]) == str(result.analyses["logistic"])


@pytest.fixture
def sampled(survey):
    school = pl.Series([f"3.{row % 20 + 1}" for row in range(len(survey))])  # 3.1 and 3.10 are two
    return survey.select("score", "passed", "hours", "town", w=pl.col("shoe") / 7, school=school)


def test_a_design_reaches_each_model_and_is_no_predictor(sampled, tmp_path):
    design = {"weight": "w", "strata": "town", "cluster": "school"}
    sampled.write_csv(path := tmp_path / "pupils.csv")
    for procedure, function, formula in [
        ("regression", discriminant.regress, "score ~ . - passed"),
        ("logistic", discriminant.logistic, "passed ~ . - score + town"),
    ]:
        found = fit(path, procedure, formula=formula, design=design | {"weight": "W"})
        expected = function(sampled, formula, design=design)
        assert found.terms == expected.terms
        assert found.coefficients["std_error"].to_list() == pytest.approx(
            expected.coefficients["std_error"].to_list()
        )
    for predictors in (None, "*"):
        found = fit(path, "discriminant", group="passed", predictors=predictors, design=design, folds=3)
        assert found.predictors == ["score", "hours"]


def test_an_spss_file_with_a_sampling_weight_and_labelled_codes(sampled, tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    frame = sampled.select("w", "hours", passed=2.0 - (pl.col("passed") == "yes"))
    labels = {"passed": {1: "Yes", 2: "No"}}
    pyreadstat.write_sav(frame.to_pandas(), path := tmp_path / "pupils.sav", variable_value_labels=labels)
    content = bytearray(path.read_bytes())
    content[76] = 1  # the header's place for the number of the weighting variable
    path.write_bytes(content)
    found = fit(path, "logistic", formula="passed ~ hours", design={"weight": "w"})
    assert fit(path, "logistic", formula="passed ~ hours").coefficients.equals(found.coefficients)
    assert (found.event, found.events) == ("Yes", (sampled["passed"] == "yes").sum())


@pytest.mark.parametrize(
    ("keys", "at", "words"),
    [
        ({"design": {"cluster": "shcool"}}, ("design", "cluster"), "Did you mean 'school'"),
        ({"design": {"weights": "w"}}, ("design", "weights"), "Did you mean 'weight'"),
        ({"design": {"weight": "town"}}, ("design", "weight"), "row 1, but a weight is a number"),
        ({"design": "w"}, ("design",), "write the columns"),
        ({"design": {}}, ("design",), "name a column"),
        ({"design": {"weight": "score"}}, ("design",), "in row .* cannot be negative"),
        ({"design": {"cluster": "school"}, "data": {"weight": "n"}}, ("design",), "several cases"),
        ({"data": {"weight": "w"}}, ("data", "weight"), "write `design: .weight: w.`"),
    ],
)
def test_errors_of_a_design_have_their_place(sampled, keys, at, words):
    with pytest.raises(guha.GuhaError, match=words) as caught:
        fit(sampled.with_columns(n=2), "regression", formula="score ~ hours", **keys)
    assert caught.value.at == at


def test_a_rule_about_the_outcome_itself_is_no_predictor(survey, task):
    task |= {"antecedent": ["score", "coached"], "follow_up": {"regression": {"formula": "score ~ 1"}}}
    terms = guha.mine(survey, **task).analyses["regression"].terms
    assert terms
    assert all("coached(" in term and "score" not in term for term in terms)


def test_the_rules_outlive_a_model_that_they_break(survey, task):
    task |= {"antecedent": "copy", "follow_up": {"discriminant": {"group": "passed"}}}
    result = guha.mine(survey.with_columns(copy="passed"), **task)
    assert (len(result), result.analyses) == (2, {})
    assert "separates groups perfectly" in result.remarks[-1]


def test_a_follow_up_names_rows_of_the_whole_table(survey, task):
    row = parts_of(survey.with_row_index())[1]["index"][-1]
    frame = survey.clone()
    frame[row, "shoe"] = 0
    with pytest.raises(guha.DataError, match=f"in row {row + 1}\\."):
        guha.mine(frame, **task, follow_up={"regression": {"formula": "score ~ log(shoe)"}})


def test_missing_as_holds_for_an_attribute_under_its_own_name():
    random = np.random.default_rng(1)
    z, noise, more_noise = random.normal(size=(3, 3000))
    z[::5] = np.nan
    frame = pl.DataFrame({"z": z, "x": noise > 0, "y": noise + more_noise}, nan_to_null=True)
    typed_in, renamed = frame.fill_null(0), {"k": {"column": "z", "missing_as": 0}}
    found = fit(frame, "regression", attributes=renamed, formula="y ~ k")
    assert_same_fit(found, least_squares(frame["y"], typed_in.select("z")))
    task = {"antecedent": "x", "succedent": "y", "quantifiers": {"above_average": 0.1}}
    adjusted = guha.mine(frame, attributes=renamed, **task, confirm={"adjust_for": "k"})
    assert len(adjusted)
    assert adjusted.to_polars().equals(guha.mine(typed_in, **task, confirm={"adjust_for": "z"}).to_polars())
