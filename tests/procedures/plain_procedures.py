"""Slow and obvious miners for the procedures beyond 4ft. They share no code with guha."""

from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from math import inf

from tests import plain_miner
from tests.plain_miner import TRUE, all_may_meet, cedents, names_in, rows_in, spell, tally

LENGTHS = plain_miner.DEFAULT_LENGTHS | {
    key: [1, 1] for key in ("first_set", "second_set", "antecedent_change", "succedent_change")
}
AXES = {"cf": ["target"], "kl": ["rows", "columns"], "4ft": []}


def kind_of(task):
    return task["procedure"].removeprefix("sd").removeprefix("ac")


# Measures, exactly. None is undefined.


def over(numerator, denominator):
    if denominator:
        return Fraction(numerator) / denominator
    return None if not numerator else inf if numerator > 0 else -inf


def distance(bars, whole):
    return (
        sum(
            abs(over(bar, sum(bars)) - over(usual, sum(whole)))
            for bar, usual in zip(bars, whole, strict=True)
        )
        / 2
    )


MEASURES = {
    "4ft": {
        "base": lambda t, _: rows_in(t[0]),
        "support": lambda t, _: over(t[0], sum(t)),
        "founded_implication": lambda t, _: over(t[0], t[0] + t[1]),
        "founded_equivalence": lambda t, _: over(t[0] + t[3], sum(t)),
        "above_average": lambda t, _: over(t[0] * sum(t), (t[0] + t[1]) * (t[0] + t[2])),
    },
    "cf": {
        "base": lambda t, _: rows_in(sum(t)),
        "min_count": lambda t, _: min(map(rows_in, t)),
        "max_share": lambda t, _: over(max(t), sum(t)),
        "steps_up": lambda t, _: sum(low < high for low, high in pairwise(t)),
        "distance": distance,
    },
    "kl": {
        "base": lambda t, _: rows_in(sum(map(sum, t))),
        "functional_dependence": lambda t, _: over(sum(map(max, t)), sum(map(sum, t))),
    },
}


def reaches(value, limits):
    limits = limits if isinstance(limits, dict) else {"at_least": limits}
    least, most = (Fraction(str(limits[key])) if key in limits else None for key in ("at_least", "at_most"))
    return value is not None and (least is None or value >= least) and (most is None or value <= most)


def satisfies(kind, quantifiers, counts, whole):
    if "above_average" in quantifiers:  # its measure is the lift, and its threshold the excess
        quantifiers = quantifiers | {"above_average": 1 + Fraction(str(quantifiers["above_average"]))}
    return all(reaches(MEASURES[kind][name](counts, whole), limits) for name, limits in quantifiers.items())


def compare(kind, quantifiers, subject, reference, whole):
    for mode, join in (("difference", lambda x, y: x - y), ("ratio", over)):
        for name, limits in quantifiers.get(mode, {}).items():
            values = [MEASURES[kind][name](counts, whole) for counts in (subject, reference)]
            if None in values or not reaches(join(*values), limits):
                return False
    return satisfies(kind, quantifiers.get("between", {}), subject, reference)


# Candidates. Each is a dict by the task's keys.


def options(table, task, key):
    if key in ("target", "rows", "columns"):
        return [
            name for name in table.attributes if plain_miner.matches(name, plain_miner.as_list(task[key]))
        ]
    if key.endswith("_change"):
        return changes(table, task[key]) if key in task else [((), ())]
    if task.get(key) == "complement":
        return ["complement"]
    return list(cedents(table, task.get(key), LENGTHS[key]))


def changes(table, spec):
    """Pairs of conjunctions of the same attributes, in which each attribute has another literal."""
    spec = plain_miner.in_full(spec)

    def state(end):
        literals = {}
        for name, setting in spec["literals"].items():
            setting = setting or {}
            free = {key: value for key, value in setting.items() if key not in ("from", "to")}
            literals[name] = (
                {"category": setting[end], "basic": free.get("basic", True)} if end in setting else free
            )
        return list(cedents(table, spec | {"literals": literals}, [1, 1], band_size=1))

    return [
        (before, after)
        for before, after in product(state("from"), state("to"))
        if names_in(before) == names_in(after)
        and all(identity([("and", [old])]) != identity([("and", [new])]) for old, new in items(before, after))
    ]


def items(before, after):
    return zip(before[0][1], after[0][1], strict=True) if before else ()


def identity(cedent):
    """A cedent as a set of disjunctions, whatever the parts and the order that it was written in."""
    return frozenset(
        frozenset((one.attribute, frozenset(one.categories), one.negated) for one in clause)
        for connective, literals in cedent
        for clause in ([literals] if connective == "or" else [[literal] for literal in literals])
    )


def keys_of(task):
    keys = AXES[kind_of(task)] or ["antecedent", "succedent"]
    if task["procedure"] == "ac4ft":
        keys = ["antecedent", "antecedent_change", "succedent"]
        keys += ["succedent_change"] * ("succedent_change" in task)
    return keys + ["first_set", "second_set"] * task["procedure"].startswith("sd") + ["condition"]


def candidates(table, task):
    keys = keys_of(task)
    may_meet = cache(lambda names: all_may_meet(table, names))
    for chosen in product(*(options(table, task, key) for key in keys)):
        rule = dict(zip(keys, chosen, strict=True))
        sets = [
            rule[key] for key in ("first_set", "second_set") if rule.get(key, "complement") != "complement"
        ]
        names = []
        for key, value in rule.items():
            if isinstance(value, str):
                names += [value] * (key != "second_set")
            elif not key.endswith("_set"):
                names += names_in(value[0] if key.endswith("_change") else value)
        is_twice = len(sets) == 2 and identity(sets[0]) == identity(sets[1])
        if not is_twice and all(may_meet((*names, *names_in(cedent))) for cedent in sets or [()]):
            yield rule


def spell_rule(table, rule):
    for key, value in rule.items():
        if key.endswith("_change"):
            yield " & ".join(spell_change(table, *item) for item in items(*value))
        elif key == "second_set" and value == "complement":
            yield f"¬({spell(table, rule['first_set'])})"
        else:
            yield value if isinstance(value, str) else spell(table, value)


def spell_change(table, old, new):
    inside = [plain_miner.spell_literal(table, literal).partition("(")[2][:-1] for literal in (old, new)]
    states = [
        f"¬({text})" if literal.negated else text for literal, text in zip((old, new), inside, strict=True)
    ]
    return f"{old.attribute}({' → '.join(states)})"


# Counting


def attributes_of(rule):
    """Those in the rule's cedents. An unknown value on an axis is in no cell anyway."""
    cedents = (value[0] if key.endswith("_change") else value for key, value in rule.items())
    return frozenset(
        name
        for cedent in cedents
        if not isinstance(cedent, str)
        for name in plain_miner.needing_values(cedent)
    )


class Counting:
    """The tables of a task's candidates, row by row."""

    def __init__(self, table, task):
        self.table, self.kind = table, kind_of(task)
        self.truth = cache(table.truth)
        self.counts = cache(self.counts)

    def counts(self, subject, within, named, outside=None):
        """`subject` is an antecedent and a succedent, or the attributes along the axes.

        `named` has all the attributes of the rule.
        """
        inside = list(map(min, self.truth(within), self.table.complete_cases(named)))
        if outside is not None:
            inside = [min(one, TRUE - other) for one, other in zip(inside, self.truth(outside), strict=True)]
        if self.kind == "4ft":
            return plain_miner.four_fold(tally(self.table.weights, *map(self.truth, subject), inside))
        axes = [self.table.attributes[name] for name in subject]
        cases = tally(self.table.weights, *(axis.categories for axis in axes), inside)
        if self.kind == "cf":
            return tuple(cases[bar, TRUE] for bar in range(len(axes[0].labels)))
        rows, columns = (range(len(axis.labels)) for axis in axes)
        return tuple(tuple(cases[row, column, TRUE] for column in columns) for row in rows)

    def tables(self, rule):
        condition, named = rule["condition"], attributes_of(rule)
        if "antecedent_change" in rule:
            states = zip(rule["antecedent_change"], rule.get("succedent_change", ((), ())), strict=True)
            return [
                self.counts((rule["antecedent"] + left, rule["succedent"] + right), condition, named)
                for left, right in states
            ]
        subject = tuple(rule[key] for key in AXES[self.kind] or ["antecedent", "succedent"])
        if "first_set" not in rule:
            return [self.counts(subject, condition, named)]
        first = self.counts(subject, condition + rule["first_set"], named)
        if rule["second_set"] == "complement":
            return [first, self.counts(subject, condition, named, rule["first_set"])]
        return [first, self.counts(subject, condition + rule["second_set"], named)]

    def overlap(self, rule):
        one, other = rule.get("antecedent_change") or (rule["first_set"], rule["second_set"])
        return TRUE in self.truth(one + other)


def has_rows(rule, counts):
    cells = counts[:2] if "antecedent_change" in rule else counts
    return any(any(cell) if isinstance(cell, tuple) else cell for cell in cells)


def mine(rows, task):
    """Every true rule as its texts, in the order of `keys_of`, and then its tables."""
    table, kind, quantifiers = plain_miner.Table(rows, task), kind_of(task), task["quantifiers"]
    counting, rules = Counting(table, task), []
    for rule in candidates(table, task):
        tables = counting.tables(rule)
        whole = counting.counts((rule["target"],), (), attributes_of(rule)) if kind == "cf" else None
        if not all(has_rows(rule, counts) for counts in tables):
            continue
        if len(tables) == 1:
            holds = satisfies(kind, quantifiers, tables[0], whole)
        else:
            holds = (
                satisfies(kind, quantifiers.get("first", {}), tables[0], whole)
                and satisfies(kind, quantifiers.get("second", {}), tables[1], whole)
                and compare(kind, quantifiers, *tables[:: -1 if task["procedure"] == "ac4ft" else 1], whole)
                and not (task.get("disjoint") and counting.overlap(rule))
            )
        if holds:
            rules.append((*spell_rule(table, rule), *tables))
    return rules
