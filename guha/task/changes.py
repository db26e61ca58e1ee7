"""The sections of an action task that say which attributes change, and from what to what."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from guha.task.cedents import GENERATORS, CedentSpec, LiteralSpec, PartSpec, as_settings
from guha.task.fields import KeyFault, Label, Labels

State = Literal["before", "after"]


class ChangeLiteralSpec(LiteralSpec):
    """The changes of one attribute: from any of its literals to any other, unless a state is fixed."""

    before: Labels | None = Field(None, alias="from", min_length=1, description="The categories before.")
    after: Labels | None = Field(None, alias="to", min_length=1, description="The categories after.")

    def state(self, state: State) -> LiteralSpec:
        fixed = getattr(self, state)
        return LiteralSpec.model_construct(category=fixed, basic=self.basic) if fixed else self

    @model_validator(mode="after")
    def _can_change(self) -> Self:
        if self.category:
            raise KeyFault("category", "one fixed coefficient cannot change; write `from`, `to` or both")
        idle = [kind for kind in GENERATORS if getattr(self, kind)] + ["sign"] * (self.sign != "positive")
        if self.before and self.after and idle:
            raise KeyFault(idle[0], "`from` and `to` fix both states, so this has no effect; remove it")
        return self


class ChangeSpec(PartSpec):
    """Attributes that change together. A name, a pattern or a list stands for `{literals: ...}`."""

    literals: Annotated[dict[Label, ChangeLiteralSpec], BeforeValidator(as_settings)] = Field(  # type: ignore[assignment]
        {}, description="Attributes or patterns, each with its coefficients, or with `from` and `to`."
    )

    def state(self, state: State) -> CedentSpec:
        literals = {name: literal.state(state) for name, literal in self.literals.items()}
        return CedentSpec.model_construct(
            length=self.length, literals=literals, excepted=self.excepted, exclusive=self.exclusive
        )

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        if key in ("from", "to"):
            return f"`{key}` belongs to an attribute, as in `literals: {{plan: {{from: basic, to: plus}}}}`"
        if key == "parts":
            return "a change has no parts; list its attributes under `literals`"
        return super().explain_unknown(key)

    def _check_contents(self) -> None:
        super()._check_contents()
        if self.connective == "or":
            raise KeyFault("connective", 'the items of a change are always joined by "and"; remove this')
        if self.length and not self.length[0]:
            raise KeyFault("length", "a change cannot be empty; start its length at 1")
