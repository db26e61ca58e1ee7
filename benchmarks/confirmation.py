"""What confirmation promises, by simulation: few false rules, planted ones found, confounded ones refused.

python -m benchmarks.confirmation [--tables 500] [--runs 100]
python -m benchmarks.confirmation --speed TASK.yaml
"""

import argparse
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import guha
from guha.api import check_task, task_at
from guha.confirm.permutation import Permutation
from guha.engine.threads import Runner
from guha.task.confirm import Confirm

METHODS = ("holdout", "layered", "permutation")
PLANTED = "x0(1) & x1(1)"
Case = tuple[pl.DataFrame, dict[str, Any]]

_SEARCH: dict[str, Any] = {"antecedent": {"literals": "x*", "length": 2}, "succedent": "y"}
_MORE = {"base": 10, "above_average": 0.1}
# What each kind of noise table adds to the task. `noise` gives all of them a target that no x touches.
NULLS: dict[str, dict[str, Any]] = {
    "above average": {"quantifiers": _MORE},
    "below average": {"quantifiers": {"base": 5, "below_average": 0.1}},
    "outside average": {"quantifiers": {"base": 5, "outside_average": 0.1}},
    "condition": {"quantifiers": _MORE, "condition": {"literals": "site", "length": [1, 1]}},
    "missing values": {"quantifiers": _MORE},
    "gaps by outcome": {"quantifiers": _MORE},
    "weights": {"quantifiers": _MORE, "data": {"weight": "cases"}},
    "select": {"quantifiers": _MORE, "select": {"drop": ["unproductive"], "top": 5}},
}


def noise(kind: str, seed: int, rows: int = 600, attributes: int = 8) -> Case:
    """The x go together, as survey answers do. With a condition, both they and y depend on it."""
    random = np.random.default_rng([seed, list(NULLS).index(kind)])
    site = random.integers(2, size=rows) * (kind == "condition")
    attributes = 4 if kind == "weights" else attributes  # so that many cases share a row
    traits = random.normal(size=(attributes, rows)) + random.normal(size=rows) + site
    columns = {f"x{number}": np.digitize(trait, [-0.5, 1]) * 1.0 for number, trait in enumerate(traits)}
    columns["y"] = np.digitize(random.normal(size=rows) + site, [0, 1]) * 1.0
    if kind == "missing values":
        columns["y"][random.random(rows) < 0.2 * columns["x0"]] = np.nan
        columns["x1"][random.random(rows) < 0.2] = np.nan
    if kind == "gaps by outcome":
        columns["x1"][random.random(rows) < 0.6 * (columns["y"] == 0)] = np.nan
    frame = pl.DataFrame({**columns, "site": site}, nan_to_null=True)
    if kind == "weights":
        frame = frame.group_by(frame.columns, maintain_order=True).len("cases")
    return frame, _SEARCH | NULLS[kind]


def planted(seed: int, rows: int = 5000, attributes: int = 20) -> Case:
    """One rule covers a tenth of the rows, in which y holds twice as often as its overall 20%."""
    random = np.random.default_rng(seed)
    columns = {f"x{number}": random.integers(3, size=rows) for number in range(attributes)}
    for name in ("x0", "x1"):
        columns[name] = random.choice([1, 0, 2], rows, p=[0.1**0.5, *[(1 - 0.1**0.5) / 2] * 2])
    covered = (columns["x0"] == 1) & (columns["x1"] == 1)
    columns["y"] = random.random(rows) < np.where(covered, 0.4, (0.2 - 0.1 * 0.4) / 0.9)
    quantifiers = {"base": 30, "above_average": 0.3}
    return pl.DataFrame(columns), {"antecedent": "x*", "succedent": "y", "quantifiers": quantifiers}


def simpson(seed: int, rows: int = 4000, effect: float = -0.05) -> Case:
    """Mild cases get the drug more often and recover more often. Within each kind, it adds `effect`."""
    random = np.random.default_rng(seed)
    mild = random.random(rows) < 0.5
    drug = random.random(rows) < np.where(mild, 0.8, 0.2)
    recovered = random.random(rows) < np.where(mild, 0.8, 0.3) + effect * drug
    return pl.DataFrame({"mild": mild, "drug": drug, "recovered": recovered}), {
        "antecedent": {"literals": {"drug": {"category": True}}},
        "succedent": {"literals": {"recovered": {"category": True}}},
        "quantifiers": {"above_average": 0.1},
    }


def confirms_any(case: Case, **confirm: Any) -> bool:
    frame, task = case
    return bool(guha.mine(frame, **task, confirm=confirm, threads=1).to_polars()["confirmed"].any())


def finds_planted(case: Case, **confirm: Any) -> bool:
    """Whether the planted rule is confirmed, and among the first three shown."""
    frame, task = case
    shown = guha.mine(frame, **task, confirm=confirm).best().to_polars().head(3)
    return bool(shown.filter(antecedent=PLANTED, succedent="y(true)")["confirmed"].any())


def share(outcome: Callable[..., bool], case: Callable[[int], Case], runs: int, **confirm: Any) -> float:
    return sum(outcome(case(seed), seed=seed, **confirm) for seed in range(runs)) / runs


def simulate(tables: int, runs: int) -> None:
    def row(title: str, cells: list[Any]) -> None:
        texts = (f"{cell:.1%}" if isinstance(cell, float) else cell for cell in cells)
        print(f"{title:<44}" + "".join(f"{text:>13}" for text in texts), flush=True)

    margin = 1.96 * (0.05 * 0.95 / tables) ** 0.5
    row(f"Any rule confirmed (5% ± {margin:.1%} at most)", list(METHODS))
    for kind in NULLS:
        cases = partial(noise, kind)
        row(
            f"  {tables} noise tables: {kind}",
            [share(confirms_any, cases, tables, method=m) for m in METHODS],
        )
    row(
        f"Planted rule in the first three, {runs} runs",
        [share(finds_planted, planted, runs, method=m) for m in METHODS],
    )
    row("Drug confirmed by holdout", ["plain", "adjust_for"])
    for title, effect, count in (("harms", -0.05, runs), ("does nothing", 0, tables), ("helps", 0.15, runs)):
        cases = partial(simpson, effect=effect)
        row(
            f"  {count} tables in which it {title}",
            [share(confirms_any, cases, count, adjust_for=by) for by in ([], ["mild"])],
        )


def speed(path: Path, threads: int) -> None:
    """A search, and the permutation test of its rules, with the table already encoded."""

    def best_time(work: Callable[[], object], repeats: int) -> float:
        work()
        return min(
            timeit.repeat(
                work, number=1, repeat=repeats, timer=time.process_time if threads == 1 else time.perf_counter
            )
        )

    with task_at(path) as (task, folder):
        procedure = check_task(task, None, folder).procedure
    findings = procedure.findings(procedure.search(Runner(threads)))
    search = best_time(lambda: procedure.search(Runner(threads)), 10)
    test = best_time(
        lambda: Permutation(procedure, Confirm(method="permutation")).test(findings, Runner(threads)), 3
    )
    print(f"One search: {search:.4f} s. 1,000 permutations: {test:.3f} s, {test / search:.0f} times as long.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", type=int, default=500, help="noise tables of each kind")
    parser.add_argument("--runs", type=int, default=100, help="tables with a planted or a confounded rule")
    parser.add_argument(
        "--speed", type=Path, metavar="TASK", help="time 1,000 permutations of this task instead"
    )
    parser.add_argument(
        "--threads", type=int, default=1, help="for --speed; with 1, processor time is measured"
    )
    options = parser.parse_args()
    if options.speed:
        speed(options.speed, options.threads)
    else:
        simulate(options.tables, options.runs)


if __name__ == "__main__":
    main()
