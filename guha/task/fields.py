"""What the sections of a task have in common."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from numbers import Real
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, WithJsonSchema, model_validator

from guha.errors import suggest

# What an editor's YAML parser makes of a name or a label.
SCALAR = {"type": ["string", "number", "boolean"]}

SPACE_AFTER_COLON = "put a space after the colon"


class KeyFault(ValueError):
    """Raised by the validator of a mapping or a list to blame one of its entries."""

    def __init__(self, key: str | int, message: str) -> None:
        super().__init__(message)
        self.key = key


class Section(BaseModel):
    """A mapping in a task. A task file gives every scalar as text, which the fields convert."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, serialize_by_alias=True)

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        if ":" in key:
            return SPACE_AFTER_COLON
        return f"unknown key. {suggest(key, cls.known_keys(), shown=20)}"

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, value: Any) -> Any:
        # A mistyped key is reported ahead of the missing one that it was meant to be.
        if isinstance(value, Mapping) and value:
            known = cls.known_keys()
            for key in value:
                if key not in known:
                    raise KeyFault(str(key), cls.explain_unknown(str(key)))
        return value


def in_fixed_order(value: Any) -> Any:
    """A set's own order differs from run to run."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda item: (0, item) if isinstance(item, Real) else (1, str(item)))
    return value


def _as_label(value: object) -> object:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(value) if isinstance(value, Real | date) else value


def _as_count(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"expected a whole number, not {value}")
    if isinstance(value, str) and not value.isdecimal():
        with suppress(ValueError):
            return float(value)
    return value


# A name or a category as the user typed it. From Python it may also be a number, a date or a Boolean.
Label = Annotated[str, BeforeValidator(_as_label), WithJsonSchema(SCALAR)]

# A whole number, which may be written like 2e7.
Count = Annotated[int, BeforeValidator(_as_count)]


def as_list(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else in_fixed_order(value)


Labels = Annotated[tuple[Label, ...], BeforeValidator(as_list)]
