"""The `attributes` section of a task: how columns become categories."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from guha.task.fields import Label, Labels, Section, as_list

MAX_BINS = 10_000
WAYS = ("each_value", "order", "groups", "breaks", "equidistant", "equifrequent", "cut_points", "date_part")

Level = Literal["nominal", "ordinal", "numeric"]
DatePart = Literal["year", "quarter", "month", "weekday", "hour"]
Breaks = Annotated[tuple[FiniteFloat, ...], BeforeValidator(as_list)]


class AttributeSpec(Section):
    """How one column becomes categories. With no way given, they are automatic."""

    column: Label | None = Field(default=None, description="The column, if the attribute has another name.")
    each_value: bool = Field(default=False, description="A category for each value, however many.")
    order: Labels | None = Field(default=None, min_length=1, description="These values, in this order.")
    groups: dict[Label, Labels] | None = Field(
        default=None, min_length=1, description="Named groups of values, in order."
    )
    breaks: Breaks | None = Field(default=None, min_length=1, description="The numbers at which bins meet.")
    equidistant: int | None = Field(
        default=None, ge=2, le=MAX_BINS, description="This many bins of equal width."
    )
    equifrequent: int | None = Field(
        default=None, ge=2, le=MAX_BINS, description="This many bins of about equal size."
    )
    cut_points: int | None = Field(
        default=None,
        ge=1,
        lt=MAX_BINS,
        description="Up to this many round cuts of numbers, dates or durations.",
    )
    date_part: DatePart | None = Field(default=None, description="The part of a date to use.")
    title: Label | None = Field(default=None, description="What people read in place of the name.")
    level: Level | None = Field(
        default=None, description="What the values are, whatever they look like or the file says."
    )
    closed: Literal["left", "right"] = Field(
        default="left", description="`right` puts each break in the lower bin."
    )
    labels: Labels | None = Field(default=None, description="Names for the bins, lowest first.")
    other: Label | None = Field(
        default=None, description="The category for values that `order` or `groups` leave out."
    )
    missing_values: Labels = Field(default=(), description="Values that mean 'unknown' in this column.")
    missing_as: Label | None = Field(
        default=None, description="The value that missing cells take, such as no for an unticked box."
    )
    date_format: str | None = Field(
        default=None, description="How this column's dates are written, such as %d/%m/%Y."
    )

    @property
    def way(self) -> str | None:
        """The key that says how categories are made, or None if they are automatic."""
        return next((way for way in WAYS if getattr(self, way)), None)

    @property
    def bins(self) -> int | None:
        """The number of bins asked for, or None if the categories are not bins."""
        cuts = len(self.breaks or ()) or self.cut_points
        return cuts + 1 if cuts else self.equidistant or self.equifrequent

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        if key in ("bins", "quantiles"):
            return "for bins write `breaks: [30, 50]`, `equifrequent: 4` or `equidistant: 4`"
        return super().explain_unknown(key)

    @model_validator(mode="before")
    @classmethod
    def _from_nothing(cls, value: object) -> object:
        if not isinstance(value, Mapping | cls | None):
            raise ValueError("say how categories are made, as in {breaks: [30, 50]} or {order: [low, high]}")
        return {} if value is None else value

    @field_validator("order", "labels", mode="before")
    @classmethod
    def _has_order(cls, value: object) -> object:
        if isinstance(value, set | frozenset):
            raise ValueError("a set has no order; give a list")
        return value

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if len(ways := [way for way in WAYS if getattr(self, way)]) > 1:
            raise ValueError(f"`{ways[0]}` and `{ways[1]}` are two ways of making categories; keep one")
        if self.breaks and any(low >= high for low, high in pairwise(self.breaks)):
            raise ValueError("`breaks` must ascend, without repeats")
        if self.closed == "right" and not (self.breaks or self.equidistant):
            raise ValueError("`closed` goes with `breaks` or `equidistant`")
        if self.other is not None and not (self.order or self.groups):
            raise ValueError("`other` goes with `order` or `groups`")
        if self.date_format is not None and not (self.date_part or self.cut_points):
            raise ValueError("`date_format` goes with `date_part` or `cut_points`")
        if self.level == "nominal" and (self.bins or self.date_part):
            raise ValueError(
                f"`{self.way}` needs numbers or dates, not `level: nominal`; remove one of the two"
            )
        if self.labels is not None:
            if self.bins is None or self.cut_points:
                raise ValueError("`labels` names bins; add `breaks`, `equidistant` or `equifrequent`")
            if len(self.labels) != self.bins:
                edges = (
                    ". `breaks` lists only the inner edges: the outer bins are open" if self.breaks else ""
                )
                raise ValueError(
                    f"there are {self.bins} bins but {len(self.labels)} `labels`; give one for each{edges}"
                )
            if len(set(self.labels)) != len(self.labels):
                raise ValueError("`labels` must differ from each other")
        return self
