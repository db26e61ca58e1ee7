"""The sections of a task that describe cedents, and their shorthands."""

import sys
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Real
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from guha.task.attributes import AttributeSpec
from guha.task.fields import SCALAR, KeyFault, Label, Labels, Section, in_fixed_order

GENERATORS = ("subset", "sequence", "cyclic", "left_cut", "right_cut", "cuts")
COEFFICIENTS = (*GENERATORS, "category")


def _as_range(value: object) -> tuple[int, int]:
    bounds = value if isinstance(value, list | tuple) else (1, value)
    try:
        least, most = (int(str(bound)) for bound in bounds)
    except ValueError:
        raise ValueError("write a length as [min, max], or as one whole number n for [1, n]") from None
    if not 0 <= least <= most:
        raise ValueError(
            f"the lengths run from {least} to {most}; write [min, max] with 0 ≤ min ≤ max, "
            "or one number n for [1, n]"
        )
    return least, most


def _as_range_or_all(value: object) -> object:
    return value if isinstance(value, str) and value == "all" else _as_range(value)


Lengths = Annotated[tuple[int, int], BeforeValidator(_as_range)]
AnyLengths = Annotated[tuple[int, int] | Literal["all"], BeforeValidator(_as_range_or_all)]


class LiteralSpec(Section):
    """The literals to make of one attribute. Nothing at all stands for `{subset: 1}`."""

    subset: AnyLengths | None = Field(None, description="Any categories, this many at a time.")
    sequence: AnyLengths | None = Field(None, description="This many neighbouring categories.")
    cyclic: AnyLengths | None = Field(
        None, description="Neighbouring categories, the first following the last."
    )
    left_cut: AnyLengths | None = Field(None, description="This many of the first categories.")
    right_cut: AnyLengths | None = Field(None, description="This many of the last categories.")
    cuts: AnyLengths | None = Field(None, description="Left cuts and right cuts.")
    category: Labels | None = Field(None, min_length=1, description="One category, or one fixed set of them.")
    bands: bool = Field(
        False, description="Also each interval between two `cuts`; it counts as two literals."
    )
    unknown: bool = Field(False, description="Also the literal that is true where the value is unknown.")
    sign: Literal["positive", "negative", "both"] = Field(
        "positive", description="Whether literals are plain, negated, or made both ways."
    )
    basic: bool = Field(
        True, description="If false, the literal only appears beside a basic one of its part."
    )

    @property
    def generator(self) -> tuple[str, tuple[int, int]]:
        """The type and lengths of the coefficients to generate, where no `category` fixes one."""
        kind = next((kind for kind in GENERATORS if getattr(self, kind)), None)
        if kind is None:
            return "subset", (1, 1)
        return kind, (1, sys.maxsize) if getattr(self, kind) == "all" else getattr(self, kind)

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        if key in AttributeSpec.known_keys():
            return f"categories are made at the top of the task, as in `attributes: {{age: {{{key}: ...}}}}`"
        return super().explain_unknown(key)

    @model_validator(mode="before")
    @classmethod
    def _from_nothing(cls, value: Any) -> Any:
        if value is None:
            return {}
        if not isinstance(value, Mapping | cls):
            raise ValueError(
                "after an attribute write nothing, or a mapping such as {category: yes} or {sequence: 2}"
            )
        return value

    @model_validator(mode="after")
    def _one_coefficient(self) -> Self:
        given = [kind for kind in COEFFICIENTS if getattr(self, kind)]
        if len(given) > 1:
            raise ValueError(f"`{given[0]}` and `{given[1]}` are two types of coefficient; keep one")
        # A full dump names every type, with no value for the unused ones. Only that may leave them blank.
        blank = [kind for kind in COEFFICIENTS if kind in self.model_fields_set and kind not in given]
        if blank and not self.model_fields_set.issuperset(COEFFICIENTS):
            needed = "a label" if blank[0] == "category" else "a length, such as 2"
            raise KeyFault(blank[0], f"no value is given; write {needed}")
        if self.bands and not self.cuts:
            raise KeyFault("bands", "a band lies between two cuts; add `cuts: all`")
        kind, (least, _) = self.generator
        if least < 1:
            raise KeyFault(kind, "a coefficient has at least one category; start its length at 1")
        return self


def as_settings(value: Any) -> Any:
    if isinstance(value, str | int | float):
        return {value: None}
    if isinstance(value, Mapping) or not isinstance(value, Iterable):
        return value
    settings: dict[object, None] = {}
    for position, name in enumerate(in_fixed_order(value)):
        if not isinstance(name, str | Real):
            raise KeyFault(
                position,
                "a list holds only names and patterns. To give settings, "
                "write a mapping such as `literals: {age: {sequence: 2}, sex: {}}`",
            )
        if name in settings:
            raise KeyFault(position, f"{name!r} is listed twice; remove one")
        settings[name] = None
    return settings


def _as_classes(value: Any) -> Any:
    if isinstance(value, str) or (isinstance(value, list | tuple) and any(isinstance(v, str) for v in value)):
        raise ValueError("write a list of lists, one for each class, such as [[height, weight]]")
    return value


Settings = Annotated[dict[Label, LiteralSpec], BeforeValidator(as_settings)]
Classes = Annotated[
    tuple[tuple[Label, ...], ...],
    BeforeValidator(_as_classes),
    WithJsonSchema({"type": "array", "items": {"type": "array", "items": SCALAR}}),
]


class PartSpec(Section):
    """A partial cedent. A name, a pattern or a list of them stands for `{literals: ...}`."""

    length: Lengths | None = Field(None, description="How many literals: [min, max], or n for [1, n].")
    connective: Literal["and", "or"] = Field("and", description="What joins the literals.")
    literals: Settings = Field({}, description="Attributes or patterns, each with its coefficients.")
    excepted: Labels = Field((), alias="except", description="Attributes or patterns to leave out.")
    exclusive: Classes = Field(
        (), description="Classes of equivalence: a cedent takes at most one attribute of each."
    )

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        if key in LiteralSpec.known_keys():
            return f"`{key}` belongs to an attribute, as in `literals: {{age: {{{key}: ...}}}}`"
        if key == "parts":
            return "a part cannot have parts; list them all under the cedent's `parts`"
        advice = super().explain_unknown(key)
        if get_close_matches(key, cls.known_keys(), cutoff=0.8):
            return advice
        return f"{advice} If {key!r} is an attribute, put it under `literals:`"

    @model_validator(mode="before")
    @classmethod
    def _from_names(cls, value: Any) -> Any:
        return value if value is None or isinstance(value, Mapping | Section) else {"literals": value}

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        self._check_contents()
        return self

    def _check_contents(self) -> None:
        if not self.literals:
            raise ValueError('no attribute is named; list some under `literals:`, or write "*" for all')


class CedentSpec(PartSpec):
    """One side of a rule: `literals`, or `parts` joined by "and". Names or patterns may stand for it."""

    parts: tuple[PartSpec, ...] = Field((), description='Partial cedents, joined by "and".')

    def _check_contents(self) -> None:
        if not self.parts:
            super()._check_contents()
        elif self.literals:
            raise KeyFault("parts", "give either `literals` or `parts`; move the literals into a part")
        elif self.connective == "or":
            raise KeyFault("connective", 'parts are always joined by "and"; move `connective` into a part')
