"""Times the whole command: its first runs, and from CSV to CSV beside the peers' scripts.

    python -m benchmarks.command [TASK...] [--peer NAME]...

With tasks it times those, each as the best of several fresh processes. Without, it times first runs, which
compile. Memory is the peak resident size (Linux, macOS).
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchmarks.measuring import peak_megabytes

ROOT = Path(__file__).parents[1]
GUHA = [sys.executable, "-m", "guha"]
TARGET = ["configs/election.csv", "--target", "income"]
ROUNDS = 5


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    compiles: bool  # by its own account

    def __str__(self) -> str:
        return f"{self.seconds:>7.2f} s{self.megabytes:>7.0f} MB{'  says that it compiles' * self.compiles}"


def cost_of(command: list[object], folder: Path, **environment: str) -> Cost:
    # Every side keeps its bytecode, as after an ordinary installation.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)),
        cwd=ROOT,
        env=os.environ | bytecode | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {process.args}\n{said}")
    return Cost(time.perf_counter() - began, peak_megabytes(usage), "Compiling" in said)


def first_runs(folder: Path) -> None:
    """Each group of commands starts with no compiled kernels, and matplotlib without its list of fonts."""
    readme = [*GUHA, "run", *TARGET, "-o", folder / "report.html"]
    small = [*GUHA, "run", "configs/vote.yaml"]
    init = [*GUHA, "init", *TARGET]
    cost_of(readme, folder, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder))  # only to make the bytecode
    for group in (
        {"The README's first run": readme, "  then init": init, "  then vote.yaml": small},
        {"vote.yaml first": small, "  then the README's": readme},
    ):
        empty = {name: tempfile.mkdtemp(dir=folder) for name in ("NUMBA_CACHE_DIR", "MPLCONFIGDIR")}
        for name, command in group.items():
            print(f"{name:<26}{cost_of(command, folder, **empty)}", flush=True)


def csv_to_csv(task: Path, peers: list[str], folder: Path) -> float:
    """Print each side's best run, and give our ratio to the fastest peer."""
    output = folder / "rules.csv"
    commands = {"guha": [*GUHA, "run", task, "-o", output]}
    commands |= {peer: [sys.executable, "-m", "benchmarks.peers", peer, task, output] for peer in peers}
    costs, rules = {name: [] for name in commands}, {}
    for _ in range(ROUNDS):  # by turns, so that a busy spell slows all sides
        for name, command in commands.items():
            # A peer that is far behind is not worth more runs.
            if len(costs[name]) < 2 or min(costs[name]).seconds < 5 * min(costs["guha"]).seconds:
                costs[name].append(cost_of(command, folder))
                # Lazily, since a child's peak memory is never less than that of this process.
                rules[name] = pl.scan_csv(output).select(pl.len()).collect().item()
                output.unlink()
    print(task.stem)
    for name in commands:
        print(f"  {name:<24}{min(costs[name])}{rules[name]:>11,} rules")
    ratio = min(min(costs[peer]) for peer in peers).seconds / min(costs["guha"]).seconds
    print(f"  {ratio:.2f} times as fast", flush=True)
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="*", type=Path)
    parser.add_argument("--peer", action="append", help="default: 'pyfim fpgrowth' and 'rusket fpgrowth'")
    options = parser.parse_args()
    peers = options.peer or ["pyfim fpgrowth", "rusket fpgrowth"]
    with tempfile.TemporaryDirectory() as folder:
        if not options.tasks:
            first_runs(Path(folder))
        ratios = [csv_to_csv(task.resolve(), peers, Path(folder)) for task in options.tasks]
    if len(ratios) > 1:
        print(f"Geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
