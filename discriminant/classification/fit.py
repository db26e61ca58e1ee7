"""The result of a discriminant analysis."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from scipy.special import softmax

from discriminant.classification import tables, validation
from discriminant.classification.box import BoxM, box_test
from discriminant.classification.canonical import canonical_functions
from discriminant.classification.classifier import Classifier, winners
from discriminant.classification.model import Separation, rao
from discriminant.classification.sample import Sample
from discriminant.design import Design, Term
from discriminant.errors import listed
from discriminant.frames import Floats, Integers, Table, label_of
from discriminant.report import Fit, matrix_table, spread, table
from discriminant.selection import History, included_terms
from discriminant.significance import UNDEFINED, Significance, f_test

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class DiscriminantFit(Fit):
    """What `lda` returns.

    Attributes:
        n, rows_read, rows_missing: The rows used, read, and dropped for missing values.
        group, groups: The group column, and the names of its groups in the order of every table.
        predictors: Those in the model, in order of entry.
        priors: Group name → prior probability.
        eigenvalues, canonical_correlations: One for each canonical function.
        wilks_lambda: det W / det T.
    """

    def __init__(
        self,
        sample: Sample,
        levels: pl.Series,
        terms: Sequence[Term],
        model: Separation,
        priors: Floats,
        history: History | None,
        read_and_missing: tuple[int, int],
        unit: str,
        entry_notes: Sequence[str],
        alpha: float,
    ) -> None:
        self._sample, self._levels, self._model, self._history = sample, levels, model, history
        self._entry_notes, self._alpha = entry_notes, alpha
        self._names = sample.design.names()
        self._rule = Classifier(model, priors)
        self._functions = canonical_functions(model)
        self.n = model.n
        self.rows_read, self.rows_missing = read_and_missing
        self.unit = unit
        self.group = levels.name
        self.groups = list(map(label_of, levels))
        self.predictors = [term.name for term in included_terms(terms, model.space)]
        self.priors = dict(zip(self.groups, priors.tolist(), strict=True))
        self.eigenvalues: list[float] = self._functions.eigenvalues.tolist()
        self.canonical_correlations = [(value / (1 + value)) ** 0.5 for value in self.eigenvalues]
        self._log_lambda = -float(np.log1p(self._functions.eigenvalues).sum())
        self.wilks_lambda = float(np.exp(self._log_lambda))

    @property
    def title(self) -> str:
        return f"Discriminant analysis of {self.group}"

    @cached_property
    def rao(self) -> Significance:
        """Rao's F for Wilks' lambda: the test that all groups have the same means."""
        model = self._model
        if not self.predictors:
            return UNDEFINED
        return f_test(*rao(self._log_lambda, model.space.size, len(self.groups), model.error_df))

    @cached_property
    def box_m(self) -> BoxM:
        return box_test(self._model.groups, self._rule.columns)

    @property
    def accuracy(self) -> float:
        """The share of the fitted rows that the rule classifies correctly. It flatters the rule."""
        return self._share_correct(self._fitted)

    @property
    def leave_one_out_accuracy(self) -> float:
        """SPSS's cross-validated figure. It keeps the selected predictors, so it flatters a selection."""
        return self._share_correct(self._left_out)

    @property
    def cross_validated_accuracy(self) -> float:
        """The accuracy to expect on new rows: leave-one-out or, after selection, folds that repeat it."""
        return self._share_correct(self._validated)

    @property
    def baseline_accuracy(self) -> float:
        """The accuracy of always naming the largest group."""
        return max(group.n for group in self._model.groups) / self.n

    def predict(self, frame: Any) -> pl.Series:
        """The likeliest group of each row, or null where a predictor is missing.

        >>> table = pl.DataFrame({"size": [1, 2, 3, 7, 8, 9], "kind": list("aaabbb")})
        >>> discriminant.lda(table, "kind").predict(pl.DataFrame({"size": [4, 6]})).to_list()
        ['a', 'b']
        """
        new = Table(frame)
        design = self._sample.design.on(new, self._rule.columns)
        codes = np.full(new.height, -1)
        for rows, block in design.blocks(self._rule.columns):
            codes[design.rows[rows]] = winners(self._rule.evidence(block))
        return self._levels.gather(pl.Series(codes).replace(-1, None))

    def posteriors(self, frame: Any) -> pl.DataFrame:
        """Each row's probability of each group.

        >>> table = pl.DataFrame({"size": [1, 2, 3, 7, 8, 9], "kind": list("aaabbb")})
        >>> discriminant.lda(table, "kind").posteriors(pl.DataFrame({"size": [5]}))["a"].round(6).item()
        0.5
        """
        new = Table(frame)
        design = self._sample.design.on(new, self._rule.columns)
        evidence = np.empty((len(design.rows), len(self.groups)))
        for rows, block in design.blocks(self._rule.columns):
            evidence[rows] = self._rule.evidence(block)
        posteriors = spread(softmax(evidence, axis=1), design.rows, new.height)
        return table(**dict(zip(self.groups, posteriors.T, strict=True)))

    def scores(self, frame: Any) -> pl.DataFrame:
        """Each row's value of each canonical function.

        >>> table = pl.DataFrame({"size": [1, 2, 3, 7, 8, 9], "kind": list("aaabbb")})
        >>> scores = discriminant.lda(table, "kind").scores(pl.DataFrame({"size": [8]}))
        >>> scores.to_series().abs().round(6).item()
        3.0
        """
        new = Table(frame)
        design = self._sample.design.on(new, self._rule.columns)
        scores = spread(self._scores(design), design.rows, new.height)
        return table(**dict(zip(self._functions.names, scores.T, strict=True)))

    @cached_property
    def casewise(self) -> pl.DataFrame:
        """For each row used: its number from 1, its true and predicted groups, posteriors, D² and scores."""
        sample, rule = self._sample, self._rule
        distances = np.empty(self.n)
        for _, rows, block in sample.blocks(rule.columns):
            distances[rows] = np.square(rule.whitened(block, self._fitted[rows])).sum(axis=1)
        return table(
            row=sample.design.rows + 1,
            group=self._levels.gather(sample.codes),
            predicted=self._levels.gather(self._fitted),
            distance_squared=distances,
            **self._posterior_columns("posterior", validation.resubstitution(sample, rule)),
            **dict(zip(self._functions.names, self._scores(sample.design).T, strict=True)),
            leave_one_out=self._levels.gather(self._left_out),
            **self._posterior_columns("leave_one_out", validation.leave_one_out(sample, self._model, rule)),
            cross_validated=self._levels.gather(self._validated),
        ).sort("row")

    @cached_property
    def covariances(self) -> Mapping[str, pl.DataFrame]:
        """The covariance matrices of all candidate predictors: pooled, of each group, and total."""
        return tables.covariances(self._model, self.groups, self._names)

    @cached_property
    def tables(self) -> Mapping[str, pl.DataFrame]:
        model, names, groups = self._model, self._names, self.groups
        found = {"Accuracy": self._accuracies(), **tables.descriptive(model, groups, names, self.priors)}
        if self._history:
            found |= tables.selection(self._history, model)
        if self.predictors:
            found |= tables.tests(model, self._functions, self.rao, self.box_m, groups)
            found |= tables.coefficients(model, self._functions, groups, names)
        rows = [*self._sample.design.names(self._rule.columns), "(constant)"]
        found["Classification functions"] = matrix_table(
            "predictor", rows, groups, self._rule.fisher_functions()
        )
        predictions = {
            "cross-validated": self._validated,
            "leave-one-out": self._left_out,
            "fitted rows": self._fitted,
        }
        if not self._history:
            del predictions["leave-one-out"]
        for kind, predicted in predictions.items():
            found |= tables.confusion(kind, self._confusion(predicted), groups)
        return {title: frame for title, frame in found.items() if frame.height}

    @cached_property
    def notes(self) -> list[str]:
        notes = [self._rows_note(outside=self.rows_read - self.rows_missing - self.n), *self._entry_notes]
        notes += self._sample.design.reference_notes(self._rule.columns)
        if self._history:
            notes += self._history.notes()
            notes.append(
                "The cross-validated accuracy repeats the selection inside each fold. "
                "The leave-one-out figure, which SPSS prints, does not, and so flatters the model."
            )
        if not self.predictors:
            return [*notes, "No predictor was selected: every case goes to the group with the largest prior."]
        if not self.rao.p < self._alpha:
            notes.append(f"The groups' means do not differ significantly (Rao's F, p = {self.rao.p:.2g}).")
        if self.cross_validated_accuracy <= self.baseline_accuracy:
            notes.append(
                "Cross-validated, the rule is right no more often than always naming the largest group."
            )
        return notes + self._covariance_notes()

    @cached_property
    def figures(self) -> Mapping[str, "Figure"]:
        from discriminant.classification import plots

        figures = {}
        if self.predictors:
            scores = self._scores(self._sample.design, functions=2)
            figures["Scores by group"] = plots.scores(
                scores, self._sample.codes, self._functions.centroids, self.groups
            )
        figures["Confusion matrix, cross-validated"] = plots.confusion(
            self._confusion(self._validated), self.groups
        )
        return figures

    def _covariance_notes(self) -> list[str]:
        notes, box, columns = [], self.box_m, self._rule.columns
        for label, group, rank in zip(self.groups, self._model.groups, box.ranks, strict=False):
            if rank < len(columns):
                is_flat = np.sqrt(group.squares) <= group.noise
                flat = [self._names[column] for column in columns if is_flat[column]]
                cause = (
                    f"it has no variation in {listed(flat)}" if flat else "its covariance matrix is singular"
                )
                notes.append(f"Group {label!r} is left out of Box's test: {cause}.")
        if np.isnan(box.statistic):
            notes.append(
                "Box's test cannot be made: it needs two groups with covariance matrices of full rank."
            )
        elif box.p < self._alpha:
            notes.append(
                "Box's test finds that the groups' covariance matrices differ, though the other tests "
                "assume one. It also reacts to non-normality and, in large samples, to trivial differences."
            )
        return notes

    def _accuracies(self) -> pl.DataFrame:
        if self._history:
            folds = self._sample.folds
            shares = {
                f"Cross-validated, selection repeated in {folds} folds": self.cross_validated_accuracy,
                "Leave-one-out, selection not repeated (optimistic)": self.leave_one_out_accuracy,
            }
        else:
            shares = {"Cross-validated, leave-one-out": self.cross_validated_accuracy}
        shares |= {
            "Fitted rows (optimistic)": self.accuracy,
            "Always the largest group": self.baseline_accuracy,
        }
        correct = [round(share * self.n) for share in shares.values()]
        return table(
            estimate=list(shares), accuracy=list(shares.values()), correct=correct, n=[self.n] * len(shares)
        )

    @cached_property
    def _fitted(self) -> Integers:
        return self._assign(validation.resubstitution(self._sample, self._rule))

    @cached_property
    def _left_out(self) -> Integers:
        return self._assign(validation.leave_one_out(self._sample, self._model, self._rule))

    @cached_property
    def _validated(self) -> Integers:
        if not self._history:
            return self._left_out
        priors = np.array(list(self.priors.values()))
        return self._assign(
            validation.with_selection(self._sample, self._history.terms, self._history.plan, priors)
        )

    def _assign(self, verdicts: validation.Verdicts) -> Integers:
        predicted = np.empty(self.n, dtype=np.intp)
        for rows, evidence in verdicts:
            predicted[rows] = winners(evidence)
        return predicted

    def _posterior_columns(self, prefix: str, verdicts: validation.Verdicts) -> dict[str, Floats]:
        posteriors = np.empty((self.n, len(self.groups)), order="F")
        for rows, evidence in verdicts:
            posteriors[rows] = softmax(evidence, axis=1)
        return {f"{prefix}_{label}": column for label, column in zip(self.groups, posteriors.T, strict=True)}

    def _share_correct(self, predicted: Integers) -> float:
        return float(np.mean(predicted == self._sample.codes))

    def _confusion(self, predicted: Integers) -> Integers:
        count = len(self.groups)
        return np.bincount(self._sample.codes * count + predicted, minlength=count**2).reshape(count, count)

    def _scores(self, design: Design, functions: int | None = None) -> Floats:
        weights = self._functions.raw[:, :functions]
        scores = np.empty((len(design.rows), weights.shape[1]))
        for rows, block in design.blocks(self._rule.columns):
            scores[rows] = (block - self._rule.mean) @ weights
        return scores
