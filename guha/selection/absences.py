"""Rules about what is absent, which in a table of flags say little: most baskets lack most items."""

import numpy as np
from numpy.typing import NDArray

from guha.rules.table import Rules

_FLAGS = (("0", "1"), ("false", "true"))
_LEAST_FLAGS = 5


def about_absences(rules: Rules) -> NDArray[np.bool_]:
    """Which rules have a literal such as `milk(0)`, where the succedent ranges over a table of flags."""
    absent = np.zeros(len(rules), np.bool_)
    outcomes = rules.cedents["succedent"].space.attributes if "succedent" in rules.cedents else ()
    flags = sum(attribute.labels in _FLAGS for attribute in outcomes)
    if flags >= _LEAST_FLAGS and 2 * flags > len(outcomes):
        for cedents in rules.cedents.values():
            is_absence = [
                each.attribute.labels in _FLAGS and each.categories == (int(each.negated),)
                for each in cedents.space.literals
            ]
            absent |= np.array([False, *is_absence])[cedents.ids].any(axis=1)
    return absent
