"""The result of a regression."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import nan
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from discriminant.design import Design, Term
from discriminant.errors import DiscriminantError, listed, unknown
from discriminant.frames import Table
from discriminant.regression import independence, tables
from discriminant.regression.diagnostics import Diagnostics
from discriminant.regression.equation import Equation
from discriminant.regression.model import LeastSquares
from discriminant.report import Fit, significance_table, spread, table
from discriminant.selection import History, find_terms, included_terms
from discriminant.significance import Significance, check_alpha, f_test, ratio

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HIGH_VIF = 10
_OUTLIERS_LISTED = 20
_PREDICTORS_PLOTTED = 12


class RegressionFit(Fit):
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

    def __init__(
        self,
        design: Design,
        terms: Sequence[Term],
        model: LeastSquares,
        history: History | None,
        source: Table,
        entry_notes: Sequence[str],
        alpha: float,
    ) -> None:
        self._design, self._model, self._history = design, model, history
        self._entry_notes, self._alpha = entry_notes, alpha
        self._terms = included_terms(terms, model.space)
        self._equation = Equation(model, design)
        self._diagnostics = Diagnostics(model, self._equation, design)
        self.n = n = len(design.rows)
        self.rows_read, self.rows_missing, self.unit = source.size, source.size - n, source.unit
        self.response = design.columns[model.response].name
        self.terms = [term.name for term in self._terms]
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
        return tables.coefficients(self._model, self._equation, self._column_names, self._alpha)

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
        columns = [
            column for place in find_terms(dropped, self._terms) for column in self._terms[place].columns
        ]
        if not columns:
            raise DiscriminantError("Name at least one term to drop.")
        return f_test(*self._model.block_test(columns))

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
        leverages = spread(self._equation.leverages(design), design.rows, new.height)
        unit = tables.critical_t(self._model, alpha) * self.std_error
        for_mean, for_case = unit * np.sqrt(leverages), unit * np.sqrt(1 + leverages)
        return table(
            predicted=predicted,
            mean_lower=predicted - for_mean,
            mean_upper=predicted + for_mean,
            lower=predicted - for_case,
            upper=predicted + for_case,
        )

    @cached_property
    def tables(self) -> Mapping[str, pl.DataFrame]:
        model, diagnostics = self._model, self._diagnostics
        found = {
            "Model summary": self._summary(),
            "ANOVA": tables.anova(model, self.f_test),
            "Coefficients": self.coefficients,
            "Tests of terms": tables.term_tests(model, self._terms),
            **(tables.selection(self._history) if self._history else {}),
            **tables.correlation(model, self._design.names()),
            "Tests of the residuals": significance_table(diagnostics.tests)
            .drop("df2")
            .drop_nulls("statistic"),
            "Largest outliers": diagnostics.largest_outliers(_OUTLIERS_LISTED),
        }
        return {title: frame for title, frame in found.items() if frame.height}

    @cached_property
    def notes(self) -> list[str]:
        model = self._model
        notes = [self._rows_note(), *self._entry_notes, *self._design.reference_notes(self._equation.columns)]
        if self._history:
            notes += self._history.notes() + ["No term was selected."] * (not self.terms)
        notes.append(f"The coefficients' intervals, lower to upper, are {100 * (1 - self._alpha):g}% ones.")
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
        if inflated := self.coefficients.filter(pl.col("vif") > _HIGH_VIF)["term"].to_list():
            notes.append(
                f"Collinearity (VIF above {_HIGH_VIF}) makes these coefficients unstable: {listed(inflated)}."
            )
        observed = self._design.values[-1]
        if self.n > 2 and ((observed == observed.min()) | (observed == observed.max())).all():
            notes.append(
                "The response has only two values. This is a linear model of it, not a logistic one: "
                "predictions can fall outside their range, and the tests are approximate."
            )
        return notes + self._diagnostics.notes(self._alpha)

    @cached_property
    def figures(self) -> Mapping[str, "Figure"]:
        from discriminant.regression import plots

        diagnostics = self._diagnostics
        figures = {
            "Residuals against fitted values": plots.against_fitted(diagnostics.residuals, diagnostics.fitted)
        }
        if self.terms:
            strongest = np.argsort(-self._model.column_tests()[0, self._equation.columns], kind="stable")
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

    @property
    def _column_names(self) -> list[str]:
        return self._design.names(self._equation.columns)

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
