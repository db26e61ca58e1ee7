"""How often the rule is right, by each way of judging it."""

from functools import cached_property

import numpy as np
import polars as pl

from discriminant.classification import validation
from discriminant.classification.classifier import Classifier, winners
from discriminant.classification.model import Separation
from discriminant.classification.sample import Sample
from discriminant.frames import Floats, Integers
from discriminant.report import table
from discriminant.selection import History
from discriminant.wording import percent


class Accuracy:
    """`fitted`, `left_out`, `validated` and `largest` each give a group to every row of the sample."""

    def __init__(
        self, sample: Sample, model: Separation, rule: Classifier, history: History | None, tolerance: float
    ) -> None:
        self._sample, self._model, self._rule = sample, model, rule
        self._history, self._tolerance, self._weights = history, tolerance, sample.design.weights
        # Under a design a row's cluster would stay in the rule that judges it.
        self._compares_leave_one_out = history is not None and self._weights is None

    @cached_property
    def fitted(self) -> Integers:
        return self._assign(validation.resubstitution(self._sample, self._rule))

    @cached_property
    def left_out(self) -> Integers:
        return self._assign(validation.leave_one_out(self._sample, self._model, self._rule))

    @cached_property
    def validated(self) -> Integers:
        if self._sample.folds == 1:
            return self.left_out
        priors = np.exp(self._rule.log_priors)
        return self._assign(validation.in_folds(self._sample, self._history, self._tolerance, priors))

    @property
    def largest(self) -> Integers:
        return np.full(self._model.n, np.argmax([group.weight for group in self._model.groups]))

    def share(self, predicted: Integers) -> float:
        return float(np.average(predicted == self._sample.codes, weights=self._weights))

    def confusion(self, predicted: Integers) -> tuple[Integers, Floats]:
        """The rows by true and predicted group, and their weighted percentages of each true group."""
        count = self._sample.group_count
        cells = self._sample.codes * count + predicted
        rows, totals = (np.bincount(cells, w, count**2).reshape(count, count) for w in (None, self._weights))
        return rows, 100 * totals / totals.sum(axis=1, keepdims=True)

    def predictions(self) -> dict[str, Integers]:
        left_out = {"leave-one-out": self.left_out} if self._compares_leave_one_out else {}
        return {"cross-validated": self.validated, **left_out, "fitted rows": self.fitted}

    def table(self) -> pl.DataFrame:
        ways = {f"Cross-validated, {self._method}": self.validated}
        if self._compares_leave_one_out:
            ways["Leave-one-out, selection not repeated (optimistic)"] = self.left_out
        ways |= {"Fitted rows (optimistic)": self.fitted, "Always the largest group": self.largest}
        return table(
            estimate=list(ways),
            accuracy=list(map(self.share, ways.values())),
            correct=[int((predicted == self._sample.codes).sum()) for predicted in ways.values()],
            n=[self._model.n] * len(ways),
        )

    def sentence(self) -> str:
        return (
            f"Report the cross-validated accuracy, {percent(self.share(self.validated))} ({self._method}); "
            f"always naming the largest group gives {percent(self.share(self.largest))}."
        )

    @property
    def _method(self) -> str:
        if self._sample.folds == 1:
            return "leave-one-out"
        folds = f"{self._sample.folds} folds" + " of whole clusters" * (self._weights is not None)
        return f"selection repeated in {folds}" if self._history else f"in {folds}"

    def _assign(self, verdicts: validation.Verdicts) -> Integers:
        predicted = np.empty(self._model.n, dtype=np.intp)
        for rows, evidence in verdicts:
            predicted[rows] = winners(evidence)
        return predicted
