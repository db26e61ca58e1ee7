"""The settings of the statistical models, as procedures and as follow-ups."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, WithJsonSchema, model_validator

from guha.task.design import DesignSpec
from guha.task.fields import Count, KeyFault, Label, Labels, Section

MAX_RULES = 100
_PRIORS = ("proportional", "equal")
_THRESHOLDS = ("f_enter", "f_remove", "p_enter", "p_remove")


def _as_priors(value: object) -> object:
    """Checked here, since the faults of a union of types read badly."""
    if isinstance(value, str) and value in _PRIORS:
        return value
    try:
        if isinstance(value, Mapping):
            return {str(group): float(weight) for group, weight in value.items()}
        if isinstance(value, list | tuple):
            return [float(weight) for weight in value]
    except (TypeError, ValueError):
        pass
    raise ValueError("write proportional, equal, or a number for each group, such as {low: 1, high: 3}")


Priors = Annotated[
    Any,
    BeforeValidator(_as_priors),
    WithJsonSchema({"anyOf": [{"enum": list(_PRIORS)}, {"type": ["object", "array"]}]}),
]


class ModelSettings(Section):
    """What all models have. A key that is left out has the default of the package `discriminant`."""

    tolerance: float | None = Field(
        None, ge=0, lt=1, description="The least share of a predictor's variance that the others may leave."
    )
    alpha: float | None = Field(
        None, gt=0, lt=1, description="The level of tests and intervals, if not 0.05."
    )
    f_enter: FiniteFloat | None = Field(None, ge=0, description="The F at which a predictor enters.")
    f_remove: FiniteFloat | None = Field(None, ge=0, description="The F below which a predictor leaves.")
    p_enter: float | None = Field(None, ge=0, le=1, description="The p below which a predictor enters.")
    p_remove: float | None = Field(None, ge=0, le=1, description="The p above which a predictor leaves.")
    force: Labels | None = Field(None, description="Predictors that selection must keep.")
    max_steps: Count | None = Field(None, ge=0, description="The most steps of selection.")

    def given(self, *more: str) -> dict[str, Any]:
        """The shared settings and these, where the task gives them."""
        values = {key: getattr(self, key) for key in (*ModelSettings.model_fields, *more)}
        return {key: value for key, value in values.items() if value is not None}

    def _refuse_selection_keys(self, remedy: str, *more: str) -> None:
        for key in (*_THRESHOLDS, "force", "max_steps", *more):
            if getattr(self, key) is not None:
                raise KeyFault(key, f"this steers the selection of predictors; remove it, or add `{remedy}`")


class DiscriminantSettings(ModelSettings):
    group: Label = Field(description="The attribute whose categories are told apart.")
    groups: Labels | None = Field(None, min_length=2, description="The categories to compare, if not all.")
    predictors: Labels | None = Field(None, description="Columns, attributes or patterns.")
    without: Labels = Field((), alias="except", description="Predictors to leave out.")
    priors: Priors = Field("proportional", description="proportional, equal, or a number for each group.")
    stepwise: bool = Field(False, description="Whether to select predictors by Wilks' lambda.")
    folds: Count | None = Field(
        None, ge=2, description="Of the cross-validation after selection or under a design, if not 10."
    )
    seed: Count | None = Field(None, ge=0, description="Fixes those folds.")

    @model_validator(mode="after")
    def _keys_need_selection(self) -> Self:
        if not self.stepwise:
            has_folds = isinstance(getattr(self, "design", None), DesignSpec)
            self._refuse_selection_keys("stepwise: true", *(() if has_folds else ("folds", "seed")))
        return self


class RegressionSettings(ModelSettings):
    formula: str = Field(description="The model, such as `grade ~ age + log(income)`.")
    method: Literal["enter", "forward", "backward", "stepwise"] = Field(
        "enter", description="How terms are selected; `enter` keeps all."
    )
    exclude: Labels | None = Field(
        None, description="Terms that never enter, but whose gaps still drop rows."
    )

    @model_validator(mode="after")
    def _keys_need_selection(self) -> Self:
        if self.method == "enter":
            self._refuse_selection_keys("method: stepwise")
        return self


class LogisticSettings(RegressionSettings):
    event: Label | None = Field(None, description="The outcome whose odds are modelled.")
    folds: Count | None = Field(None, ge=2, description="Of the cross-validation, if not 10.")
    seed: Count | None = Field(None, ge=0, description="Fixes those folds.")


class WithRules(Section):
    rules: Count = Field(5, gt=0, le=MAX_RULES, description="How many of the best rules become predictors.")


class DiscriminantFollowUp(WithRules, DiscriminantSettings):
    """Discriminant analysis with the best rules among its predictors."""


class RegressionFollowUp(WithRules, RegressionSettings):
    """Regression with the best rules among its terms."""


class LogisticFollowUp(WithRules, LogisticSettings):
    """Logistic regression with the best rules among its terms."""


class FollowUp(Section):
    discriminant: DiscriminantFollowUp | None = Field(None, description="Tell groups apart by the rules.")
    regression: RegressionFollowUp | None = Field(None, description="Predict a number from the rules.")
    logistic: LogisticFollowUp | None = Field(None, description="Predict a yes-or-no outcome from the rules.")

    @model_validator(mode="after")
    def _has_a_model(self) -> Self:
        if not (self.discriminant or self.regression or self.logistic):
            raise ValueError("name a model, such as `discriminant: {group: grade}`")
        return self
