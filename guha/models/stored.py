"""A fitted model as a file keeps it: its tables, but not its plots or the means to predict."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from discriminant import Presentation


@dataclass(repr=False)
class StoredAnalysis(Presentation):
    _title: str
    _answer: list[str]
    _notes: list[str]
    _tables: Mapping[str, pl.DataFrame]
    _wording: Mapping[str, str]

    @property
    def title(self) -> str:
        return self._title

    @property
    def answer(self) -> list[str]:
        return self._answer

    @property
    def wording(self) -> Mapping[str, str]:
        return self._wording

    @property
    def notes(self) -> list[str]:
        return self._notes

    @property
    def tables(self) -> Mapping[str, pl.DataFrame]:
        return self._tables

    @property
    def figures(self) -> Mapping[str, Any]:
        return {}
