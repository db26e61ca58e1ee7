"""The `confirm` section: how rules are tested."""

from typing import Literal

from pydantic import Field

from guha.task.fields import Count, Label, Section


class Confirm(Section):
    method: Literal["holdout", "permutation", "layered"] = Field("holdout", description="The test.")
    alpha: float = Field(0.05, gt=0, lt=1, description="The chance of confirming any false rule.")
    seed: Count = Field(1, ge=0, description="Fixes the random split or shuffles.")
    adjust_for: list[Label] = Field([], description="Attributes that must not explain a rule away.")
