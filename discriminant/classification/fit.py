"""The result of a discriminant analysis."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from scipy.special import softmax

from discriminant.classification import sentences, tables, validation
from discriminant.classification.accuracy import Accuracy
from discriminant.classification.box import BoxM, box_test
from discriminant.classification.canonical import canonical_functions
from discriminant.classification.classifier import Classifier, winners
from discriminant.classification.model import Separation, rao
from discriminant.classification.sample import Sample
from discriminant.design import Design
from discriminant.frames import Floats, Table, label_of
from discriminant.report import Fit, matrix_table, spread, table
from discriminant.sampling import Sampling
from discriminant.significance import UNDEFINED, Significance, f_test
from discriminant.terms import Chosen
from discriminant.wording import selected

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Settings(NamedTuple):
    priors: Floats
    tolerance: float
    alpha: float
    sampling: Sampling | None


class DiscriminantFit(Fit):
    """What `lda` returns. Under a design its figures are weighted, and its tests and leave-one-out are NaN.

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
        model: Separation,
        chosen: Chosen,
        settings: Settings,
        source: Table,
        complete: int,
    ) -> None:
        self._sample, self._levels, self._model, self._history = sample, levels, model, chosen.history
        self._entry_notes, self._alpha, self._sampling = chosen.notes, settings.alpha, settings.sampling
        self._names = sample.design.names()
        self._rule = Classifier(model, settings.priors)
        self._functions = canonical_functions(model)
        self._accuracy = Accuracy(sample, model, self._rule, chosen.history, settings.tolerance)
        self._count_rows(source, complete, model.n)
        self.group = levels.name
        self.groups = list(map(label_of, levels))
        self.predictors = [term.name for term in chosen.terms]
        self.priors = dict(zip(self.groups, settings.priors.tolist(), strict=True))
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
        if self._sampling or not self.predictors:
            return UNDEFINED
        return f_test(*rao(self._log_lambda, model.space.size, len(self.groups), model.error_df))

    @cached_property
    def box_m(self) -> BoxM:
        return BoxM([], []) if self._sampling else box_test(self._model.groups, self._rule.columns)

    @property
    def accuracy(self) -> float:
        """The share of the fitted rows that the rule classifies correctly. It flatters the rule."""
        return self._accuracy.share(self._accuracy.fitted)

    @property
    def leave_one_out_accuracy(self) -> float:
        """SPSS's cross-validated figure. It keeps the selected predictors, so it flatters a selection."""
        return np.nan if self._sampling else self._accuracy.share(self._accuracy.left_out)

    @property
    def cross_validated_accuracy(self) -> float:
        """The accuracy to expect on new rows: leave-one-out or, after selection or under a design, folds."""
        return self._accuracy.share(self._accuracy.validated)

    @property
    def baseline_accuracy(self) -> float:
        """The accuracy of always naming the largest group."""
        return self._accuracy.share(self._accuracy.largest)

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
        sample, rule, accuracy = self._sample, self._rule, self._accuracy
        distances = np.empty(self.n)
        for _, rows, block in sample.blocks(rule.columns):
            distances[rows] = np.square(rule.whitened(block, accuracy.fitted[rows])).sum(axis=1)
        left_out: dict[str, Any] = {}
        if not self._sampling:
            left_out["leave_one_out"] = self._levels.gather(accuracy.left_out)
            left_out |= self._posterior_columns(
                "leave_one_out", validation.leave_one_out(sample, self._model, rule)
            )
        return table(
            row=sample.design.rows + 1,
            group=self._levels.gather(sample.codes),
            predicted=self._levels.gather(accuracy.fitted),
            distance_squared=distances,
            **self._posterior_columns("posterior", validation.resubstitution(sample, rule)),
            **dict(zip(self._functions.names, self._scores(sample.design).T, strict=True)),
            **left_out,
            cross_validated=self._levels.gather(accuracy.validated),
        ).sort("row")

    @cached_property
    def covariances(self) -> Mapping[str, pl.DataFrame]:
        """The covariance matrices of all candidate predictors: pooled, of each group, and total."""
        return tables.covariances(self._model, self.groups, self._names)

    @cached_property
    def tables(self) -> Mapping[str, pl.DataFrame]:
        model, names, groups = self._model, self._names, self.groups
        found = {"Accuracy": self._accuracy.table(), **tables.descriptive(model, groups, names, self.priors)}
        if self._history:
            found |= tables.selection(self._history, model)
        if self.predictors:
            found["Eigenvalues"] = tables.eigenvalues(self._functions)
            if not self._sampling:
                found |= tables.tests(model, self._functions, self.rao, self.box_m, groups)
            found |= tables.coefficients(model, self._functions, groups, names)
        rows = [*self._sample.design.names(self._rule.columns), "(constant)"]
        found["Classification functions"] = matrix_table(
            "predictor", rows, groups, self._rule.fisher_functions()
        )
        for kind, predicted in self._accuracy.predictions().items():
            found |= tables.confusion(kind, *self._accuracy.confusion(predicted), groups)
        found = tables.without_tests(found) if self._sampling else found
        return {title: frame for title, frame in found.items() if frame.height}

    @property
    def wording(self) -> Mapping[str, str]:
        return self._sample.design.wording()

    @cached_property
    def answer(self) -> list[str]:
        opening = [selected(self.predictors, len(self._history.terms))] if self._history else []
        if not self.predictors:
            return opening
        return [
            *opening,
            sentences.separation(self.groups, self.wilks_lambda, self.rao, self._alpha),
            sentences.strongest(self._functions, self._sample.design.labels(self._rule.columns)),
            self._accuracy.sentence(),
            *sentences.box_verdict(self.box_m, self._alpha),
        ]

    @cached_property
    def notes(self) -> list[str]:
        design = self._sample.design
        notes = [self._rows_note(), *self._entry_notes, *design.reference_notes(self._rule.columns)]
        if self._sampling:
            notes += [self._sampling.describe(design.rows), sentences.UNDER_A_DESIGN]
        if self._history:
            notes += [
                *self._history.notes(has_tests=not self._sampling),
                sentences.AFTER_SELECTION[self._sampling is not None],
            ]
        if not self.predictors:
            return [*notes, "No predictor was selected: every case goes to the group with the largest prior."]
        if self.rao.p >= self._alpha:
            notes.append(f"The groups' means do not differ significantly (Rao's F, p = {self.rao.p:.2g}).")
        if self.cross_validated_accuracy <= self.baseline_accuracy:
            notes.append(
                "Cross-validated, the rule is right no more often than always naming the largest group."
            )
        if not self._sampling:
            notes += sentences.box_notes(self.box_m, self._model, self.groups, self._names, self._alpha)
        return notes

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
            *self._accuracy.confusion(self._accuracy.validated), self.groups
        )
        return figures

    def _posterior_columns(self, prefix: str, verdicts: validation.Verdicts) -> dict[str, Floats]:
        posteriors = np.empty((self.n, len(self.groups)), order="F")
        for rows, evidence in verdicts:
            posteriors[rows] = softmax(evidence, axis=1)
        return {f"{prefix}_{label}": column for label, column in zip(self.groups, posteriors.T, strict=True)}

    def _scores(self, design: Design, functions: int | None = None) -> Floats:
        weights = self._functions.raw[:, :functions]
        scores = np.empty((len(design.rows), weights.shape[1]))
        for rows, block in design.blocks(self._rule.columns):
            scores[rows] = (block - self._rule.mean) @ weights
        return scores
