"""The keys of each procedure that searches for rules."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from guha.task.axes import AxisSpec
from guha.task.cedents import CedentSpec
from guha.task.changes import ChangeSpec
from guha.task.common import Task
from guha.task.confirm import Confirm
from guha.task.fields import KeyFault, Label, Labels
from guha.task.quantifiers import HistogramPairQuantifiers, PairQuantifiers, Quantifiers
from guha.task.select import Select
from guha.task.statistics import FollowUp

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
