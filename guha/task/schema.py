"""A task as a whole: a model for each procedure, and the check of a mapping against it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from guha.errors import TaskError, suggest
from guha.task.attributes import AttributeSpec
from guha.task.axes import AxisSpec
from guha.task.cedents import CedentSpec
from guha.task.changes import ChangeSpec
from guha.task.confirm import Confirm
from guha.task.data import DataSpec
from guha.task.design import Design
from guha.task.faults import as_task_error
from guha.task.fields import Count, KeyFault, Label, Labels, Section
from guha.task.quantifiers import HistogramPairQuantifiers, PairQuantifiers, Quantifiers
from guha.task.select import Select
from guha.task.statistics import DiscriminantSettings, FollowUp, LogisticSettings, RegressionSettings

DEFAULT_PROCEDURE = "4ft"

# With one of these keys, `target` is no shorthand.
NOT_WITH_TARGET = ("procedure", "succedent")

COMPLEMENT = "complement"

Missing = Literal["complete", "delete", "ignore", "secured", "optimistic"]


def _never_empty(spec: CedentSpec) -> CedentSpec:
    if spec.length and not spec.length[0] and not any(p.length and p.length[0] for p in spec.parts):
        raise KeyFault("length", "a succedent cannot be empty; start its length at 1")
    return spec


def _as_second_set(value: object) -> object:
    # Checked here, so that a fault's keys do not name the members of the union.
    return value if isinstance(value, str) and value == COMPLEMENT else CedentSpec.model_validate(value)


Succedent = Annotated[CedentSpec, AfterValidator(_never_empty)]
SecondSet = Annotated[Literal["complement"] | CedentSpec, BeforeValidator(_as_second_set)]


class Limits(Section):
    """A run that passes one of these ends with an error, never with part of its result."""

    rules: Count = Field(default=20_000_000, gt=0, description="The most rules to hold.")
    seconds: float | None = Field(default=None, gt=0, description="The longest time to search.")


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


@dataclass
class Origin:
    """The folder that a task's paths were relative to when it ran. Equal tasks may differ in it."""

    folder: Path = field(default=Path(), compare=False)


class Task(Section):
    """What the tasks of all procedures have."""

    procedure: str
    data: DataSpec | None = Field(
        None, description="The table: a path, or a mapping that says how to read it."
    )
    attributes: dict[Label, AttributeSpec] = Field({}, description="How columns become categories.")
    design: Design | None = Field(None, description="The sampling design: weights, strata and clusters.")
    limits: Limits = Field(default_factory=Limits, description="Bounds on the run.")
    _origin: Origin = PrivateAttr(default_factory=Origin)

    @property
    def origin(self) -> Origin:
        return self._origin

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        known = cls.known_keys()
        if key == "target" and cls is FourFoldTask:
            return "a 4ft rule's outcome is its `succedent`; for `target`, remove that and `procedure`"
        if (ours := _OTHER_WORDS.get(key.lower())) in known:
            return f"here this is called `{ours}`"
        if key in _USUAL_QUANTIFIERS and "quantifiers" in known:
            return "thresholds belong under `quantifiers:`, indented"
        owners = [name for name, model in TASKS.items() if key in model.known_keys()]
        if not owners:
            homes = [home for home, model in _SECTIONS.items() if home in known and key in model.known_keys()]
            if homes:
                return f"this key belongs under `{homes[0]}:`, indented"
            return super().explain_unknown(key)
        listed = " or ".join(filter(None, [", ".join(owners[:-1]), owners[-1]]))
        return (
            f"this key belongs to the procedure {listed}, not to "
            f"{cls.model_fields['procedure'].default}; remove it, or write `procedure: {owners[0]}`"
        )

    @field_validator("missing", mode="before", check_fields=False)
    @classmethod
    def _is_no_code(cls, value: object) -> object:
        if isinstance(value, list | tuple) or str(value).lstrip("-").isdecimal():
            raise ValueError(
                "this says how unknown values count; list codes in `missing_values` under `data`"
            )
        return value

    @field_validator("attributes", "limits", mode="before")
    @classmethod
    def _from_nothing(cls, value: object) -> object:
        return {} if value is None else value


class MiningTask(Task):
    """What the procedures that search for rules have."""

    select: Select | None = Field(None, description="Which of the true rules to keep.")
    confirm: Confirm | None = Field(None, description="How to test the rules, allowing for the search.")


class FourFoldTask(MiningTask):
    """Association rules between two cedents, judged by their four-fold table."""

    procedure: Literal["4ft"] = Field("4ft", description="The kind of hypothesis to search for.")
    antecedent: CedentSpec = Field(
        description='What may stand on the left of a rule, such as "*" for anything.'
    )
    succedent: Succedent = Field(
        description="What may stand on the right of a rule, such as a column's name."
    )
    condition: CedentSpec | None = Field(
        None, description="The subsets of rows in which rules are also sought."
    )
    quantifiers: Quantifiers = Field(
        description="What a rule must satisfy, such as {base: 30, above_average: 0.5}."
    )
    missing: Missing = Field("complete", description="How unknown values count.")

    follow_up: FollowUp | None = Field(None, description="A model to fit on the best rules.")


class TabulatingTask(MiningTask):
    """What the procedures for means, histograms, cross-tables and pairs of tables have."""

    condition: CedentSpec | None = Field(None, description="The subsets of rows in which tables are made.")
    missing: Literal["complete", "delete", "ignore"] = Field(
        "complete", description="How unknown values count."
    )

    @field_validator("missing", mode="before")
    @classmethod
    def _no_completions(cls, value: object) -> object:
        if value in ("secured", "optimistic"):
            raise ValueError(
                f"only the procedure 4ft can judge rules as {value}; use complete, delete or ignore"
            )
        return value


class MeansTask(TabulatingTask):
    """Groups of rows in which a numeric column has an unusual mean."""

    procedure: Literal["means"] = Field("means", description="The kind of hypothesis to search for.")
    target: AxisSpec = Field(description="The numeric column whose mean is taken, or several to try.")
    antecedent: CedentSpec = Field(description='What may describe a group, such as "*" for anything.')
    quantifiers: Quantifiers = Field(
        description="What a group must satisfy, such as {base: 30, mean_lift: 1.5}."
    )


class TargetTask(TabulatingTask):
    """What goes with one column. It is shorthand for a 4ft or means task, whose parts other keys replace."""

    procedure: Literal["target"] = Field("target", exclude=True, description="Left out in this kind of task.")
    target: Label = Field(description="The column to ask about, or one value of it, as in churn(yes).")
    excepted: Labels = Field((), alias="except", description="Columns or patterns to leave out.")
    antecedent: Any = Field(None, description="What may describe a group, or only its `length`.")
    quantifiers: Quantifiers | None = Field(None, description="What a rule must satisfy.")
    follow_up: FollowUp | None = Field(None, description="A model to fit on the findings.")


class _Histograms(TabulatingTask):
    target: AxisSpec = Field(description="The attribute whose histogram is made, or several to try.")


class _CrossTables(TabulatingTask):
    rows: AxisSpec = Field(description="The attribute down the table, or several to try.")
    columns: AxisSpec = Field(description="The attribute across the table, or several to try.")


class HistogramTask(_Histograms):
    """Conditions under which a target's histogram has a stated shape."""

    procedure: Literal["cf"] = Field("cf", description="The kind of hypothesis to search for.")
    quantifiers: Quantifiers = Field(
        description="What a histogram must satisfy, such as {base: 30, distance: 0.2}."
    )


class CrossTableTask(_CrossTables):
    """Pairs of attributes, and conditions, whose cross-table shows a stated relation."""

    procedure: Literal["kl"] = Field("kl", description="The kind of hypothesis to search for.")
    quantifiers: Quantifiers = Field(
        description="What a cross-table must satisfy, such as {base: 30, cramers_v: 0.3}."
    )


class PairTask(TabulatingTask):
    """What the procedures that compare two tables have."""

    quantifiers: PairQuantifiers = Field(
        description="What the two tables must satisfy, under `first`, `second`, `difference` and `ratio`."
    )
    disjoint: bool = Field(False, description="Whether the two sets, or states, may share no row.")


class TwoSetsTask(PairTask):
    """What the procedures that compare two sets of rows have."""

    first_set: CedentSpec = Field(description="What may describe the first set of rows.")
    second_set: SecondSet = Field(description="What may describe the second set, or `complement`.")

    @field_validator("first_set", mode="before")
    @classmethod
    def _is_described(cls, value: object) -> object:
        if isinstance(value, str) and value == COMPLEMENT:
            raise ValueError("only the second set can be the complement; swap the two")
        return value

    @model_validator(mode="after")
    def _may_overlap(self) -> Self:
        if self.disjoint and self.second_set == COMPLEMENT:
            raise KeyFault("disjoint", "a set and its complement never share a row; remove this")
        return self


class TwoFourFoldsTask(TwoSetsTask):
    """Pairs of sets of rows that differ in an association rule."""

    procedure: Literal["sd4ft"] = Field("sd4ft", description="The kind of hypothesis to search for.")
    antecedent: CedentSpec = Field(description="What may stand on the left of a rule.")
    succedent: Succedent = Field(description="What may stand on the right of a rule.")


class TwoHistogramsTask(TwoSetsTask, _Histograms):
    """Pairs of sets of rows that differ in a target's histogram."""

    procedure: Literal["sdcf"] = Field("sdcf", description="The kind of hypothesis to search for.")
    quantifiers: HistogramPairQuantifiers = Field(
        description="What the two histograms must satisfy, under `first`, `second`, `between`, "
        "`difference` and `ratio`."
    )


class TwoCrossTablesTask(TwoSetsTask, _CrossTables):
    """Pairs of sets of rows that differ in the relation of two attributes."""

    procedure: Literal["sdkl"] = Field("sdkl", description="The kind of hypothesis to search for.")


class ActionTask(PairTask):
    """Changes of some attributes that go with another outcome, while the others stay as they are."""

    procedure: Literal["ac4ft"] = Field("ac4ft", description="The kind of hypothesis to search for.")
    antecedent: CedentSpec | None = Field(None, description="What stays the same on the left of a rule.")
    antecedent_change: ChangeSpec = Field(description="What changes on the left of a rule.")
    succedent: Succedent | None = Field(None, description="What stays the same on the right of a rule.")
    succedent_change: ChangeSpec | None = Field(None, description="What changes on the right of a rule.")

    @model_validator(mode="after")
    def _has_outcome(self) -> Self:
        if not self.succedent and not self.succedent_change:
            raise KeyFault("succedent", "a rule needs an outcome; add this key, `succedent_change`, or both")
        return self


# The tasks that procedures are made from. Each has the key `missing`.
SearchTask = FourFoldTask | TabulatingTask


class RulesTask(Task):
    """Given rules, to count and test without a search."""

    procedure: str = Field("4ft", description="It follows from the rules.")
    rules: str | tuple[str, ...] | None = Field(description="Rules as text, or the path of a stored result.")
    missing: Missing = Field("complete", description="How unknown values count.")
    confirm: Confirm | None = Field(None, description="Its `alpha` is the level of the tests.")

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        if any(key in model.known_keys() for model in TASKS.values() if issubclass(model, MiningTask)):
            return "a task with `rules` tests just those, and searches for none; remove one of the two keys"
        return super().explain_unknown(key)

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
    try:
        return model.model_validate(mapping)
    except ValidationError as error:
        raise as_task_error(error, model) from None
