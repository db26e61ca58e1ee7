"""The tables of a logistic regression."""

from collections.abc import Mapping, Sequence
from math import inf, nan

import numpy as np
import polars as pl

from discriminant.design import Term
from discriminant.formula_fit import coefficient_columns
from discriminant.linearisation import Linearised
from discriminant.logit.assessment import Predictions
from discriminant.logit.model import Logit
from discriminant.logit.solution import Solution
from discriminant.report import table
from discriminant.significance import chi_square_test, f_tail


@np.errstate(over="ignore")
def coefficients(solution: Solution, variance: Linearised | None, alpha: float) -> pl.DataFrame:
    """Wald's tests and intervals, except for the estimates that separation made infinite."""
    basis = solution.basis
    errors = np.where(solution.infinite, nan, variance.std_errors) if variance else solution.std_errors
    names, df = basis.design.names(basis.columns), variance.df if variance else inf
    columns = coefficient_columns(names, basis.intercept, solution.estimates, errors, df, alpha)
    for place in [] if variance else np.flatnonzero(solution.infinite).tolist():
        columns["z"][place] = nan
        columns["p"][place] = chi_square_test(solution.likelihood_ratio([place]), 1).p
        columns["lower"][place], columns["upper"][place] = solution.profile_interval(place, alpha)
    return table(
        **columns,
        odds_ratio=np.exp(columns["estimate"]),
        odds_ratio_lower=np.exp(columns["lower"]),
        odds_ratio_upper=np.exp(columns["upper"]),
    )


def term_tests(model: Logit, terms: Sequence[Term]) -> pl.DataFrame:
    f, df1, df2 = model.tests([term.columns for term in terms])
    return table(term=[term.name for term in terms], F=f, df1=df1, df2=df2, p=f_tail(f, df1, df2))


def as_chi_square(frame: pl.DataFrame) -> pl.DataFrame:
    """A table of tests with χ² and its df in place of F and its two. Other tables stay as they are."""
    if "F" in frame.columns:
        frame = frame.with_columns(pl.col("F") * pl.col("df1"))
    names = {"F": "chi_square", "statistic": "chi_square", "df1": "df"}
    return frame.drop("df2", strict=False).rename(names, strict=False)


def discrimination(judged: Mapping[str, Predictions]) -> pl.DataFrame:
    return table(
        estimate=list(judged),
        auc=[predictions.auc for predictions in judged.values()],
        brier_score=[predictions.brier_score for predictions in judged.values()],
    )
