"""The result of a logistic regression."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import expm1, inf, log, nan
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from scipy.special import expit

from discriminant.errors import DiscriminantError
from discriminant.folds import assign_folds
from discriminant.formula_fit import FormulaFit
from discriminant.frames import Integers, Table
from discriminant.logit import sentences, tables
from discriminant.logit.assessment import Predictions
from discriminant.logit.model import Logit
from discriminant.logit.validation import cross_validated
from discriminant.report import significance_table, spread, table
from discriminant.significance import UNDEFINED, Significance, chi_square_test, f_test
from discriminant.terms import Candidates, Choice, Chosen
from discriminant.wording import bracketed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class LogisticFit(FormulaFit):
    """What `logistic` returns. A figure that is undefined, or would not hold under a design, is NaN.

    Attributes:
        n, rows_read, rows_missing: The rows used, read, and dropped for missing values.
        response, event, events: Its name, the value whose odds are modelled, and the rows that have it.
        terms: Those in the model, in order of entry, without the intercept.
        deviance, null_deviance, aic, bic: As in R. Under a design the weights are scaled to a mean of 1.
        mcfadden_r_squared, cox_snell_r_squared, nagelkerke_r_squared: The pseudo-R².
    """

    def __init__(
        self,
        candidates: Candidates,
        choice: Choice,
        chosen: Chosen,
        model: Logit,
        alpha: float,
        folds: int,
        seed: int,
    ) -> None:
        super().__init__(candidates, chosen, alpha)
        self._candidates, self._choice = candidates, choice
        self._model, self._solution = model, model.solution
        self._fold_settings = folds, seed
        self._other, self.event = self._design.variables[-1].levels or ()
        self.events = int(self._solution.likelihood.outcomes.sum())
        self.deviance, self.null_deviance = self._solution.point.deviance, model.null_deviance
        parameters = nan if self._sampling else self._solution.basis.size
        self.aic, self.bic = self.deviance + 2 * parameters, self.deviance + log(self.n) * parameters
        self.mcfadden_r_squared = model.merit()
        self.cox_snell_r_squared = -expm1(-self.mcfadden_r_squared * self.null_deviance / self.n)
        self.nagelkerke_r_squared = self.cox_snell_r_squared / -expm1(-self.null_deviance / self.n)

    @property
    def title(self) -> str:
        return f"Logistic regression of {self.response}: {self.event} vs {self._other}"

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        """term, estimate, std_error, z, p, lower, upper, and odds_ratio with its _lower and _upper."""
        variance = self._model.variance if self._sampling else None
        return tables.coefficients(self._solution, variance, self._alpha)

    @cached_property
    def separating(self) -> list[str]:
        """The terms that fix the outcome of some rows, each alone or else together. Usually none."""
        solution = self._solution
        suspects = [t for t in self._terms if solution.infinite[solution.basis.places(t.columns)].any()]
        alone = [term for term in suspects if self._model.solve(term.columns).infinite.any()]
        return [term.name for term in alone or suspects]

    @cached_property
    def model_test(self) -> Significance:
        """The test that all slopes are zero."""
        if not self.terms:
            return UNDEFINED
        if self._sampling or self._solution.infinite.any():
            return self._test(self._columns)
        return chi_square_test(self.null_deviance - self.deviance, len(self._columns))

    def partial_test(self, dropped: str | Sequence[str]) -> Significance:
        """The test that the model without these terms suffices: likelihood-ratio, or Wald's under a design.

        >>> table = pl.DataFrame({"x": [0, 0, 0, 1, 1, 1], "y": [0, 0, 1, 0, 1, 1]})
        >>> round(discriminant.logistic(table, "y ~ x").partial_test("x").statistic, 2)
        0.68
        """
        return self._test(self._columns_of(dropped))

    @cached_property
    def hosmer_lemeshow(self) -> Significance:
        return UNDEFINED if self._sampling else self._fitted.hosmer_lemeshow()

    @property
    def auc(self) -> float:
        """The area under the ROC curve of the fitted rows. It flatters the model."""
        return self._fitted.auc

    @property
    def cross_validated_auc(self) -> float:
        """The AUC to expect on new rows, from the pooled predictions of folds that repeat any selection."""
        return self._validated.auc if self._validated else nan

    def predict(self, frame: Any) -> pl.Series:
        """Each row's probability of the event, or null where a predictor is missing.

        >>> table = pl.DataFrame({"x": [0, 0, 0, 1, 1, 1], "y": [0, 0, 1, 0, 1, 1]})
        >>> fit = discriminant.logistic(table, "y ~ x")
        >>> fit.predict(pl.DataFrame({"x": [0.5, None]})).round(6).to_list()
        [0.5, None]
        """
        new = Table(frame)
        design = self._design.on(new, self._columns)
        chances = spread(expit(self._solution.log_odds(design)), design.rows, new.height)
        return pl.Series(self.response, chances, nan_to_null=True)

    @cached_property
    def casewise(self) -> pl.DataFrame:
        """For each row used: its number from 1, its outcome, and its fitted and cross-validated chances."""
        return table(
            row=self._design.rows + 1,
            event=self._fitted.outcomes > 0,
            fitted=self._fitted.chances,
            fold=self._folds + 1,
            cross_validated=self._validated.chances if self._validated else np.full(self.n, nan),
        )

    @cached_property
    def answer(self) -> list[str]:
        share = float(self._model.scatter.mean[-1])
        answer = [
            sentences.outcome(self.response, self.event, self.events, self.n, self.unit, share),
            *self._selection_answer(),
        ]
        if not self.terms:
            return answer
        answer.append(f"Nagelkerke's R² is {self.nagelkerke_r_squared:.3f}{bracketed(self.model_test)}.")
        answer += self._terms_answer(self._term_tests)
        answer += sentences.clearest(self._slopes, self._design, self._columns, self._level, self._alpha)
        if self._validated:
            answer.append(
                f"Report the cross-validated AUC, {self.cross_validated_auc:.3f}, where 0.5 is chance "
                "and 1 is perfect."
            )
        if self.separating:
            answer.append(sentences.separation(self._in_words(self.separating)))
        return answer + sentences.calibration(self.hosmer_lemeshow, self._alpha)

    @cached_property
    def notes(self) -> list[str]:
        notes = self._opening_notes()
        if self._sampling:
            notes.append(sentences.UNDER_A_DESIGN)
        elif self._history:
            notes.append("Terms enter by the score test and leave by the likelihood-ratio test.")
        if self._solution.infinite.any():
            names = self.coefficients["term"].filter(self._solution.infinite).to_list()
            notes.append(sentences.firth(self._in_words(names), self._sampling is not None))
        if not self._validated:
            notes.append("There are too few clusters, or too few rows of one outcome, to cross-validate.")
        return notes + sentences.cautions(self._model, min(self.events, self.n - self.events))

    @cached_property
    def tables(self) -> Mapping[str, pl.DataFrame]:
        method = "adjusted Wald F" if self._sampling else "likelihood ratio"
        tests = {
            f"All slopes are zero ({method})": self.model_test,
            "Hosmer-Lemeshow": self.hosmer_lemeshow,
        }
        found = {
            "Odds ratios": self._slopes["term", "odds_ratio", "odds_ratio_lower", "odds_ratio_upper", "p"],
            "Coefficients": self.coefficients.select(pl.exclude("^odds_ratio.*$")),
            "Tests of terms": self._term_tests,
            "Model summary": self._summary(),
            "Tests of the model": significance_table(tests).drop_nulls("statistic"),
            "Discrimination": tables.discrimination(self._judged),
            "Calibration": self._fitted.calibration,
            **self._selection_tables("mcfadden_r_squared"),
        }
        if not self._sampling:
            found = {title: tables.as_chi_square(frame) for title, frame in found.items()}
        return {title: frame for title, frame in found.items() if frame.height}

    @cached_property
    def figures(self) -> Mapping[str, "Figure"]:
        from discriminant.logit import plots

        if not self.terms:
            return {}
        curves = {"Cross-validated": self._validated, "Fitted rows": self._fitted}
        shown = {name: predictions for name, predictions in curves.items() if predictions}
        return {
            "Odds ratios": plots.odds_ratios(self._slopes, self._design.labels(self._columns), self._level),
            "ROC curve": plots.roc(shown),
            "Calibration": plots.calibration(shown),
        }

    @property
    def _slopes(self) -> pl.DataFrame:
        return self.coefficients[int(self._model.intercept) :]

    def _test(self, columns: Sequence[int]) -> Significance:
        f, df1, df2 = self._model.block_test(columns)
        return chi_square_test(f * df1, df1) if df2 == inf else f_test(f, df1, df2)

    @cached_property
    def _term_tests(self) -> pl.DataFrame:
        return tables.term_tests(self._model, self._terms)

    @cached_property
    def _fitted(self) -> Predictions:
        return Predictions(
            self._solution.log_odds(), self._solution.likelihood.outcomes, self._design.row_weights()
        )

    @cached_property
    def _folds(self) -> Integers:
        clusters = self._sampling.clusters[self._design.rows] if self._sampling else None
        return assign_folds(self._fitted.outcomes.astype(np.intp), clusters, *self._fold_settings)

    @cached_property
    def _validated(self) -> Predictions | None:
        outcomes, folds = self._fitted.outcomes, self._folds
        if any(np.ptp(folds[outcomes == outcome]) == 0 for outcome in (0, 1)):
            return None
        try:
            log_odds = cross_validated(self._candidates, self._choice, self._solution, folds)
        except DiscriminantError:  # a training set cannot support the model that all rows just could
            return None
        return Predictions(log_odds, outcomes, self._fitted.weights)

    @property
    def _judged(self) -> dict[str, Predictions]:
        folds = f"{self._folds.max() + 1} folds" + " of whole clusters" * (self._sampling is not None)
        method = f"selection repeated in {folds}" if self._history else f"in {folds}"
        validated = {f"Cross-validated, {method}": self._validated} if self._validated else {}
        return validated | {"Fitted rows (optimistic)": self._fitted}

    def _summary(self) -> pl.DataFrame:
        names = ["n", "events", "mcfadden_r_squared", "cox_snell_r_squared", "nagelkerke_r_squared"]
        names += [] if self._sampling else ["deviance", "null_deviance", "aic", "bic"]
        return table(**{name: [getattr(self, name)] for name in names})
