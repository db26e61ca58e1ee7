"""The few rules with which the terminal and the report begin."""

from collections.abc import Iterator

import numpy as np

from guha.engine.layout import NOTHING, Floats, Ints
from guha.engine.listing import attribute_keys_of
from guha.engine.numbering import numbered
from guha.procedures.procedure import Procedure
from guha.rules.findings import Lead
from guha.rules.order import Order
from guha.rules.table import Rules
from guha.selection.diverse import pick_diverse
from guha.selection.productive import stronger_rules
from guha.selection.relatives import RuleCountCache, TaskRules, TooManyRelativesError, in_caches
from guha.tables import FourFold
from guha.task.select import Select

# So many rules are examined: fewer on a long table, where each costs more to count.
_POOL, _POOL_WORDS = (400, 4000), 1 << 22
_RULES_AT_ONCE = 1 << 16
# A literal clearly matters if its rows differ from the others of its parent by so many standard errors.
_CLEAR = 3.5
# What each kind of rule has added to its likeness to the rules picked, which runs from 0.5 to 1.
_DOUBTFUL = 0.25  # it has a literal that does not clearly matter
_VARIANT = 0.6  # and without that literal it is one of the rules examined
_UNPRODUCTIVE = 1.0
_LEAST_FOR_A_STRATUM = 4


def choose_lead(procedure: Procedure, order: Order, rules: Rules, count: int) -> Lead:
    select, measure = procedure.task.select or Select(), order.words
    as_selected = select.diverse or (select.top and len(rules) <= count)
    picked = np.empty(0, np.int64)
    for group in _groups(rules):
        if (wanted := count - len(picked)) <= 0:
            break
        members = rules if len(group) == len(rules) else rules.take(group)
        if as_selected:
            chosen = np.arange(min(wanted, len(group)))
        elif procedure.association:
            chosen = _worth_reading(TaskRules(procedure), order if select.by else None, members, wanted)
        else:
            chosen = order.best(members, wanted)
        picked = np.append(picked, group[chosen])
    if select.diverse:
        return Lead(picked, f"with {measure} that cover different rows")
    if as_selected or not procedure.association:
        return Lead(picked, f"with {measure}")
    how = f"with {measure}" if select.by else "that stand out most"
    return Lead(picked, f"{how}, passing over variants of one finding")


def _groups(rules: Rules) -> Iterator[Ints]:
    """The confirmed rules, then the others. Those marked as dropped are in neither."""
    shown = rules.values["dropped"] == "" if "dropped" in rules.values else np.ones(len(rules), np.bool_)
    confirmed = rules.values.get("confirmed")
    for members in [shown] if confirmed is None else [shown & confirmed, shown & ~confirmed]:
        if members.any():
            yield np.flatnonzero(members)


def _worth_reading(task: TaskRules, order: Order | None, rules: Rules, count: int) -> Ints:
    """Productive and diverse rules, by the order or else by how far each is from independence."""
    size = max(int(np.clip(_POOL_WORDS // task.matrix.words, *_POOL)), 4 * count)
    pool = _pool(task, order.ranking.scores(rules) if order else _departures(task, rules), rules, size)
    pooled = rules.take(pool)
    if order:
        ranks = order.best(pooled, len(pool))
    else:
        ranks = np.lexsort((pooled.lengths(), -pooled.values["confidence"], -_departures(task, pooled)))
    pool, pooled = pool[ranks], pooled.take(ranks)
    try:
        handicaps = in_caches(task, pooled, _handicaps)
    except TooManyRelativesError:  # the rules are too long to judge, and the task did not ask for it
        handicaps = np.zeros(len(pool))
    if order:  # the task has said which rules are the better
        handicaps[handicaps < _UNPRODUCTIVE] = 0
    if len(rules) > count and len(left := np.flatnonzero(handicaps < _UNPRODUCTIVE)):
        pool, pooled, handicaps = pool[left], pooled.take(left), handicaps[left]
    return pool[pick_diverse(task.matrix, pooled, count, handicaps, _themes(task, pooled))]


def _pool(task: TaskRules, scores: Floats, rules: Rules, size: int) -> Ints:
    """The best rules of each length and outcome, since variants of one rule could fill a list of the best."""
    if len(rules) <= size:
        return np.arange(len(rules))
    succedents, lengths = rules.cedents["succedent"], rules.lengths()
    by_id = task.matrix.grammar(succedents.space).literals["attribute_key"]
    _, outcomes = np.unique(by_id[succedents.shared.max(axis=1)], return_inverse=True)
    # In 16 bits the strata sort in linear time. It does no harm if some wrap round and merge.
    strata = outcomes.astype(np.uint16).take(succedents.which) * (lengths.max() + 1) + lengths
    by_stratum, sizes = np.argsort(strata, kind="stable"), np.bincount(strata)
    members, left = sorted(np.split(by_stratum, sizes[sizes > 0].cumsum()[:-1]), key=len), size
    for done, stratum in enumerate(members):  # what a small one leaves of its share goes to the larger
        members[done] = _highest(scores, stratum, max(left // (len(members) - done), _LEAST_FOR_A_STRATUM))
        left -= len(members[done])
    return _highest(scores, np.concatenate(members), size)


def _highest(scores: Floats, among: Ints, count: int) -> Ints:
    if len(among) <= count:
        return among
    scores = scores.take(among)
    floor = np.sort(scores)[-count]
    return np.append(among[scores > floor], among[scores == floor])[:count]


def _themes(task: TaskRules, rules: Rules) -> Ints:
    """Numbers that are equal for rules about the same attributes."""
    used = attribute_keys_of(task.matrix, rules.cedents["antecedent"], rules.cedents["succedent"])
    return numbered(np.sort(used))


def _departures(task: TaskRules, rules: Rules) -> Floats:
    departures = np.empty(len(rules))
    for start in range(0, len(rules), _RULES_AT_ONCE):
        part = slice(start, start + _RULES_AT_ONCE)
        tables = FourFold(*(rules.counts[cell][part] for cell in "abcd"))
        departures[part] = _standard_errors(tables) * task.criteria.signs(tables)
    return departures


def _standard_errors(tables: FourFold) -> Floats:
    """The signed root of chi-square, and 0 where a margin is empty.

    It has Yates's correction, without which a literal that excludes a single row could seem to matter.
    """
    r, s, k, determinant = tables.r, tables.s, tables.k, tables.determinant
    n = r + s
    return (determinant - np.clip(determinant, -n / 2, n / 2)) * np.sqrt(
        n / np.maximum(r * s * k * (n - k), 1)
    )


def _handicaps(cache: RuleCountCache, entries: Ints, signs: Ints) -> Floats:
    is_productive = stronger_rules(cache, entries, signs) == NOTHING
    handicaps = np.where(is_productive, 0, _UNPRODUCTIVE)
    productive = np.flatnonzero(is_productive)
    for role in ("antecedent", "condition"):
        for places, parents in cache.with_a_clause_fewer(entries[productive], role):
            places = productive[places]
            own = cache.tables(entries[places])
            gains = signs[places] * _standard_errors(FourFold(*own, *(cache.tables(parents) - own)))
            earned = np.where(cache.on_own_rows(parents) < len(entries), _VARIANT, _DOUBTFUL) * (
                gains < _CLEAR
            )
            handicaps[places] = np.maximum(handicaps[places], earned)
    return handicaps
