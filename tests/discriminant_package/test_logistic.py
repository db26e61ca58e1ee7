"""Logistic regression against statsmodels, scikit-learn, R's logistf and linear programming."""

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from scipy.optimize import linprog
from sklearn.metrics import roc_auc_score

from discriminant import DiscriminantError, logistic
from discriminant.logit import solution

FORMULA = "ill ~ kind + a + c + noise"


@pytest.fixture(scope="module")
def patients(survey):
    return survey(300).with_columns(ill=(pl.col("y") > 0.5).cast(pl.Int8))


def oracle(formula, frame):
    return smf.logit(formula, frame.to_pandas()).fit(disp=False, tol=1e-12)


@pytest.mark.parametrize("formula", [FORMULA, "ill ~ a + c - 1"])
def test_estimates_and_intervals(patients, formula):
    fit, expected = logistic(patients, formula, alpha=0.1), oracle(formula, patients)
    found = fit.coefficients["estimate", "std_error", "p", "odds_ratio_lower", "odds_ratio_upper"].to_numpy()
    columns = [expected.params, expected.bse, expected.pvalues, np.exp(expected.conf_int(0.1))]
    assert found == pytest.approx(np.column_stack(columns), rel=1e-6)
    assert (fit.deviance, fit.aic, fit.bic) == pytest.approx((-2 * expected.llf, expected.aic, expected.bic))
    assert fit.predict(patients).to_numpy() == pytest.approx(expected.predict())
    assert fit.separating == []


def test_tests_and_measures_of_fit(patients):
    fit, expected = logistic(patients, FORMULA), oracle(FORMULA, patients)
    reduced = [oracle(f"{FORMULA} - {term}", patients).llf for term in fit.terms]
    tests = fit.tables["Tests of terms"]
    assert tests["chi_square"].to_numpy() == pytest.approx(2 * (expected.llf - np.array(reduced)))
    assert tests["p"].to_numpy() == pytest.approx(stats.chi2.sf(tests["chi_square"], [2, 1, 1, 1]))
    both = 2 * (expected.llf - oracle("ill ~ kind + a", patients).llf)
    assert fit.partial_test(["c", "noise"]).statistic == pytest.approx(both)
    assert (fit.model_test.p, fit.mcfadden_r_squared) == pytest.approx(
        (expected.llr_pvalue, expected.prsquared)
    )
    cox_snell = 1 - np.exp(-expected.llr / 300)
    assert fit.nagelkerke_r_squared == pytest.approx(cox_snell / (1 - np.exp(2 * expected.llnull / 300)))
    chances, ill = expected.predict(), patients["ill"].to_numpy()
    assert fit.auc == pytest.approx(roc_auc_score(ill, chances))
    observed, predicted = (each[chances.argsort()].reshape(10, 30).sum(axis=1) for each in (ill, chances))
    pearson = stats.chisquare([*observed, *(30 - observed)], [*predicted, *(30 - predicted)]).statistic
    assert (fit.hosmer_lemeshow.statistic, fit.hosmer_lemeshow.df1) == pytest.approx((pearson, 8))


def test_ties_count_half_and_stay_in_one_group(patients):
    fit = logistic(patients, "ill ~ kind")
    assert fit.auc == pytest.approx(roc_auc_score(patients["ill"], oracle("ill ~ kind", patients).predict()))
    assert sorted(fit.tables["Calibration"]["n"]) == sorted(patients["kind"].value_counts()["count"])


def test_terms_enter_by_the_score_and_leave_by_the_likelihood_ratio(patients):
    steps = logistic(patients, "ill ~ kind + noise", "forward", p_enter=1).tables["Steps"]
    counts = patients.to_pandas().groupby(["kind", "ill"]).size().unstack()
    assert steps["chi_square"][0] == pytest.approx(stats.chi2_contingency(counts).statistic)
    after = oracle("ill ~ kind", patients)
    expected = after.score_test(exog_extra=patients.select("noise").to_numpy())[0]
    assert steps["chi_square"][1] == pytest.approx(np.ravel(expected)[0])
    steps = logistic(patients, "ill ~ a + b + noise", "backward").tables["Steps"]
    gain = oracle("ill ~ a + b + noise", patients).llf - oracle("ill ~ a + b", patients).llf
    assert steps["action", "term", "chi_square"].rows() == [("remove", "noise", pytest.approx(2 * gain))]


@pytest.mark.parametrize("method", ["enter", "stepwise", "backward"])
def test_cross_validation_equals_fitting_on_each_training_set(patients, method):
    fit = logistic(patients, FORMULA, method, folds=4)
    cases = fit.casewise
    for fold in range(1, 5):
        is_held_out = cases["fold"] == fold
        expected = logistic(patients.filter(~is_held_out), FORMULA, method).predict(
            patients.filter(is_held_out)
        )
        assert cases["cross_validated"].filter(is_held_out).to_numpy() == pytest.approx(
            expected.to_numpy(), abs=1e-4
        )
    assert fit.cross_validated_auc == pytest.approx(roc_auc_score(patients["ill"], cases["cross_validated"]))


def test_a_category_within_one_fold_is_not_learnt_from_it(patients):
    cases = logistic(patients, "ill ~ a", folds=4).casewise
    rare = (cases["fold"] == 1) & (cases["row"] < 60)
    found = logistic(patients.with_columns(rare=rare), "ill ~ a + rare", folds=4).casewise
    assert found.filter(fold=1)["cross_validated"].to_numpy() == pytest.approx(
        cases.filter(fold=1)["cross_validated"].to_numpy(), abs=1e-4
    )


@pytest.mark.parametrize("rows", [40, 150, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_models_fitted_together_equal_those_fitted_alone(rows, seed, monkeypatch):
    """One term is strong, one is skewed and one is rare, so that some models are far from the whole."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4))
    x[:, 1], x[:, 2] = np.exp(x[:, 1]), x[:, 2] > 1.3
    frame = pl.DataFrame(x).with_columns(y=x @ [2, 0.3, 1, 0] + random.logistic(size=rows) > 1)
    monkeypatch.setattr("discriminant.logit.neighbours._MOST_AT_ONCE", 3)
    monkeypatch.setattr("discriminant.threads._SPAN_ROWS", 1000)

    def results():
        fit = logistic(frame, "y ~ .", folds=5)
        return np.append(fit.tables["Tests of terms"]["chi_square"], fit.casewise["cross_validated"])

    together = results()
    monkeypatch.undo()
    monkeypatch.setattr(solution.Solution, "is_regular", False)
    assert together == pytest.approx(results(), rel=1e-6, abs=1e-4)


def test_separation_is_named_and_gives_firths_estimates():
    frame = pl.DataFrame(
        {
            "rule": [1] * 4 + [0] * 8,
            "x": [2, 5, 1, 7, 3, 8, 4, 6, 9, 1, 5, 2],
            "y": [1] * 4 + [0, 1, 0, 0, 1, 0, 1, 0],
        }
    )
    fit = logistic(frame, "y ~ rule + x")
    # From logistf 1.26.1.
    assert fit.coefficients["estimate"].to_list() == pytest.approx(
        [-3.3924022575, 4.1290915276, 0.5771404922]
    )
    assert fit.coefficients["lower", "upper", "p"].row(1) == pytest.approx(
        (0.624191033557, 10.71320084988, 0.01552003553), rel=1e-5
    )
    assert fit.separating == ["rule"]
    assert "fixed by rule (separation)" in " ".join(fit.answer)


def test_the_terms_to_blame_separate_alone_or_else_together(survey):
    frame = survey(40).with_columns(one=pl.col("a") > 0, two=pl.col("a") + pl.col("b") > 0)
    assert logistic(frame, "one ~ noise + a").separating == ["a"]
    assert logistic(frame, "two ~ a + b").separating == ["a", "b"]


def test_separation_is_found_exactly_where_linear_programming_finds_it():
    verdicts = []
    for seed in range(30):
        random = np.random.default_rng(seed)
        x = np.column_stack([random.normal(size=20), random.random(20) < 0.25, random.integers(3, size=20)])
        y = np.append([0, 1], x[2:] @ [3, 2, 0] + random.logistic(size=18) > 0)
        signed = np.column_stack([np.ones(20), x]) * (2 * y - 1)[:, None]
        verdicts.append(linprog(-signed.sum(axis=0), -signed, np.zeros(20), bounds=(-1, 1)).fun < -1e-7)
        fit = logistic(pl.DataFrame(x * [1e6, 1, 1e-6]).with_columns(y=y), "y ~ .")
        assert bool(fit.separating) == verdicts[-1]
    assert 5 < sum(verdicts) < 25


def test_a_start_from_some_rows_changes_nothing(patients, monkeypatch):
    monkeypatch.setattr(solution, "_PILOT_ROWS", 60)
    estimates = logistic(patients, FORMULA).coefficients["estimate"].to_numpy()
    assert estimates == pytest.approx(oracle(FORMULA, patients).params.to_numpy())


def test_weights_count_as_repeated_rows():
    frame = pl.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [40, 10, 15, 30]})
    found = logistic(frame, "y ~ x", weight="n").coefficients["odds_ratio", "std_error"].row(1)
    assert found == pytest.approx((40 * 30 / (10 * 15), (1 / frame["n"]).sum() ** 0.5))


@pytest.mark.parametrize(
    ("values", "formula", "event", "expected"),
    [
        (pl.Series(["well", "ill"]), "y ~ 1", "Ill", "ill"),
        (pl.Series(["well", "ill"]), 'C(y, "well") ~ 1', None, "ill"),
        (pl.Series(["no", "Yes"]), "y ~ 1", None, "Yes"),
        (pl.Series(["no", "yes"], dtype=pl.Enum(["yes", "no"])), "y ~ 1", None, "yes"),
        (pl.Series([False, True]), "y ~ 1", None, "True"),
        (pl.Series([2.0, 1.0]), "y ~ 1", 1, "1"),
    ],
)
def test_which_value_is_the_event(values, formula, event, expected):
    fit = logistic(pl.DataFrame({"y": values.gather([0, 0, 0, 1])}), formula, event=event)
    assert (fit.event, fit.coefficients["odds_ratio"].item()) == (expected, pytest.approx(1 / 3))
    assert "no terms" in str(fit)


@pytest.mark.parametrize(
    ("formula", "settings", "words"),
    [
        ("grade ~ a", {}, "must have two values.*have 3"),
        ("log(size) ~ a", {}, "a column with two values"),
        ("ill ~ a", {"event": "yes"}, "no outcome 'yes'"),
        ("ill ~ a", {"folds": 1}, "2 or more"),
        ("ill ~ a", {"p_enter": 0.1}, "no effect"),
    ],
)
def test_refusals(patients, formula, settings, words):
    with pytest.raises(DiscriminantError, match=words):
        logistic(patients, formula, **settings)
