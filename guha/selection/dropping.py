"""The `drop` key: leaving rules out, or marking them with the rules that replace them.

Unproductive rules go first, then implied ones, then mirrored ones, so that none is dropped for following
from, or mirroring, a rule that is itself unproductive.
"""

from collections import Counter
from functools import cached_property
from threading import Lock

import numpy as np
import polars as pl

from guha.engine.layout import NOTHING, Ids, Ints
from guha.language.formatting import format_cedents
from guha.procedures.procedure import Procedure
from guha.rules.counting import CheckTime
from guha.rules.order import Order
from guha.rules.table import Rules
from guha.selection.best import compacted
from guha.selection.mirrors import better_mirrors
from guha.selection.prime import implying_rules
from guha.selection.productive import productive_replacements, stronger_rules
from guha.selection.relatives import RuleCountCache, TaskRules, in_caches

REASONS = ("unproductive", "implied", "mirrored")


class Dropper:
    """Threads share one. `dropped` counts the rules by their reason."""

    def __init__(self, procedure: Procedure, order: Order, check_time: CheckTime) -> None:
        self._procedure, self._order, self._check_time = procedure, order, check_time
        self.reasons = procedure.task.select.drop if procedure.task.select else ()
        self.dropped: Counter[str] = Counter()
        self._lock = Lock()

    @cached_property
    def _task_rules(self) -> TaskRules:
        return TaskRules(self._procedure, self._check_time)

    def without(self, reason: str, rules: Rules) -> Rules:
        """The rules that the task does not drop for this reason."""
        if reason not in self.reasons or not len(rules):
            return rules
        kept = np.flatnonzero(self._replacements(reason, rules) == NOTHING)
        with self._lock:
            self.dropped[reason] += len(rules) - len(kept)
        return compacted(rules, kept)

    def marked(self, rules: Rules) -> Rules:
        """All the rules, with columns that say why each would be dropped, and for which rule."""
        # polars cannot tell that an empty array of objects is text.
        reasons, left = np.full(len(rules), "", object if len(rules) else str), np.arange(len(rules))
        columns = {name: reasons.copy() for name in rules.take(left[:0]).texts()}
        for reason in REASONS:
            if reason in self.reasons and len(left):
                gone, texts = self._named_replacements(reason, rules.take(left))
                reasons[left[gone]], self.dropped[reason] = reason, len(gone)
                for name, text in texts.items():
                    columns[name][left[gone]] = text.to_numpy()
                left = np.delete(left, gone)
        replacing = {f"replacing_{name}": column for name, column in columns.items()}
        return rules.with_values({"dropped": reasons, **replacing})

    def _replacements(self, reason: str, rules: Rules) -> Ints:
        if reason == "unproductive":
            return in_caches(self._task_rules, rules, stronger_rules)
        if reason == "implied":
            return implying_rules(RuleCountCache(self._task_rules, rules))
        assert self._procedure.mirrored
        return better_mirrors(rules, self._procedure.mirrored, self._order)

    def _named_replacements(self, reason: str, rules: Rules) -> tuple[Ints, dict[str, pl.Series]]:
        """The positions of the rules to drop, and the text of the last replacement in each one's chain."""
        if reason == "unproductive":  # these replacements need not be among the true rules
            keys = in_caches(self._task_rules, rules, _keys_of_replacements)
            gone = np.flatnonzero(keys.any(axis=1))
            sides = self._task_rules.sides.items()
            return gone, {role: format_cedents(side.space, keys[gone, side.columns]) for role, side in sides}
        replacements = self._replacements(reason, rules)
        gone = np.flatnonzero(replacements != NOTHING)
        ends = replacements[gone]
        while ((further := replacements[ends]) != NOTHING).any():
            ends = np.where(further == NOTHING, ends, further)
        return gone, rules.take(ends).texts()


def _keys_of_replacements(cache: RuleCountCache, entries: Ints, signs: Ints) -> Ids:
    """All zeros for a productive rule."""
    ends = productive_replacements(cache, entries, signs)
    keys = cache.keys(ends)
    keys[ends == entries] = 0
    return keys
