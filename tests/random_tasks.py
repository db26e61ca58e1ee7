"""Seeded random tables, and random tasks over the whole cedent language."""

from contextlib import suppress
from datetime import date, timedelta
from itertools import islice
from random import Random
from typing import NamedTuple

import polars as pl

from tests import plain_miner

HEIGHTS = (63, 64, 65, 1, 130, 20, 333, 600)
SHAPES = ("subset", "sequence", "cyclic", "left_cut", "right_cut", "cuts")

# What the plain miner can afford for one task.
MAX_CANDIDATES = 4_000
MAX_ROW_VISITS = 400_000
MAX_INCOMPLETE_ROWS = 5  # where it searches through completions


class Case(NamedTuple):
    rows: list[dict]
    task: dict

    @property
    def frame(self):
        return pl.DataFrame(self.rows, infer_schema_length=None)


def random_case(seed, missing=None):
    """A table and a task that fits it, with at least one candidate rule. `missing` fixes the mode."""
    rng = Random(f"{seed} {missing}")
    missing = missing or rng.choice(["delete", "delete", "ignore"])
    rows, task = random_table(
        rng, HEIGHTS[seed % len(HEIGHTS)], nearly_complete=missing in ("secured", "optimistic")
    )
    task["missing"] = missing
    table = plain_miner.Table(rows, task)
    task["quantifiers"] = random_quantifiers(rng, sum(table.weights), missing)
    most = min(MAX_CANDIDATES, MAX_ROW_VISITS // len(rows))
    while True:
        sides = random_sides(rng, table, most)
        if any(plain_miner.combinations_of(table, *plain_miner.sides_of(table, sides))):
            return Case(rows, task | sides)


def random_sides(rng, table, most):
    """Cedents for `most` candidate rules at most. One side is rich, and the others get what is left."""
    keys = ["antecedent", "succedent", "condition"][: rng.choice([2, 2, 3])]
    rich = rng.choice(["antecedent", *keys, keys[-1]])
    sides = {}
    for later, key in zip(
        range(len(keys) - 1, -1, -1), sorted(keys, key=lambda key: key != rich), strict=True
    ):
        draws = fitting_cedents(
            rng, table, key, range(3, 7) if key == rich else range(1, 4), most // 2**later
        )
        # Small cedents fit more often, so the largest of a few is taken.
        size, sides[key] = max(islice(draws, 4 if key == rich else 2), key=lambda draw: draw[0])
        most //= size
    return sides


def fitting_cedents(rng, table, key, attributes, room):
    """Yield random sections for a side, each with the number of its cedents, which is from 1 to `room`."""
    while True:
        section = random_cedent(rng, table, rng.choice(attributes), shortest=int(key == "succedent"))
        with suppress(plain_miner.RefusedTask):
            listed = plain_miner.cedents(table, section, plain_miner.DEFAULT_LENGTHS[key])
            if 0 < (size := len(list(islice(listed, room + 1)))) <= room:
                yield size, section


# Tables


def random_table(rng, height, nearly_complete=False):
    """Rows, and the `attributes` and `data` sections that go with them."""
    columns = {
        "kind": (["north", "south", "west"], {"kind": rng.choice([None, {"each_value": True}])}),
        "level": (["low", "mid", "high", "top"], {"level": {"order": ["low", "mid", "high", "top"]}}),
        "job": (list("abcde"), {"job": {"groups": {"desk": ["a", "c"], "field": ["b"]}, "other": "rest"}}),
        "size": ([0.5, 1.0, 2.0, 2.5, 4.0], random_bins(rng)),
        "day": (
            sorted(date(2020, 1, 1) + timedelta(rng.randrange(1000)) for _ in range(9)),
            random_dates(rng),
        ),
        "q1": ([0, 1], {}),
        "q2": ([1, 2, 3], {}),
        "q3": ([1, 2, 3, 4, 10], {}),
        "same": ([7], {}),
    }
    chosen = rng.sample(list(columns), rng.randint(5, len(columns)))
    # Values lean towards a trait of their row, so that some rules are true. A skew makes some values rare.
    traits = [rng.random() for _ in range(height)]
    rows = [{} for _ in traits]
    for name in chosen:
        values, skew, lean = columns[name][0], rng.choice([1, 1, 3]), rng.choice([0, 0.6, 0.9])
        for row, trait in zip(rows, traits, strict=True):
            row[name] = values[int((trait if rng.random() < lean else rng.random()) ** skew * len(values))]
    blank_out(rng, rows, nearly_complete)
    task = {"attributes": {name: spec for column in chosen for name, spec in columns[column][1].items()}}
    if rng.random() < 0.3:
        weights = [1, 1, 2] if nearly_complete else rng.choice([[0, 1, 2, 3], [1, 5, 64, 1000], [1, 70_000]])
        for index, row in enumerate(rows):
            row["n"] = rng.choice(weights) if index else 1
        task["data"] = {"weight": "n"}
    return rows, task


def random_bins(rng):
    fine = {"breaks": [1, 2, 3], "labels": ["xs", "s", "m", "l"], "closed": rng.choice(["left", "right"])}
    return {"size": fine, "big": {"column": "size", "breaks": [2], "labels": ["no", "yes"]}}


def random_dates(rng):
    parts = rng.sample(["year", "quarter", "quarter", "weekday", "month"], rng.randint(1, 3))
    return {f"{part}{index}": {"column": "day", "date_part": part} for index, part in enumerate(parts)}


def blank_out(rng, rows, nearly_complete):
    """Make some values unknown. The first row stays whole, so that each column has a known value."""
    open_rows = rows[1:]
    if nearly_complete:
        open_rows = rng.sample(open_rows, min(len(open_rows), MAX_INCOMPLETE_ROWS))
    elif rng.random() < 0.25:
        return
    for name in rows[0]:
        share = rng.choice([0, 0.4, 0.7] if nearly_complete else [0, 0, 0.03, 0.2, 0.6])
        for row in open_rows:
            if rng.random() < share:
                row[name] = None


# Tasks


def random_quantifiers(rng, cases, missing):
    offered = {
        "founded_implication": [0.2, 0.5, 0.6, 0.75, 1],
        "above_average": [0, 0.1, 0.25, 0.5],
        "support": [0.02, 0.1, 0.25],
        "double_founded_implication": [0.1, 0.25, 0.5],
        "founded_equivalence": [0.4, 0.5, 0.7],
        "below_average": [0, 0.2, 0.5],
        "ceiling": [cases // 4 + 1],
    }
    if missing in ("secured", "optimistic"):
        names = [rng.choice([name for name in offered if name not in ("support", "ceiling")])]
    else:
        names = {*rng.choices(list(offered), weights=[5, 4, 2, 1, 1, 1, 1], k=rng.choice([0, 1, 1, 1, 2]))}
    chosen = {name: rng.choice(offered[name]) for name in sorted(names)}
    if not chosen or rng.random() < 0.65:
        chosen["base"] = max(1, round(cases * rng.choice([0, 0.03, 0.1, 0.25])))
    return chosen


def random_cedent(rng, table, attributes, shortest):
    names = rng.sample(list(table.attributes), min(attributes, len(table.attributes)))
    if rng.random() < 0.08:
        return rng.choice([names, names[0], "*"])
    cedent = {}
    if rng.random() < 0.8:
        most = max(rng.randint(1, len(names)), rng.randint(1, len(names)))
        least = rng.choice([1, 1, shortest, rng.randint(1, most)])
        cedent["length"] = most if least == 1 else [least, most]
    if len(names) == 1 or rng.random() < 0.5:
        return cedent | random_part(rng, table, names)
    cuts = sorted(rng.sample(range(1, len(names)), min(rng.randint(1, 2), len(names) - 1)))
    groups = [names[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    cedent["parts"] = [random_part(rng, table, group) for group in groups]
    for part, group in zip(cedent["parts"], groups, strict=True):
        if rng.random() < 0.5:
            most = rng.randint(1, len(group))
            part["length"] = [rng.choice([0, 0, 1, most]), most]
    in_classes = {
        name for part in cedent["parts"] for members in part.get("exclusive", []) for name in members
    }
    free = [name for name in names if name not in in_classes]
    if len(free) > 1 and rng.random() < 0.3:
        cedent["exclusive"] = [rng.sample(free, 2)]
    return cedent


def random_part(rng, table, names):
    part = {"literals": {name: random_setting(rng, table.attributes[name]) for name in names}}
    if rng.random() < 0.4:
        part["connective"] = "or"
    if len(names) > 1 and rng.random() < 0.25:
        part["exclusive"] = [names[:2], names[2:4]] if len(names) > 3 else [rng.sample(names, 2)]
    if rng.random() < 0.15:
        pattern = rng.choice(["*", "q?"] if {"q1", "q2", "q3"} & {*table.attributes} else ["*"])
        setting = rng.choice(
            [None, {"category": 1}, {"subset": [2, 2]}, {"sign": "negative", "basic": False}]
        )
        part["literals"] = dict(rng.sample([*part["literals"].items(), (pattern, setting)], len(names) + 1))
        part["except"] = [name for name in table.attributes if name not in names and rng.random() < 0.1]
    return part


def random_setting(rng, attribute):
    setting = {}
    draw = rng.random()
    if draw < 0.2:
        labels = rng.sample(attribute.labels, min(len(attribute.labels), rng.choice([1, 1, 2])))
        setting["category"] = labels if len(labels) > 1 else labels[0]
    elif draw < 0.75:
        most = rng.randint(1, 4)
        least = rng.randint(1, max(1, min(most, len(attribute.labels) - 1)))
        setting[rng.choice(SHAPES) if attribute.ordered else "subset"] = most if least == 1 else [least, most]
    if 0.2 <= draw < 0.32 and attribute.ordered:
        setting = {"cuts": "all" if draw < 0.28 else 2, "bands": True}
    if int(draw * 1000) % 5 == 0:
        setting["unknown"] = True
    if rng.random() < 0.3:
        setting["sign"] = rng.choice(["negative", "both"])
    if rng.random() < 0.2:
        setting["basic"] = False
    return setting or None
