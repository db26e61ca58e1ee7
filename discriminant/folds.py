"""The folds of a cross-validation."""

import numpy as np

from discriminant.errors import DiscriminantError
from discriminant.frames import Integers


def check_folds(folds: int, seed: int) -> None:
    if folds < 2 or seed < 0:
        raise DiscriminantError(f"folds must be 2 or more and seed 0 or more, not {folds!r} and {seed!r}.")


def assign_folds(groups: Integers, clusters: Integers | None, folds: int, seed: int) -> Integers:
    """The fold of each row. Every group is dealt out evenly, and no cluster is split."""
    if clusters is not None:
        _, clusters = np.unique(clusters, return_inverse=True)
        # A cluster is dealt as a member of its rarest group, so that rare groups too reach several folds.
        rarest = np.full(clusters.max() + 1, groups.max())
        np.minimum.at(rarest, clusters, np.bincount(groups).argsort().argsort()[groups])
        return assign_folds(rarest, None, folds, seed)[clusters]
    shuffled = np.random.default_rng(seed).permutation(len(groups))
    fold = np.empty(len(groups), dtype=np.intp)
    fold[shuffled[groups[shuffled].astype(np.uint8).argsort(kind="stable")]] = np.arange(len(fold)) % folds
    return fold
