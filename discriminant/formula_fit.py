"""What the results of `regress` and `logistic` share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from discriminant.design import Design
from discriminant.errors import DiscriminantError, listed
from discriminant.frames import Floats
from discriminant.linearisation import design_notes
from discriminant.report import Fit, table
from discriminant.selection import find_terms
from discriminant.significance import critical_t
from discriminant.subspace import Subspace
from discriminant.terms import Candidates, Chosen
from discriminant.wording import in_words, selected

INTERCEPT = "Intercept"
_HIGH_VIF = 10


@np.errstate(all="ignore")
def coefficient_columns(
    names: Sequence[str], intercept: bool, estimates: Floats, errors: Floats, df: float, alpha: float
) -> dict[str, Any]:
    """Estimates with their tests and intervals: by t or, if `df` is infinite, by z."""
    statistics, margins = estimates / np.where(errors > 0, errors, np.nan), critical_t(df, alpha) * errors
    return {
        "term": [INTERCEPT] * intercept + list(names),
        "estimate": estimates,
        "std_error": errors,
        "z" if np.isinf(df) else "t": statistics,
        "p": 2 * special.stdtr(df, -np.abs(statistics)),
        "lower": estimates - margins,
        "upper": estimates + margins,
    }


def collinearity_notes(space: Subspace, design: Design) -> list[str]:
    tolerances = space.tolerances()
    inflated = design.labels([column for column in space.inside if tolerances[column] * _HIGH_VIF < 1])
    note = f"Collinearity (VIF above {_HIGH_VIF}) makes these coefficients unstable: {listed(inflated)}."
    return [note] if inflated else []


class FormulaFit(Fit):
    def __init__(self, candidates: Candidates, chosen: Chosen, alpha: float) -> None:
        self._design, self._sampling, self._alpha = candidates.design, candidates.sampling, alpha
        self._terms, self._history, self._entry_notes = chosen
        self._columns = [column for term in self._terms for column in term.columns]
        self._count_rows(candidates.table, len(self._design.rows), len(self._design.rows))
        self.response = self._design.variables[-1].factor.name
        self.terms = [term.name for term in self._terms]

    @property
    def wording(self) -> Mapping[str, str]:
        return self._design.wording()

    @property
    def _level(self) -> str:
        return f"{100 * (1 - self._alpha):g}%"

    def _columns_of(self, dropped: str | Sequence[str]) -> list[int]:
        if not (places := find_terms(dropped, self._terms)):
            raise DiscriminantError("Name at least one term to drop.")
        return [column for place in places for column in self._terms[place].columns]

    def _in_words(self, names: Sequence[str]) -> list[str]:
        wording = self.wording
        return [wording.get(name, name) for name in names]

    def _opening_notes(self) -> list[str]:
        notes = [self._rows_note(), *self._entry_notes, *self._design.reference_notes(self._columns)]
        if any(len(self._design.columns[column].parts) > 1 for column in self._columns):
            notes.append(
                "Where a term is also part of an interaction, its own coefficients and test hold only at its "
                "partners' reference levels, or where they are 0."
            )
        if self._sampling:
            notes += design_notes(self._sampling, self._design, self._columns)
        if self._history:
            notes += self._history.notes() + ["No term was selected."] * (not self.terms)
        return [*notes, f"The confidence intervals (CI), lower to upper, are {self._level} ones."]

    def _selection_tables(self, merit: str) -> dict[str, pl.DataFrame]:
        if not (history := self._history):
            return {}
        merits = np.array([standing.merit for standing in history.standings])
        return {
            "Steps": history.steps().hstack(table(**{merit: merits[1:], f"{merit}_change": np.diff(merits)})),
            "Terms after each step": history.details(),
            "Terms left out": history.left_out(),
        }

    def _selection_answer(self) -> list[str]:
        if self._history:
            return [selected(self._in_words(self.terms), len(self._history.terms))]
        return [] if self.terms else ["The model has no terms, only an intercept."]

    def _terms_answer(self, tests: pl.DataFrame) -> list[str]:
        """Which terms matter, given the others."""
        if self._history:
            return ["The same rows chose the terms, so their p-values are optimistic."]
        if tests["p"].null_count() == len(tests):
            return ["No term can be tested; the notes say why."]
        clear, unclear = (
            self._in_words(tests.filter(side)["term"].to_list())
            for side in (pl.col("p") < self._alpha, pl.col("p") >= self._alpha)
        )
        level = f"at the {100 * self._alpha:g}% level" + ", given the other terms" * (len(tests) > 1)
        sides = {f"Significant {level}": clear, "Not significant" + f" {level}" * (not clear): unclear}
        return [f"{verdict}: {in_words(names)}." for verdict, names in sides.items() if names]
