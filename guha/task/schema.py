"""A task as a whole: a model for each procedure, and the check of a mapping against it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError, field_validator

from guha.errors import TaskError, suggest
from guha.task.cedents import CedentSpec
from guha.task.confirm import Confirm
from guha.task.data import AttributeSpec, DataSpec
from guha.task.faults import as_task_error
from guha.task.fields import Count, KeyFault, Label, Section
from guha.task.select import Select
from guha.task.statistics import DiscriminantSettings, FollowUp, RegressionSettings

DEFAULT_PROCEDURE = "4ft"

# The lengths of a cedent that states none.
ANTECEDENT_LENGTH = (1, 3)
SUCCEDENT_LENGTH = (1, 1)
CONDITION_LENGTH = (0, 1)

Missing = Literal["delete", "ignore", "secured", "optimistic"]


def _as_quantifiers(value: object) -> object:
    if not isinstance(value, Mapping):
        raise ValueError("write each quantifier with its threshold, such as {base: 30, above_average: 0.5}")
    return value


# Keys are names or decorated functions. The plugins convert and check the values.
Quantifiers = Annotated[dict[Any, Any], BeforeValidator(_as_quantifiers)]


class Limits(Section):
    """A run that passes one of these ends with an error, never with part of its result."""

    rules: Count = Field(default=20_000_000, gt=0, description="The most rules to hold.")
    seconds: float | None = Field(default=None, gt=0, description="The longest time to search.")


class Task(Section):
    """What the tasks of all procedures have."""

    procedure: str
    data: DataSpec | None = Field(
        None, description="The table: a path, or a mapping that says how to read it."
    )
    attributes: dict[Label, AttributeSpec] = Field({}, description="How columns become categories.")
    limits: Limits = Field(default_factory=Limits, description="Bounds on the run.")

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        owners = [name for name, model in TASKS.items() if key in model.known_keys()]
        if not owners:
            return super().explain_unknown(key)
        return (
            f"this key belongs to the procedure {' or '.join(owners)}, not to "
            f"{cls.model_fields['procedure'].default}; remove it, or write `procedure: {owners[0]}`"
        )

    @field_validator("attributes", "limits", mode="before")
    @classmethod
    def _from_nothing(cls, value: object) -> object:
        return {} if value is None else value


class MiningTask(Task):
    """What the procedures that search for rules have."""

    select: Select | None = Field(None, description="Which of the true rules to keep.")
    confirm: Confirm | None = Field(None, description="How to test the rules, allowing for the search.")


class FourFoldTask(MiningTask):
    """Association rules between two cedents, judged by their four-fold table."""

    procedure: Literal["4ft"] = Field("4ft", description="The kind of hypothesis to search for.")
    antecedent: CedentSpec = Field(
        description='What may stand on the left of a rule, such as "*" for anything.'
    )
    succedent: CedentSpec = Field(
        description="What may stand on the right of a rule, such as a column's name."
    )
    condition: CedentSpec | None = Field(
        None, description="The subsets of rows in which rules are also sought."
    )
    quantifiers: Quantifiers = Field(
        description="What a rule must satisfy, such as {base: 30, above_average: 0.5}."
    )
    missing: Missing = Field("delete", description="How unknown values count.")

    follow_up: FollowUp | None = Field(None, description="A model to fit on the best rules.")

    @field_validator("succedent")
    @classmethod
    def _never_empty(cls, spec: CedentSpec) -> CedentSpec:
        if spec.length and not spec.length[0] and not any(p.length and p.length[0] for p in spec.parts):
            raise KeyFault("length", "a succedent cannot be empty; start its length at 1")
        return spec


class DiscriminantTask(Task, DiscriminantSettings):
    """Linear discriminant analysis."""

    procedure: Literal["discriminant"] = Field("discriminant", description="The kind of analysis.")


class RegressionTask(Task, RegressionSettings):
    """Multiple linear regression."""

    procedure: Literal["regression"] = Field("regression", description="The kind of analysis.")


TASKS: dict[str, type[Task]] = {
    "4ft": FourFoldTask,
    "discriminant": DiscriminantTask,
    "regression": RegressionTask,
}


def parse_task(mapping: object) -> Task:
    """Check a task's keys and values, expanding the shorthands. Raises `TaskError` for the first fault."""
    if not isinstance(mapping, Mapping):
        raise TaskError("a task is a mapping, with lines such as `data: survey.csv` and `succedent: passed`")
    procedure = str(mapping.get("procedure", DEFAULT_PROCEDURE))
    if procedure not in TASKS:
        raise TaskError(f"unknown procedure {procedure!r}. {suggest(procedure, TASKS)}", at=("procedure",))
    try:
        return TASKS[procedure].model_validate(mapping)
    except ValidationError as error:
        raise as_task_error(error, TASKS[procedure]) from None
