"""The `confirm` section: how rules are tested."""

from typing import Literal, Self

from pydantic import Field, model_validator

from guha.task.fields import Count, KeyFault, Labels, Section

SHARE = 0.5
FAVOUR = 10
PERMUTATIONS = 1000
MAX_PERMUTATIONS = 1_000_000

_METHODS_OF = {"adjust_for": ("holdout", "layered"), "favour": ("holdout",), "permutations": ("permutation",)}


class Confirm(Section):
    """A bare name stands for `{method: ...}`."""

    method: Literal["holdout", "permutation", "layered"] = Field(default="holdout", description="The test.")
    alpha: float = Field(default=0.05, gt=0, lt=1, description="The chance of confirming any false rule.")
    seed: Count = Field(default=1, ge=0, description="Fixes the random split or shuffles.")
    share: float | None = Field(
        default=None, gt=0, lt=1, description=f"The share of the cases to hold out, if not {SHARE}."
    )
    adjust_for: Labels = Field(default=(), description="Attributes that must not explain a rule away.")
    favour: Count | None = Field(
        default=None, ge=0, description=f"How many leading rules get half of alpha, if not {FAVOUR}."
    )
    permutations: Count | None = Field(
        default=None, gt=0, le=MAX_PERMUTATIONS, description=f"How many shuffles, if not {PERMUTATIONS}."
    )

    @property
    def shuffles(self) -> int:
        return self.permutations or PERMUTATIONS

    @model_validator(mode="before")
    @classmethod
    def _from_method(cls, value: object) -> object:
        return {"method": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _keys_fit_the_method(self) -> Self:
        for key, methods in _METHODS_OF.items():
            if getattr(self, key) not in (None, ()) and self.method not in methods:
                raise KeyFault(key, f"this goes with `method: {methods[0]}`; remove it, or change the method")
        if self.method == "permutation" and 1 / (self.shuffles + 1) > self.alpha:
            raise KeyFault(
                "permutations" if self.permutations else "alpha",
                f"{self.shuffles:,} shuffles give no p below 1/{self.shuffles + 1}, so nothing could be "
                f"confirmed at {self.alpha:g}; raise `permutations` or `alpha`",
            )
        return self
