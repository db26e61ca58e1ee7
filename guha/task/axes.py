"""The section of a task that names the attributes along one axis of a histogram or a cross-table."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, model_validator

from guha.task.cedents import CedentSpec
from guha.task.fields import KeyFault, Labels, Section


class AxisSpec(Section):
    """Attributes to tabulate, one at a time. A name, a pattern or a list stands for `{literals: ...}`."""

    literals: Labels = Field(min_length=1, description="Attributes or patterns.")
    excepted: Labels = Field((), alias="except", description="Attributes or patterns to leave out.")

    @property
    def cedent(self) -> CedentSpec:
        return CedentSpec.model_validate({"literals": dict.fromkeys(self.literals), "except": self.excepted})

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        if key not in CedentSpec.known_keys():
            return super().explain_unknown(key)
        return "a table takes one whole attribute at a time here; only `literals` and `except` apply"

    @model_validator(mode="before")
    @classmethod
    def _from_names(cls, value: Any) -> Any:
        if isinstance(value, Mapping) and isinstance(value.get("literals"), Mapping):
            raise KeyFault(
                "literals",
                "a table shows all categories of an attribute, so list only names or patterns. "
                "To merge categories, use `groups` or bins under `attributes`",
            )
        return value if value is None or isinstance(value, Mapping | cls) else {"literals": value}
