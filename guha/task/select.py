"""The `select` section: which of the true rules to keep."""

from typing import Literal

from pydantic import Field

from guha.task.fields import Count, Label, Section


class Select(Section):
    drop: list[Literal["unproductive", "implied", "mirrored"]] = Field([], description="Rules to leave out.")
    top: Count | None = Field(None, gt=0, description="How many of the best rules to keep.")
    by: Label | None = Field(None, description="The measure that ranks the rules.")
    diverse: bool = Field(False, description="Whether to prefer rules that cover different rows.")
