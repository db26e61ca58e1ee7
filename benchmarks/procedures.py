"""Times CF, SD4ft and action rules against their peers: python -m benchmarks.procedures

Each time runs from a pandas frame in memory to the rules in memory, with their text in our case. The rules
and their counts must be the same. The tables are generated surveys.

CleverMiner comes with the `bench` extra. The `action-rules` package needs NumPy 1, so it gets an
environment of its own, which `--action-rules` names:

    python -m venv /tmp/action-rules && /tmp/action-rules/bin/pip install action-rules==2.1.2
    python -m benchmarks.procedures --action-rules /tmp/action-rules/bin/python
"""

import argparse
import io
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl

import guha
from benchmarks.measuring import best_time

CLEVERMINER_MARK, ACTION_RULES_MARK = 100, 10
LEAST_CLEVERMINER_SECONDS = 10

Rule = tuple[Any, ...]


class Case(NamedTuple):
    name: str
    frame: pd.DataFrame
    task: dict[str, Any]
    columns: Sequence[str]  # of our result, in the order of the peer's tuples
    peer: Callable[[], tuple[float, list[Rule]]]
    mark: int


def survey(rows: int, questions: int) -> pd.DataFrame:
    """Answers from 1 to 3, 4 or 5 that depend on two hidden traits, and an outcome that follows one."""
    random = np.random.default_rng(1)
    traits = random.normal(size=(rows, 2))
    answers = {}
    for question in range(questions):
        leaning = traits @ random.uniform(-0.6, 0.6, 2) + random.normal(size=rows)
        answers[f"q{question:02}"] = 1 + np.linspace(-1.5, 1.5, 4 + question % 3)[1:-1].searchsorted(leaning)
    outcome = np.where(traits[:, 0] + random.normal(size=rows) > 0, "yes", "no")
    return pd.DataFrame(answers | {"outcome": outcome})


def cedent(names: Sequence[str], length: int, sequence: int = 1) -> dict[str, Any]:
    return {"length": length, "literals": {name: {"sequence": sequence} for name in names}}


# CleverMiner


def in_cleverminer(section: Mapping[str, Any]) -> dict[str, Any]:
    attributes = [
        {"name": name, "type": "one", "value": setting["category"]}
        if "category" in setting
        else {"name": name, "type": "seq", "minlen": 1, "maxlen": setting["sequence"]}
        for name, setting in section["literals"].items()
    ]
    return {"attributes": attributes, "minlen": 1, "maxlen": section["length"], "type": "con"}


def run_cleverminer(
    frame: pd.DataFrame, sides: Sequence[str], counts: Sequence[str], **task: Any
) -> tuple[float, list[Rule]]:
    with redirect_stdout(io.StringIO()):
        from cleverminer import cleverminer

        copy = frame.copy()  # it alters its input
        seconds, miner = best_time(lambda: cleverminer(df=copy, **task), repeats=1)

    def text(literals: Mapping[str, Sequence[str]]) -> str:
        runs = {name: "..".join(dict.fromkeys([labels[0], labels[-1]])) for name, labels in literals.items()}
        return " & ".join(f"{name}({run})" for name, run in sorted(runs.items()))

    return seconds, [
        (
            *(text(rule["cedents_struct"][side]) for side in sides),
            *(count for name in counts for count in rule["params"][name]),
        )
        for rule in miner.result["rules"]
    ]


def histograms(rows: int, questions: int, length: int, sequence: int, base: int) -> Case:
    frame = survey(rows, questions).drop(columns="outcome")
    target = "q02"
    condition = cedent([name for name in frame if name != target], length, sequence)
    quantifiers = {"base": base, "steps_up": {"at_least": 3, "consecutive": True}}
    task = {"procedure": "cf", "target": target, "condition": condition, "quantifiers": quantifiers}
    theirs = {"target": target, "cond": in_cleverminer(condition), "quantifiers": {"Base": base, "S_Up": 3}}
    peer = partial(run_cleverminer, frame, ["cond"], ["hist"], proc="CFMiner", **theirs)
    return Case(f"cf, {rows:,} rows", frame, task, ["condition", "histogram"], peer, CLEVERMINER_MARK)


def two_sets(rows: int, questions: int, length: int, sequence: int, base: int) -> Case:
    frame = survey(rows, questions)
    sets, antecedent = cedent(frame.columns[:3], 1), cedent(frame.columns[3:-1], length, sequence)
    succedent = {"length": 1, "literals": {"outcome": {"category": "yes"}}}
    sides = {"antecedent": antecedent, "succedent": succedent, "first_set": sets, "second_set": sets}
    # No ratio of these counts is this one, so the two ways of rounding cannot disagree.
    ratio = 1.500000001
    quantifiers = {"first": {"base": base}, "second": {"base": base}, "ratio": {"founded_implication": ratio}}
    theirs = dict(zip(["ante", "succ", "frst", "scnd"], map(in_cleverminer, sides.values()), strict=True))
    peer = partial(
        run_cleverminer,
        frame,
        list(theirs),
        ["fourfold1", "fourfold2"],
        proc="SD4ftMiner",
        quantifiers={"Base1": base, "Base2": base, "Ratioconf": ratio},
        **theirs,
    )
    task = {"procedure": "sd4ft", **sides, "quantifiers": quantifiers}
    columns = [*sides, *(cell + number for number in "12" for cell in "abcd")]
    return Case(f"sd4ft, {rows:,} rows", frame, task, columns, peer, CLEVERMINER_MARK)


# The action-rules package


def run_action_rules(
    python: str, frame: pd.DataFrame, settings: Mapping[str, Any]
) -> tuple[float, list[Rule]]:
    with tempfile.TemporaryDirectory() as folder:
        table, task = Path(folder) / "table.csv", Path(folder) / "task.json"
        frame.to_csv(table, index=False)
        task.write_text(json.dumps(settings))
        script = Path(__file__).with_name("action_rules_peer.py")
        found = json.loads(subprocess.check_output([python, "-I", script, table, task]))
    rules = []
    for before, first, after, second in found["rules"]:
        stable = [f"{name}({before[name]})" for name in sorted(before) if before[name] == after[name]]
        changes = [
            f"{name}({before[name]} → {after[name]})"
            for name in sorted(before)
            if before[name] != after[name]
        ]
        rules.append((" & ".join(stable), " & ".join(changes), first, second))
    return found["seconds"], rules


def actions(python: str, rows: int, stable: int, flexible: int, base: int) -> Case:
    frame = survey(rows, stable + flexible)
    names, confidence = list(frame.columns[:-1]), 0.6
    each_state = {"base": base, "founded_implication": confidence}
    task = {
        "procedure": "ac4ft",
        # The package lets a flexible attribute stay as it is, and has no greatest length.
        "antecedent": {"length": [0, len(names)], "literals": names},
        "antecedent_change": {"length": flexible, "literals": names[stable:]},
        "succedent_change": {"literals": {"outcome": {"from": "no", "to": "yes"}}},
        "quantifiers": {"first": each_state, "second": each_state},
    }
    settings = {"stable": names[:stable], "flexible": names[stable:], "base": base, "confidence": confidence}
    peer = partial(
        run_action_rules, python, frame, settings | {"target": "outcome", "before": "no", "after": "yes"}
    )
    columns = ["antecedent", "antecedent_change", "a1", "a2"]
    return Case(f"ac4ft, {rows:,} rows", frame, task, columns, peer, ACTION_RULES_MARK)


def cases(action_python: str | None) -> Iterator[Case]:
    yield histograms(rows=5_000, questions=18, length=4, sequence=1, base=30)
    yield histograms(rows=50_000, questions=18, length=3, sequence=2, base=300)
    yield two_sets(rows=5_000, questions=11, length=3, sequence=1, base=20)
    yield two_sets(rows=50_000, questions=10, length=2, sequence=2, base=200)
    if action_python:
        yield actions(action_python, rows=7_000, stable=8, flexible=6, base=30)
        yield actions(action_python, rows=50_000, stable=7, flexible=5, base=100)


def as_rules(found: pl.DataFrame, columns: Sequence[str]) -> Iterator[Rule]:
    for row in found.select(columns).iter_rows():
        yield tuple(item for cell in row for item in (cell if isinstance(cell, list) else [cell]))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--action-rules", metavar="PYTHON", help="the interpreter that has that package")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--only", default="", help="the start of a case's name, such as sd4ft")
    options = parser.parse_args()
    print(f"{'task':<22}{'rules':>9}{'peer':>9}{'guha':>9}{'ratio':>7}{'mark':>6}")
    all_met = True
    for case in cases(options.action_rules):
        if case.name.startswith(options.only):
            mine = partial(guha.mine, case.frame, **case.task, threads=options.threads)
            ours, found = best_time(lambda mine=mine: mine().to_polars())  # type: ignore[misc]
            theirs, expected = case.peer()
            faults = {
                "the rules differ": Counter(as_rules(found, case.columns)) != Counter(expected),
                "missed": theirs / ours < case.mark,
            }
            too_short = case.mark == CLEVERMINER_MARK and theirs < LEAST_CLEVERMINER_SECONDS
            notes = [fault for fault, occurs in faults.items() if occurs] + ["a short task"] * too_short
            all_met &= not any(faults.values())
            times = f"{theirs:>8.1f}s{ours:>8.3f}s{theirs / ours:>7.0f}{case.mark:>6}"
            print(f"{case.name:<22}{len(found):>9,}{times}  {', '.join(notes)}".rstrip(), flush=True)
    if not options.action_rules:
        print("Action rules were not timed: give --action-rules.")
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
