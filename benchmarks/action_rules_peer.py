"""Runs the `action-rules` package for benchmarks/procedures.py, in an environment without guha.

It takes the paths of a table and of its settings, and prints its seconds and its rules as JSON.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import pandas as pd
from action_rules import ActionRules


def main(table: str, settings: str) -> None:
    frame, task = pd.read_csv(table), json.loads(Path(settings).read_text())
    began = time.perf_counter()
    miner = ActionRules(0, 1, task["base"], task["confidence"], task["base"], task["confidence"])
    miner.fit(frame, task["stable"], task["flexible"], task["target"], task["before"], task["after"])
    found = miner.get_rules()
    seconds = time.perf_counter() - began

    def state(rule: dict[str, Any]) -> list[Any]:
        return [dict(found.column_values[item] for item in rule["itemset"]), int(rule["support"])]

    rules = [[*state(rule["undesired"]), *state(rule["desired"])] for rule in found.action_rules]
    json.dump({"seconds": seconds, "rules": rules}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
