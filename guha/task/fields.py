"""What the sections of a task have in common."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Section(BaseModel):
    """A mapping in a task. A task file gives every scalar as text, which the fields convert."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, use_attribute_docstrings=False)


def _as_label(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


# A name or a category as the user typed it. From Python it may also be a number or a Boolean.
Label = Annotated[str, BeforeValidator(_as_label)]
