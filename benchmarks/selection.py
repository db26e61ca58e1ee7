"""What short lists cost beside keeping every rule.

python -m benchmarks.selection TASK.yaml... [--threads N]
"""

import argparse
import time
from functools import partial
from pathlib import Path

import guha
from benchmarks.cases import Case
from benchmarks.measuring import best_time

SELECTIONS = {
    "top 100": {"top": 100},
    "top 100 by lift": {"top": 100, "by": "lift"},
    "top 100 by a": {"top": 100, "by": "a"},
    "unproductive": {"drop": ["unproductive"]},
    "mirrored": {"drop": ["mirrored"]},
    "unproductive, top 100": {"drop": ["unproductive"], "top": 100},
    "unproductive, diverse 20": {"drop": ["unproductive"], "top": 20, "diverse": True},
}


def processor_seconds(work) -> float:
    """The least of three runs. Unlike the clock, this hardly changes on a busy machine."""
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def measure(case: Case, threads: int | None) -> None:
    mine = partial(guha.mine, case.frame(), **case.task, threads=threads)
    findings = mine().findings
    works = {"every rule": mine} | {name: partial(mine, select=keys) for name, keys in SELECTIONS.items()}
    works["the lead list alone"] = lambda: findings.choose_lead(findings.rules, 10).rules
    print(f"\n{case.name:<26}{'rules':>11}{'seconds':>9}{'ratio':>7}{'processor':>11}{'ratio':>7}")
    first = None
    for name, work in works.items():
        work()  # so that compiling is not timed
        (clock, kept), processor = best_time(work), processor_seconds(work)
        first = first or (clock, processor)
        print(
            f"{name:<26}{len(kept):>11,}{clock:>9.3f}{clock / first[0]:>7.2f}"
            f"{processor:>11.3f}{processor / first[1]:>7.2f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    for path in arguments.tasks:
        measure(Case.read(path), arguments.threads)
