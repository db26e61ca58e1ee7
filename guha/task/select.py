"""The `select` section: which of the true rules to keep."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from guha.task.fields import Count, KeyFault, Label, Section

MOST_DIVERSE, MOST_FINDINGS = 1000, 50


class Select(Section):
    drop: tuple[Literal["unproductive", "implied", "mirrored"], ...] = Field(
        default=(), description="Rules to leave out."
    )
    explain: bool = Field(
        default=False,
        description="Whether to keep the dropped rules, marked with the rule that replaces each.",
    )
    top: Count | None = Field(default=None, gt=0, description="How many of the best rules to keep.")
    by: Label | None = Field(default=None, description="The measure that ranks the rules.")
    prefer: Literal["high", "low"] | None = Field(
        default=None, description="Which values of `by` are the better."
    )
    diverse: bool = Field(default=False, description="Whether to prefer rules that cover different rows.")
    findings: Count | None = Field(
        default=None, gt=0, le=MOST_FINDINGS, description="How many distinct findings to keep, at most."
    )

    @field_validator("drop", mode="before")
    @classmethod
    def _from_one(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        for key in ("top", "drop", "diverse") * bool(self.findings):
            if getattr(self, key):
                raise KeyFault(key, "`findings` already says which rules to keep; remove one of the two")
        if self.explain and not self.drop:
            raise KeyFault("explain", "nothing is dropped; add a line such as `drop: [unproductive]`")
        if self.explain and self.top:
            raise KeyFault("explain", "this keeps every rule, and `top` only the best; remove one of the two")
        if self.prefer and not self.by:
            raise KeyFault("prefer", "name the measure too, as in `by: lift`")
        if self.diverse and not self.top:
            raise KeyFault("diverse", "say how many rules to pick, as in `top: 20`")
        if self.diverse and self.top and self.top > MOST_DIVERSE:
            raise KeyFault("top", f"`diverse` picks {MOST_DIVERSE:,} rules at most; lower this number")
        return self
