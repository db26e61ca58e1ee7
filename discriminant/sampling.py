"""A sampling design: each row's weight and cluster, each cluster's stratum, and the variance they imply."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from discriminant import frames
from discriminant.errors import DiscriminantError, blaming, listed, unknown
from discriminant.frames import Floats, Integers, Table

KEYS = ("weight", "strata", "cluster")


@dataclass(frozen=True)
class Sampling:
    """It covers the whole table, since the clusters of rows that a model drops still shape the variance."""

    columns: Mapping[str, str]  # by key
    weights: Floats
    clusters: Integers
    strata: Integers  # of each cluster
    stratum_names: list[str]

    def degrees_of_freedom(self, rows: Integers) -> int:
        """The clusters that hold some of these rows, less their strata."""
        present = np.bincount(self.clusters[rows], minlength=len(self.strata)) > 0
        return int(present.sum() - np.count_nonzero(np.bincount(self.strata[present])))

    def deviations(self, values: Floats, rows: Integers) -> Floats:
        """A number for each cluster, whose squares add up to the variance of the values' total.

        A stratum's only cluster is measured from 0, the mean of all scores, which overstates its share.
        """
        totals = np.bincount(self.clusters[rows], values, len(self.strata))
        sizes = np.bincount(self.strata)
        means = np.bincount(self.strata, totals) / sizes * (sizes > 1)
        deviations: Floats = (totals - means[self.strata]) * np.sqrt(sizes / np.maximum(sizes - 1, 1))[
            self.strata
        ]
        return deviations

    def describe(self, rows: Integers) -> str:
        def count(codes: Integers) -> str:
            return f"{np.count_nonzero(np.bincount(codes)):,}"

        clusters = self.clusters[rows]
        words = {
            "weight": "weights",
            "strata": f"{count(self.strata[clusters])} strata",
            "cluster": f"{count(clusters)} clusters",
        }
        parts = [f"{words[key]} from {self.columns[key]!r}" for key in KEYS if key in self.columns]
        return f"The design has {', '.join(parts)}."

    def lone_cluster_notes(self) -> list[str]:
        lone = [self.stratum_names[each] for each in np.flatnonzero(np.bincount(self.strata) == 1)]
        if not lone or "strata" not in self.columns:
            return []
        return [
            f"Strata with only one cluster: {listed(lone)}. Such a cluster is compared with the whole "
            "sample, which errs towards wide intervals."
        ]


def read_table(
    frame: object, weight: str | None, design: Mapping[str, str] | None
) -> tuple[Table, Sampling | None]:
    """The user's table and its design, if any. A row of weight 0 is then none of the table's cases."""
    table = Table(frame, weight)
    if design is None:
        return table, None
    with blaming("design"):
        if weight is not None:
            raise DiscriminantError(
                "A row either stands for several cases (weight) or was sampled (design). Give one of the two."
            )
        sampling = _sampling(table, design)
    table.keep(sampling.weights > 0)
    table.reserved = set(design.values())
    return table, sampling


def _sampling(table: Table, design: Mapping[str, str]) -> Sampling:
    if not isinstance(design, Mapping) or not design:
        raise DiscriminantError(
            f'A design names columns under any of {listed(KEYS)}, as in {{"cluster": "school"}}.'
        )
    for key in design:
        if key not in KEYS:
            raise DiscriminantError(unknown("key of a design", key, KEYS))
    columns = {key: _complete(table.column(name), key) for key, name in design.items()}
    rows = np.arange(table.height)
    names, strata = pl.Series([""]), np.zeros_like(rows)
    if "strata" in columns:
        names, strata = frames.categories(columns["strata"], rows)
    clusters, cluster_strata = rows, strata
    if "cluster" in columns:  # surveys number their clusters afresh in each stratum
        labels, codes = frames.categories(columns["cluster"], rows)
        pairs, clusters = np.unique(strata * len(labels) + codes, return_inverse=True)
        cluster_strata = pairs // max(len(labels), 1)
    weights = _weights(columns["weight"]) if "weight" in columns else np.ones(table.height)
    return Sampling(dict(design), weights, clusters, cluster_strata, list(map(frames.label_of, names)))


def _complete(series: pl.Series, key: str) -> pl.Series:
    if series.has_nulls():
        raise DiscriminantError(
            f"Column {series.name!r} has no value in row {series.is_null().arg_true()[0] + 1}, but every row "
            f"needs its {'stratum' if key == 'strata' else key}."
            + " A weight of 0 leaves a row out."
            * (key == "weight")
        )
    return series


def _weights(series: pl.Series) -> Floats:
    weights = frames.numbers(series, np.arange(len(series)))
    if len(negative := np.flatnonzero(weights < 0)):
        raise DiscriminantError(
            f"Column {series.name!r} has {weights[negative[0]]:g} in row {negative[0] + 1}, "
            "but a weight cannot be negative."
        )
    if not weights.any():
        raise DiscriminantError(f"Column {series.name!r} gives no row a weight above 0.")
    return weights
