"""A task's settings as a call of the package `discriminant`, whose errors get their place in the task."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

import discriminant
from guha.data.cases import Cases
from guha.data.sample import Sample
from guha.errors import DataError, KeyPath, LimitError, TaskError, suggest
from guha.models.variables import Variable, Variables
from guha.task.statistics import DiscriminantSettings, LogisticSettings, RegressionSettings

_FAULTS_OF_THE_DATA = (None, "group", "predictors", "design")


class Model(ABC):
    """Making one checks its names and reads its columns."""

    outcomes: Collection[str]  # the columns of what it predicts
    columns: dict[str, pl.Series]

    def __init__(self, variables: Variables, at: KeyPath) -> None:
        self._variables, self._at = variables, at

    def fit(self, cases: Cases, rules: Sequence[pl.Series] = ()) -> discriminant.Fit:
        """Fit on some cases, with the indicators of some rules as further predictors."""
        columns = dict(self.columns)

        def add(series: pl.Series) -> str:
            name = series.name
            while name in columns:
                name += "_"
            columns[name] = series
            return name

        names = list(map(add, rules))
        weight, design = None, {}
        if sample := cases.sample:
            places, sampled = _as_sampled(sample, cases.rows)
            columns = {name: series.gather(places) for name, series in columns.items()}
            design = {key: add(series) for key, series in sampled.items()}
        elif cases.frequencies is not None or cases.size < cases.whole.table.height:
            weight = add(pl.Series("weight", cases.whole_frequencies()))
        with self._placing_errors():
            fit = self._fit(pl.DataFrame(columns), names, weight=weight, design=design or None)
        fit.titles = {name: title for name in self.columns if (title := self._variables.title(name))}
        return fit

    @abstractmethod
    def _fit(self, frame: pl.DataFrame, rules: list[str], **sampling: Any) -> discriminant.Fit: ...

    def _refuse_outcome_among(self, predictors: Sequence[Variable], key: str) -> None:
        for name, column in predictors:
            if column in self.outcomes:
                raise TaskError(
                    f"{name!r} comes from the column {column!r}, which is the one to predict. Leave it out.",
                    at=(*self._at, key),
                )

    @contextmanager
    def _placing_errors(self) -> Iterator[None]:
        try:
            yield
        except discriminant.DiscriminantError as error:
            if error.argument == "weight":
                raise LimitError(str(error), at=("data", "weight")) from None
            kind = DataError if error.argument in _FAULTS_OF_THE_DATA else TaskError
            at = (*self._at, error.argument) if error.argument else self._at or ("procedure",)
            raise kind(str(error), at=at) from None


def _as_sampled(sample: Sample, rows: np.ndarray) -> tuple[pl.Series, dict[str, pl.Series]]:
    """For each row read in the sample's clusters: its place in the table, and the design's columns.

    A row that is not among those given has no place and weighs nothing, but its cluster still counts.
    """
    is_drawn = sample.drawn[sample.sampling.clusters]
    places = pl.repeat(None, len(is_drawn), dtype=pl.Int64, eager=True).scatter(sample.rows, rows)
    columns = dict(sample.columns)
    if sample.weights is None and places.filter(is_drawn).has_nulls():
        columns["weight"] = places.is_not_null().cast(pl.Float64).alias("where")
    return places.filter(is_drawn), {key: series.filter(is_drawn) for key, series in columns.items()}


class Discriminant(Model):
    def __init__(self, settings: DiscriminantSettings, variables: Variables, at: KeyPath) -> None:
        super().__init__(variables, at)
        self._settings = settings
        self._group = group = variables.attribute(settings.group, (*at, "group"))
        self.outcomes = {group.column}
        # With no predictors named, a task takes every numeric column, and a follow-up its rules alone.
        self._takes_numbers = settings.predictors is None and not at
        predictors = (
            variables.all_but(group.column)
            if self._takes_numbers
            else variables.match(settings.predictors or (), (*at, "predictors"), group.column)
        )
        unwanted = variables.match(settings.without, (*at, "except"))
        predictors = [variable for variable in predictors if variable not in unwanted]
        self._refuse_outcome_among(predictors, "predictors")
        self._predictors = [variable.name for variable in predictors]
        self._compared = dict(map(self._category, settings.groups or ()))
        groups = variables.categories(group)
        self.columns = {group.name: groups.to_physical() if self._compared else groups}
        self.columns |= variables.values(predictors)

    def _category(self, label: str, key: str = "groups") -> tuple[str, int]:
        labels = self._group.labels
        if (code := self._group.category(label)) is None:
            cause = f"{self._group.name!r} has no category {label!r}."
            raise TaskError(f"{cause} {suggest(label, labels)}", at=(*self._at, key))
        return labels[code], code

    def _fit(self, frame: pl.DataFrame, rules: list[str], **sampling: Any) -> discriminant.Fit:
        settings, options = self._settings, self._settings.given("priors", "folds", "seed")
        if isinstance(settings.priors, dict):
            priors = settings.priors.items()
            options["priors"] = {self._category(label, "priors")[0]: prior for label, prior in priors}
        if settings.force:
            options["force"] = [
                each.name for each in self._variables.match(settings.force, (*self._at, "force"))
            ]
        return discriminant.lda(
            frame,
            self._group.name,
            None if self._takes_numbers else self._predictors + rules,
            stepwise=settings.stepwise,
            intervals={label: (code, code) for label, code in self._compared.items()} or None,
            **sampling,
            **options,
        )


class Regression(Model):
    def __init__(self, settings: RegressionSettings, variables: Variables, at: KeyPath) -> None:
        super().__init__(variables, at)
        self._settings = settings
        formula, place = settings.formula, (*at, "formula")
        with self._placing_errors():
            named = {name: variables.find(name, place) for name in discriminant.formula_columns(formula)}
            # The dot stands for the columns that the formula does not name in another way.
            taken = {variable.column for variable in named.values()}
            available = [name for name in variables.columns if name in named or name not in taken]
            available += [name for name in named if name not in available]
            used = {
                name: variables.find(name, place) for name in discriminant.formula_columns(formula, available)
            }
            responses = discriminant.response_columns(formula)
        self.outcomes = {used[name].column for name in responses}
        self._refuse_outcome_among([each for name, each in used.items() if name not in responses], "formula")
        values = variables.values(used.values())
        if isinstance(settings, LogisticSettings):
            outcome = used[responses[0]]
            values[outcome.name] = variables.outcome(outcome, values[outcome.name])
        unused = pl.Series([None]).new_from_index(0, len(next(iter(values.values()))))
        self.columns = {name: values[used[name].name] if name in used else unused for name in available}

    def _fit(self, frame: pl.DataFrame, rules: list[str], **sampling: Any) -> discriminant.Fit:
        settings = self._settings
        formula = " + ".join([settings.formula, *map(discriminant.quote, rules)])
        if isinstance(settings, LogisticSettings):
            options = settings.given("method", "exclude", "event", "folds", "seed")
            return discriminant.logistic(frame, formula, **sampling, **options)
        return discriminant.regress(frame, formula, **sampling, **settings.given("method", "exclude"))


def model_of(settings: DiscriminantSettings | RegressionSettings, variables: Variables, at: KeyPath) -> Model:
    if isinstance(settings, DiscriminantSettings):
        return Discriminant(settings, variables, at)
    return Regression(settings, variables, at)
