"""The tables of a discriminant analysis, by title."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from scipy import special

from discriminant.classification.box import BoxM
from discriminant.classification.canonical import Functions
from discriminant.classification.model import Separation, rao
from discriminant.frames import Floats, Integers
from discriminant.report import matrix_table, significance_table, table
from discriminant.scatter import column_squares, correlations
from discriminant.selection import History
from discriminant.significance import Significance

Tables = dict[str, pl.DataFrame]

_STEPS = ("Steps", "Predictors after each step", "Predictors left out")
_UNIVARIATE_TESTS = "Tests of equality of group means"
_TEST_COLUMNS = ("df1", "df2", "p", "rao_F", "rao_df1", "rao_df2", "rao_p")


@np.errstate(all="ignore")
def descriptive(
    model: Separation, groups: Sequence[str], names: Sequence[str], priors: Mapping[str, float]
) -> Tables:
    scatters, labels = [*model.groups, model.total], [*groups, "(all)"]
    within, between = model.space.squares, column_squares(model.between)
    df1, df2 = len(groups) - 1, model.error_df
    f = between / within * df2 / df1
    return {
        "Groups": table(group=groups, n=[group.n for group in model.groups], prior=list(priors.values())),
        "Group means": matrix_table("predictor", names, labels, np.array([s.mean for s in scatters]).T),
        "Group standard deviations": matrix_table(
            "predictor", names, labels, np.array([s.deviations for s in scatters]).T
        ),
        _UNIVARIATE_TESTS: table(
            predictor=names,
            wilks_lambda=within / (within + between),
            F=f,
            df1=[df1] * len(names),
            df2=[df2] * len(names),
            p=special.fdtrc(df1, df2, f),
        ),
        "Pooled within-groups correlations": matrix_table(
            "predictor", names, names, correlations(model.within)
        ),
    }


def covariances(model: Separation, groups: Sequence[str], names: Sequence[str]) -> Tables:
    factors: dict[str, tuple[Floats, float]] = {"Pooled within groups": (model.within, model.error_df)}
    factors |= {
        f"Group {label}": (s.factor, s.divisor) for label, s in zip(groups, model.groups, strict=True)
    }
    factors["Total"] = model.total.factor, model.n - 1
    return {
        title: matrix_table("predictor", names, names, r.T @ r / df) for title, (r, df) in factors.items()
    }


def selection(history: History, model: Separation) -> Tables:
    after = history.standings[1:]
    tests = [rao(standing.merit, standing.size, len(model.groups), model.error_df) for standing in after]
    f, df1, df2 = np.array(tests, dtype=float).reshape(-1, 3).T
    overall = table(
        wilks_lambda=np.exp([standing.merit for standing in after]),
        rao_F=f,
        rao_df1=df1,
        rao_df2=df2,
        rao_p=special.fdtrc(df1, df2, f),
    )
    found = dict(
        zip(_STEPS, (history.steps().hstack(overall), history.details(), history.left_out()), strict=True)
    )
    return {title: frame.rename({"term": "predictor"}) for title, frame in found.items()}


@np.errstate(all="ignore")
def eigenvalues(functions: Functions) -> pl.DataFrame:
    values = functions.eigenvalues
    return table(
        function=np.arange(1, len(values) + 1),
        eigenvalue=values,
        share=values / values.sum(),
        cumulative_share=values.cumsum() / values.sum(),
        canonical_correlation=np.sqrt(values / (1 + values)),
    )


@np.errstate(all="ignore")
def tests(
    model: Separation, functions: Functions, overall: Significance, box: BoxM, groups: Sequence[str]
) -> Tables:
    eigenvalues, p, g = functions.eigenvalues, model.space.size, len(groups)
    number = np.arange(1, len(eigenvalues) + 1)
    log_lambda = -np.log1p(eigenvalues)[::-1].cumsum()[::-1]
    chi_square, df = -(model.n - 1 - (p + g) / 2) * log_lambda, (p - number + 1) * (g - number)
    box_tests = {"Box's M": Significance(box.statistic), "F": box.f, "Chi-square": box.chi_square}
    return {
        "Wilks' lambda": table(
            wilks_lambda=np.exp(log_lambda[:1]),
            F=[overall.statistic],
            df1=[overall.df1],
            df2=[overall.df2],
            p=[overall.p],
        ),
        "Bartlett's tests of the functions": table(
            from_function=number,
            wilks_lambda=np.exp(log_lambda),
            chi_square=chi_square,
            df=df,
            p=special.chdtrc(df, chi_square),
        ),
        "Log determinants": table(
            group=[*groups, "(pooled)"], rank=box.ranks, log_determinant=box.log_determinants
        ),
        "Box's test of equal covariances": significance_table(box_tests).drop_nulls("statistic"),
    }


def coefficients(
    model: Separation, functions: Functions, groups: Sequence[str], names: Sequence[str]
) -> Tables:
    inside, headers = model.space.inside, functions.names
    included = [names[column] for column in inside]
    sizes = np.nan_to_num(np.abs(functions.structure))
    marks = table(
        largest=[int(row.argmax()) + 1 if row.any() else None for row in sizes],
        included=np.isin(range(len(names)), inside),
    )
    raw = np.vstack([functions.raw, functions.constants])
    return {
        "Standardised coefficients": matrix_table("predictor", included, headers, functions.standardised),
        "Structure matrix": matrix_table("predictor", names, headers, functions.structure).hstack(marks),
        "Unstandardised coefficients": matrix_table("predictor", [*included, "(constant)"], headers, raw),
        "Group centroids": matrix_table("group", groups, headers, functions.centroids),
    }


def without_tests(tables: Tables) -> Tables:
    """The tables less all that takes the rows for independent. F stays in the steps, which it decided."""
    return {
        title: frame.drop(_TEST_COLUMNS, strict=False) if title in _STEPS else frame
        for title, frame in tables.items()
        if title != _UNIVARIATE_TESTS
    }


def confusion(kind: str, counts: Integers, percentages: Floats, groups: Sequence[str]) -> Tables:
    return {
        f"Confusion matrix, {kind}": matrix_table("true_group", groups, groups, counts),
        f"Confusion matrix, {kind}, % of each true group": matrix_table(
            "true_group", groups, groups, percentages
        ),
    }
