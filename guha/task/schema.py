"""A task as a whole: the kinds that there are, and the check of a mapping against them."""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import Literal

from pydantic import Field, ValidationError, field_validator

from guha.errors import TaskError, suggest
from guha.task.cedents import CedentSpec
from guha.task.common import Limits, Task
from guha.task.confirm import Confirm
from guha.task.data import DataSpec
from guha.task.faults import as_task_error
from guha.task.fields import Section
from guha.task.searches import (
    ActionTask,
    CrossTableTask,
    FourFoldTask,
    HistogramTask,
    MeansTask,
    MiningTask,
    Missing,
    TargetTask,
    TwoCrossTablesTask,
    TwoFourFoldsTask,
    TwoHistogramsTask,
)
from guha.task.select import Select
from guha.task.statistics import DiscriminantSettings, LogisticSettings, RegressionSettings

DEFAULT_PROCEDURE = "4ft"

# With one of these keys, `target` is no shorthand.
NOT_WITH_TARGET = ("procedure", "succedent")

# For keys that a newcomer writes at the top of a task: the section that they belong to, or our word for them.
_SECTIONS: dict[str, type[Section]] = {
    "data": DataSpec,
    "antecedent": CedentSpec,
    "select": Select,
    "confirm": Confirm,
    "limits": Limits,
}
_OTHER_WORDS = {
    **dict.fromkeys(("consequent", "consequents", "outcome", "rhs", "succ"), "succedent"),
    **dict.fromkeys(("ante", "lhs"), "antecedent"),
    **dict.fromkeys(("file", "table", "dataset"), "data"),
}
_USUAL_QUANTIFIERS = ("base", "support", "confidence", "lift", "founded_implication", "above_average")


class RulesTask(Task):
    """Given rules, to count and test without a search."""

    procedure: str = Field("4ft", description="It follows from the rules.")
    rules: str | tuple[str, ...] | None = Field(description="Rules as text, or the path of a stored result.")
    missing: Missing = Field("complete", description="How unknown values count.")
    confirm: Confirm | None = Field(None, description="Its `alpha` is the level of the tests.")

    @field_validator("rules", mode="before")
    @classmethod
    def _texts_or_path(cls, value: object) -> object:
        if value is None or isinstance(value, PathLike):
            return value and fspath(value)
        if isinstance(value, str):
            if value.lower().endswith(".json") and "->" not in value and "→" not in value:
                return value
            value = list(filter(str.strip, value.split("\n")))
        if not (value and isinstance(value, list | tuple) and all(isinstance(text, str) for text in value)):
            raise ValueError(
                'list rules in quotes, such as ["age(>=60) -> ill(yes)"], or name a .json result'
            )
        return value

    @field_validator("confirm")
    @classmethod
    def _only_alpha(cls, value: Confirm | None) -> Confirm | None:
        if value and value.model_fields_set - {"alpha"}:
            raise ValueError("given rules are tested on all rows, so only `alpha` applies here")
        return value


class StatisticalTask(Task):
    """What the tasks that fit a model, and search for nothing, have."""


class DiscriminantTask(StatisticalTask, DiscriminantSettings):
    """Linear discriminant analysis."""

    procedure: Literal["discriminant"] = Field("discriminant", description="The kind of analysis.")


class RegressionTask(StatisticalTask, RegressionSettings):
    """Multiple linear regression."""

    procedure: Literal["regression"] = Field("regression", description="The kind of analysis.")


class LogisticTask(StatisticalTask, LogisticSettings):
    """Logistic regression."""

    procedure: Literal["logistic"] = Field("logistic", description="The kind of analysis.")


TASKS: dict[str, type[Task]] = {
    "4ft": FourFoldTask,
    "means": MeansTask,
    "cf": HistogramTask,
    "kl": CrossTableTask,
    "sd4ft": TwoFourFoldsTask,
    "sdcf": TwoHistogramsTask,
    "sdkl": TwoCrossTablesTask,
    "ac4ft": ActionTask,
    "discriminant": DiscriminantTask,
    "regression": RegressionTask,
    "logistic": LogisticTask,
}


def parse_task(mapping: object) -> Task:
    """Check a task's keys and values, expanding the shorthands. Raises `TaskError` for the first fault."""
    if not isinstance(mapping, Mapping):
        raise TaskError("a task is a mapping, with lines such as `data: survey.csv` and `succedent: passed`")
    procedure = str(mapping.get("procedure", DEFAULT_PROCEDURE))
    if procedure not in TASKS:
        raise TaskError(f"unknown procedure {procedure!r}. {suggest(procedure, TASKS)}", at=("procedure",))
    is_shorthand = "target" in mapping and mapping.keys().isdisjoint(NOT_WITH_TARGET)
    model = RulesTask if "rules" in mapping else TargetTask if is_shorthand else TASKS[procedure]
    if unknown := [str(key) for key in mapping if key not in model.known_keys()]:
        raise TaskError(_explain_unknown(model, unknown[0], mapping), at=(unknown[0],))
    try:
        return model.model_validate(mapping)
    except ValidationError as error:
        raise as_task_error(error, model) from None


def _explain_unknown(model: type[Task], key: str, given: Mapping[object, object]) -> str:
    known = model.known_keys()
    owners = {name: each for name, each in TASKS.items() if key in each.known_keys()}
    if model is RulesTask and any(issubclass(each, MiningTask) for each in owners.values()):
        return "a task with `rules` tests just those, and searches for none; remove one of the two keys"
    if key == "target" and model is FourFoldTask:
        return "a 4ft rule's outcome is its `succedent`; for `target`, remove that and `procedure`"
    if key == "follow_up" and model is MeansTask:
        name = target if isinstance(target := given.get("target"), str) else "income"
        return (
            f"a follow-up needs 4ft rules, but this task is about the mean of {name!r}. For rules about a "
            f"cut such as {name}(>=50), write `attributes: {{{name!r}: {{breaks: [50]}}}}` beside `target`, "
            "and no `procedure`"
        )
    if (ours := _OTHER_WORDS.get(key.lower())) in known:
        return f"here this is called `{ours}`"
    if key in _USUAL_QUANTIFIERS and "quantifiers" in known:
        return "thresholds belong under `quantifiers:`, indented"
    if not owners:
        homes = [home for home, section in _SECTIONS.items() if home in known and key in section.known_keys()]
        return f"this key belongs under `{homes[0]}:`, indented" if homes else model.explain_unknown(key)
    *others, last = owners
    return (
        f"this key belongs to the procedure {' or '.join(filter(None, [', '.join(others), last]))}, not to "
        f"{model.model_fields['procedure'].default}; remove it, or write `procedure: {next(iter(owners))}`"
    )
