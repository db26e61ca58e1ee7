"""The task as plain data, for files and reports."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from guha.plugins.quantifier import Quantifier
from guha.task.schema import Task


def task_data(task: Task) -> dict[str, Any]:
    """The keys that the task gave, with shorthands expanded. `parse_task` takes them back."""
    return {"procedure": task.procedure, **as_data(task.model_dump(exclude_unset=True))}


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
