"""How the search's cost grows: with the language, the threads, the rows, the rules and the workers.

    python -m benchmarks.scaling TASK [PART...]

TASK is a 4ft task with "*" on both sides, whose table and `base` are used. The parts are language, threads,
growth, kernel and workers; all are run by default.
"""

import heapq
import os
import sys
import time
from itertools import product
from pathlib import Path
from typing import Any

import numba
import numpy as np
import polars as pl

import guha
from benchmarks.cases import Case
from benchmarks.measuring import apart, best_time, peak_megabytes
from guha.api import check_task
from guha.engine.lanes import popcount
from guha.engine.search import Threshold
from guha.engine.threads import Runner
from guha.engine.workers import LocalWorker
from guha.task.schema import parse_task

Task = dict[str, Any]
FLAGS = {"*": {"category": 1}}


def time_search(frame: pl.DataFrame, task: Task, threads: int = 1) -> tuple[float, int]:
    """Seconds for the search alone, with its bit strings made, and the tables that it verified."""
    procedure = check_task(parse_task(task), frame, Path()).procedure

    def search() -> int:
        procedure.search(runner := Runner(threads))
        return runner.verified

    search()
    return best_time(search)


def with_few_rules(case: Case, **antecedent: Any) -> Task:
    quantifiers = {"base": case.task["quantifiers"]["base"], "above_average": 50}
    return case.task | {"antecedent": case.task["antecedent"] | antecedent, "quantifiers": quantifiers}


def language(case: Case) -> None:
    frame, plain = case.frame(), with_few_rules(case, length=3)
    gaps = np.random.default_rng(1).random((frame.width, frame.height)) < 0.05
    with_gaps = pl.DataFrame(
        [column.set(pl.Series(gap), None) for column, gap in zip(frame, gaps, strict=True)]
    )
    disjunction = with_few_rules(case, length=3, connective="or")
    variants = {
        "plain": (frame, plain),
        "a condition": (frame, plain | {"condition": "*"}),
        "negation": (frame, with_few_rules(case, length=3, literals={"*": {"sign": "both"}})),
        "disjunction": (frame, disjunction),
    }
    costs = {name: np.divide(*time_search(*variant)) for name, variant in variants.items()}
    for name, cost in costs.items():
        print(f"  {name:<34}{1e9 * cost:>6.1f} ns a table, {cost / costs['plain']:.2f} times plain")
    tasks = {"few rules": plain, "the task itself": case.task, "disjunction": disjunction}
    for (kind, task), (gaps, table) in product(
        tasks.items(), {"own gaps": frame, "5% empty": with_gaps}.items()
    ):
        ignore, complete, delete = (
            time_search(table, task | {"missing": missing})[0] for missing in ("ignore", "complete", "delete")
        )
        print(
            f"  {kind}, {gaps}: complete {complete / ignore:.2f} times ignore, delete {delete / ignore:.2f}"
        )


def threads(case: Case) -> None:
    frame = case.frame().with_columns(everyone=1)
    task = with_few_rules(case, length=7)
    under_one = [{"literals": "everyone", "length": [1, 1]}, {"literals": "*"}]
    variants = {"even": task, "one branch": task | {"antecedent": {"length": 8, "parts": under_one}}}
    for name, variant in variants.items():
        one, two = (best_time(lambda: guha.mine(frame, **variant, threads=count))[0] for count in (1, 2))  # noqa: B023
        print(f"  {name:<12}{one:.3f} s on one thread, {two:.3f} s on two: {one / two:.2f} times")


def _grown(case: Case, copies: int, changes: Task) -> tuple[float, float, int]:
    frame = pl.concat([case.frame()] * copies, rechunk=True)
    guha.mine(frame.head(100), **with_few_rules(case, length=1))
    before = peak_megabytes()
    seconds, rules = best_time(lambda: len(guha.mine(frame, **case.task | changes)), repeats=3)
    return seconds, peak_megabytes() - before, rules


def growth(case: Case) -> None:
    quantifiers = case.task["quantifiers"]
    runs = {
        f"rows × {copies}": (copies, {"quantifiers": quantifiers | {"base": quantifiers["base"] * copies}})
        for copies in (10, 100)
    }
    runs |= {
        f"confidence {least}": (1, {"quantifiers": {"base": 5, "founded_implication": least}})
        for least in (1, 0.1)
    }
    for name, run in runs.items():
        seconds, megabytes, rules = apart(_grown, case, *run)
        print(f"  {name:<16}{seconds:>7.3f} s{megabytes:>7.0f} MB more{rules:>12,} rules")


@numba.njit
def _bare_counts(strings: np.ndarray, counts: np.ndarray) -> None:
    for left in range(len(strings)):
        for right in range(len(strings)):
            total = 0
            for word in range(strings.shape[1]):
                total += popcount(strings[left, word] & strings[right, word])
            counts[left, right] = total


def kernel(case: Case) -> None:
    """Every pair of 400 strings of 16,384 rows: the whole search, against the counting alone."""
    table = np.random.default_rng(1).integers(2, size=(1 << 14, 400), dtype=np.int8)
    strings = np.packbits(table.T.copy(), axis=1).view(np.int64)
    pairs = {"antecedent": {"length": 1, "literals": FLAGS}, "succedent": {"literals": FLAGS}}
    ours, _ = time_search(pl.DataFrame(table), pairs | {"quantifiers": {"founded_implication": 0.9}})
    bare, _ = best_time(lambda: _bare_counts(strings, np.empty((400, 400), np.int64)))
    words = len(strings) * strings.size / 1e9
    print(f"  G words a second: {words / ours:.1f} in the search, {words / bare:.1f} in a bare loop")
    for projection in ("pext", "portable"):
        os.environ["GUHA_PROJECTION"] = projection
        print(f"  the task's search with {projection}: {time_search(case.frame(), case.task)[0]:.3f} s")
    del os.environ["GUHA_PROJECTION"]


def workers(case: Case) -> None:
    """Times the units of a long search one by one, and deals them out in order to imagined workers."""
    from distributed import Client

    frame, task = case.frame(), with_few_rules(case, length=4, literals={"*": {"sign": "both"}})
    [only_pass] = check_task(parse_task(task), frame, Path()).procedure.passes(Runner())
    cutter, worker, units = (
        only_pass.search.cutter(),
        LocalWorker(only_pass.search, only_pass.judge, Threshold()),
        [],
    )
    while unit := cutter.cut(1 / 20_000):
        began = time.perf_counter()
        list(worker.do(unit, lambda: None))
        units.append(time.perf_counter() - began)
    finish = [0.0] * 100
    for seconds in units:
        heapq.heapreplace(finish, finish[0] + seconds)
    print(
        f"  {len(units):,} units in {sum(units):.1f} s; the longest is {max(units) / sum(units):.2%} of all"
    )
    print(f"  dealt to 100 workers with no overhead: {sum(units) / max(finish):.0f} times one")
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as client:
        guha.mine(frame, **with_few_rules(case, length=1), scheduler=client)
        for name, options in {
            "two threads": {"threads": 2},
            "two Dask workers": {"scheduler": client},
        }.items():
            print(f"  {name}: {best_time(lambda: guha.mine(frame, **task, **options), 1)[0]:.1f} s")  # noqa: B023


def main() -> None:
    parts = {part.__name__: part for part in (language, threads, growth, kernel, workers)}
    for name in sys.argv[2:] or parts:
        print(name, flush=True)
        parts[name](Case.read(Path(sys.argv[1])))


if __name__ == "__main__":
    main()
