"""The `data` section of a task: where the table is, and how its cells are written."""

import codecs
import re
from os import PathLike, fspath
from typing import Annotated, Literal, Self
from urllib.parse import unquote

from pydantic import BeforeValidator, Field, NonNegativeInt, field_validator, model_validator

from guha.task.fields import Count, Label, Labels, Section

SQLITE_PREFIX = "sqlite:///"
SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}

NO_WEIGHT = "none"
DESIGNS_WEIGHT = ""  # like that, but set by guha where a design has a weight. No column has this name
MAX_COMPUTED = 32  # each takes a bit of the keys that say which attributes clash


def _as_path(value: object) -> object:
    return fspath(value) if isinstance(value, PathLike) else value


class DataSpec(Section):
    """Where the table is and how its cells are written. A bare path stands for `{path: ...}`."""

    path: Annotated[str | None, BeforeValidator(_as_path)] = Field(
        default=None, description="The file with the table, relative to the task file."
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
    header: Annotated[Count, Field(ge=0, le=2)] | None = Field(
        default=None, description="Lines of the header: 0, 1, or 2 whose names are joined."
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
    basket_per_line: bool = Field(default=False, description="Each line, or each list, is a basket of items.")
    split: dict[Label, Annotated[str, Field(min_length=1)]] = Field(
        default={}, description="Columns whose cells hold several answers, each with the mark between them."
    )
    compute: dict[Label, str] = Field(
        default={}, max_length=MAX_COMPUTED, description="New columns, each with its arithmetic."
    )
    where: str | None = Field(default=None, description="Only the rows where this holds, as in age(>=20).")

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

    @field_validator("split")
    @classmethod
    def _marks_by_name(cls, value: dict[str, str]) -> dict[str, str]:
        return {column: SEPARATOR_NAMES.get(mark.lower(), mark) for column, mark in value.items()}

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
        for key in ("basket", "weight", "split", "compute"):
            if self.basket_per_line and getattr(self, key):
                raise ValueError(f"`basket_per_line` leaves no columns for `{key}`; remove one of them")
        if self.thousands == (self.decimal or "."):
            raise ValueError("`thousands` and `decimal` must be different marks")
        return self
