"""A finding's twins: cedents on other attributes that cover nearly the same rows."""

import numpy as np

from guha.engine.evaluation import truth
from guha.engine.layout import ALL, Floats, Ints
from guha.engine.listing import attribute_keys_of
from guha.engine.matrix import BitMatrix
from guha.language.cedent import Cedents
from guha.language.clashes import keys_clash
from guha.language.formatting import format_cedents
from guha.rules.table import Rules

_LEAST_CORRELATION = 0.9
_MOST_TWINS = 2
TWIN_SEPARATOR = "  or  "  # in a column; no cedent has two spaces in a row


def twins_of(matrix: BitMatrix, rules: Rules) -> tuple[tuple[str, ...], ...]:
    return tuple(_twins(matrix, rules.take(np.array([place]))) for place in range(len(rules)))


def _twins(matrix: BitMatrix, rule: Rules) -> tuple[str, ...]:
    """Each has one other literal in place of the whole antecedent, or of one of its literals."""
    antecedent = rule.cedents["antecedent"]
    space, ids = antecedent.space, antecedent.ids[0]
    if not ids.any() or any(part.disjunctive and part.most > 1 for part in space.parts):
        return ()
    grammar, [within] = matrix.grammar(space), truth(matrix, rule.cedents["condition"]).sure
    group = truth(matrix, antecedent).sure[0] & within
    shared, keys = matrix.supports(grammar, possibly=False, within=group), grammar.literals["attribute_key"]
    [used] = attribute_keys_of(matrix, *rule.cedents.values())
    others = np.flatnonzero((shared >= _LEAST_CORRELATION**2 * shared[ALL]) & (keys >= 0))
    others = others[~keys_clash(keys[others, None], used).any(axis=1)]
    if not len(others):
        return ()
    twins: dict[int, tuple[float, Ints]] = {}
    for kept in np.unique([0 * ids, *(ids * (ids != number) for number in ids if number)], axis=0):
        sizes = matrix.supports(
            grammar, possibly=False, within=truth(matrix, Cedents.of(space, kept[None])).sure[0] & within
        )
        likeness = _correlations(shared[others], sizes[others], shared[ALL], sizes[ALL])
        for place in np.flatnonzero(likeness >= _LEAST_CORRELATION):
            if likeness[place] > twins.get(key := int(keys[others[place]]), (0,))[0]:
                twins[key] = likeness[place], np.append(kept, others[place])
    closest = [twin for _, twin in sorted(twins.values(), key=lambda each: -each[0])[:_MOST_TWINS]]
    return tuple(format_cedents(space, np.array(closest, np.int32))) if closest else ()


def _correlations(shared: Ints, sizes: Ints, size: float, everything: float) -> Floats:
    """Phi, between lying in the group and lying in each other set."""
    size, everything = float(size), float(everything)
    spread = sizes * (everything - sizes) * size * (everything - size)
    correlations: Floats = (shared * everything - sizes * size) / np.sqrt(np.maximum(spread, 1))
    return correlations
