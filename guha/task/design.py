"""How the rows were sampled: `design`."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from guha.task.fields import Label, Section

INDEPENDENT = "independent"


class DesignSpec(Section):
    """The columns of a sampling design. Clusters nest within strata."""

    weight: Label | None = Field(None, description="The column of sampling weights.")
    strata: Label | None = Field(None, description="The column of strata.")
    cluster: Label | None = Field(None, description="The column of clusters, such as schools or patients.")

    @property
    def columns(self) -> dict[str, str]:
        """By key, where one is given."""
        return {key: name for key, name in self if name is not None}

    @model_validator(mode="after")
    def _names_a_column(self) -> Self:
        if not self.columns:
            raise ValueError("name a column under `weight`, `strata` or `cluster`")
        return self


def _as_design(value: object) -> object:
    # Checked here, so that a fault's keys do not name the members of the union.
    if isinstance(value, Mapping | DesignSpec):
        return DesignSpec.model_validate(value)
    if value != INDEPENDENT:
        raise ValueError(f"write the columns, such as {{weight: w, cluster: school}}, or `{INDEPENDENT}`")
    return value


Design = Annotated[Literal["independent"] | DesignSpec, BeforeValidator(_as_design)]
