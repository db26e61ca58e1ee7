"""The limits on what a search holds."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from threading import Lock

from guha.errors import LimitError
from guha.rules.table import Rules
from guha.task.common import Limits

# Ordinary rules take less than this each. Long cedents and large tables take far more.
_BYTES_FOR_A_RULE = 100
_CONTAINER_CAPS = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")
_ADVICE = "Tighten the quantifiers, shorten the cedents, or keep the best with `select: {top: 100}`"


class ResultLimit:
    """Sees each batch of rules to be held, from any thread, and ends the run when they are too many."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._stated_bytes = _BYTES_FOR_A_RULE * max(limit, Limits.model_fields["rules"].default)
        # The batches are joined, and then turned into text, so they need their room several times over.
        self._most_bytes = min(self._stated_bytes, _usable_memory() // 4)
        self._lock = Lock()
        self._held = self._widest = self._shared_bytes = 0
        self._shared: set[int] = set()

    def keep(self, rules: Rules) -> Rules:
        if len(rules):
            with self._lock:
                self._add(rules)
                self._check()
        return rules

    def _add(self, rules: Rules) -> None:
        columns = [*rules.counts.values(), *rules.values.values()]
        for side in rules.cedents.values():
            columns.append(side.which)
            if id(side.shared) not in self._shared:
                self._shared.add(id(side.shared))
                self._shared_bytes += side.shared.nbytes
        self._held += len(rules)
        # Joining pads every table to the largest.
        self._widest = max(self._widest, sum(column.nbytes for column in columns) // len(rules))

    def _check(self) -> None:
        if self._held > self._limit:
            excess, can_be_raised = f"more than {self._limit:,} rules are true", True
        elif self._held * self._widest + self._shared_bytes > self._most_bytes:
            excess = f"the true rules take more than {self._most_bytes // 10**6:,} MB"
            can_be_raised = self._most_bytes == self._stated_bytes
            if not can_be_raised:
                excess += ", a quarter of the memory that there is"
        else:
            return
        raise LimitError(
            f"{excess}, so none are given. {_ADVICE}{', or raise this limit' * can_be_raised}.",
            at=("limits", "rules"),
        )


def _usable_memory() -> int:
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    caps = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    caps += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    for file in _CONTAINER_CAPS:
        with suppress(OSError, ValueError):  # no container, or "max"
            caps.append(int(file.read_text()))
    return min(cap for cap in caps if cap != resource.RLIM_INFINITY)
