"""What a discriminant analysis says in words."""

from collections.abc import Sequence

import numpy as np

from discriminant.classification.box import BoxM
from discriminant.classification.canonical import Functions
from discriminant.classification.model import Separation
from discriminant.errors import listed
from discriminant.significance import Significance
from discriminant.wording import bracketed, p_in_words, percent

UNDER_A_DESIGN = (
    "Means, functions, accuracies and percentages are weighted; counts are of rows. The tests of "
    "discriminant analysis take the rows for independent, so none is given. For tests, use logistic."
)
# By whether there is a design.
AFTER_SELECTION = {
    False: "The cross-validated accuracy repeats the selection inside each fold. "
    "The leave-one-out figure, which SPSS prints, does not, and so flatters the model.",
    True: "Under a design F only ranks the predictors, and is no test. The cross-validated accuracy repeats "
    "the selection inside each fold.",
}


def separation(groups: Sequence[str], wilks_lambda: float, rao: Significance, alpha: float) -> str:
    doubt = ", which is not significant" if rao.p >= alpha else ""
    return (
        f"The predictors separate the {len(groups)} groups with a Wilks' lambda of {wilks_lambda:.3f}, "
        f"where 0 is perfect and 1 is not at all{doubt}{bracketed(rao)}."
    )


def strongest(functions: Functions, labels: Sequence[str]) -> str:
    label, eigenvalues = labels[int(np.abs(functions.standardised[:, 0]).argmax())], functions.eigenvalues
    if len(eigenvalues) == 1 or not eigenvalues.any():
        return f"The largest standardised coefficient is that of {label}."
    return (
        f"The first of {len(eigenvalues)} functions does {percent(eigenvalues[0] / eigenvalues.sum())} of "
        f"the separating, and its largest standardised coefficient is that of {label}."
    )


def box_verdict(box: BoxM, alpha: float) -> list[str]:
    if np.isnan(box.p):
        return []
    verdict = "rejects" if box.p < alpha else "finds nothing against"
    return [f"Box's test {verdict} the assumption of equal covariance matrices ({p_in_words(box.p)})."]


def box_notes(
    box: BoxM, model: Separation, groups: Sequence[str], names: Sequence[str], alpha: float
) -> list[str]:
    notes, columns = [], model.space.inside
    for label, group, rank in zip(groups, model.groups, box.ranks, strict=False):
        if rank < len(columns):
            is_flat = np.sqrt(group.squares) <= group.noise
            flat = [names[column] for column in columns if is_flat[column]]
            cause = f"it has no variation in {listed(flat)}" if flat else "its covariance matrix is singular"
            notes.append(f"Group {label!r} is left out of Box's test: {cause}.")
    if np.isnan(box.statistic):
        notes.append("Box's test cannot be made: it needs two groups with covariance matrices of full rank.")
    elif box.p < alpha:
        notes.append(
            "Box's test finds that the groups' covariance matrices differ, though the other tests "
            "assume one. It also reacts to non-normality and, in large samples, to trivial differences."
        )
    return notes
