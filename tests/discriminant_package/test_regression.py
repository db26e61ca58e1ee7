"""Regression against statsmodels, SciPy and exact arithmetic."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest
import scipy.stats
import statsmodels.formula.api as smf
from formulaic import model_matrix
from numpy import log, sqrt  # noqa: F401  (statsmodels finds a formula's functions here)
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import OLS
from statsmodels.sandbox.stats.runs import Runs
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson

from discriminant import DiscriminantError, regress
from discriminant.regression import independence
from discriminant.regression.normality import shapiro_wilk


@pytest.mark.parametrize("n", [40, 5000])
@pytest.mark.parametrize(
    "formula",
    [
        "y ~ a + log(size) + kind",
        "y ~ a * kind + I(b ** 2)",
        "sqrt(size) ~ (a + b + c) ** 2 - b:c",
        "y ~ kind + kind:a + I(1 / size)",
        "y ~ a + b - 1",
    ],
)
def test_tables_match_statsmodels(survey, formula, n):
    frame = survey(n)
    fit, expected = regress(frame, formula, alpha=0.1), smf.ols(formula, frame.to_pandas()).fit()
    terms = fit.coefficients["term"].to_list()
    columns = [
        expected.params,
        expected.bse,
        expected.tvalues,
        expected.pvalues,
        *expected.conf_int(0.1).T.iloc,
    ]
    assert sorted(terms) == sorted(expected.params.index)
    assert_allclose(
        fit.coefficients.select("estimate", "std_error", "t", "p", "lower", "upper").to_numpy().T,
        [column[terms] for column in columns],
    )
    assert_allclose(
        [fit.r_squared, fit.adjusted_r_squared, fit.f_test.statistic, fit.f_test.p, fit.aic, fit.bic],
        [
            *(expected.rsquared, expected.rsquared_adj, expected.fvalue, expected.f_pvalue),
            *(expected.aic + 2, expected.bic + np.log(n)),  # statsmodels does not count σ
        ],
    )
    assert_allclose(fit.tables["ANOVA"]["sum_of_squares"][:2], [expected.ess, expected.ssr])
    assert fit.durbin_watson == pytest.approx(durbin_watson(expected.resid))
    new = survey(9, seed=1)
    predictions = expected.get_prediction(new.to_pandas()).summary_frame(0.1).drop(columns="mean_se")
    assert_allclose(fit.intervals(new), predictions)
    assert_allclose(fit.predict(new), predictions["mean"])


def test_diagnostics_match_statsmodels(survey):
    frame = survey().with_columns(pl.col("y") + 9 * (pl.int_range(pl.len()) == 30))
    formula = "y ~ a + blend + size"
    fit, expected = regress(frame, formula), smf.ols(formula, frame.to_pandas()).fit()
    influence, exog, residuals = expected.get_influence(), expected.model.exog, expected.resid.to_numpy()
    assert_allclose(
        fit.casewise.select("residual", "studentised", "studentised_deleted", "leverage", "cooks_distance")
        .to_numpy()
        .T,
        [
            *(residuals, influence.resid_studentized_internal, influence.resid_studentized_external),
            *(influence.hat_matrix_diag, influence.cooks_distance[0]),
        ],
    )
    assert_allclose(fit.casewise["deleted"], influence.resid_press)
    oracles = {
        "Breusch-Pagan": het_breuschpagan(residuals, exog)[:2],
        "Jarque-Bera": scipy.stats.jarque_bera(residuals),
        "Runs": Runs((residuals >= 0).astype(int)).runs_test(correction=False),
    }
    for name, oracle in oracles.items():
        assert_allclose(
            [fit.residual_tests[name].statistic, fit.residual_tests[name].p], oracle, err_msg=name
        )
    assert_allclose(fit.coefficients["vif"][1:], [variance_inflation_factor(exog, j) for j in (1, 2, 3)])
    beta = expected.params[1:] * exog[:, 1:].std(axis=0) / frame["y"].std(ddof=0)
    assert_allclose(fit.coefficients["beta"][1:], beta)
    assert_allclose(
        fit.tables["Correlations"].drop("variable"), frame.select("a", "blend", "size", "y").corr()
    )
    assert fit.tables["Largest outliers"]["row"].to_list() == [31]


def test_partial_f_and_generalised_vif(survey):
    frame = survey()
    fit, data = regress(frame, "y ~ a + kind + noise"), frame.to_pandas()
    full = smf.ols("y ~ a + noise + kind", data).fit()
    test = fit.partial_f(["kind", "noise"])
    assert_allclose([test.statistic, test.p, test.df1], full.compare_f_test(smf.ols("y ~ a", data).fit()))
    kind = fit.tables["Tests of terms"].row(1, named=True)
    assert kind["F"] == pytest.approx(full.compare_f_test(smf.ols("y ~ a + noise", data).fit())[0])
    r, det = (
        frame.select("a", "noise", q=pl.col("kind") == "q", r=pl.col("kind") == "r").corr().to_numpy(),
        np.linalg.det,
    )
    assert kind["gvif"] == pytest.approx(det(r[:2, :2]) * det(r[2:, 2:]) / det(r))


@pytest.mark.parametrize("n", [3, 4, 5, 6, 11, 12, 80, 5000])
def test_shapiro_wilk_matches_scipy(n):
    values = np.random.default_rng(n).standard_t(20, size=n)
    test = shapiro_wilk(values)
    assert_allclose([test.statistic, test.p], scipy.stats.shapiro(values), rtol=1e-3 if n > 1000 else 1e-5)


@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ a - 1"])
def test_durbin_watson_p_matches_a_simulation(survey, formula):
    frame = survey(12)
    exog = smf.ols(formula, frame.to_pandas()).exog
    errors = np.random.default_rng(0).normal(size=(12, 200_000))
    simulated = durbin_watson(errors - exog @ np.linalg.pinv(exog) @ errors)
    test = regress(frame, formula).residual_tests["Durbin-Watson"]
    below = np.mean(simulated < test.statistic)
    assert test.p == pytest.approx(2 * min(below, 1 - below), abs=0.007)


def test_the_approximate_durbin_watson_p_is_near_the_exact_one(survey, monkeypatch):
    frame = survey(400).sort("a")
    exact = regress(frame, "y ~ a + b + kind").residual_tests["Durbin-Watson"].p
    monkeypatch.setattr(independence, "EXACT_ROWS", 0)
    monkeypatch.setattr("discriminant.design.BLOCK_ROWS", 7)
    assert regress(frame, "y ~ a + b + kind").residual_tests["Durbin-Watson"].p == pytest.approx(
        exact, abs=0.004
    )


@pytest.mark.parametrize("longdouble", [np.longdouble, np.float64], ids=["here", "as on Windows"])
def test_an_ill_conditioned_polynomial_is_fitted_whole(longdouble, monkeypatch):
    """The ninth difference is orthogonal to every polynomial of degree 8, so all coefficients are 1."""
    monkeypatch.setattr(np, "longdouble", longdouble)
    errors = np.poly(np.ones(9)).tolist() + [0] * 11
    frame = pl.DataFrame(
        {"x": range(21), "y": [sum(x**k for k in range(9)) + e for x, e in enumerate(errors)]}
    )
    fit = regress(frame, "y ~ " + " + ".join(f"I(x ** {k})" for k in range(1, 9)), tolerance=0)
    assert_allclose(fit.coefficients["estimate"], 1, rtol=1e-3)
    assert fit.tables["ANOVA"]["sum_of_squares"][1] == pytest.approx(np.square(errors).sum())


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="the processor has no extended precision")
def test_large_residuals_cost_a_small_table_few_digits():
    """Sixth differences are orthogonal to a quintic. The variances come from exact arithmetic."""
    errors = (10**6 * np.convolve(np.poly(np.ones(6)), np.arange(15) % 4)).tolist()
    frame = pl.DataFrame(
        {"x": range(21), "y": [sum(x**k for k in range(6)) + e for x, e in enumerate(errors)]}
    )
    fit = regress(frame, "y ~ " + " + ".join(f"I(x ** {k})" for k in range(1, 6)), tolerance=0)
    assert_allclose(fit.coefficients["estimate"], 1, rtol=1e-9)
    powers = np.array([[Fraction(x**k) for k in range(6)] for x in range(21)])
    system = np.hstack([powers.T @ powers, np.eye(6, dtype=object)])
    for pivot in range(6):
        row = system[pivot] / system[pivot, pivot]
        system -= np.outer(system[:, pivot], row)
        system[pivot] = row
    variances = system[:, 6:].diagonal().astype(float) * np.square(errors).sum() / 15
    assert_allclose(fit.coefficients["std_error"], np.sqrt(variances), rtol=3e-15)


@pytest.mark.parametrize("formula", ["y ~ a + poly(b, 3)", "y ~ kind * poly(log(size), 2)"])
def test_orthogonal_polynomials_match_formulaics(survey, formula):
    frame, new = survey(), survey(5, seed=3)
    response, matrix = model_matrix(formula, frame.to_pandas())
    fit, expected = regress(frame, formula), OLS(response, matrix).fit()
    assert dict(fit.coefficients.select("term", "estimate").rows()) == pytest.approx(dict(expected.params))
    assert_allclose(fit.predict(new), expected.predict(matrix.model_spec.get_model_matrix(new.to_pandas())))


def test_a_polynomial_in_years_enters_whole_under_the_default_tolerance():
    years = np.arange(1990, 2020)
    values = (years - 2000.0) ** 3 + years % 3
    frame = pl.DataFrame({"year": years, "y": values})
    fit = regress(frame, "y ~ poly(year, 3)", "forward")
    assert fit.tables["Steps"].select("term", "df1").rows() == [("poly(year, 3)", 3)]
    assert_allclose(fit.predict(frame), np.polynomial.Polynomial.fit(years, values, 3)(years))
    with pytest.raises(DiscriminantError, match="needs 4 distinct values, but has 3"):
        regress(frame.head(3), "y ~ poly(year, 3)")
    with pytest.raises(DiscriminantError, match="must be one column"):
        regress(frame, "poly(y, 2) ~ year")


def test_center_and_scale_keep_the_fitted_rows_figures(survey):
    frame, new = survey(), survey(5, seed=3)
    fit, plain = regress(frame, "y ~ scale(a) + center(b)"), regress(frame, "y ~ a + b")
    slopes = plain.coefficients["estimate"]
    assert_allclose(
        fit.coefficients["estimate"], [frame["y"].mean(), slopes[1] * frame["a"].std(), slopes[2]]
    )
    assert_allclose(fit.predict(new), plain.predict(new))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("y ~ C(k)", {"Intercept": 2, "C(k)[T.9]": 3, "C(k)[T.10]": 8}),
        ("y ~ C(k, 9)", {"Intercept": 5, "C(k, 9)[T.2]": -3, "C(k, 9)[T.10]": 5}),
        ("y ~ 0 + C(k)", {"C(k)[2]": 2, "C(k)[9]": 5, "C(k)[10]": 10}),
        ("y ~ 1", {"Intercept": 17 / 3}),
    ],
)
def test_contrasts_are_differences_of_means(formula, expected):
    fit = regress(pl.DataFrame({"k": [2.0, 2, 9, 9, 10, 10], "y": [1, 3, 4, 6, 9, 11]}), formula)
    assert dict(fit.coefficients.select("term", "estimate").rows()) == pytest.approx(expected)
    assert "Coefficients" in str(fit)
