"""One search under a task's `select` section."""

import numpy as np

from guha.engine.search import Threshold
from guha.engine.threads import Runner
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import Procedure, SearchPass
from guha.procedures.result_limit import ResultLimit
from guha.rules.order import Order
from guha.rules.table import Rules
from guha.selection.best import Best, compacted
from guha.selection.distinct import follows_measure, pick_findings
from guha.selection.diverse import pick_diverse
from guha.selection.dropping import REASONS, Dropper
from guha.selection.residual_search import search_findings
from guha.selection.twins import TWIN_SEPARATOR, twins_of
from guha.task.select import Select

# `diverse`, and `findings` by a measure, pick among so many of the best rules.
_LEAST_POOL, _POOL_FOR_A_PICK = 10_000, 20


class Selector:
    """Selects while the search runs, so that it need not hold the rules that it leaves out."""

    def __init__(self, procedure: Procedure, order: Order, runner: Runner) -> None:
        select = procedure.task.select or Select()
        self._procedure, self._select, self._order, self._runner = procedure, select, order, runner
        self._dropper = Dropper(procedure, order, runner.check_time)
        self._best: Best | None = None
        self._pool = top = select.top or 0
        if select.findings and isinstance(procedure, GroupProcedure) and follows_measure(procedure):
            self._pool = top = _LEAST_POOL
        if select.diverse:
            self._pool = max(_LEAST_POOL, _POOL_FOR_A_PICK * top)
        if top:
            # A mirror image is dropped only for a better rule, so half of any best rules stay at least.
            held, limit = self._pool * (1 + ("mirrored" in select.drop)), procedure.task.limits.rules
            self._best = Best(order, held, procedure.no_rules(), ResultLimit(held if top <= limit else limit))
        self._succedents_are_split = False
        self._threshold = Threshold(rises=bool(top))

    def rules(self) -> Rules:
        select, dropper = self._select, self._dropper
        if select.findings:
            return self._findings(select.findings)
        if select.explain:
            rules = dropper.marked(self._procedure.search(self._runner))
        else:
            rules = self._procedure.search(self._runner, self._sieve, self._threshold)
            if self._succedents_are_split:
                rules = dropper.without("implied", rules)
            if self._best:
                self._best.offer(rules)
                rules = self._best.rules()
            rules = dropper.without("mirrored", rules)
        if select.top or select.by:
            rules = compacted(rules, self._order.best(rules, self._pool or len(rules)))
        if select.top and select.diverse and len(rules):
            picked = pick_diverse(
                self._procedure.matrix, rules, select.top, check_time=self._runner.check_time
            )
            rules = compacted(rules, picked)
        return ResultLimit(self._procedure.task.limits.rules).keep(rules)

    def _findings(self, count: int) -> Rules:
        procedure = self._procedure
        assert isinstance(procedure, GroupProcedure)
        if self._best:
            procedure.search(self._runner, self._sieve, self._threshold)
            rules = self._best.rules()
            rules = (
                compacted(rules, pick_findings(procedure, rules, count, self._order)) if len(rules) else rules
            )
        else:
            rules = search_findings(procedure, count, self._runner)
        twins = [TWIN_SEPARATOR.join(each) for each in twins_of(procedure.matrix, rules)]
        return rules.with_values({"twins": np.array(twins, object if twins else str)})

    def remarks(self) -> list[str]:
        select = self._select
        if select.findings:
            among = f", from the {self._pool:,} with {self._order.words}" if self._best else ""
            return [
                f"The task keeps up to {select.findings} findings{among}: rules in which every literal makes "
                "a clear difference, and which add to what the findings before them explain."
            ]
        reasons = [reason for reason in REASONS if reason in select.drop]
        if not select.top:
            counts = ", ".join(f"{self._dropper.dropped[reason]:,} {reason}" for reason in reasons)
            verb = "marked in the column `dropped`" if select.explain else "dropped"
            return [f"True rules {verb}: {counts}."] if reasons else []
        # The search skips what cannot be among the best, so the other rules have no count.
        kept = f"The task keeps up to {select.top:,} {'rule' if select.top == 1 else 'rules'}"
        if select.diverse:
            kept += f" that cover different rows, from the {self._pool:,}"
        kept += f" with {self._order.words}"
        return [f"{kept}. It first drops: {', '.join(reasons)}." if reasons else f"{kept}."]

    def _sieve(self, search_pass: SearchPass, rules: Rules) -> Rules:
        dropper, best = self._dropper, self._best
        if "implied" in dropper.reasons:
            # A rule may follow from one that ranks lower, so the floor must not hide any.
            rules = dropper.without("implied", dropper.without("unproductive", rules))
            if not search_pass.has_all_targets:  # then it may follow from a rule of another pass, too
                self._succedents_are_split = True
                return rules
            rules = best.contenders(rules) if best else rules
        else:
            rules = dropper.without("unproductive", best.contenders(rules) if best else rules)
        if not best:
            return rules
        best.offer(rules)
        if best.floor and "implied" not in dropper.reasons:
            self._threshold.rise_to(self._procedure.bounds_at(best.floor, self._order))
        return Rules({}, {})
