"""The task as plain data, for files and reports."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from guha.plugins.quantifier import Quantifier
from guha.task.common import Task


def task_data(task: Task) -> dict[str, Any]:
    """The keys that the task gave, with shorthands expanded. `parse_task` takes them back."""
    return {"procedure": task.procedure, **as_data(task.model_dump(exclude_unset=True))}


def asked_categories(task: Task) -> list[str]:
    """The labels that the task's quantifiers name as their `categories`, or give positive `weights`."""

    def within(section: Any) -> Iterator[Any]:
        for key, value in section.items() if isinstance(section, Mapping) else ():
            if key == "categories":
                yield from value if isinstance(value, list) else [value]
            elif key == "weights" and isinstance(value, Mapping):
                yield from (label for label, weight in value.items() if float(weight) > 0)
            else:
                yield from within(value)

    return list(map(str, within(task_data(task).get("quantifiers"))))


def as_data(value: Any) -> Any:
    """Only what JSON and YAML have. A quantifier that was given as a function goes by its name."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(as_data(key)): as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(item) for item in value]
    if isinstance(value, Quantifier):
        return value.name
    return value if value is None or isinstance(value, str | int | float) else str(value)
