"""Standard errors and Wald tests under a sampling design, by Taylor linearisation."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

from discriminant.basis import Basis
from discriminant.design import Design
from discriminant.errors import listed
from discriminant.frames import Floats
from discriminant.sampling import Sampling
from discriminant.scatter import column_squares, triangle

# With fewer degrees of freedom, or fewer clusters under one coefficient, the errors come out too small.
FEW_DEGREES, FEW_CLUSTERS = 10, 5
_SINGULAR = 1e-7


@dataclass(frozen=True)
class Linearised:
    """Estimates, as coordinates in a basis. `factor.T @ factor` is their covariance matrix."""

    basis: Basis
    coordinates: Floats
    factor: Floats
    df: int  # the design's: clusters less strata

    @property
    def std_errors(self) -> Floats:
        return self.errors_of(self.basis.to_estimates)

    def errors_of(self, combinations: Floats) -> Floats:
        """The standard error of each row's combination of the coordinates."""
        if not self.df:
            return np.full(len(combinations), nan)
        return np.sqrt(column_squares(self.factor @ combinations.T))

    def test(self, columns: Sequence[int]) -> tuple[float, float, float]:
        """Korn and Graubard's adjusted Wald F that these columns' coefficients are zero, with its df."""
        count, df2 = len(columns), self.df - len(columns) + 1
        if not count or df2 < 1:
            return nan, count, nan
        tested, _ = np.linalg.qr(self.basis.to_estimates[self.basis.places(columns)].T)
        _, errors, directions = np.linalg.svd(self.factor @ tested, full_matrices=False)
        if errors[-1] <= _SINGULAR * errors[0]:  # the clusters do not vary in every tested direction
            return nan, count, df2
        wald = np.square(directions @ (self.coordinates @ tested) / errors).sum()
        return float(wald * df2 / (count * self.df)), count, df2


def linearise(
    sampling: Sampling, basis: Basis, coordinates: Floats, residuals: Floats, inverse_information: Floats
) -> Linearised:
    """The variance of estimates that make the weighted residuals orthogonal to the columns."""
    design, weights = basis.design, basis.design.row_weights()
    weighted = weights * residuals
    # A column at a time, since without clusters this is already as large as the data.
    deviations = np.empty((len(sampling.strata), basis.size), order="F")
    if basis.intercept:
        deviations[:, 0] = sampling.deviations(weighted, design.rows)
    for place, (column, origin) in enumerate(zip(basis.columns, basis.origin, strict=True), basis.intercept):
        deviations[:, place] = sampling.deviations((design.column(column) - origin) * weighted, design.rows)
    factor = triangle(deviations) @ basis.whitening @ inverse_information
    return Linearised(basis, coordinates, factor, sampling.degrees_of_freedom(design.rows[weights > 0]))


def design_notes(sampling: Sampling, design: Design, columns: Sequence[int]) -> list[str]:
    """How the errors were made, and where the clusters are too few for them."""
    df = sampling.degrees_of_freedom(design.rows)
    notes = [sampling.describe(design.rows), *sampling.lone_cluster_notes()]
    if not df:
        return [*notes, "There are too few clusters for any error, interval or test: no stratum has two."]
    notes.append(f"Standard errors are linearised, and tests and intervals have {df:,} degrees of freedom.")
    if df < len(columns):
        notes.append(f"There are too few clusters to test all {len(columns):,} coefficients together.")
    if df < FEW_DEGREES:
        notes.append("With so few clusters the intervals are rough, and likely to be too narrow.")
    elif thin := [column for column in columns if _is_in_few_clusters(sampling, design, column)]:
        notes.append(
            f"These columns, or their reference levels, rest on fewer than {FEW_CLUSTERS} clusters, so their "
            f"errors are too small and their tests do not hold: {listed(design.labels(thin))}."
        )
    return notes


def _is_in_few_clusters(sampling: Sampling, design: Design, column: int) -> bool:
    """Whether the rows in which a column is set, or those in a reference level of its parts, are."""
    clusters, is_set = sampling.clusters[design.rows], design.column(column) != 0
    sides = [is_set]
    for variable, level in design.columns[column].parts:
        values = design.values[variable]
        if values.ndim == 1 and (level is not None or np.isin(values, (0, 1)).all()):
            sides.append(values == 0)
    return any(np.count_nonzero(np.bincount(clusters[side])) < FEW_CLUSTERS for side in sides if side.any())
