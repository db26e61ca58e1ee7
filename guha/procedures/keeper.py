"""Which of the true rules a search holds on to."""

from threading import Lock

from guha.errors import LimitError
from guha.rules.table import Rules


class Keeper:
    """Sees each batch of true rules, from any thread, and ends the run at the task's limit."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._held = 0
        self._lock = Lock()

    def keep(self, rules: Rules) -> Rules:
        with self._lock:
            self._held += len(rules)
        if self._held > self._limit:
            raise LimitError(
                f"more than {self._limit:,} rules are true, so none are given. Tighten the quantifiers, "
                "shorten the cedents, keep the best with `select: {top: 100}`, or raise this limit.",
                at=("limits", "rules"),
            )
        return rules
