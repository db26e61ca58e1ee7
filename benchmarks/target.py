"""How long a `target` task takes, and whether it keeps its promises: python -m benchmarks.target --help"""

import argparse
import time
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

import guha
from benchmarks.measuring import peak_megabytes

KINDS = ("share", "mean", "claims")


def planted(
    seed: int, rows: int, columns: int, kind: str, effect: float
) -> tuple[pl.DataFrame, NDArray[np.bool_]]:
    """The outcome is higher in a seventh of the rows, which a cut of x0 and a band of x1 describe."""
    random = np.random.default_rng(seed)
    table = {f"x{number}": random.normal(50, 15, rows).round(2) for number in range(columns - 2)}
    table |= {"town": random.choice(list("abcde"), rows), "member": random.random(rows) < 0.3}
    inside = (table["x0"] >= 56) & (table["x1"] >= 42) & (table["x1"] < 58)
    raised = effect * inside
    if kind == "share":
        outcome = random.random(rows) < 0.15 + 0.35 * raised
    elif kind == "mean":
        outcome = random.normal(raised, 1)
    else:  # mostly 0, and otherwise very skewed
        outcome = (random.random(rows) < 0.1 + 0.3 * raised) * random.lognormal(7 + raised, 1.3)
    return pl.DataFrame(table | {"y": outcome}), inside


def with_many_findings(rows: int, columns: int, kind: str) -> pl.DataFrame:
    """Each finding takes a search, so a table with ten or more is the slowest."""
    frame, _ = planted(0, rows, columns, kind, 0)
    random = np.random.default_rng(1)
    score = sum(frame[f"x{number}"].to_numpy() > 68 for number in range(14)) + random.normal(0, 0.5, rows)
    return frame.with_columns(y=score > 2.5 if kind == "share" else score)


def speed() -> None:
    guha.mine(with_many_findings(3000, 20, "share"), target="y")
    for (rows, columns), kind in product([(5000, 20), (100_000, 30), (1_000_000, 30)], KINDS[:2]):
        frame, began = with_many_findings(rows, columns, kind), time.perf_counter()
        result = guha.mine(frame, target="y")
        seconds, peak = (
            time.perf_counter() - began,
            round(peak_megabytes()),
        )
        print(
            f"{rows:,} × {columns}, {kind}: {seconds:.2f} s, {len(result)} findings, {peak:,} MB so far",
            flush=True,
        )


def promises(runs: int, rows: int) -> None:
    for kind in KINDS:
        false = first = 0
        for seed in range(runs):
            noise = guha.mine(planted(seed, rows, 12, kind, 0)[0], target="y")
            false += any(rule.confirmed for rule in noise)
            frame, inside = planted(seed, rows, 12, kind, 1)
            result = guha.mine(frame, target="y")
            if (
                0 < len(result) <= 3
                and result[0].confirmed
                and set(result[0].attributes) == {"x0", "x1", "y"}
            ):
                found = result[0].rows(frame)
                first += bool((found & inside).sum() >= 0.7 * (found | inside).sum())
        print(
            f"{kind}, {rows:,} rows, {noise.findings.confirm.method}: noise confirms in {false} of {runs}; "
            f"the planted group is first, with at most two others, in {first}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "promises"])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--rows", type=int, default=5000)
    options = parser.parse_args()
    speed() if options.what == "speed" else promises(options.runs, options.rows)


if __name__ == "__main__":
    main()
