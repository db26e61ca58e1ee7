"""Selection on the factorisation against a slow version that refits on the rows."""

import numpy as np
import polars as pl
import pytest
import scipy.stats
from numpy.testing import assert_allclose

from discriminant import lda, regress
from discriminant.classification.groups import find_groups
from discriminant.classification.sample import deal

TERMS = ["a", "b", "c", "blend", "noise", "kind"]


def matrix(frame, names):
    parts = [frame[n].to_dummies(drop_first=True) if frame[n].dtype == pl.String else frame[n] for n in names]
    return np.column_stack([np.ones(len(frame)), *(part.to_numpy() for part in parts)])


def errors(x, y):
    residuals = y - x @ np.linalg.lstsq(x, y)[0]
    return residuals.T @ residuals


def regression_test(frame, term, others):
    small, large, y = matrix(frame, others), matrix(frame, [*others, term]), frame["y"].to_numpy()
    df1, df2 = large.shape[1] - small.shape[1], len(y) - large.shape[1]
    f = (errors(small, y) / errors(large, y) - 1) * df2 / df1
    return f, scipy.stats.f.sf(f, df1, df2)


def wilks_test(frame, term, others):
    """The groups' effect in an analysis of covariance. Both forms are exact for three groups."""
    small, large, y = matrix(frame, others), matrix(frame, [*others, "grade"]), matrix(frame, [term])[:, 1:]
    partial = np.linalg.det(errors(large, y)) / np.linalg.det(errors(small, y))
    df1, df2 = 2 * y.shape[1], 2 * (len(y) - large.shape[1] - y.shape[1] + 1)
    f = (partial**-0.5 - 1) * df2 / df1
    if y.shape[1] == 1:
        df2 = len(y) - large.shape[1]
        f = (1 / partial - 1) * df2 / 2
    return f, scipy.stats.f.sf(f, df1, df2)


def slow_selection(test, method, by, forced=()):
    inside, steps = list(TERMS if method == "backward" else forced), []
    enter, remove = (3.84, 2.71) if by == "F" else (-0.05, -0.10)
    while True:
        tests = {term: test(term, [other for other in inside if other != term]) for term in TERMS}
        strength = {term: f if by == "F" else -p for term, (f, p) in tests.items()}
        weakest = min((term for term in inside if term not in forced), key=strength.get, default=None)
        strongest = max((term for term in TERMS if term not in inside), key=strength.get, default=None)
        if method != "forward" and weakest and strength[weakest] < remove:
            inside.remove(weakest)
            steps.append(("remove", weakest, *tests[weakest]))
        elif method != "backward" and strongest and strength[strongest] >= enter:
            inside.append(strongest)
            steps.append(("enter", strongest, *tests[strongest]))
        else:
            return inside, steps


def assert_same_steps(found, steps):
    assert [row[1:3] for row in found.rows()] == [step[:2] for step in steps]
    assert_allclose(found.select("F", "p"), [step[2:] for step in steps], rtol=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize(("by", "forced"), [("p", []), ("F", []), ("p", ["c"])])
def test_regression_selects_as_refitting_does(survey, seed, method, by, forced):
    frame = survey(seed=seed)
    limits = {"f_enter": 3.84} if by == "F" else {}
    fit = regress(frame, "y ~ " + " + ".join(TERMS), method, force=forced, **limits)
    inside, steps = slow_selection(lambda *terms: regression_test(frame, *terms), method, by, forced)
    assert_same_steps(fit.tables["Steps"], steps)
    assert fit.terms == (sorted(inside, key=lambda term: term not in forced))
    assert_allclose(fit.predict(frame), regress(frame, "y ~ " + " + ".join(inside)).predict(frame))
    assert fit.tables["Steps"]["r_squared"][-1] == pytest.approx(fit.r_squared)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("by", ["F", "p"])
def test_lda_selects_as_refitting_does(survey, seed, by):
    frame = survey(200, seed)
    fit = lda(frame, "grade", TERMS, stepwise=by)
    inside, steps = slow_selection(lambda *terms: wilks_test(frame, *terms), "stepwise", by)
    assert_same_steps(fit.tables["Steps"], steps)
    assert fit.predictors == inside
    direct, last = lda(frame, "grade", inside), fit.tables["Steps"].row(-1, named=True)
    assert_allclose([last["wilks_lambda"], last["rao_F"]], [direct.wilks_lambda, direct.rao.statistic])
    assert fit.leave_one_out_accuracy == direct.cross_validated_accuracy
    assert fit.tables["Structure matrix"].height == 7


def test_the_generated_tables_do_cause_removals(survey):
    assert "remove" in regress(survey(), "y ~ a + b + blend", "stepwise").tables["Steps"]["action"]
    fits = (lda(survey(200, seed), "grade", TERMS, stepwise=True) for seed in range(5))
    assert any("remove" in fit.tables["Steps"]["action"] for fit in fits)


def test_cross_validation_equals_selecting_on_each_training_set(survey):
    frame = survey(90)
    fit = lda(frame, "grade", TERMS, stepwise=True, folds=4, seed=5)
    rows, sizes = deal(find_groups(frame["grade"], np.arange(90), None, None), None, folds=4, seed=5)
    folds = np.tile(np.arange(4), 3).repeat(sizes.ravel())[rows.argsort()]
    assert np.ptp(sizes, axis=1).max() <= 1
    for fold in range(4):
        trained = lda(frame.filter(folds != fold), "grade", TERMS, stepwise=True, priors=fit.priors)
        held_out = fit.casewise["cross_validated"].filter(folds == fold)
        assert held_out.to_list() == trained.predict(frame.filter(folds == fold)).to_list()


def test_on_noise_only_the_honest_accuracy_stays_near_chance():
    fits = [
        lda(
            pl.DataFrame(np.random.default_rng(seed).normal(size=(60, 100))).with_columns(
                g=np.arange(60) % 2
            ),
            "g",
            stepwise=True,
        )
        for seed in range(6)
    ]
    assert np.mean([fit.leave_one_out_accuracy for fit in fits]) > 0.65
    assert np.mean([fit.cross_validated_accuracy for fit in fits]) == pytest.approx(0.5, abs=0.1)
    assert fits[0].tables["Accuracy"]["accuracy"][0] == fits[0].cross_validated_accuracy


def test_selecting_nothing_is_a_result(survey):
    frame = survey()
    groups = lda(frame, "grade", ["noise"], stepwise=True, f_enter=100)
    assert (groups.predictors, groups.wilks_lambda) == ([], 1)
    assert groups.predict(frame).unique().to_list() == frame["grade"].mode().to_list()
    line = regress(frame, "y ~ noise", "forward", f_enter=100)
    assert line.terms == []
    assert_allclose(line.predict(frame), frame["y"].mean())
    for fit in (groups, line):
        assert "was selected" in str(fit)
        assert fit.figures
        assert len(fit.casewise) == len(frame)


def test_a_tie_goes_to_the_earlier_column_and_bars_its_twin(survey):
    frame = survey().with_columns(twin=3 * pl.col("a") + 1)
    for names in (["a", "twin"], ["twin", "a"]):
        assert lda(frame, "grade", names, stepwise=True).predictors == names[:1]
        fit = regress(frame, "y ~ " + " + ".join(names), "stepwise", tolerance=0)
        assert fit.terms == names[:1]
        assert f"'{names[1]}' could not enter" in str(fit)


def test_tolerance_also_protects_the_included_columns(survey):
    """`part` has a tolerance near 0.02 given the other two, but would bring theirs down to 0.0002."""
    frame = survey().with_columns(whole=pl.col("a") + pl.col("b") / 10, part=pl.col("b") + pl.col("c") / 7)
    assert regress(frame, "y ~ a + whole + part", tolerance=0.001).terms == ["a", "whole"]
    assert regress(frame, "y ~ a + whole + part", tolerance=0.0001).terms == ["a", "whole", "part"]


@pytest.mark.parametrize("method", ["forward", "backward", "stepwise"])
def test_the_selected_model_does_not_depend_on_the_reference_level(survey, method):
    frame = survey().with_columns(y=pl.col("a") * (pl.col("kind") == "r") + pl.col("noise") / 3)
    first, second = (regress(frame, f"y ~ a * C(kind, '{level}')", method) for level in "pr")
    assert "a:C(kind, 'p')" in first.terms
    assert_allclose(first.predict(frame), second.predict(frame))


def test_excluded_terms_and_the_step_limit(survey):
    assert regress(survey(), "y ~ a + log(size) + b", exclude=["log( size )"]).terms == ["a", "b"]
    fit = regress(survey(), "y ~ a + b + c", "forward", max_steps=1)
    assert len(fit.terms) == 1
    assert "limit of 1 steps" in str(fit)
