"""Runs one search of a peer for benchmarks/subgroups.py, in an environment without guha.

It takes a folder with `table.csv` and `task.json`, and writes its seconds and the rows of its best group to
`found.json`. A search that passes the task's time limit ends the process, and writes nothing.
"""

import json
import os
import sys
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from threading import Timer
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measuring import best_time

Task = Mapping[str, Any]
# A search gives a function that marks the rows of its best group, so that marking them is not timed.
Search = Callable[[pd.DataFrame, Task], Callable[[], Any]]


@cache
def pysubgroup_impact(estimator: str) -> Any:
    """Shared by all runs, since each new one compiles its optimistic estimate."""
    import pysubgroup as ps

    return ps.StandardQFNumeric(0.5, estimator=estimator)


def pysubgroup(table: pd.DataFrame, task: Task, *, exact: bool) -> Callable[[], Any]:
    import pysubgroup as ps

    cuts = [
        ps.IntervalSelector(name, *ends)
        for name in table.columns.drop(task["target"])
        for first in np.unique(table[name])[1:].tolist()
        for ends in [(-np.inf, first), (first, np.inf)]
    ]
    search = ps.SubgroupDiscoveryTask(
        table.copy(),  # it sorts its input
        ps.NumericTarget(task["target"]),
        cuts,
        pysubgroup_impact("order" if exact else "default"),
        result_set_size=task["top"],
        depth=task["length"],
        min_quality=0,
        constraints=[ps.MinSupportConstraint(task["base"])],
    )
    # With the `order` estimate, DFS was quicker than Apriori and DFSNumeric on a part of `concrete`.
    found = (ps.DFS() if exact else ps.BeamSearch()).execute(search)
    return lambda: found.results[0][1].covers(table)


def subdisc(table: pd.DataFrame, task: Task, *, strategy: str, cuts: str) -> Callable[[], Any]:
    import pysubdisc

    search = pysubdisc.singleNumericTarget(table, task["target"])
    search.searchStrategy, search.numericStrategy = strategy, cuts
    search.qualityMeasure, search.qualityMeasureMinimum = "MEAN_TEST", 0.0
    search.minimumCoverage, search.maximumCoverageFraction = task["base"], 1.0
    search.searchDepth, search.maximumSubgroups = task["length"], task["top"]
    search.run(verbose=False)
    return lambda: search.getSubgroupMembers(0)


def sliceline(table: pd.DataFrame, task: Task) -> Callable[[], Any]:
    from sliceline import Slicefinder

    bins = table.drop(columns=task["target"]).to_numpy()
    finder = Slicefinder(task["alpha"], task["top"], task["length"], task["base"], verbose=False)
    finder.fit(bins, table[task["target"]].to_numpy())
    return lambda: finder.transform(bins)[:, 0]


SEARCHES: dict[str, Search] = {
    "pysubgroup, beam": partial(pysubgroup, exact=False),
    "pysubgroup, exact": partial(pysubgroup, exact=True),
    # Both ways of cutting try each bin's number, where SubDisc's default would make new bins.
    "SubDisc, beam": partial(subdisc, strategy="BEAM", cuts="NUMERIC_ALL"),
    "SubDisc, beam of best cuts": partial(subdisc, strategy="BEAM", cuts="NUMERIC_BEST"),
    "SubDisc, exact": partial(subdisc, strategy="DEPTH_FIRST", cuts="NUMERIC_ALL"),
    "sliceline": sliceline,
}


def main(folder: Path) -> None:
    table, task = pd.read_csv(folder / "table.csv"), json.loads((folder / "task.json").read_text())
    search = SEARCHES[task["search"]]
    # A tiny search first, so that imports, compilation and the start of Java are not timed.
    search(table[[*table.columns.drop(task["target"])[:2], task["target"]]].head(200), task | {"length": 2})

    def within_limit() -> Callable[[], Any]:
        # Only the end of the process stops a search inside Java.
        timer = Timer(task["limit"], os._exit, [0])
        timer.start()
        try:
            return search(table, task)
        finally:
            timer.cancel()

    seconds, best_group = best_time(within_limit, repeats=3, patience=min(2, task["limit"] / 2))
    found = {"seconds": seconds, "rows": np.flatnonzero(best_group()).tolist()}
    (folder / "found.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
