"""The settings of discriminant analysis and regression, as procedures and as follow-ups."""

from pydantic import Field

from guha.task.fields import Label, Section


class DiscriminantSettings(Section):
    group: Label = Field(description="The attribute whose categories are told apart.")


class RegressionSettings(Section):
    formula: str = Field(description="The model, such as `grade ~ age + log(income)`.")


class FollowUp(Section):
    discriminant: DiscriminantSettings | None = Field(None, description="Tell groups apart by the rules.")
    regression: RegressionSettings | None = Field(None, description="Predict a number from the rules.")
