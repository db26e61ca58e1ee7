"""How a table's rows were sampled: the weight and cluster of each, and the strata of the clusters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from guha.data.bits import Positions
from guha.tables import Flags, Floats

if TYPE_CHECKING:
    from discriminant.sampling import Sampling


@dataclass(frozen=True, eq=False)
class Sample:
    """It remembers all the rows that were read, since the clusters of those left out still shape a variance.

    Without a column of clusters, each row is its own.
    """

    columns: Mapping[str, pl.Series]  # by the design's keys, for every row read
    sampling: "Sampling"
    rows: Positions  # the places of the table's rows among those read
    drawn: Flags  # by cluster: False for those that went to the other part of a split

    @property
    def is_clustered(self) -> bool:
        return "cluster" in self.columns

    @cached_property
    def weights(self) -> Floats | None:
        return self.sampling.weights[self.rows] if "weight" in self.columns else None

    @cached_property
    def mean_weight(self) -> float:
        return 1.0 if self.weights is None else float(self.weights.mean())

    @cached_property
    def clusters(self) -> Positions:
        return self.sampling.clusters[self.rows]

    @cached_property
    def stratum_sizes(self) -> Positions:
        """The number of clusters that were drawn in each."""
        return np.bincount(self.sampling.strata[self.drawn], minlength=len(self.sampling.stratum_names))

    @cached_property
    def freedom(self) -> int:
        return self.sampling.degrees_of_freedom(self.rows)

    def summary(self) -> dict[str, int]:
        """How many strata and clusters hold its rows, and the degrees of freedom that these leave."""
        clusters = np.count_nonzero(np.bincount(self.clusters))
        return {"strata": int(clusters - self.freedom), "clusters": int(clusters), "freedom": self.freedom}

    def take(self, which: Positions) -> "Sample":
        return replace(self, rows=self.rows[which])

    def choose_clusters(self, share: float, random: np.random.Generator) -> Flags:
        """About this share of them, such that a stratum gives each side two clusters or more, or none.

        One cluster says nothing of its stratum's variance, so strata with under four go whole.
        """
        strata, sizes = self.sampling.strata, self.stratum_sizes
        wanted = np.floor(sizes * share + random.random(len(sizes))).clip(2, sizes - 2)
        if len(sizes) == 1:
            wanted = np.clip(np.rint(sizes * share), 1, sizes - 1)
        elif len(small := random.permutation(np.flatnonzero(sizes < 4))):
            midpoints = sizes[small].cumsum() - sizes[small] / 2
            wanted[small] = sizes[small] * (midpoints <= share * sizes[small].sum())
        order = np.lexsort((random.random(len(strata)), strata))
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order)) - (sizes.cumsum() - sizes)[strata[order]]
        chosen: Flags = ranks < wanted[strata]
        return chosen
