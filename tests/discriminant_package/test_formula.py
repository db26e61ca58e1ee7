"""The formula language: what it reads, and what it refuses."""

import contextlib

import polars as pl
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

from discriminant import DiscriminantError, FormulaError, formula_columns, quote, regress

MANY = [f"x{number}" for number in range(40)]


@pytest.mark.parametrize(
    ("formula", "columns"),
    [
        ("log(pay) ~ age * `job title`", ["pay", "age", "job title"]),
        ("Sepal.Length ~ I(Petal.Width^2 / -1e-3)", ["Sepal.Length", "Petal.Width"]),
        ("y ~ C(kind, reference='a b') + sqrt(class) + log", ["y", "kind", "class", "log"]),
        ("y ~ a + b - b - 1", ["y", "a"]),
        ("y ~ . + a", ["y", "a"]),
        ("výše ~ věk\n  + `a``b`", ["výše", "věk", "a`b"]),
    ],
)
def test_columns_are_found_without_data(formula, columns):
    assert formula_columns(formula) == columns


def test_known_columns_expand_the_dot_and_catch_slips():
    assert formula_columns("log(y) ~ . - id", ["id", "a", "y", "b"]) == ["y", "a", "b"]
    with pytest.raises(FormulaError, match="Did you mean 'age'"):
        formula_columns("y ~ log(agee)", ["y", "age"])


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ("open('x')", "no function 'open'"),
        ("np.log(a)", "Did you mean 'log'"),
        ("I(a.sum())", "no function 'a.sum'"),
        ("I((a).real)", "not allowed|Cannot read"),
        ("I(a[0])", "not allowed"),
        ("{a + 1}", "not allowed"),
        ("I(lambda: a)", "Cannot read"),
        ("I(a if a else a)", "Cannot read"),
        ("I(`log`(a))", "calls a column"),
        ("log(a)(b)", "sign is missing"),
        ("I(a * 'text')", "not allowed"),
        ("log(a, b)", "one argument"),
        ("log(*a)", "one argument"),
        ("I(a // 2)", "Cannot read"),
        ("log(C(a))", "Write C"),
        ("poly(a)", "Write poly"),
        ("poly(a, 2.5)", "Write poly"),
        ("poly(a, 21)", "Write poly"),
        ("log(poly(a, 2))", "Write poly"),
        ("a | b", "not allowed"),
        ("I(a + 9**9**9)", "too large"),
        ("I(a ** 1e999)", "too large"),
        (f"I(a * {'9' * 5000})", "too large|Cannot read"),
        ("I(9**9**9)", "uses no column"),
        ("(a + b) ** 9**9**9", "cannot stand"),
        ("(a + b) ** 2 ** 2", "cannot stand"),
        (" * ".join(MANY), "at most"),
        (f"({' + '.join(MANY)}) ** 6", "at most"),
        (":".join(MANY), "at most"),
        ("(" * 500 + "a" + ")" * 500, "nest"),
        ("I(" + "-" * 5000 + "a)", "at most"),
        ("a + " * 20_000 + "a", "at most"),
        ("a ^ 2", r"inside I\(\)"),
        ("(a) ^ 2", r"I\(x"),
        ("a * a", "To square 'a'"),
        ("a / b", r"inside I\(\)"),
        ("2 * a", r"inside I\(\)"),
        ("job title", "backticks"),
        ("a +", "out of place"),
        ("log(a", "never closed"),
        ("a + y", "also among the terms"),
        ("a ~ b", "one response"),
        ("", "one response"),
        ("0", "neither"),
    ],
    ids=lambda text: text[:24],
)
def test_refusals(terms, cause):
    with pytest.raises(FormulaError, match=cause):
        formula_columns(f"y ~ {terms}")


@pytest.mark.parametrize(
    "name", ["a b", "a.b", "2nd", "a`b", "1", "f0", "_1", "log", "print('x')", "a\\", ".", "~"]
)
def test_any_column_name_works(survey, name):
    frame, column = survey(30), quote(name)
    fit = regress(frame.rename({"size": name}), f"y ~ {column} * kind + log({column})")
    assert fit.terms[0] == name
    assert_allclose(fit.r_squared, regress(frame, "y ~ size * kind + log(size)").r_squared)


PIECES = [*"ab.+-*/:^(),012= ", "kind", "I(", "C(", "log(", "scale(", "'p'", "**", "...", "reference"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_gives_a_fit_or_our_error(terms):
    frame = pl.DataFrame({"a": [1, 2, 4, 3], "b": [0, 1, 5, 2], "kind": list("pqpq"), "y": [1, 5, 2, 4]})
    with contextlib.suppress(DiscriminantError):
        assert 0 <= regress(frame, f"y ~ {terms}").r_squared <= 1
