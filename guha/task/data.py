"""The `data` and `attributes` sections of a task: where the table is, and how columns become categories."""

import codecs
import re
from collections.abc import Mapping
from itertools import pairwise
from os import PathLike, fspath
from typing import Annotated, Literal, Self
from urllib.parse import unquote

from pydantic import BeforeValidator, Field, FiniteFloat, NonNegativeInt, field_validator, model_validator

from guha.task.fields import Label, Section, in_fixed_order

MAX_BINS = 10_000
SQLITE_PREFIX = "sqlite:///"
SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}
WAYS = ("each_value", "order", "groups", "breaks", "equidistant", "equifrequent", "date_part")

NO_WEIGHT = "none"

Level = Literal["nominal", "ordinal", "numeric"]
DatePart = Literal["year", "quarter", "month", "weekday", "hour"]


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else in_fixed_order(value)


def _as_path(value: object) -> object:
    return fspath(value) if isinstance(value, PathLike) else value


Labels = Annotated[tuple[Label, ...], BeforeValidator(_as_list)]
Breaks = Annotated[tuple[FiniteFloat, ...], BeforeValidator(_as_list)]


class DataSpec(Section):
    """Where the table is and how its cells are written. A bare path stands for `{path: ...}`."""

    path: Annotated[str | None, BeforeValidator(_as_path)] = Field(
        default=None, description="A CSV, Parquet, Excel, SPSS or Stata file, relative to the task file."
    )
    database: str | None = Field(
        default=None, description="A sqlite:/// or postgresql:// address, without a password."
    )
    query: str | None = Field(
        default=None, description="The SQL query that gives the table. It runs read-only."
    )
    separator: str | None = Field(
        default=None, description="The character between cells, if not , ; | or a tab."
    )
    encoding: str | None = Field(default=None, description="The text encoding, such as cp1250, if not UTF-8.")
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark, if not a point.")
    thousands: Literal[",", ".", " ", "'"] | None = Field(
        default=None, description="The mark between thousands."
    )
    date_format: str | None = Field(
        default=None, description="How dates are written, such as %d/%m/%Y, if not ISO."
    )
    skip_rows: NonNegativeInt | None = Field(
        default=None, description="Lines above the header, such as a title."
    )
    skip_after_header: NonNegativeInt | None = Field(
        default=None, description="Rows under the header, such as units."
    )
    skip_footer: NonNegativeInt | None = Field(default=None, description="Rows at the end, such as totals.")
    sheet: Label | None = Field(default=None, description="The Excel sheet, by name or by number from 1.")
    missing_values: Labels = Field(default=(), description="Cells that mean 'unknown' in every column.")
    letter_case: Literal["merge", "keep"] | None = Field(
        default=None,
        description="Whether labels that differ only in letter case are one category or several.",
    )
    weight: Label | None = Field(
        default=None,
        description="The column that says how many cases each row stands for; none ignores a file's own.",
    )
    basket: Label | None = Field(
        default=None, description="For baskets in long form: the column that names the basket."
    )
    item: Label | None = Field(
        default=None, description="For baskets in long form: the column that names the item."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: object) -> object:
        if hasattr(value, "columns"):
            raise ValueError(
                "a table in memory is the first argument, as in guha.mine(table, antecedent=...)"
            )
        return {"path": value} if isinstance(value, str | PathLike) else value

    @field_validator("database")
    @classmethod
    def _address_without_password(cls, value: str | None) -> str | None:
        # No message repeats the address, for it may hold a password.
        if value is None or value.startswith(SQLITE_PREFIX):
            return value
        if re.search(r"//.*:.*@|password\s*=", unquote(value), re.IGNORECASE):
            raise ValueError(
                "take the password out of the address, and set the environment variable PGPASSWORD"
            )
        if not value.startswith(("postgresql://", "postgres://")):
            raise ValueError("write sqlite:///FILE or postgresql://USER@HOST:PORT/DATABASE")
        return value

    @field_validator("separator")
    @classmethod
    def _one_character(cls, value: str | None) -> str | None:
        if value is None:
            return None
        character = SEPARATOR_NAMES.get(value.lower(), value)
        if len(character.encode()) != 1 or character in '"\r\n':
            raise ValueError('write one ASCII character in quotes, such as ";", or the word tab')
        return character

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, value: str | None) -> str | None:
        if value is None:
            return None
        try:
            "a".encode(value)
        except (LookupError, UnicodeError):
            raise ValueError(
                f"{value!r} is no text encoding; usual ones are cp1250, cp1252 and utf-16"
            ) from None
        return codecs.lookup(value).name

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.path is not None and self.database is not None:
            raise ValueError("give either `path` or `database`, not both")
        for first, second in (("database", "query"), ("basket", "item")):
            if (getattr(self, first) is None) != (getattr(self, second) is None):
                raise ValueError(f"`{first}` and `{second}` go together; add the missing one")
        if self.basket is not None and self.weight is not None:
            raise ValueError("baskets in long form take no `weight`")
        if self.thousands == (self.decimal or "."):
            raise ValueError("`thousands` and `decimal` must be different marks")
        return self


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
    date_part: DatePart | None = Field(default=None, description="The part of a date to use.")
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
        return len(self.breaks) + 1 if self.breaks else self.equidistant or self.equifrequent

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
        if self.date_format is not None and self.date_part is None:
            raise ValueError("`date_format` goes with `date_part`")
        if self.level == "nominal" and (self.bins or self.date_part):
            raise ValueError(
                f"`{self.way}` needs numbers or dates, not `level: nominal`; remove one of the two"
            )
        if self.labels is not None:
            if self.bins is None:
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
