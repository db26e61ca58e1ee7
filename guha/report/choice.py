"""Which rules a page holds when it has no room for all."""

import numpy as np
import polars as pl

from guha.language.cedent import Cedents
from guha.language.roles import Use
from guha.rules.findings import Findings, Lead, Ranking
from guha.rules.table import Column, Positions, Rules

_SHORTEST = 100_000  # so many rules are sorted into themes


def choose_rules(findings: Findings, room: int) -> Positions:
    """The short list, then the others best first.

    The best rules are often variants of one finding, so half of the room goes to the best of each theme.
    """
    rules, ranking, lead = findings.rules, findings.ranking, findings.lead()
    varied = Lead(np.append(lead.rules, _best_of_each_theme(rules, ranking)[: room // 2]), "")
    chosen = varied.followed_by_best(ranking, rules, room)
    in_front = Lead(np.arange(len(lead.rules)), "")
    return chosen[in_front.followed_by_best(ranking, rules.take(chosen), room)]


def _best_of_each_theme(rules: Rules, ranking: Ranking) -> Positions:
    """The rules of a theme have the same outcome and attributes. Confirmed and short ones come first."""
    lengths = rules.lengths()
    positions = np.argsort(lengths, kind="stable")[:_SHORTEST]
    short = rules.take(positions)
    confirmed = short.values.get("confirmed", np.ones(len(short), np.bool_))
    positions = positions[np.lexsort((-ranking.scores(short), lengths[positions], ~confirmed))]
    themes = np.hstack([_theme(side) for side in rules.take(positions).cedents.values()])
    return positions.compress(pl.DataFrame(themes, orient="row").to_struct().is_first_distinct().to_numpy())


def _theme(side: Cedents) -> Column:
    if side.role.use is Use.SUCCEDENT:
        return np.sort(side.ids)
    places = {attribute: place for place, attribute in enumerate(side.space.attributes, 1)}
    by_id = np.array([0, *(places[literal.attribute] for literal in side.space.literals)], np.int32)
    return np.sort(by_id[side.ids])
