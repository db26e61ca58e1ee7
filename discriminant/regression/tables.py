"""The tables of a regression."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from discriminant.design import Term
from discriminant.formula_fit import coefficient_columns
from discriminant.frames import Floats
from discriminant.regression.equation import Equation
from discriminant.regression.model import LeastSquares
from discriminant.report import matrix_table, table
from discriminant.scatter import correlations
from discriminant.selection import assess
from discriminant.significance import Significance, ratio
from discriminant.subspace import log_determinant

_STRENGTHS = ("negligible", "moderate", "considerable", "strong")
_STRENGTH_LIMITS = (np.nextafter(0.3, 0), 0.6, 0.8)


@np.errstate(all="ignore")
def coefficients(
    model: LeastSquares, equation: Equation, names: Sequence[str], errors: Floats, df: float, alpha: float
) -> pl.DataFrame:
    lengths = np.sqrt(model.space.squares)
    blank = [np.nan] * model.intercept
    tolerances = np.append(blank, model.space.tolerances()[equation.columns])
    return table(
        **coefficient_columns(names, model.intercept, equation.estimates, errors, df, alpha),
        beta=np.append(blank, equation.slopes * lengths[equation.columns] / lengths[model.response]),
        tolerance=tolerances,
        vif=1 / tolerances,
    )


def anova(model: LeastSquares, overall: Significance) -> pl.DataFrame:
    return table(
        source=["Model", "Residual", "Total"],
        sum_of_squares=[model.model_squares, model.error_squares, model.total_squares],
        df=[model.space.size, model.error_df, model.total_df],
        mean_square=[ratio(model.model_squares, model.space.size), model.variance, None],
        F=[overall.statistic, None, None],
        p=[overall.p, None, None],
    )


def term_tests(model: LeastSquares, terms: Sequence[Term]) -> pl.DataFrame:
    """The partial F of dropping each included term, and Fox and Monette's generalised VIF."""
    space, standing = model.space, assess(model, terms, tolerance=0)
    log_inflation = [
        log_determinant(space.rotated[:, term.columns]) - space.unique_log_determinant(term.columns)
        for term in terms
    ]
    return table(
        term=[term.name for term in terms],
        F=standing.f,
        df1=standing.df1,
        df2=standing.df2,
        p=standing.p,
        gvif=np.exp(log_inflation),
    )


def correlation(model: LeastSquares, names: Sequence[str]) -> dict[str, pl.DataFrame]:
    """Of all the candidate columns, selected or not. The response is the last of `names`."""
    matrix = correlations(model.scatter.factor)
    with_response = matrix[:, -1]
    strengths = np.searchsorted(_STRENGTH_LIMITS, np.abs(with_response))
    return {
        "Descriptive statistics": table(
            variable=names,
            mean=model.scatter.mean,
            std_deviation=model.scatter.deviations,
            r_with_response=with_response,
            strength=[
                None if np.isnan(r) else _STRENGTHS[s] for r, s in zip(with_response, strengths, strict=True)
            ],
        ),
        "Correlations": matrix_table("variable", names, names, matrix),
    }
