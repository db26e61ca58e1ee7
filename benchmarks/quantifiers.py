"""Times other quantifiers against founded implication: python -m benchmarks.quantifiers TASK.yaml...

Each 4ft task keeps its cedents and its `base`. The other thresholds are set to give about as many rules as
the task itself does. A time runs from the table in memory to the rules in memory.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import yaml

import guha

COPY_MARK, TEST_MARK = 3, 4
Mine = Callable[..., Any]


@guha.quantifier
def my_implication(t: guha.FourFold, p: float) -> guha.Flags:
    return t.a / (t.a + t.b) >= p


def threshold_for(count: int, rules_at: Callable[[float], int], loose: float, strict: float) -> float:
    """The threshold between two ends at which about `count` rules are true, by bisection."""
    for _ in range(14):
        middle = (loose + strict) / 2
        rules = rules_at(middle)
        if abs(rules - count) <= count / 100:
            break
        loose, strict = (middle, strict) if rules > count else (loose, middle)
    return middle


def contenders(mine: Mine, own: dict[str, Any]) -> list[tuple[str, dict[Any, Any], float]]:
    """A title, the quantifiers and the mark of each. Founded implication comes first."""
    base, count = {"base": own["base"]}, len(mine(quantifiers=own))

    def rules(name: str, value: float) -> int:
        return len(mine(quantifiers=base | {name: value}))

    p = own.get("founded_implication") or threshold_for(count, partial(rules, "founded_implication"), 0, 1)
    critical_p = threshold_for(count, partial(rules, "lower_critical_implication"), 0, 1)
    alpha = 10 ** threshold_for(count, lambda power: rules("fisher", 10**power), -0.4, -300)
    return [
        (f"founded_implication {p:.3g}", base | {"founded_implication": p}, 1),
        ("a copy without bounds", base | {my_implication: p}, COPY_MARK),
        (f"fisher {alpha:.1e}", base | {"fisher": alpha}, TEST_MARK),
        (
            f"lower_critical_implication {critical_p:.3g}",
            base | {"lower_critical_implication": critical_p},
            TEST_MARK,
        ),
    ]


def compare(path: Path, threads: int | None, repeats: int, clock: Callable[[], float]) -> bool:
    """Print a line for each contender, and tell whether all are within their marks."""
    task = yaml.safe_load(path.read_text(encoding="utf-8"))
    frame, own = pl.read_csv(path.parent / task.pop("data")), task.pop("quantifiers")
    mine = partial(guha.mine, frame, threads=threads, **task)
    rivals = contenders(mine, own)
    times, counts = np.empty((repeats, len(rivals))), [0] * len(rivals)
    for repeat, index in np.ndindex(times.shape):  # in turns, so that a busy moment hits all alike
        start = clock()
        counts[index] = len(mine(quantifiers=rivals[index][1]))
        times[repeat, index] = clock() - start
    best = times.min(axis=0)
    print(f"{path.stem:<36}{'rules':>10}{'time':>9}{'ratio':>7}{'mark':>6}")
    for (title, _, mark), count, seconds in zip(rivals, counts, best, strict=True):
        print(f"  {title:<34}{count:>10,}{seconds:>8.3f}s{seconds / best[0]:>7.2f}{mark:>6}", flush=True)
    return bool((best / best[0] <= [mark for *_, mark in rivals]).all())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, nargs="+", help="4ft tasks on a CSV file, with a base")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--cpu", action="store_true", help="measure processor time, on a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    results = [compare(path, options.threads, options.repeats, clock) for path in options.tasks]
    print(f"The marks are {'met' if all(results) else 'missed'}.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
