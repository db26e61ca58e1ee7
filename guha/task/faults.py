"""Pydantic's findings, reworded for someone who writes a task."""

import reprlib
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from guha.errors import TaskError
from guha.task.fields import KeyFault, Section

# What was expected, by pydantic's type of error.
_EXPECTED = {
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "dict_type": "a mapping of `key: value`",
    "finite_number": "a finite number",
    "float_parsing": "a number",
    "float_type": "a number",
    "greater_than": "more than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "int_from_float": "a whole number",
    "int_parsing": "a whole number",
    "int_parsing_size": "a smaller number",
    "int_type": "a whole number",
    "less_than": "less than {lt:g}",
    "less_than_equal": "at most {le:g}",
    "list_type": "a list",
    "literal_error": "{expected}",
    "model_type": "a mapping of `key: value`",
    "string_type": "one name or label",
    "too_short": "at least one entry",
    "tuple_type": "a list",
}


def as_task_error(error: ValidationError, model: type[Section]) -> TaskError:
    """The first fault that validation against `model` found."""
    fault = error.errors(include_url=False)[0]
    at = tuple(key for key in fault["loc"] if key != "[key]")
    context = fault.get("ctx", {})
    cause = context.get("error")
    if isinstance(cause, KeyFault):
        return TaskError(str(cause), at=(*at, cause.key))
    if isinstance(cause, ValueError):
        return TaskError(str(cause), at=at)
    if fault["type"] == "missing":
        field = model.model_fields.get(str(at[0])) if len(at) == 1 else None
        purpose = f" {field.description}" if field and field.description else ""
        return TaskError(f"this key is missing; add it.{purpose}", at=at)
    if expected := _EXPECTED.get(fault["type"]):
        return TaskError(f"expected {expected.format(**context)}, but found {_found(fault['input'])}", at=at)
    return TaskError(fault["msg"], at=at)


def _found(value: Any) -> str:
    if value is None:
        return "nothing"
    if isinstance(value, Mapping | list | tuple):
        kind = "mapping" if isinstance(value, Mapping) else "list"
        return f"a {kind}" if value else f"an empty {kind}"
    return reprlib.repr(value)
