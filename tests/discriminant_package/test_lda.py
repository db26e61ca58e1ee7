"""Discriminant analysis against statsmodels, scikit-learn and the definitions."""

import numpy as np
import polars as pl
import pytest
import scipy.linalg
import scipy.stats
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from statsmodels.multivariate.manova import MANOVA
from statsmodels.stats.multivariate import test_cov_oneway as box_oracle

from discriminant import lda
from discriminant.classification.box import approximations


def numbers(frame, columns="^function_.*$"):
    return frame.select(columns).to_numpy()


def split(wine):
    return wine.drop("cultivar").to_numpy(), wine["cultivar"].to_numpy()


def means_and_pooled(x, groups):
    means = np.array([x[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
    within = x - means[groups]
    return means, within.T @ within / (len(x) - len(means))


def slow_posteriors(x, groups, priors, cases):
    means, pooled = means_and_pooled(x, groups)
    densities = [scipy.stats.multivariate_normal(mean, pooled).logpdf(cases) for mean in means]
    return softmax(np.array(densities).T + np.log(priors), axis=-1)


def test_a_case_worked_by_hand():
    fit = lda(pl.DataFrame({"x": [1, 2, 3, 4, 5, 6], "g": list("aaabbb")}), "g")
    assert fit.eigenvalues == pytest.approx([3.375])
    assert fit.wilks_lambda == pytest.approx(8 / 35)
    assert fit.canonical_correlations == pytest.approx([(27 / 35) ** 0.5])
    assert (fit.rao.statistic, fit.rao.df1, fit.rao.df2) == pytest.approx((13.5, 1, 4))
    assert fit.predict(pl.DataFrame({"x": [3.4, 3.5, 3.6]})).to_list() == ["a", "a", "b"]


@pytest.mark.parametrize(("n", "count"), [(60, 2), (200, 5), (9000, 4)])
def test_wilks_and_rao_match_manova(n, count):
    random = np.random.default_rng(n)
    groups = random.integers(count, size=n)
    x = random.normal(size=(n, 4)) + random.normal(size=(count, 4))[groups] / n**0.4
    fit = lda(pl.DataFrame(x).with_columns(g=groups), "g")
    exog = np.column_stack([np.ones(n), np.eye(count)[groups][:, 1:]])
    expected = MANOVA(x, exog).mv_test([("g", np.eye(count)[1:])]).results["g"]["stat"].loc["Wilks' lambda"]
    found = [fit.wilks_lambda, fit.rao.df1, fit.rao.df2, fit.rao.statistic, fit.rao.p]
    assert_allclose(found, expected.to_numpy(float), rtol=1e-8)


def test_canonical_functions_meet_their_definitions(wine):
    x, groups = split(wine)
    fit = lda(wine, "cultivar")
    _, pooled = means_and_pooled(x, groups)
    within = pooled * (178 - 3)
    eigenvalues, vectors = scipy.linalg.eigh(np.cov(x.T) * 177 - within, within)
    eigenvalues, raw = eigenvalues[:-3:-1], vectors[:, :-3:-1] * np.sqrt(175)
    deviations = np.sqrt(pooled.diagonal())[:, None]
    raw *= np.sign((raw * deviations).sum(axis=0))
    scores = (x - x.mean(axis=0)) @ raw
    expected = {
        "Unstandardised coefficients": np.vstack([raw, -x.mean(axis=0) @ raw]),
        "Standardised coefficients": raw * deviations,
        "Structure matrix": pooled @ raw / deviations,
        "Group centroids": means_and_pooled(scores, groups)[0],
    }
    for title, values in expected.items():
        assert_allclose(numbers(fit.tables[title]), values, rtol=1e-7, err_msg=title)
    assert_allclose(fit.eigenvalues, eigenvalues)
    assert_allclose(fit.scores(wine), scores, atol=1e-8)
    assert_allclose(numbers(fit.casewise), scores, atol=1e-8)
    bartlett = fit.tables["Bartlett's tests of the functions"]
    assert_allclose(bartlett["chi_square"], 169 * np.log([np.prod(1 + eigenvalues), 1 + eigenvalues[1]]))
    assert bartlett["df"].to_list() == [26, 12]


def test_group_statistics(wine):
    x, groups = split(wine)
    fit, parts = lda(wine, "cultivar"), [x[groups == group] for group in range(3)]
    equality = fit.tables["Tests of equality of group means"]
    assert_allclose([equality["F"], equality["p"]], scipy.stats.f_oneway(*parts))
    assert_allclose(fit.tables["Group means"]["1"], parts[1].mean(axis=0))
    assert_allclose(fit.tables["Group standard deviations"]["(all)"], x.std(axis=0, ddof=1))
    assert_allclose(fit.covariances["Group 2"].drop("predictor"), np.cov(parts[2].T))
    assert_allclose(fit.covariances["Pooled within groups"].drop("predictor"), means_and_pooled(x, groups)[1])


def test_box_m_matches_statsmodels(wine):
    x, groups = split(wine)
    box = lda(wine, "cultivar").box_m
    expected = box_oracle([np.cov(x[groups == group].T) for group in range(3)], np.bincount(groups))
    assert_allclose(
        [box.statistic, box.chi_square.statistic, box.f.statistic, box.f.df2, box.p],
        [
            expected.statistic_base,
            expected.statistic_chi2,
            expected.statistic_f,
            expected.df_f[1],
            expected.pvalue_f,
        ],
    )


def test_box_f_with_one_predictor_agrees_with_the_exact_variance_ratio():
    """One predictor takes the branch of Box's F in which statsmodels has a sign wrong."""
    m = 18 * np.log((1 + 4) / 2) - 9 * np.log(4)
    f, _ = approximations(m, [10, 10], 1)
    assert f.p == pytest.approx(2 * scipy.stats.f.sf(4, 9, 9), rel=2e-3)


def test_box_m_leaves_out_a_singular_group(wine):
    small = pl.concat([wine.filter(pl.col("cultivar") < 2), wine.tail(5)])
    fit = lda(small, "cultivar")
    assert list(fit.box_m.ranks) == [13, 13, 4, 13]
    assert fit.box_m.statistic == pytest.approx(lda(small.head(-5), "cultivar").box_m.statistic)
    assert any("Group '2' is left out of Box's test" in note for note in fit.notes)


@pytest.mark.parametrize(
    ("priors", "expected"),
    [
        ("proportional", np.array([59, 71, 48]) / 178),
        ("equal", [1 / 3] * 3),
        ({2: 7, 0: 1, "1": 2}, [0.1, 0.2, 0.7]),
        ([0.6, 0.3, 0.1], [0.6, 0.3, 0.1]),
    ],
)
def test_posteriors_and_fisher_functions(wine, priors, expected):
    few = wine.select("alcohol", "ash", "hue", "cultivar")
    x, groups = split(few)
    fit = lda(few, "cultivar", priors=priors)
    posteriors = slow_posteriors(x, groups, expected, x)
    fisher = fit.tables["Classification functions"].drop("predictor").to_numpy()
    assert_allclose(fit.posteriors(few), posteriors)
    assert_allclose(softmax(x @ fisher[:-1] + fisher[-1], axis=1), posteriors)
    assert fit.predict(few).to_list() == posteriors.argmax(axis=1).tolist()
    assert fit.accuracy == np.mean(posteriors.argmax(axis=1) == groups)
    means, pooled = means_and_pooled(x, groups)
    offsets = x - means[posteriors.argmax(axis=1)]
    assert_allclose(fit.casewise["distance_squared"], (offsets @ np.linalg.inv(pooled) * offsets).sum(axis=1))


def test_confusion_matrix_matches_scikit_learn(wine):
    few = wine.select("alcohol", "ash", "cultivar")
    x, groups = split(few)
    predicted = LinearDiscriminantAnalysis(priors=[1 / 3] * 3).fit(x, groups).predict(x)
    counts = lda(few, "cultivar", priors="equal").tables["Confusion matrix, fitted rows"].drop("true_group")
    assert_allclose(counts, scipy.stats.contingency.crosstab(groups, predicted).count)


@pytest.mark.parametrize("lone_flag", [False, True])
def test_leave_one_out_equals_refitting(wine, lone_flag):
    """A flag that one row alone sets cannot be used by the rule that is fitted without that row."""
    few = wine.select("alcohol", "ash", "cultivar").gather_every(4)
    if lone_flag:
        few = few.with_columns(flag=pl.int_range(pl.len()) == 17)
    x, groups = split(few)
    fit = lda(few, "cultivar")
    expected = []
    for row in range(len(x)):
        rest, labels = np.delete(x, row, axis=0), np.delete(groups, row)
        varies = rest.std(axis=0) > 0
        expected.append(slow_posteriors(rest[:, varies], labels, np.bincount(groups), x[row, varies]))
    assert_allclose(numbers(fit.casewise, "^leave_one_out_.*$"), expected)
    assert fit.cross_validated_accuracy == np.mean(np.argmax(expected, axis=1) == groups)


def test_units_and_offsets_change_nothing(wine):
    moved = wine.with_columns(pl.col("proline") + 1e12, pl.col("ash") * 1e-30, pl.col("hue") * 1e30)
    fit, plain = lda(moved, "cultivar"), lda(wine, "cultivar")
    assert_allclose(fit.eigenvalues, plain.eigenvalues, rtol=1e-5)
    assert fit.predict(moved).equals(plain.predict(wine))


def test_a_text_predictor_equals_its_indicators(survey):
    frame = survey()
    dummies = frame.to_dummies("kind")
    fit, expected = lda(frame, "grade", ["a", "kind"]), lda(dummies, "grade", ["a", "kind_p", "kind_r"])
    assert fit.predictors == ["a", "kind"]
    assert_allclose(fit.posteriors(frame), expected.posteriors(dummies))


def test_groups_cut_from_a_number():
    frame = pl.DataFrame({"score": range(12), "x": [1, 3, 2, 5, 4, 7, 5, 8, 9, 7, 12, 10]})
    by_breaks = lda(frame, "score", breaks=[3, 8])
    assert by_breaks.tables["Groups"].select("group", "n").rows() == [("< 3", 3), ("[3, 8)", 5), (">= 8", 4)]
    extremes = lda(frame, "score", intervals={"low": (None, 3), "high": (9, None)})
    assert extremes.tables["Group means"].row(0) == pytest.approx(("x", 11 / 4, 29 / 3, 40 / 7))
    assert "5 in no group" in extremes.notes[0]
