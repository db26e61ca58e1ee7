"""The keys that every task has."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import (
    Field,
    PrivateAttr,
    field_validator,
)

from guha.task.attributes import AttributeSpec
from guha.task.data import DataSpec
from guha.task.design import Design
from guha.task.fields import Count, Label, Section


class Limits(Section):
    """A run that passes one of these ends with an error, never with part of its result."""

    rules: Count = Field(default=20_000_000, gt=0, description="The most rules to hold.")
    seconds: float | None = Field(default=None, gt=0, description="The longest time to search.")


@dataclass
class Origin:
    """The folder that a task's paths were relative to when it ran. Equal tasks may differ in it."""

    folder: Path = field(default=Path(), compare=False)


class Task(Section):
    """What the tasks of all procedures have."""

    procedure: str
    data: DataSpec | None = Field(
        None, description="The table: a path, or a mapping that says how to read it."
    )
    attributes: dict[Label, AttributeSpec] = Field({}, description="How columns become categories.")
    design: Design | None = Field(None, description="The sampling design: weights, strata and clusters.")
    limits: Limits = Field(default_factory=Limits, description="Bounds on the run.")
    _origin: Origin = PrivateAttr(default_factory=Origin)

    @property
    def origin(self) -> Origin:
        return self._origin

    @field_validator("missing", mode="before", check_fields=False)
    @classmethod
    def _is_no_code(cls, value: object) -> object:
        if isinstance(value, list | tuple) or str(value).lstrip("-").isdecimal():
            raise ValueError(
                "this says how unknown values count; list codes in `missing_values` under `data`"
            )
        return value

    @field_validator("attributes", "limits", mode="before")
    @classmethod
    def _from_nothing(cls, value: object) -> object:
        return {} if value is None else value
