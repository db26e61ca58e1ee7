"""Times the whole command: its first run, and from CSV to CSV beside the peers' scripts.

    python -m benchmarks.command [TASK...] [--peer NAME]...

Each figure is the best of several fresh processes. Memory is the peak resident size (Linux, macOS).
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchmarks.measuring import peak_megabytes

ROOT = Path(__file__).parents[1]
SMALL_TASK = ROOT / "configs" / "vote.yaml"
GUHA = [sys.executable, "-m", "guha"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:>7.2f} s{self.megabytes:>7.0f} MB"


def cost_of(*command: object, repeats: int = 5, **environment: str) -> Cost:
    costs = []
    for _ in range(repeats):
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=ROOT,
            env=os.environ | environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"This failed: {process.args}")
        costs.append(Cost(time.perf_counter() - began, peak_megabytes(usage)))
    return min(costs)


def csv_to_csv(task: Path, peers: list[str], output: Path) -> None:
    print(task.stem)
    commands = {"guha": [*GUHA, "run", task, "-o", output]}
    commands |= {peer: [sys.executable, "-m", "benchmarks.peers", peer, task, output] for peer in peers}
    for name, command in commands.items():
        cost = cost_of(*command, repeats=3)
        # Lazily, since a child's peak memory is never less than that of this process.
        rules = pl.scan_csv(output).select(pl.len()).collect().item()
        print(f"  {name:<24}{cost}{rules:>11,} rules", flush=True)
        output.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="*", type=Path)
    parser.add_argument("--peer", action="append", help="default: 'pyfim fpgrowth' and 'rusket fpgrowth'")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(f"{'first run':<26}{cost_of(*GUHA, 'run', SMALL_TASK, repeats=1, NUMBA_CACHE_DIR=folder)}")
        for task in options.tasks:
            csv_to_csv(
                task.resolve(),
                options.peer or ["pyfim fpgrowth", "rusket fpgrowth"],
                Path(folder) / "rules.csv",
            )


if __name__ == "__main__":
    main()
