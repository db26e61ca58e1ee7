"""What the residuals say about a model's adequacy."""

from functools import cached_property

import numpy as np
import polars as pl

from discriminant.design import Design
from discriminant.frames import Floats, Integers
from discriminant.regression import independence, normality
from discriminant.regression.equation import Equation
from discriminant.regression.model import LeastSquares
from discriminant.report import table
from discriminant.significance import UNDEFINED, Significance, chi_square_test, ratio, z_test
from discriminant.subspace import Subspace
from discriminant.wording import in_words

OUTLIER = 3
# A leverage this close to 1 is 1, and squared residuals that vary this little are equal.
_ROUNDING = 1e-10

_ASSUMPTIONS = {
    "Shapiro-Wilk": "normality",
    "Jarque-Bera": "normality",
    "Breusch-Pagan": "constant variance",
    "Durbin-Watson": "independence of neighbouring rows",
}
_DOUBTS = {
    "Shapiro-Wilk": "The residuals are not normal ({}). With few rows, p-values are then doubtful.",
    "Jarque-Bera": "The residuals are not normal ({}). That mainly affects prediction intervals.",
    "Breusch-Pagan": "The residuals' variance is not constant ({}), so the t tests are unreliable.",
    "Durbin-Watson": "Neighbouring residuals are correlated ({}). That matters if the rows have an order.",
}


class Diagnostics:
    """Each result reads the rows again, so each is computed only when asked for."""

    def __init__(self, model: LeastSquares, equation: Equation, design: Design) -> None:
        self._model, self._equation, self._design = model, equation, design

    @cached_property
    def residuals(self) -> Floats:
        exact = not self._model.error_squares
        return np.zeros(len(self._design.rows)) if exact else self._equation.residuals(self._design)

    @cached_property
    def fitted(self) -> Floats:
        return self._design.column(self._model.response) - self.residuals

    @cached_property
    def standardised(self) -> Floats:
        with np.errstate(all="ignore"):
            standardised: Floats = self.residuals / np.sqrt(self._model.variance)
        return standardised

    @cached_property
    def outliers(self) -> Integers:
        """The rows beyond three standard errors, the farthest first."""
        sizes = np.abs(self.standardised)
        rows = np.flatnonzero(sizes > OUTLIER)
        return rows[np.argsort(-sizes[rows], kind="stable")]

    @cached_property
    def has_order(self) -> bool:
        """The cases of a weighted row are neighbours, whatever the order in which they were observed."""
        return bool(np.diff(self._design.rows).all())

    @cached_property
    def durbin_watson(self) -> float:
        return independence.durbin_watson(self.standardised) if self.has_order else np.nan

    def largest_outliers(self, count: int) -> pl.DataFrame:
        """A weighted row is listed once."""
        _, firsts = np.unique(self._design.rows[self.outliers], return_index=True)
        return self.casewise(self.outliers[np.sort(firsts)[:count]])

    @cached_property
    def tests(self) -> dict[str, Significance]:
        """By name. An exact fit leaves them all undefined."""
        errors, statistic = self.standardised, self.durbin_watson
        p = independence.durbin_watson_p(statistic, self._model, self._equation, self._design)
        return {
            "Shapiro-Wilk": normality.shapiro_wilk(errors),
            "Jarque-Bera": normality.jarque_bera(errors),
            "Breusch-Pagan": self._breusch_pagan(),
            "Durbin-Watson": Significance(statistic, p=p),
            "Runs": independence.runs_test(self.residuals) if self.has_order else UNDEFINED,
        }

    def _breusch_pagan(self) -> Significance:
        """Koenker's form: n R² of the squared residuals on the model's columns and a constant."""
        scatter = self._model.scatter
        space = Subspace(scatter.factor, scatter.noise, scatter.n - 1)
        space.admit(self._equation.columns, tolerance=0)
        squares = self.standardised**2
        squares -= squares.mean()
        if not (space.size and squares.std() > _ROUNDING):
            return UNDEFINED
        products = np.zeros(space.size)
        for rows, block in self._design.blocks(space.inside):
            block -= scatter.mean[space.inside]
            products += squares[rows] @ block
        return chi_square_test(ratio(np.square(products @ space.inverse).sum(), squares.var()), space.size)

    @np.errstate(all="ignore")
    def casewise(self, rows: slice | Integers = slice(None)) -> pl.DataFrame:
        model, design = self._model, self._design.subset(rows)
        leverages, df = self._equation.leverages(design), model.error_df
        free = np.where(1 - leverages > _ROUNDING, 1 - leverages, np.nan)
        studentised = self.standardised[rows] / np.sqrt(free)
        return table(
            row=design.rows + 1,
            observed=design.column(model.response),
            fitted=self.fitted[rows],
            residual=self.residuals[rows],
            standardised=self.standardised[rows],
            studentised=studentised,
            deleted=self.residuals[rows] / free,
            studentised_deleted=studentised
            * np.sqrt((df - 1 or np.nan) / np.maximum(df - studentised**2, 0)),
            leverage=leverages,
            cooks_distance=studentised**2 * leverages / (len(self._equation.estimates) * free),
        )

    @property
    def _decisive(self) -> dict[str, float]:
        """The p of one test for each assumption that can be tested."""
        passed_over = "Jarque-Bera" if len(self.residuals) in normality.SHAPIRO_WILK_ROWS else "Shapiro-Wilk"
        return {
            name: self.tests[name].p for name in _DOUBTS if name != passed_over and self.tests[name].p >= 0
        }

    def verdict(self, alpha: float) -> list[str]:
        """Which assumptions held."""
        held = [_ASSUMPTIONS[name] for name, p in self._decisive.items() if p >= alpha]
        failed = [_ASSUMPTIONS[name] for name, p in self._decisive.items() if p < alpha]
        sentences = [f"Tests of the residuals find nothing against {in_words(held, 'or')}."] * bool(held)
        subject = "They" if held else "Tests of the residuals"
        return sentences + [f"{subject} reject {in_words(failed)}; the notes say what follows."] * bool(
            failed
        )

    def notes(self, alpha: float) -> list[str]:
        notes = [
            _DOUBTS[name].format(f"{name} test, p < {alpha:g}")
            for name, p in self._decisive.items()
            if p < alpha
        ]
        if not self.has_order:
            notes.append("Weighted cases have no order, so there is no Durbin-Watson or runs test.")
        if count := len(self.outliers):
            expected = len(self.residuals) * z_test(OUTLIER).p
            notes.append(
                f"Rows with a standardised residual beyond ±{OUTLIER}: {count:,}, "
                f"where normal errors would give about {expected:,.1f}."
            )
        return notes
