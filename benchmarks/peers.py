"""Other miners, each given a 4ft task in the quickest way that we found for it.

    python -m benchmarks.peers PEER TASK OUT.csv

runs one as a script from CSV to CSV. Nothing here imports guha.
"""

import contextlib
import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from benchmarks.cases import Case

Task = dict[str, Any]
_FLAGS = {"*": {"category": 1}}
_MODULES = {"pyfim": ["fim"], "rusket": ["rusket", "pandas", "scipy.sparse"], "CleverMiner": ["cleverminer"]}
_TIE = 1e-9  # keeps a rule that is exactly at a threshold


class Mined(NamedTuple):
    """A peer's own result, with ways to read it that are not timed as mining."""

    counts: Callable[[], pl.DataFrame]  # a and b
    texts: Callable[[], pl.DataFrame] | None = None  # antecedent and succedent


def peers_of(task: Task) -> dict[str, Callable[[Any, Task], Mined]]:
    """Item set miners take single categories with base and confidence. The rest is for CleverMiner."""
    if task["antecedent"]["literals"] not in ("*", _FLAGS):
        return {"CleverMiner": _cleverminer}
    return {
        **{f"pyfim {name}": partial(_pyfim, name) for name in ("fpgrowth", "eclat", "apriori")},
        **{f"rusket {name}": partial(_rusket, name) for name in ("fpgrowth", "eclat")},
    }


def preload(peer: str) -> None:
    """Import a peer's libraries, which is no part of its time from a frame to the rules."""
    with contextlib.redirect_stdout(io.StringIO()):
        for module in _MODULES[peer.split()[0]]:
            import_module(module)


class _Baskets(NamedTuple):
    names: list[str]  # of the items
    items: np.ndarray  # basket after basket
    starts: np.ndarray

    def succedents(self, task: Task) -> list[int] | None:
        column = task["succedent"]
        if not isinstance(column, str) or column == "*":
            return None
        return [item for item, name in enumerate(self.names) if name.startswith(f"{column}(")]


def _baskets(frame: pl.DataFrame, task: Task) -> _Baskets:
    if long := task.get("data"):
        lines = frame.sort(long["basket"])
        names, items = _coded(lines[long["item"]])
        return _Baskets(names, items, np.append(0, lines[long["basket"]].rle().struct[0].cum_sum()))
    if task["antecedent"]["literals"] == _FLAGS:
        present = frame.cast(pl.Boolean).to_numpy(order="c")
        return _Baskets(frame.columns, np.flatnonzero(present) % frame.width, _starts(present))
    names, columns = [], []
    for column in frame:
        values, codes = _coded(column)
        columns.append(np.where(codes < 0, -1, codes + len(names)))
        names += [f"{column.name}({value})" for value in values]
    items = np.column_stack(columns)
    return _Baskets(names, items[items >= 0], _starts(items >= 0))


def _coded(column: pl.Series) -> tuple[list[str], np.ndarray]:
    values = column.drop_nulls().unique().cast(pl.String)
    codes = column.cast(pl.String).cast(pl.Enum(values)).to_physical().cast(pl.Int32).fill_null(-1)
    return values.to_list(), codes.to_numpy()


def _starts(present: np.ndarray) -> np.ndarray:
    return np.append(0, np.count_nonzero(present, axis=1).cumsum())


def _pyfim(algorithm: str, frame: pl.DataFrame, task: Task) -> Mined:
    import fim

    baskets, quantifiers = _baskets(frame, task), task["quantifiers"]
    items, succedents = baskets.items.tolist(), baskets.succedents(task)
    rules = getattr(fim, algorithm)(
        [items[start:end] for start, end in pairwise(baskets.starts.tolist())],
        target="r",
        supp=-quantifiers["base"],
        conf=100 * (quantifiers["founded_implication"] - _TIE),
        zmin=2,
        zmax=task["antecedent"]["length"] + 1,
        mode="o",
        report="ab",
        **({"appear": {None: "a"} | dict.fromkeys(succedents, "c")} if succedents else {}),
    )

    def counts() -> pl.DataFrame:
        return pl.DataFrame({"a": [rule[2] for rule in rules], "b": [rule[3] - rule[2] for rule in rules]})

    return Mined(counts, lambda: _texts(baskets.names, ((rule[1], rule[0]) for rule in rules)))


def _rusket(algorithm: str, frame: pl.DataFrame, task: Task) -> Mined:
    import rusket

    quantifiers = task["quantifiers"]
    if task["antecedent"]["literals"] == _FLAGS and "data" not in task:
        names, succedents, table = frame.columns, None, frame.cast(pl.Boolean).to_numpy(order="c")
    else:
        from scipy.sparse import csr_matrix

        baskets = _baskets(frame, task)
        names, succedents = baskets.names, baskets.succedents(task)
        table = csr_matrix((np.ones(len(baskets.items), np.bool_), baskets.items.copy(), baskets.starts))
        table.sort_indices()
    rows = table.shape[0]
    frequent = getattr(rusket, algorithm)(
        table,
        (quantifiers["base"] - 0.5) / rows,
        use_colnames=False,
        max_len=task["antecedent"]["length"] + 1,
    )
    rules = rusket.association_rules(
        frequent,
        rows,
        min_threshold=quantifiers["founded_implication"] - _TIE,
        return_metrics=["support", "antecedent support"],
    )

    def wanted() -> Any:
        return rules[
            [len(right) == 1 and right[0] in (succedents or right) for right in rules["consequents"]]
        ]

    def counts() -> pl.DataFrame:
        a, r = (wanted()[["support", "antecedent support"]].to_numpy().T * rows).round().astype(np.int64)
        return pl.DataFrame({"a": a, "b": r - a})

    def texts() -> pl.DataFrame:
        return _texts(names, ((left, right[0]) for left, right, *_ in wanted().itertuples(index=False)))

    return Mined(counts, texts)


def _texts(names: list[str], rules: Iterator[tuple[tuple[int, ...], int]]) -> pl.DataFrame:
    lines = [(" & ".join([names[item] for item in left]), names[right]) for left, right in rules]
    return pl.DataFrame(lines, schema=["antecedent", "succedent"], orient="row")


def _cleverminer(frame: pl.DataFrame, task: Task) -> Mined:
    import pandas as pd
    from cleverminer import cleverminer

    # In a plain text column, CleverMiner would make a category of the missing values.
    table = frame.select(*task["antecedent"]["literals"], task["succedent"]).to_pandas().astype("category")
    for name, attribute in task.get("attributes", {}).items():
        table[name] = pd.Categorical(table[name], attribute["order"], ordered=True)

    def cedent(literals: dict[str, Any], length: int) -> dict[str, Any]:
        attributes = []
        for name, coefficient in literals.items():
            [(kind, most)] = (coefficient or {"subset": 1}).items()
            # CleverMiner would also take all categories together, which says nothing.
            most = min(most, frame[name].drop_nulls().n_unique() - 1)
            attributes.append(
                {"name": name, "type": kind.replace("sequence", "seq"), "minlen": 1, "maxlen": most}
            )
        return {"attributes": attributes, "minlen": 1, "maxlen": length, "type": "con"}

    names = {"base": "base", "founded_implication": "conf", "above_average": "aad"}
    with contextlib.redirect_stdout(io.StringIO()):
        miner = cleverminer(
            df=table,
            proc="4ftMiner",
            quantifiers={names[name]: threshold for name, threshold in task["quantifiers"].items()},
            ante=cedent(task["antecedent"]["literals"], task["antecedent"]["length"]),
            succ=cedent({task["succedent"]: None}, 1),
            opts={"progressbar": False},
        )

    def counts() -> pl.DataFrame:
        tables = [miner.get_fourfold(rule + 1)[:2] for rule in range(miner.get_rulecount())]
        return pl.DataFrame(tables, schema=["a", "b"], orient="row")

    return Mined(counts)


def main() -> None:
    peer, task, output = sys.argv[1:]
    case = Case.read(Path(task))
    mined = peers_of(case.task)[peer](case.frame(), case.task)
    assert mined.texts, f"{peer} has no script"
    mined.texts().hstack(mined.counts()).write_csv(output)


if __name__ == "__main__":
    main()
