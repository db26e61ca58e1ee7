"""The canonical discriminant functions."""

from dataclasses import dataclass

import numpy as np

from discriminant.classification.model import Separation
from discriminant.frames import Floats

_ZERO_SUM = 1e-10


@dataclass(frozen=True)
class Functions:
    """Matrices have a column for each function. `structure` also has rows for the predictors left out."""

    eigenvalues: Floats
    raw: Floats
    constants: Floats
    standardised: Floats
    structure: Floats
    centroids: Floats

    @property
    def names(self) -> list[str]:
        return [f"function_{number + 1}" for number in range(len(self.eigenvalues))]


def canonical_functions(model: Separation) -> Functions:
    """Solve B a = λ W a by the SVD of the between-groups factor, whitened by the within-groups one."""
    inside, whitening = model.space.inside, model.space.inverse
    count = min(len(inside), len(model.groups) - 1)
    _, singular, directions = np.linalg.svd(model.between[:, inside] @ whitening, full_matrices=False)
    raw = whitening @ directions[:count].T * np.sqrt(model.error_df)
    deviations = model.pooled_deviations[:, None]
    raw *= [_orientation(weights) for weights in (raw * deviations[inside]).T]
    with np.errstate(all="ignore"):
        structure = model.within.T @ (model.within[:, inside] @ raw) / (model.error_df * deviations)
    offsets = np.array([group.mean - model.total.mean for group in model.groups])
    return Functions(
        eigenvalues=singular[:count] ** 2,
        raw=raw,
        constants=-model.total.mean[inside] @ raw,
        standardised=raw * deviations[inside],
        structure=structure,
        centroids=offsets[:, inside] @ raw,
    )


def _orientation(standardised: Floats) -> float:
    """The sign that makes the coefficients' sum positive or, if that is zero, the first of them."""
    return next(float(np.sign(each)) for each in (standardised.sum(), *standardised) if abs(each) > _ZERO_SUM)
