"""The result of a regression."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import nan
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from discriminant.design import Design
from discriminant.errors import DiscriminantError, unknown
from discriminant.formula_fit import FormulaFit, collinearity_notes
from discriminant.frames import Floats, Table
from discriminant.regression import independence, tables
from discriminant.regression.diagnostics import Diagnostics
from discriminant.regression.equation import Equation
from discriminant.regression.model import LeastSquares
from discriminant.report import significance_table, spread, table
from discriminant.significance import Significance, check_alpha, critical_t, f_test, ratio
from discriminant.terms import Candidates, Chosen
from discriminant.wording import bracketed, number, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OUTLIERS_LISTED = 20
_PREDICTORS_PLOTTED = 12


class RegressionFit(FormulaFit):
    """What `regress` returns. A figure that the data leave undefined is NaN.

    Attributes:
        n, rows_read, rows_missing: The rows used, read, and dropped for missing values.
        response: Its name.
        terms: Those in the model, in order of entry, without the intercept.
        r_squared, adjusted_r_squared: Uncentred if there is no intercept.
        std_error: s, the root of the residual mean square.
        f_test: The test that all slopes are zero.
        aic, bic: Counting the error variance as a parameter, as R does.
    """

    def __init__(self, candidates: Candidates, chosen: Chosen, model: LeastSquares, alpha: float) -> None:
        super().__init__(candidates, chosen, alpha)
        self._model, n = model, self.n
        self._equation = Equation(model, self._design)
        self._diagnostics = Diagnostics(model, self._equation, self._design)
        self.r_squared = model.merit()
        self.adjusted_r_squared = 1 - model.variance * model.total_df / model.total_squares
        self.std_error: float = model.variance**0.5
        size = model.space.size
        self.f_test = f_test(ratio(ratio(model.model_squares, size), model.variance), size, model.error_df)
        deviance = n * float(np.log(2 * np.pi * model.error_squares / n) + 1) if model.error_squares else nan
        parameters = len(self._equation.estimates) + 1
        self.aic, self.bic = deviance + 2 * parameters, deviance + float(np.log(n)) * parameters

    @property
    def title(self) -> str:
        return f"Regression of {self.response}"

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        """term, estimate, std_error, t, p, lower, upper, beta, tolerance and vif."""
        return self._coefficients(self._equation.std_errors, self._model.error_df)

    @property
    def durbin_watson(self) -> float:
        return self._diagnostics.durbin_watson

    @property
    def residual_tests(self) -> Mapping[str, Significance]:
        """Shapiro-Wilk, Jarque-Bera, Breusch-Pagan, Durbin-Watson and Runs, by those names."""
        return self._diagnostics.tests

    @cached_property
    def casewise(self) -> pl.DataFrame:
        """For each row used: its number from 1, its fitted value, residuals, leverage and Cook's distance."""
        return self._diagnostics.casewise()

    def partial_f(self, dropped: str | Sequence[str]) -> Significance:
        """The test that the model without these terms suffices, on the same rows.

        >>> fit = discriminant.regress(pl.DataFrame({"x": [0, 1, 2, 3], "y": [1, 2, 6, 7]}), "y ~ x")
        >>> round(fit.partial_f("x").statistic, 2)
        26.89
        """
        return f_test(*self._model.block_test(self._columns_of(dropped)))

    def predict(self, frame: Any) -> pl.Series:
        """The predicted response of each row, or null where a predictor is missing.

        >>> fit = discriminant.regress(pl.DataFrame({"x": [0, 1, 2, 3], "y": [1, 2, 6, 7]}), "y ~ x")
        >>> fit.predict(pl.DataFrame({"x": [10, None]})).round(6).to_list()
        [22.7, None]
        """
        new = Table(frame)
        design = self._design.on(new, self._equation.columns)
        predicted = spread(self._equation.fitted(design), design.rows, new.height)
        return pl.Series(self.response, predicted, nan_to_null=True)

    def intervals(self, frame: Any, alpha: float | None = None) -> pl.DataFrame:
        """Each row's prediction, with intervals for its mean (`mean_lower`, `mean_upper`) and for a case.

        >>> fit = discriminant.regress(pl.DataFrame({"x": [0, 1, 2, 3], "y": [1, 2, 6, 7]}), "y ~ x")
        >>> fit.intervals(pl.DataFrame({"x": [1.5]}))["mean_upper"].round(2).item()
        6.04
        """
        alpha = self._alpha if alpha is None else alpha
        check_alpha(alpha)
        new = Table(frame)
        design = self._design.on(new, self._equation.columns)
        predicted = spread(self._equation.fitted(design), design.rows, new.height)
        for_mean, for_case = spread(self._margins(design, alpha), design.rows, new.height).T
        return table(
            predicted=predicted,
            mean_lower=predicted - for_mean,
            mean_upper=predicted + for_mean,
            lower=predicted - for_case,
            upper=predicted + for_case,
        )

    @cached_property
    def answer(self) -> list[str]:
        sentences = self._selection_answer()
        if self.terms:
            about = "variance" if self._model.intercept else "sum of squares about 0"
            sentences.append(
                f"The model explains {percent(self.r_squared)} of the {about} of {self.response}"
                f"{bracketed(self.f_test)}."
            )
            sentences += self._terms_answer(self._term_tests)
        return sentences + self._assumptions_answer()

    @cached_property
    def tables(self) -> Mapping[str, pl.DataFrame]:
        found = {
            **self._fit_tables(),
            "Coefficients": self.coefficients,
            "Tests of terms": self._term_tests,
            **self._selection_tables("r_squared"),
            **tables.correlation(self._model, self._design.names()),
            **self._residual_tables(),
        }
        return {title: frame for title, frame in found.items() if frame.height}

    @cached_property
    def notes(self) -> list[str]:
        model = self._model
        notes = self._opening_notes()
        if not model.intercept:
            notes.append("Without an intercept R² is uncentred, and not comparable with the usual one.")
        if not model.error_df:
            notes.append(
                "There are as many coefficients as rows, so there is no estimate of error and no test."
            )
        elif not model.error_squares:
            notes.append(
                "The fit is exact: the residuals are zero, F is infinite and the t tests are undefined."
            )
        notes += collinearity_notes(model.space, self._design)
        observed = self._design.values[-1]
        if self.n > 2 and ((observed == observed.min()) | (observed == observed.max())).all():
            notes.append(
                "The response has only two values. This is a linear model of it, not a logistic one: "
                "predictions can fall outside their range, and the tests are approximate."
            )
        return notes + self._assumption_notes()

    @cached_property
    def figures(self) -> Mapping[str, "Figure"]:
        from discriminant.regression import plots

        diagnostics = self._diagnostics
        figures = {
            "Residuals against fitted values": plots.against_fitted(diagnostics.residuals, diagnostics.fitted)
        }
        if self.terms:
            strongest = np.argsort(-self._model.column_tests(self._equation.columns)[0], kind="stable")
            columns = [self._equation.columns[place] for place in sorted(strongest[:_PREDICTORS_PLOTTED])]
            title = (
                "predictors" if len(columns) == len(strongest) else f"the {len(columns)} strongest predictors"
            )
            figures[f"Residuals against {title}"] = plots.against_columns(
                diagnostics.residuals, self._design, columns
            )
        if self._model.error_squares:
            figures["Histogram of residuals"] = plots.histogram(diagnostics.standardised)
            figures["Normal plot of residuals"] = plots.normal(diagnostics.standardised)
        return figures

    def residual_plot(self, predictor: str) -> "Figure":
        """The residuals against any one column of the formula, whether selected or not.

        >>> fit = discriminant.regress(pl.DataFrame({"x": [0, 1, 2, 3], "y": [1, 2, 6, 7]}), "y ~ x")
        >>> fit.residual_plot("x").savefig("residuals.png")
        """
        from discriminant.regression import plots

        names = self._design.names()[:-1]
        if predictor not in names:
            raise DiscriminantError(unknown("predictor", predictor, names))
        return plots.against_columns(self._diagnostics.residuals, self._design, [names.index(predictor)])

    @cached_property
    def _term_tests(self) -> pl.DataFrame:
        return tables.term_tests(self._model, self._terms)

    def _coefficients(self, errors: Floats, df: float) -> pl.DataFrame:
        names = self._design.names(self._equation.columns)
        return tables.coefficients(self._model, self._equation, names, errors, df, self._alpha)

    def _margins(self, design: Design, alpha: float) -> Floats:
        """Half the width of each row's interval for the mean, and of that for a case."""
        leverages = self._equation.leverages(design)[:, None]
        margins: Floats = (
            critical_t(self._model.error_df, alpha) * self.std_error * np.sqrt(leverages + np.arange(2))
        )
        return margins

    def _assumptions_answer(self) -> list[str]:
        if not (self.terms and self._model.error_squares):
            return []
        fit = (
            f"Report the adjusted R², {self.adjusted_r_squared:.3f}, and the residual standard error, "
            f"{number(self.std_error)}."
        )
        return [fit, *self._diagnostics.verdict(self._alpha)]

    def _assumption_notes(self) -> list[str]:
        return self._diagnostics.notes(self._alpha)

    def _fit_tables(self) -> dict[str, pl.DataFrame]:
        return {"Model summary": self._summary(), "ANOVA": tables.anova(self._model, self.f_test)}

    def _residual_tables(self) -> dict[str, pl.DataFrame]:
        tests = significance_table(self._diagnostics.tests).drop("df2").drop_nulls("statistic")
        outliers = self._diagnostics.largest_outliers(_OUTLIERS_LISTED)
        return {"Tests of the residuals": tests, "Largest outliers": outliers}

    def _summary(self) -> pl.DataFrame:
        residuals = self._diagnostics.residuals
        return table(
            r=[self.r_squared**0.5],
            r_squared=[self.r_squared],
            adjusted_r_squared=[self.adjusted_r_squared],
            std_error=[self.std_error],
            mean_absolute_error=[np.abs(residuals).mean()],
            durbin_watson=[self.durbin_watson],
            runs=[independence.count_runs(residuals) if self._diagnostics.has_order else nan],
            aic=[self.aic],
            bic=[self.bic],
        )
