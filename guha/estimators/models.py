"""The estimators themselves: what they take and give, by scikit-learn's conventions."""

import math
from functools import partial
from html import escape
from numbers import Integral
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)
from threadpoolctl import threadpool_limits

from guha.data.attribute import Attribute
from guha.data.column import FEW_VALUES
from guha.data.loading import load_table
from guha.data.table import Table
from guha.engine.threads import available_threads
from guha.estimators.fitting import Fit, Fitter, add_rules, least_squares, logistic, probabilities
from guha.estimators.search import MISSING, GroupSearch, rows_of
from guha.predicates.logic import Translator
from guha.predicates.sql import SqlLanguage
from guha.report.text import plain
from guha.rules.table import cedent_texts
from guha.tables import Floats
from guha.task.data import DataSpec

_DATA = DataSpec(letter_case="keep")


class _RuleModel(BaseEstimator):  # type: ignore[misc]
    """`rules` is the most rules, `length` the most literals in one, and `cut_points` those of each number."""

    def __init__(
        self, rules: int = 15, length: int = 3, cut_points: int = 32, threads: int | None = None
    ) -> None:
        self.rules = rules
        self.length = length
        self.cut_points = cut_points
        self.threads = threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags

    def _start(self, X: Any, y: Any, sample_weight: ArrayLike | None) -> tuple[Table, NDArray[Any], Floats]:
        """The rows that have a weight: their table, outcomes and weights."""
        for name, value in self.get_params().items():
            if not (isinstance(value, Integral) and int(value) >= 1) and (name, value) != ("threads", None):
                raise ValueError(f"`{name}` must be a whole number of 1 or more, not {value!r}.")
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        table = self._table(X, reset=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        weights = np.ones(table.height) if sample_weight is None else _weights(sample_weight)
        check_consistent_length(range(table.height), y, weights)
        kept = np.flatnonzero(weights)
        return table if weights.all() else table.take(kept), y[kept], weights[kept]

    def _add_rules(self, table: Table, fitter: Fitter, outcomes: NDArray[Any], weights: Floats) -> Fit:
        if (weights != np.floor(weights)).any():  # relative weights, whose scale must not affect the ridge
            weights = weights / weights.mean()
        search = GroupSearch(
            table, weights, self.length, self.cut_points, self.threads or available_threads()
        )
        with threadpool_limits(1):  # the matrices are narrow, and idle BLAS threads would slow the search
            self._cedents, fit = add_rules(search, fitter, outcomes, weights, self.rules)
        self.rules_ = cedent_texts(self._cedents).to_list()
        self._shares = np.average(self._holds(table), axis=0, weights=weights) if self.rules_ else np.empty(0)
        return fit

    def _table(self, X: Any, *, reset: bool = False) -> Table:
        """Columns go by their places. scikit-learn has checked their names, where both tables have any."""
        if not (isinstance(X, pl.DataFrame) or hasattr(X, "iloc")) or 0 in X.shape or len(X.shape) != 2:
            # Among text, NumPy would turn None and NaN into words.
            is_text = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            X = check_array(np.array(X, object) if is_text else X, dtype=None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = list(getattr(self, "feature_names_in_", (f"x{place}" for place in range(X.shape[1]))))
        if isinstance(X, np.ndarray):
            columns, kind = (X.T.tolist(), pl.Object) if X.dtype == object else (X.T, None)
            X = pl.DataFrame(
                [pl.Series(name, cells, kind) for name, cells in zip(names, columns, strict=True)]
            )
        elif isinstance(X, pl.DataFrame):
            X = X.rename(dict(zip(X.columns, names, strict=True)))
        else:
            X = X.set_axis(names, axis=1)
        return load_table(X, _DATA)

    def _holds(self, table: Table) -> NDArray[np.bool_]:
        return rows_of(self._cedents, table.height, partial(Attribute.bit_strings, table=table))

    def _indicators(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._holds(self._table(X)).astype(np.float64)


def _weights(sample_weight: ArrayLike) -> Floats:
    weights: Floats = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.ndim != 1 or (weights < 0).any() or not weights.any():
        raise ValueError("sample_weight needs one number for each row: none negative, and not all zero.")
    return weights


def _numbered(y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    check_classification_targets(y)
    classes, numbers = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y has only one class, {classes[0]}, so there is nothing to tell apart.")
    return classes, numbers


class RuleFeatures(TransformerMixin, _RuleModel):  # type: ignore[misc]
    """A column of 1 and 0 for each rule that a model of y would take. The rules are the columns' names.

    >>> voters = pl.read_csv("configs/election.csv")
    >>> features = RuleFeatures(rules=2, length=1).fit(voters["age", "own_views"], voters["vote"])
    >>> features.transform(voters["age", "own_views"]).shape
    (944, 2)
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64"]
        return tags

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Whole numbers with at most 12 values are classes, as text is. Other numbers are measurements."""
        table, y, weights = self._start(X, y, sample_weight)
        if y.dtype.kind in "iuf" and ((y != np.floor(y)).any() or len(np.unique(y)) > FEW_VALUES):
            self._add_rules(table, least_squares, y.astype(np.float64), weights)
        else:
            self._add_rules(table, logistic, _numbered(y)[1], weights)
        return self

    def transform(self, X: Any) -> Floats:
        return self._indicators(X)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        if input_features is not None:
            given = np.asarray(input_features, object)
            if len(given) != self.n_features_in_:
                raise ValueError(f"input_features should have length equal to {self.n_features_in_}.")
            if not np.array_equal(given, getattr(self, "feature_names_in_", given)):
                raise ValueError("input_features is not equal to feature_names_in_.")
        return np.array(self.rules_, object)


class _Scorecard(_RuleModel):
    """A row's score is the intercept plus the coefficients of the rules that hold in it."""

    _fit: Fit

    def _score_names(self) -> list[str]:
        return ["points"]

    def _scores(self, X: Any) -> Floats:
        indicators = self._indicators(X)
        scores: Floats = self._fit.intercepts + indicators @ self._fit.coefficients
        return scores

    def _keep(self, fit: Fit) -> None:
        self._fit = fit._replace(residuals=np.empty(0))  # a pickle must hold nothing of single rows

    def scorecard(self) -> pl.DataFrame:
        """A row for the intercept and each rule: its text, its share of the training rows, and its points."""
        check_is_fitted(self)
        points = np.vstack([self._fit.intercepts, self._fit.coefficients])
        columns = dict(zip(self._score_names(), points.T, strict=True))
        return pl.DataFrame(
            {"rule": ["all rows", *self.rules_], "share": np.append(1, self._shares), **columns}
        )

    def to_sql(self) -> str | list[str]:
        """The score as an SQL expression. For three classes or more, a list with one for each."""
        check_is_fitted(self)
        translator = Translator(SqlLanguage(), _DATA, MISSING)
        conditions = [
            translator.condition([self._cedents.take(slice(at, at + 1))]) for at in range(len(self.rules_))
        ]
        scores = [
            "\n+ ".join([repr(first), *map("CASE WHEN {} THEN {!r} ELSE 0 END".format, conditions, points)])
            for first, points in zip(
                self._fit.intercepts.tolist(), self._fit.coefficients.T.tolist(), strict=True
            )
        ]
        return scores if scores[1:] else scores[0]

    def __str__(self) -> str:
        if not hasattr(self, "rules_"):
            return repr(self)
        headings = [*map(plain, self._score_names()), "of rows"]
        largest = np.abs(self._fit.coefficients).max(initial=0) or 1
        decimals = max(0, 2 - math.floor(math.log10(largest)))  # three digits for the largest
        lines = [[*headings, "rule"]] + [
            [*(f"{each:+,.{decimals}f}" for each in points), f"{share:.1%}", plain(rule)]
            for rule, share, *points in self.scorecard().iter_rows()
        ]
        widths = [max(len(line[place]) for line in lines) for place in range(len(headings))]
        return "\n".join("  ".join([*map(str.rjust, line, widths), line[-1]]) for line in lines)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if not hasattr(self, "rules_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": str(self), "text/html": f"<pre>{escape(str(self))}</pre>"}


class RuleClassifier(ClassifierMixin, _Scorecard):  # type: ignore[misc]
    """A logistic model of a few rules, for two classes or more. Its points are logarithms of odds.

    >>> voters = pl.read_csv("configs/election.csv")
    >>> model = RuleClassifier(rules=3).fit(voters.drop("vote"), voters["vote"])
    >>> len(model.rules_), model.score(voters.drop("vote"), voters["vote"]) > 0.8
    (3, True)
    """

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        table, y, weights = self._start(X, y, sample_weight)
        self.classes_, numbers = _numbered(y)
        self._keep(self._add_rules(table, logistic, numbers, weights))
        self.coef_, self.intercept_ = self._fit.coefficients.T, self._fit.intercepts
        return self

    def decision_function(self, X: Any) -> Floats:
        scores = self._scores(X)
        return scores if scores.shape[1] > 1 else scores[:, 0]

    def predict_proba(self, X: Any) -> Floats:
        return probabilities(self._scores(X))

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _score_names(self) -> list[str]:
        return [f"points for {name}" for name in self.classes_[-len(self.intercept_) :]]


class RuleRegressor(RegressorMixin, _Scorecard):  # type: ignore[misc]
    """A linear model of a few rules. Its points are in the units of y.

    >>> voters = pl.read_csv("configs/election.csv")
    >>> model = RuleRegressor(rules=3).fit(voters.drop("income"), voters["income"])
    >>> model.scorecard().columns
    ['rule', 'share', 'points']
    """

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        table, y, weights = self._start(X, y, sample_weight)
        values = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        self._keep(self._add_rules(table, least_squares, values, weights))
        self.coef_, self.intercept_ = self._fit.coefficients[:, 0], float(self._fit.intercepts[0])
        return self

    def predict(self, X: Any) -> Floats:
        return self._scores(X)[:, 0]
