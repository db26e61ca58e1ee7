"""Times 4ft tasks from a frame in memory to the result, beside the peers, and checks that the rules agree.

    python -m benchmarks.mining TASK... [--text] [--timeout SECONDS] [--skip PEER...]

Each contender runs in a process of its own and gets its best of several runs. Ours is timed from a polars
and from a pandas frame, and the ratio takes the slower. The rules agree when they are as many, with the
same pairs of a and b. Memory is the peak of reading the frame and mining it once, less the peak after the
imports, of which loading our compiled kernels is a part.
"""

import argparse
import hashlib
import statistics
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from benchmarks.cases import Case
from benchmarks.measuring import apart, best_time, peak_megabytes
from benchmarks.peers import peers_of, preload

_LONG_SECONDS = 30  # a contender that takes longer runs once


class Run(NamedTuple):
    seconds: float
    megabytes: float
    rules: int
    digest: str

    @classmethod
    def of(cls, seconds: float, megabytes: float, rules: pl.DataFrame) -> "Run":
        counts = rules.select("a", "b").cast(pl.Int64).sort("a", "b").to_numpy()
        return cls(seconds, megabytes, len(counts), hashlib.sha256(counts.tobytes()).hexdigest())


def measure(case: Case, library: str, mine: Callable[[Any], Any], read: Callable[[Any], pl.DataFrame]) -> Run:
    """`read` gives the counts of what `mine` gives, and is not timed."""
    import_module(library)
    imports, frame = peak_megabytes(), case.frame(library)
    seconds, mined = best_time(lambda: mine(frame), 1)
    run = Run.of(seconds, peak_megabytes() - imports, read(mined))
    del mined
    if seconds > _LONG_SECONDS:
        return run
    return run._replace(seconds=min(seconds, best_time(lambda: mine(frame))[0]))


def run_ours(case: Case, library: str, text: bool) -> Run:
    import guha

    tiny = pl.DataFrame({"x": [0, 1], "y": [0, 1]})
    guha.mine(tiny, antecedent="x", succedent="y", quantifiers={"base": 1})  # loads or compiles the walk
    if text:
        return measure(case, library, lambda frame: guha.mine(frame, **case.task).to_polars(), pl.DataFrame)
    return measure(case, library, lambda frame: guha.mine(frame, **case.task), guha.Result.to_polars)


def run_peer(case: Case, name: str, text: bool) -> Run:
    preload(name)
    mine = partial(peers_of(case.task)[name], task=case.task)
    if text:
        return measure(
            case, "polars", lambda frame: (mined := mine(frame)).texts().hstack(mined.counts()), pl.DataFrame
        )
    return measure(case, "polars", mine, lambda mined: mined.counts())


def compare(case: Case, timeout: float, text: bool, skipped: list[str]) -> tuple[float | None, bool]:
    """Print each contender's run. Gives our ratio to the fastest peer, and whether all agree."""
    print(case.name)
    ours = {f"guha from {library}": apart(run_ours, case, library, text) for library in ("polars", "pandas")}
    names = [name for name in peers_of(case.task) if name not in skipped]
    peers = {name: apart(run_peer, case, name, text, timeout=timeout) for name in names}
    finished = {name: run for name, run in (ours | peers).items() if run}
    digest = finished["guha from polars"].digest
    for name in ours | peers:
        if run := finished.get(name):
            verdict = "" if run.digest == digest else "  DIFFERENT RULES"
            print(f"  {name:<18}{run.seconds:>9.4f} s{run.megabytes:>7.0f} MB{run.rules:>11,} rules{verdict}")
        else:
            print(f"  {name:<18}not finished in {timeout:g} s")
    agree = all(run.digest == digest for run in finished.values())
    if not (times := {name: finished[name].seconds for name in peers if name in finished}):
        return None, agree
    fastest = min(times, key=times.__getitem__)
    ratio = times[fastest] / max(finished[name].seconds for name in ours)
    print(f"  {ratio:,.1f} times as fast as {fastest}", flush=True)
    return ratio, agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--timeout", type=float, default=300, help="the seconds that a peer gets")
    parser.add_argument("--text", action="store_true", help="go on to a polars frame with the rules' text")
    parser.add_argument("--skip", nargs="+", default=[], help="peers to leave out, such as 'rusket eclat'")
    options = parser.parse_args()
    outcomes = [
        compare(Case.read(path), options.timeout, options.text, options.skip) for path in options.tasks
    ]
    if len(ratios := [ratio for ratio, _ in outcomes if ratio]) > 1:
        print(f"Geometric mean of the ratios: {statistics.geometric_mean(ratios):,.1f}")
    return 0 if all(agree for _, agree in outcomes) else 1


if __name__ == "__main__":
    raise SystemExit(main())
