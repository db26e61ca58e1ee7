"""Tables as users bring them: each gives the right answer, or an error that names the cause."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from discriminant import DiscriminantError, lda, regress


def classify(frame, predictors, **settings):
    return lda(frame, "grade", predictors, **settings)


def explain(frame, predictors, **settings):
    return regress(frame, "y ~ " + " + ".join(predictors), **settings)


both = pytest.mark.parametrize("analyse", [classify, explain])


def in_row(row, column, value):
    return pl.when(pl.int_range(pl.len()) == row).then(pl.lit(value)).otherwise(column).alias(column)


@both
@pytest.mark.parametrize(
    "convert",
    [
        pl.DataFrame.to_arrow,
        pl.DataFrame.to_pandas,
        lambda frame: frame.to_pandas().convert_dtypes(),
        lambda frame: frame.to_pandas(use_pyarrow_extension_array=True),
        lambda frame: (
            frame.to_pandas().astype({"kind": "category", "grade": object}).assign(junk=[{}, 1] * 60)
        ),
        lambda frame: frame.cast({"kind": pl.Categorical, "grade": pl.Categorical}),
    ],
)
def test_every_kind_of_table_gives_one_result(survey, analyse, convert):
    frame = survey().with_columns(in_row(3, "a", None), in_row(5, "kind", None), flag=pl.col("b") > 0)
    frame = frame.with_columns(in_row(8, "flag", None), in_row(9, "grade", None))
    names = ["a", "kind", "flag"]
    fit, expected = analyse(convert(frame), names), analyse(frame, names)
    assert str(fit) == str(expected)
    assert fit.predict(convert(frame)).to_list() == expected.predict(frame).to_list()


@both
def test_missing_rows_are_dropped_and_counted(survey, analyse):
    frame = survey().with_columns(
        in_row(0, "a", None), in_row(1, "b", np.nan), in_row(2, "kind", ""), in_row(3, "c", None)
    )
    fit, expected = (analyse(rows, ["a", "b", "kind"]) for rows in (frame, frame[3:]))
    assert fit.notes[0] == "Rows: 120 read, 117 used, 3 dropped for missing values."
    assert fit.predict(frame).to_list() == [None] * 3 + expected.predict(frame[3:]).to_list()
    assert fit.casewise["row"].to_list() == list(range(4, 121))
    assert fit.predict(frame[:1]).to_list() == [None]
    assert fit.predict(frame[:0]).to_list() == []


@both
def test_a_later_change_to_the_table_does_not_reach_the_fit(survey, analyse):
    frame = survey().to_pandas().copy()
    fit = analyse(frame, ["a", "b"])
    frame.loc[:50, "a"] = 0.0
    assert str(fit) == str(analyse(survey(), ["a", "b"]))


def test_default_predictors_pass_over_what_is_not_numeric(survey):
    frame = survey().select("a", "kind", "grade", flag=pl.col("b") > 0).to_pandas()
    frame = frame.assign(day=np.datetime64("2020-01-01", "s"), junk=[{"key": 1}, [2], 3] * 40)
    fit = lda(frame, "grade")
    assert fit.predictors == ["a", "flag"]
    assert "Not numeric, and so not used unless named: 'kind', 'day', 'junk'." in fit.notes


def test_declared_category_order_holds(survey):
    frame = survey().to_pandas()
    frame["kind"] = pd.Categorical(frame["kind"], ["r", "unused", "p", "q"])
    assert lda(frame, "kind", ["y"]).groups == ["r", "p", "q"]
    assert regress(frame, "y ~ kind").coefficients["term"].to_list() == [
        "Intercept",
        "kind[T.p]",
        "kind[T.q]",
    ]


@both
@pytest.mark.parametrize("n", [50, 20_000])
@pytest.mark.parametrize(
    ("odd", "reason"),
    [
        (pl.lit(0.1), "constant"),
        (pl.lit("same"), "constant"),
        (pl.col("a") / 3 - pl.col("b") * 0.7, "exactly collinear"),
        (pl.col("a") + 1e7, "exactly collinear"),
    ],
)
def test_redundant_predictors_are_named_and_left_out(survey, analyse, n, odd, reason):
    frame = survey(n).with_columns(odd=odd)
    fit = analyse(frame, ["a", "b", "odd", "c"], tolerance=0)
    assert any(reason in note and "'odd'" in note for note in fit.notes)
    assert_allclose(fit.casewise[:, 3], analyse(frame, ["a", "b", "c"]).casewise[:, 3], atol=1e-9)
    assert "nan" not in str(fit).split()


@both
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (in_row(6, "a", np.inf), "Column 'a' is infinite in row 7"),
        (in_row(6, "a", -1e200), "Column 'a' is too large"),
        (in_row(6, "a", "9+"), r"Column 'a' looks numeric but holds text such as '9\+'"),
        (pl.lit(None).alias("a"), "missing in 'a'"),
        (pl.date(2020, 1, 1).alias("a"), "Column 'a' holds dates"),
        (pl.concat_list("a", "b"), "Column 'a' holds values of type List"),
    ],
)
def test_unusable_columns_are_named(survey, analyse, change, message):
    with pytest.raises(DiscriminantError, match=message):
        analyse(survey().with_columns(change), ["a", "b"])


@both
def test_predict_names_what_it_cannot_use(survey, analyse):
    frame = survey()
    fit = analyse(frame, ["a", "kind"])
    for new, message in [
        (frame.with_columns(in_row(2, "kind", "z")), "Column 'kind' holds 'z'"),
        (frame.with_columns(in_row(2, "a", np.inf)), "Column 'a' is infinite in row 3"),
        (frame.with_columns(a=pl.lit("tall")), "Column 'a' must hold numbers"),
        (frame.drop("a"), "no column 'a'"),
    ]:
        with pytest.raises(DiscriminantError, match=message):
            fit.predict(new)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: classify(f.with_columns(in_row(0, "grade", "odd")), ["a"]), "fewer for 'odd'"),
        (lambda f: classify(f.filter(grade="low"), ["a"]), "only 'low'"),
        (lambda f: lda(f, "y", ["a"]), "breaks or intervals"),
        (lambda f: lda(f, "y", ["a"], breaks=[1, 0]), "rising"),
        (lambda f: lda(f, "y", ["a"], breaks=[0, 99]), "'>= 99'"),
        (lambda f: lda(f, "y", ["a"], intervals={"u": (None, 1), "v": (1, None)}), "overlap"),
        (lambda f: classify(f, ["a", "grade"]), "also among"),
        (lambda f: classify(f.with_columns(a=1), ["a"]), "Every predictor is constant"),
        (lambda f: classify(f, ["a"], priors={"low": 1}), "the groups are"),
        (lambda f: classify(f, ["a"], priors=[1, 0, 1]), "positive"),
        (lambda f: classify(f, ["a"], stepwise=True, f_enter=1, f_remove=2), "circles"),
        (lambda f: classify(f, ["a"], stepwise=True, f_enter=4, p_remove=0.1), "either"),
        (lambda f: classify(f, ["a"], f_enter=4), "no effect"),
        (lambda f: explain(f, ["a"], method="stepwize"), "Did you mean 'stepwise'"),
        (lambda f: explain(f, ["a"], method="forward", force=["b"]), "no term 'b'"),
        (
            lambda f: explain(f, ["a", "I(2 * a)"], method="forward", force=["a", "I(2*a)"]),
            "cannot be forced",
        ),
        (
            lambda f: explain(f, ["a", "I(2 * a)"], method="backward", force=["a", "I(2*a)"]),
            "cannot be forced",
        ),
        (lambda f: explain(f, ["log(a)"]), r"'log\(a\)' is undefined in row 2 and"),
        (lambda f: explain(f, ["C(kind, 'z')"]), "no level 'z'"),
        (lambda f: explain(f, ["C(a):C(b)"]), "limit of 1,000 columns"),
        (lambda f: explain(f.with_columns(y=0.3), ["a"]), "'y' is constant"),
        (lambda f: regress(f, "kind ~ a"), "Column 'kind' must hold numbers"),
        (
            lambda f: explain(f.to_pandas().rename(columns={"b": "a"}), ["a"]),
            "more than one column named 'a'",
        ),
        (lambda f: explain([1, 2], ["a"]), "not list"),
    ],
)
def test_errors_name_the_cause(survey, call, message):
    with pytest.raises(DiscriminantError, match=message):
        call(survey())


def test_more_predictors_than_rows():
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(6, 8)), schema=list("abcdefgy"))
    groups = frame.drop("y").with_columns(group=np.arange(6) % 2)
    with pytest.raises(DiscriminantError, match=r"at most 4 predictors.*'e', 'f', 'g'"):
        lda(groups, "group", tolerance=0)
    assert "Accuracy" in str(lda(groups, "group", stepwise=True, f_enter=0, tolerance=0))
    fit = regress(frame, "y ~ .", tolerance=0)
    assert fit.terms == list("abcde")
    assert fit.coefficients["std_error"].null_count() == 6
    assert_allclose(fit.predict(frame), frame["y"])
    assert "no estimate of error" in str(fit)
    assert "'f', 'g'" in str(fit)
    with pytest.raises(DiscriminantError, match="Backward"):
        regress(frame, "y ~ .", "backward", tolerance=0)


@pytest.mark.parametrize("method", ["enter", "forward", "backward", "stepwise"])
def test_an_exact_fit(survey, method):
    fit = regress(survey().with_columns(y=0.1 + 2 * pl.col("a") - pl.col("b") / 3), "y ~ a + b + c", method)
    assert fit.terms == (["a", "b", "c"] if method == "enter" else ["a", "b"])
    assert_allclose(fit.coefficients["estimate"][:3], [0.1, 2, -1 / 3])
    assert (fit.r_squared, fit.std_error, fit.f_test.statistic) == (1, 0, np.inf)
    assert "The fit is exact" in str(fit)
    assert fit.figures


@pytest.mark.parametrize("method", ["enter", "stepwise"])
def test_an_empty_cell_of_an_interaction(survey, method):
    frame = survey().with_columns(half=pl.when(pl.col("noise") > 0).then(pl.lit("u")).otherwise(pl.lit("v")))
    frame = frame.filter((pl.col("kind") != "r") | (pl.col("half") != "v"))
    fit = regress(frame, "y ~ kind * half", method, **({"force": ["kind:half"]} if method != "enter" else {}))
    assert_allclose(fit.predict(frame), frame.select(pl.col("y").mean().over("kind", "half"))["y"])
    assert any("'kind[T.r]:half[T.v]'" in note for note in fit.notes)


@pytest.mark.parametrize("stepwise", [False, True])
def test_perfect_separation_is_reported(survey, stepwise):
    frame = survey().with_columns(telltale=(pl.col("grade") == "top") * 0.1)
    with pytest.raises(DiscriminantError, match="No finite coefficient exists for 'telltale'"):
        classify(frame, ["a", "telltale"], stepwise=stepwise)
    with pytest.raises(DiscriminantError, match=r"No finite coefficient .*'telltale'"):
        classify(frame.with_columns(pl.col("telltale") + pl.col("a")), ["a", "telltale"], stepwise=stepwise)


def test_a_rule_without_exceptions_has_finite_linear_estimates():
    """Logistic regression has no finite estimate here. These models do, and say what is odd."""
    frame = pl.DataFrame({"x": [0, 0, 0, 0, 1, 1], "y": [0, 1, 0, 1, 1, 1]})
    groups, line = lda(frame, "y"), regress(frame, "y ~ x")
    assert groups.eigenvalues == pytest.approx([1 / 3])
    assert "Group '0' is left out of Box's test: it has no variation in 'x'." in groups.notes
    assert_allclose(line.coefficients["estimate"], [0.5, 0.5])
    assert "not a logistic one" in str(line)


@pytest.mark.parametrize("weight", [-1, 0.5, None])
def test_a_weight_is_a_whole_number_of_cases(weight):
    frame = pl.DataFrame({"x": [1, 2, 4], "y": [1, 3, 2], "n": [1.0, weight, 2.0]})
    with pytest.raises(DiscriminantError, match="row 2") as caught:
        regress(frame, "y ~ .", weight="n")
    assert caught.value.argument == "weight"


def test_the_cases_of_a_weighted_row_are_not_correlated_neighbours(survey):
    frame = survey().with_columns(pl.col("y") + 9 * (pl.int_range(pl.len()) == 30), n=3)
    fit = regress(frame, "y ~ a + b", weight="n")
    assert fit.tables["Tests of the residuals"]["test"].to_list() == [
        "Shapiro-Wilk",
        "Jarque-Bera",
        "Breusch-Pagan",
    ]
    assert "Neighbouring" not in str(fit)
    assert fit.tables["Largest outliers"]["row"].to_list() == [31]
    assert regress(frame.with_columns(n=1), "y ~ a + b", weight="n").durbin_watson > 1
