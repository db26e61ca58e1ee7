"""The scikit-learn estimators."""

import doctest
import inspect
import pickle
import sqlite3
from contextlib import closing
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import guha
from guha.estimators import RuleClassifier, RuleFeatures, RuleRegressor

ESTIMATORS = [kind(rules=3, length=1, threads=1) for kind in (RuleClassifier, RuleRegressor, RuleFeatures)]


@pytest.fixture(scope="module")
def planted():
    """A frame with text and gaps, and a number that two rules make."""
    random, rows = np.random.default_rng(0), 1500
    X = pd.DataFrame(
        {
            "age": random.integers(20, 40, rows).astype(float),
            "job": random.choice(np.array(["clerk", "R&D", "nurse", None], object), rows),
            "income": np.where(random.random(rows) < 0.2, np.nan, random.normal(size=rows)),
            "name": [f"person {row}" for row in range(rows)],
        }
    )
    y = 4.0 * ((X.age >= 30) & (X.job == "R&D")) - 2.0 * X.income.isna()
    return X, y + random.normal(0, 0.3, rows)


@estimator_checks.parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_s_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check", ["check_transformer_get_feature_names_out_pandas", "check_dataframe_column_names_consistency"]
)
def test_the_checks_of_names(check):
    getattr(estimator_checks, check)("RuleFeatures", ESTIMATORS[2])


def test_planted_rules_are_found_with_their_effects(planted):
    model = RuleRegressor(rules=2).fit(*planted)
    assert model.rules_ == ['age(>=30) & job("R&D")', "income(unknown)"]
    assert model.coef_ == pytest.approx([4, -2], abs=0.1)
    assert str(model).splitlines()[2].endswith('age(>=30) & job("R&D")')


@pytest.mark.parametrize("seed", range(3))
def test_the_first_rule_is_the_best_of_all_conjunctions(seed):
    random = np.random.default_rng(seed)
    X, y = random.integers(0, 5, (600, 3)), random.normal(size=600)
    y += X[:, 0] * X[:, 1] * seed / 4
    cuts = [test for column in X.T for cut in range(1, 5) for test in (column < cut, column >= cut)]
    groups = [(cut, 1) for cut in cuts] + [(one & other, 2) for one, other in combinations(cuts, 2)]

    def gain(group, literals):
        return (y - y.mean())[group].sum() ** 2 / group.sum() - 20 * y.var() * literals

    best, _ = max((each for each in groups if each[0].sum() >= 10), key=lambda each: gain(*each))
    assert RuleFeatures(rules=1, length=2).fit_transform(X, y)[:, 0].tolist() == best.tolist()


def test_no_rule_is_added_once_the_groups_are_used_up():
    X = np.array([["p"], ["q"], ["r"]] * 20)
    assert len(RuleRegressor().fit(X, np.arange(60) % 3 + np.arange(60) / 100).rules_) == 2


def test_three_classes_with_probabilities(planted):
    X, y = planted
    classes = pd.cut(y, [-9, -1, 1, 9], labels=["low", "usual", "high"]).astype(str)
    model = RuleClassifier(rules=4).fit(X[:1000], classes[:1000])
    assert model.score(X[1000:], classes[1000:]) > 0.98
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_fractional_weights_steer_the_rules():
    X = pd.DataFrame({"a": [0, 1] * 100, "b": [0, 0, 1, 1] * 50})
    y = np.where(np.arange(200) < 100, X.a, X.b)
    early = np.where(np.arange(200) < 100, 0.9, 0.01)
    assert RuleRegressor(1, 1).fit(X, y, early).rules_[0].startswith("a")
    assert RuleRegressor(1, 1).fit(X, y, early[::-1]).rules_[0].startswith("b")


def test_a_pickle_holds_no_rows_and_any_kind_of_table_predicts_alike(planted):
    X, y = planted
    model = RuleRegressor(rules=3).fit(X, y)
    stored = pickle.dumps(model)
    assert (len(stored) < 5000, b"person" in stored) == (True, False)
    assert pickle.loads(stored).predict(pl.from_pandas(X)).tolist() == model.predict(X).tolist()
    assert (
        RuleRegressor(rules=3).fit(X.to_numpy(), y).predict(X.to_numpy()).tolist()
        == model.predict(X).tolist()
    )


def test_the_sql_gives_the_predictions_and_the_rules_read_back(planted):
    X, y = planted
    model = RuleRegressor(rules=5).fit(X, y)
    with closing(sqlite3.connect(":memory:")) as database:
        X.to_sql("cases", database)
        scores = [score for (score,) in database.execute(f"SELECT {model.to_sql()} FROM cases")]
    assert scores == pytest.approx(model.predict(X))
    typed = guha.evaluate(X.assign(y=y), [f"{rule} -> y" for rule in model.rules_], missing="ignore")
    assert [rule.n / len(X) for rule in typed] == pytest.approx(model.scorecard()["share"][1:].to_list())


def test_in_a_pipeline_and_in_parallel(planted):
    X, y = planted
    pipeline = make_pipeline(RuleFeatures(rules=2), LogisticRegression())
    assert cross_val_score(pipeline, X, y > 1, cv=2, n_jobs=2, error_score="raise").min() > 0.98


def test_a_table_with_nothing_to_find_gives_the_base_rate():
    model = RuleClassifier().fit(np.ones((4, 2)), [0, 1, 1, 1])
    assert (model.rules_, model.predict_proba(np.ones((1, 2)))[0].tolist()) == (
        [],
        pytest.approx([0.25, 0.75]),
    )


@pytest.mark.parametrize("kind", [RuleClassifier, RuleRegressor, RuleFeatures])
def test_the_example_in_the_docstring(kind):
    example = doctest.DocTestParser().get_doctest(
        kind.__doc__, vars(inspect.getmodule(kind)).copy(), "", None, 0
    )
    outcome = doctest.DocTestRunner().run(example)
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)
