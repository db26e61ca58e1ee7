"""Every cedent of a space, whatever its rows."""

import numpy as np

from guha.engine.layout import Ids
from guha.engine.listing import list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.language.cedent import CedentSpace
from guha.language.clashes import keys_clash


def every_cedent(matrix: BitMatrix, space: CedentSpace, runner: Runner) -> Ids:
    """Shortest first, each with its ids ascending."""
    if len(space.parts) != 1 or any(each.exclusive >= 0 or not each.basic for each in space.literals):
        return list_cedents(matrix, space, 0, runner).cedents.ids
    # Only lengths and clashes restrict these. Doing without the walk spares a first `target` compiling it.
    keys, sizes = matrix.grammar(space).literals["attribute_key"], space.sizes.astype(np.int64)
    by_count = [np.zeros((1, space.width), np.int32)]
    for column in range(space.most):
        shorter = by_count[-1]
        shorter = shorter[sizes[shorter].sum(axis=1) < space.most]
        stems, ids = np.nonzero(shorter.max(axis=1, keepdims=True) < np.arange(len(keys)))
        longer = shorter[stems]
        clashes = keys_clash(keys[longer[:, :column]], keys[ids, None]).any(axis=1)
        longer[:, column] = ids
        by_count.append(longer[~clashes & (sizes[longer].sum(axis=1) <= space.most)])
    return np.concatenate([cedents[sizes[cedents].sum(axis=1) >= space.least] for cedents in by_count])
