"""Models under a sampling design. The figures for the survey come from R's survey 4.5."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

from discriminant import DiscriminantError, lda, logistic, regress

DESIGN = {"weight": "weight", "strata": "stratum", "cluster": "cluster"}
SCHOOLS = {"weight": "w", "cluster": "school"}


@pytest.fixture(scope="module")
def nhanes():
    frame = pl.read_csv(Path(__file__).parents[2] / "configs" / "cholesterol.csv.gz")
    return frame.with_columns(y=pl.col("high_cholesterol") == "yes")


@pytest.fixture(scope="module")
def pupils(survey):
    random = np.random.default_rng(1)
    return survey(240).with_columns(
        school=np.arange(240) // 8, w=random.integers(1, 5, 240), passed=pl.col("y") > 0
    )


def test_logistic_regression_equals_svyglm(nhanes):
    fit = logistic(nhanes, 'y ~ C(age, "20-39") + sex + C(race, "White")', design=DESIGN)
    found = fit.coefficients["estimate", "std_error", "p", "odds_ratio_lower", "odds_ratio_upper"]
    assert found.row(0) == pytest.approx((-2.33037481, 0.144251991, 2.4998747e-11, 0.071634722, 0.13205005))
    assert found.row(4) == pytest.approx((-0.212760495, 0.0846125716, 0.02299189, 0.67561551, 0.96716143))
    race = fit.partial_test("C(race, 'White')")
    assert (race.statistic, race.df1, race.df2) == pytest.approx((3.105787114 * 14 / 16, 3, 14))
    assert fit.nagelkerke_r_squared == pytest.approx(0.1041690795)
    assert np.isnan([fit.aic, fit.hosmer_lemeshow.p]).all()


def test_regression_equals_svyglm(nhanes):
    fit = regress(nhanes, "y ~ sex", design=DESIGN)
    expected = [[0.12307346311, 0.006460605265], [-0.02234869423, 0.007483024298]]
    assert fit.coefficients["estimate", "std_error"].to_numpy() == pytest.approx(np.array(expected))
    assert fit.f_test.statistic == pytest.approx(2.986585816**2)
    women = fit.intervals(pl.DataFrame({"sex": ["female"]})).row(0, named=True)
    assert (women["mean_upper"], women["upper"]) == (
        pytest.approx(0.12307346 + 2.1199053 * 0.0064606053),
        None,
    )
    assert not {"ANOVA", "Tests of the residuals"} & fit.tables.keys()


def test_a_lone_cluster_and_one_without_weight(nhanes):
    """As under R's `survey.lonely.psu = "adjust"`."""
    frame = nhanes.remove(stratum=75, cluster=2).with_columns(
        weight=pl.when(stratum=76, cluster=1).then(0).otherwise("weight")
    )
    fit = regress(frame, "y ~ sex", design=DESIGN)
    assert fit.coefficients["std_error"].to_list() == pytest.approx([0.006866519011, 0.007229333929])
    assert fit.n == frame.filter(pl.col("weight") > 0)["y"].count()
    assert "Strata with only one cluster: '75'." in " ".join(fit.notes)
    assert f"{(frame['weight'] == 0).sum()} with a weight of 0" in fit.notes[0]


@pytest.mark.parametrize("design", [SCHOOLS, {"weight": "w"}])
def test_errors_and_selection_equal_the_sandwich(pupils, design):
    groups = pupils["school"].to_numpy() if "cluster" in design else np.arange(240)
    count, options = groups.max() + 1, {"groups": groups, "use_correction": False}

    def oracle(formula):
        return smf.wls(formula, pupils.to_pandas(), weights=pupils["w"].to_numpy()).fit(
            "pinv", "cluster", options
        )

    fit, expected = regress(pupils, "y ~ kind + a", design=design), oracle("y ~ kind + a")
    assert fit.coefficients["std_error"].to_numpy() == pytest.approx(
        expected.bse * (count / (count - 1)) ** 0.5
    )
    assert fit.r_squared == pytest.approx(expected.rsquared)
    steps = regress(pupils, "y ~ a + b + noise", "forward", design=design).tables["Steps"]
    t = oracle("y ~ a + b").tvalues[steps["term"][1]]
    assert (len(steps), steps["F"][1]) == (2, pytest.approx(t**2 * (count - 1) / count))


def test_folds_keep_clusters_whole_and_figures_are_weighted(pupils):
    fit = logistic(pupils, "passed ~ a + noise", "stepwise", design=SCHOOLS, folds=3)
    cases = pupils.hstack(fit.casewise)
    assert cases["school", "fold"].n_unique() == 30
    held_out, training = cases.filter(fold=1), cases.remove(fold=1)
    expected = logistic(training, "passed ~ a + noise", "stepwise", design=SCHOOLS).predict(held_out)
    assert held_out["cross_validated"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-4)
    auc = roc_auc_score(cases["passed"], cases["cross_validated"], sample_weight=cases["w"])
    assert fit.cross_validated_auc == pytest.approx(auc)


def test_a_separating_term_has_no_error_under_a_design(pupils):
    fit = logistic(pupils.with_columns(rule=pl.col("y") > 1.5), "passed ~ rule + a", design=SCHOOLS)
    assert fit.separating == ["rule"]
    assert fit.coefficients["p"].is_null().to_list() == [False, True, False]
    assert fit.tables["Tests of terms"]["p"].is_null().to_list() == [True, False]


@pytest.mark.parametrize("stepwise", [False, True])
def test_lda_is_weighted_and_tests_nothing(pupils, stepwise):
    fit = lda(pupils, "grade", ["a", "b"], design=SCHOOLS, stepwise=stepwise)
    repeated = lda(pupils, "grade", ["a", "b"], weight="w")
    assert fit.eigenvalues == pytest.approx(repeated.eigenvalues)
    assert fit.priors == pytest.approx(repeated.priors)
    assert fit.baseline_accuracy == pytest.approx(repeated.baseline_accuracy)
    assert fit.accuracy == pytest.approx(
        np.average(fit.predict(pupils) == pupils["grade"], weights=pupils["w"])
    )
    assert np.isnan([fit.rao.p, fit.box_m.p, fit.leave_one_out_accuracy]).all()
    assert [title for title, frame in fit.tables.items() if {"p", "rao_p"} & set(frame.columns)] == []


def test_lda_is_not_flattered_by_recognising_clusters():
    random = np.random.default_rng(0)
    patient = np.arange(40).repeat(6)
    visits = random.normal(size=(40, 25))[patient] + 0.1 * random.normal(size=(240, 25))
    frame = pl.DataFrame(visits).with_columns(ill=patient % 2)
    assert lda(frame, "ill").cross_validated_accuracy > 0.85
    fit = lda(frame.with_columns(patient=patient), "ill", design={"cluster": "patient"})
    assert (fit.cross_validated_accuracy < 0.7, "patient" in fit.predictors) == (True, False)


def test_the_dot_passes_over_the_design_but_a_name_does_not(pupils):
    frame, design = pupils["y", "a", "w", "kind"], {"weight": "w", "strata": "kind"}
    assert regress(frame, "y ~ .", design=design).terms == ["a"]
    assert regress(frame, "y ~ . + kind", design=design).terms == ["a", "kind"]


def test_too_few_clusters_are_said_plainly(pupils):
    one = pupils.with_columns(school=0)
    for fit in (regress(one, "y ~ a", design=SCHOOLS), logistic(one, "passed ~ a", design=SCHOOLS)):
        assert fit.coefficients["std_error"].null_count() == 2
        assert "too few clusters for any error" in " ".join(fit.notes)
        assert "No term can be tested" in " ".join(fit.answer)
    with pytest.raises(DiscriminantError, match="too few clusters"):
        lda(one, "grade", ["a"], design=SCHOOLS)
    thin = regress(pupils.with_columns(rare=pl.col("school") == 3), "y ~ a + rare", design=SCHOOLS)
    assert "their tests do not hold: 'rare'." in " ".join(thin.notes)


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("w", -1, "'w' has -1 in row 8"),
        ("w", None, "'w' has no value in row 8"),
        ("school", None, "no value in row 8, but every row needs its cluster"),
        ("kind", "", "no value in row 8, but every row needs its stratum"),
    ],
)
def test_a_bad_cell_is_named(pupils, column, value, words):
    frame = pupils.clone()
    frame[7, column] = value
    with pytest.raises(DiscriminantError, match=words) as caught:
        regress(frame, "y ~ a", design={**SCHOOLS, "strata": "kind"})
    assert caught.value.argument == "design"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"design": {"weights": "w"}}, "Did you mean 'weight'"),
        ({"design": "w"}, "names columns under"),
        ({"design": {"cluster": "shcool"}}, "Did you mean 'school'"),
        ({"design": SCHOOLS, "weight": "w"}, "one of the two"),
        ({"design": SCHOOLS, "stepwise": "p"}, "would not hold"),
    ],
)
def test_bad_settings(pupils, settings, words):
    with pytest.raises(DiscriminantError, match=words):
        lda(pupils, "grade", ["a"], **settings)
