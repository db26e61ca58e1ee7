"""Seeded random tasks for the procedures beyond 4ft."""

from contextlib import suppress
from math import prod
from random import Random

from tests import plain_miner
from tests.procedures import plain_procedures as plain
from tests.random_tasks import Case, random_cedent, random_setting, random_table

HEIGHTS = (63, 64, 65, 130, 20, 200)
CANDIDATES = range(20, 1500)

THRESHOLDS = {
    "4ft": {
        "support": [0.05, 0.1],
        "founded_implication": [0.2, 0.5],
        "founded_equivalence": [0.4, 0.5],
        "above_average": [0, 0.1],
    },
    "cf": {
        "min_count": [0, 1],
        "max_share": [0.5, {"at_most": 0.8}],
        "distance": [0.05, 0.1],
        "steps_up": [1],
    },
    "kl": {"functional_dependence": [0.5, 0.6, {"at_most": 0.75}]},
}
LIMITS = {
    "difference": [0, 0.1, {"at_most": 0}, {"at_least": -0.25, "at_most": 0.25}],
    "ratio": [1, 1.2, {"at_most": 1}],
}


def random_case(procedure, seed, missing=None):
    rng = Random(f"{procedure} {seed}")
    rows, task = random_table(rng, HEIGHTS[seed % len(HEIGHTS)])
    task |= {"procedure": procedure, "missing": missing or rng.choice(["delete", "delete", "ignore"])}
    table = plain_miner.Table(rows, task)
    task["quantifiers"] = random_quantifiers(rng, task, sum(table.weights))
    while True:
        full = task | random_sections(rng, table, task)
        with suppress(plain_miner.RefusedTask):
            size = prod(len(plain.options(table, full, key)) for key in plain.keys_of(full))
            if size in CANDIDATES and any(plain.candidates(table, full)):
                return Case(rows, full)


def random_quantifiers(rng, task, cases):
    kind = plain.kind_of(task)

    def for_one_table(most):
        names = rng.sample(list(THRESHOLDS[kind]), rng.randint(0, most))
        chosen = {name: rng.choice(THRESHOLDS[kind][name]) for name in names}
        return chosen | (
            {"base": max(1, round(cases * rng.choice([0, 0.02, 0.06])))} if rng.random() < 0.6 else {}
        )

    if task["procedure"] == kind:
        return for_one_table(1)
    quantifiers = {"first": for_one_table(1), "second": for_one_table(rng.randint(0, 1))}
    if rng.random() < 0.3:
        quantifiers["second"] = quantifiers["first"]
    mode = rng.choice(list(LIMITS))
    quantifiers[mode] = {rng.choice(list(plain.MEASURES[kind])): rng.choice(LIMITS[mode])}
    if kind == "cf" and rng.random() < 0.3:
        quantifiers["between"] = {"distance": 0.1}
    return quantifiers


def random_sections(rng, table, task):
    def cedent(most, shortest=0):
        return random_cedent(rng, table, rng.randint(1, most), shortest)

    procedure, axes = task["procedure"], plain.AXES[plain.kind_of(task)]
    needs_order = "steps_up" in str(task["quantifiers"])
    names = [name for name, attribute in table.attributes.items() if attribute.ordered or not needs_order]
    sections = {axis: rng.sample(names, rng.randint(1, 3)) for axis in axes}
    if procedure in ("cf", "kl") or rng.random() < 0.4:
        sections["condition"] = cedent(5 if procedure in ("cf", "kl") else 2)
    if not axes:
        sections |= {"antecedent": cedent(3), "succedent": cedent(2, shortest=1)}
    if procedure.startswith("sd"):
        first = cedent(3)
        sections |= {"first_set": first, "second_set": rng.choice(["complement", first, cedent(3)])}
    if procedure == "ac4ft":
        sections["antecedent_change"] = random_change(rng, table, 3)
        if rng.random() < 0.5:
            sections["succedent_change"] = random_change(rng, table, 2)
            if rng.random() < 0.7:
                del sections["succedent"]
        if rng.random() < 0.2:
            del sections["antecedent"]
    if procedure not in ("cf", "kl") and sections.get("second_set") != "complement" and rng.random() < 0.3:
        sections["disjoint"] = True
    return sections


def random_change(rng, table, most):
    literals = {}
    for name in rng.sample(list(table.attributes), rng.randint(1, most)):
        attribute = table.attributes[name]
        setting = random_setting(rng, attribute) or {}
        setting.pop("category", None)
        fixed = {end: rng.choice(attribute.labels) for end in ("from", "to") if rng.random() < 0.3}
        literals[name] = fixed if len(fixed) == 2 else setting | fixed
    return {"literals": literals, "length": rng.choice([1, 2, len(literals), [len(literals)] * 2])}
