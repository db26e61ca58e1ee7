"""Rules, held by column. Cedents stay literal ids until someone reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.language.cedent import CedentSpace
from guha.language.spelling import spell

Ids = NDArray[np.int32]
Column = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Cedents:
    """One cedent for each rule. Many rules share one, so `which` points into the rows of `shared`."""

    space: CedentSpace
    shared: Ids  # [any, length]: literal ids in any order, padded with 0
    which: Ids

    @property
    def ids(self) -> Ids:
        return self.shared[self.which]

    def take(self, rules: NDArray[np.intp]) -> "Cedents":
        return replace(self, which=self.which[rules])

    def text(self) -> pl.Series:
        if len(self.shared) > len(self.which):
            return spell(self.space, self.ids)
        return spell(self.space, self.shared).gather(self.which)

    @classmethod
    def join(cls, pieces: Sequence["Cedents"]) -> "Cedents":
        tables = {id(piece.shared): piece.shared for piece in pieces}
        starts = dict(zip(tables, np.cumsum([0, *map(len, tables.values())]).tolist(), strict=False))
        which = np.concatenate([piece.which for piece in pieces])
        end = 0
        for piece in pieces:
            end += len(piece.which)
            if start := starts[id(piece.shared)]:
                which[end - len(piece.which) : end] += start
        return cls(pieces[0].space, np.concatenate(list(tables.values())), which)


@dataclass(frozen=True, eq=False)
class Rules:
    """The three mappings give the result's columns, in order. Every array has an entry for each rule."""

    cedents: Mapping[str, Cedents]  # by role, such as "antecedent"
    counts: Mapping[str, Column]  # whole numbers
    values: Mapping[str, Column] = field(default_factory=dict)  # measures, and what later steps add

    def __len__(self) -> int:
        return len(next(iter(self.counts.values()), ()))

    def take(self, rules: NDArray[np.intp]) -> "Rules":
        return Rules(
            {role: cedents.take(rules) for role, cedents in self.cedents.items()},
            {name: column[rules] for name, column in self.counts.items()},
            {name: column[rules] for name, column in self.values.items()},
        )

    def with_values(self, values: Mapping[str, Column]) -> "Rules":
        return replace(self, values={**self.values, **values})

    def to_polars(self) -> pl.DataFrame:
        texts = {role: cedents.text() for role, cedents in self.cedents.items()}
        counts = {name: column.astype(np.int64) for name, column in self.counts.items()}
        # An undefined measure is null: NaN would sort above every number.
        return pl.DataFrame({**texts, **counts, **self.values}, nan_to_null=True)

    @classmethod
    def join(cls, pieces: Sequence["Rules"]) -> "Rules":
        first = pieces[0]
        return cls(
            {role: Cedents.join([piece.cedents[role] for piece in pieces]) for role in first.cedents},
            {name: np.concatenate([piece.counts[name] for piece in pieces]) for name in first.counts},
            {name: np.concatenate([piece.values[name] for piece in pieces]) for name in first.values},
        )
