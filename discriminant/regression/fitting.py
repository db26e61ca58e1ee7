"""From a table and a formula to a regression."""

from collections.abc import Mapping, Sequence
from typing import Any

from discriminant.design import Variable
from discriminant.errors import DiscriminantError
from discriminant.factors import Factor
from discriminant.frames import Columns, Integers
from discriminant.regression.fit import RegressionFit
from discriminant.regression.model import LeastSquares
from discriminant.regression.sampled import SampledLeastSquares, SampledRegressionFit
from discriminant.sampling import read_table
from discriminant.significance import check_alpha
from discriminant.terms import Choice, candidates_of


def regress(
    frame: Any,
    formula: str,
    method: str = "enter",
    *,
    tolerance: float = 0.0001,
    p_enter: float | None = None,
    p_remove: float | None = None,
    f_enter: float | None = None,
    f_remove: float | None = None,
    force: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    max_steps: int | None = None,
    alpha: float = 0.05,
    weight: str | None = None,
    design: Mapping[str, str] | None = None,
) -> RegressionFit:
    """Multiple linear regression. Rows that lack any column of the formula are dropped first.

    Args:
        frame: A polars, pandas or Arrow table. It is not altered.
        formula: Such as "y ~ a + log(b) + kind". It is never run as code, so it may come from anyone.
        method: "enter" fits all the terms; "forward", "backward" and "stepwise" select among them.
        tolerance: The least share of a column's variance that the others may leave. At 0 only exact
            collinearity keeps a column out.
        p_enter, p_remove: The thresholds of selection; by default 0.05 and 0.10.
        f_enter, f_remove: Select by F instead; by default 3.84 and 2.71.
        force: Terms that selection must keep.
        exclude: Terms that never enter. Their missing values still drop rows, so that fits are comparable.
        max_steps: A limit on the steps of selection; by default four for each term.
        alpha: Intervals cover 1 − alpha, and the notes call a test significant at this level.
        weight: A column of whole numbers: how many cases each row stands for.
        design: A sampling design: the columns under any of "weight", "strata" and "cluster".

    >>> table = pl.DataFrame({"x": [0, 1, 2, 3], "y": [1, 2, 6, 7]})
    >>> discriminant.regress(table, "y ~ x").coefficients["estimate"].round(6).to_list()
    [0.7, 2.2]
    """
    check_alpha(alpha)
    choice = Choice.checked(method, (f_enter, f_remove), (p_enter, p_remove), tolerance, force, max_steps)
    table, sampling = read_table(frame, weight, design)
    candidates = candidates_of(formula, table, sampling, exclude or (), _response)
    matrix, intercept = candidates.design, candidates.intercept
    model = (
        SampledLeastSquares(matrix, intercept, sampling)
        if sampling
        else LeastSquares(matrix.scatter(), intercept)
    )
    if model.space.is_constant(model.response):
        raise DiscriminantError(
            f"The response {matrix.names()[-1]!r} is constant: there is nothing to explain."
        )
    kind = SampledRegressionFit if sampling else RegressionFit
    return kind(candidates, choice.apply(model, candidates), model, alpha)


def _response(factor: Factor, _columns: Columns, _rows: Integers) -> Variable:
    if factor.categorical:
        raise DiscriminantError(
            f"The response {factor.name!r} must be numeric. For groups, use logistic or lda."
        )
    return Variable(factor)
