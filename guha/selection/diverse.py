"""Picking rules that cover different rows."""

import numpy as np

from guha.engine.evaluation import truth
from guha.engine.layout import ALL, Floats, Ints
from guha.engine.matrix import BitMatrix
from guha.rules.counting import CheckTime, FourFoldCounter, no_time_limit
from guha.rules.table import Rules

# Rules that overlap no more than this count as different, and keep their order.
_DIFFERENT = 0.5


def pick_diverse(
    matrix: BitMatrix,
    ranked: Rules,
    count: int,
    check_time: CheckTime = no_time_limit,
) -> Ints:
    """Positions in `ranked`: each time the first rule unlike all those picked, or else the least alike."""
    covering = {name: cedents for name, cedents in ranked.cedents.items() if cedents.role.covers}
    counter = FourFoldCounter(matrix, (cedents.space for cedents in covering.values()), check_time)
    covers = counter.keys(covering)
    sizes, everything = counter.count(covers, cells=2)[0], float(matrix.margins[ALL])
    likeness = np.full(len(ranked), _DIFFERENT)
    picked: list[int] = []
    for _ in range(min(count, len(ranked))):
        if picked:
            [rows] = truth(
                matrix, *(cedents.take(np.array(picked[-1:])) for cedents in covering.values())
            ).sure
            unlike = np.flatnonzero(likeness < 1)
            shared = counter.count(covers[unlike], cells=2, within=rows)[0]
            overlaps = _overlaps(shared, sizes[unlike], sizes[picked[-1]], everything)
            likeness[unlike] = np.maximum(likeness[unlike], overlaps)
        picked.append(int(np.argmin(likeness)))
        likeness[picked[-1]] = np.inf
    return np.array(picked, np.int64)


def _overlaps(shared: Floats, sizes: Floats, size: float, everything: float) -> Floats:
    """Loevinger's H: 0 for sets of rows that meet as by chance, and 1 if one lies within the other."""
    chance = sizes * size
    room = np.minimum(sizes, size) * everything - chance
    # A set of all rows, or of none, is like only itself.
    overlaps: Floats = 1.0 * (sizes == size)
    np.divide(shared * everything - chance, room, out=overlaps, where=room > 0)
    return overlaps
