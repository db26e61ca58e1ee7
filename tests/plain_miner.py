"""A slow and obvious miner to compare guha with. It shares no code with guha.

A table is a list of dicts, with None for an unknown value, and a task is a dict. Each hypothesis is listed
and then counted row by row. Miners for other procedures can build on `cedents`, `combinations_of`,
`Table.truth` and `tally`; only the last section is particular to 4ft.
"""

import fnmatch
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

# Kleene's truth values. "And" is the minimum, "or" the maximum, and "not" the mirror image.
FALSE, UNKNOWN, TRUE = 0, 1, 2
NO_CATEGORY = -1

DEFAULT_LENGTHS = {"antecedent": [1, 3], "succedent": [1, 1], "condition": [0, 1]}
CYCLES = {
    "quarter": ("Q1 Q2 Q3 Q4", lambda day: (day.month - 1) // 3),
    "month": ("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec", lambda day: day.month - 1),
    "weekday": ("Mon Tue Wed Thu Fri Sat Sun", lambda day: day.weekday()),
}


class RefusedTask(Exception):
    """The task does not fit the table."""


# Attributes


class Attribute(NamedTuple):
    name: str
    column: str
    date_part: str | None
    labels: list[str]
    ordered: bool
    categories: list[int | None]  # one for each row


def make_attribute(name, spec, rows):
    """Bins need `labels` here, and automatic categories are always one for each value."""
    column = spec.get("column", name)
    cells = [None if row[column] in spec.get("missing_values", []) else row[column] for row in rows]
    known = [cell for cell in cells if cell is not None]
    labels, category_of = categorise(spec, known)
    ordered = "order" in spec or "groups" in spec or not any(isinstance(cell, str) for cell in known)
    gap = NO_CATEGORY if not spec and set(known) == {1} else None  # an unticked box is known to be false
    categories = [gap if cell is None else category_of(cell) for cell in cells]
    return Attribute(
        name, column, spec.get("date_part"), [str(label) for label in labels], ordered, categories
    )


def categorise(spec, known):
    """The labels, and a function from a value to its category."""
    if "breaks" in spec:
        if spec.get("closed") == "right":
            return spec["labels"], lambda value: sum(value > cut for cut in spec["breaks"])
        return spec["labels"], lambda value: sum(value >= cut for cut in spec["breaks"])
    if spec.get("date_part") == "year":
        years = sorted({day.year for day in known})
        return years, lambda day: years.index(day.year)
    if "date_part" in spec:
        names, category_of = CYCLES[spec["date_part"]]
        return names.split(), category_of
    groups = spec.get("groups") or {value: [value] for value in spec.get("order") or sorted(set(known))}
    listed = {value: category for category, values in enumerate(groups.values()) for value in values}
    if "other" in spec:
        return [*groups, spec["other"]], lambda value: listed.get(value, len(groups))
    return list(groups), lambda value: listed[value]


def may_meet(first, second):
    """Whether one rule may use both attributes."""
    different_date_parts = first.date_part and second.date_part and first.date_part != second.date_part
    return first.column != second.column or bool(different_date_parts)


class Weight(int):
    """A total of whole sampling weights, which also knows how many rows it comes from."""

    def __new__(cls, total, rows=1):
        weight = super().__new__(cls, total)
        weight.rows = rows
        return weight

    def __add__(self, other):
        return Weight(int(self) + int(other), self.rows + rows_in(other))

    __radd__ = __add__


def rows_in(cell):
    return getattr(cell, "rows", cell)


class Table:
    """Rows seen through a task's attributes."""

    def __init__(self, rows, task):
        weight = task.get("design", task.get("data", {})).get("weight")
        rows = [row for row in rows if not weight or row[weight]]
        self.weights = [row[weight] if weight else 1 for row in rows]
        if "design" in task:
            self.weights = list(map(Weight, self.weights))
        self.missing = task.get("missing", "complete")
        declared = {name: spec or {} for name, spec in task.get("attributes", {}).items()}
        self.attributes = {}
        for column in rows[0]:
            made_of_it = {name: spec for name, spec in declared.items() if spec.get("column", name) == column}
            if column != weight:
                for name, spec in (made_of_it or {column: {}}).items():
                    self.attributes[name] = make_attribute(name, spec, rows)

    def truth(self, cedent):
        """A cedent's truth value in each row."""
        values = [TRUE] * len(self.weights)
        for connective, literals in cedent:
            join = max if connective == "or" else min
            part = map(join, zip(*map(self.literal_truth, literals), strict=True))
            values = list(map(min, values, part))
        is_known = self.complete_cases(needing_values(cedent))
        return [value if known == TRUE else UNKNOWN for value, known in zip(values, is_known, strict=True)]

    def complete_cases(self, names):
        """TRUE in the rows that a rule about these attributes may count, and FALSE in the others."""
        columns = [self.attributes[name].categories for name in names if self.missing == "complete"]
        return [FALSE if None in row else TRUE for row in zip(self.weights, *columns, strict=True)]

    def literal_truth(self, literal):
        unknown = TRUE if literal.categories == (None,) else FALSE if self.missing == "ignore" else UNKNOWN
        values = [
            unknown if category is None else TRUE if category in literal.categories else FALSE
            for category in self.attributes[literal.attribute].categories
        ]
        return [TRUE - value for value in values] if literal.negated else values


def tally(weights, *truths):
    """The number of cases with each combination of truth values."""
    cases = Counter()
    for values, weight in zip(zip(*truths, strict=True), weights, strict=True):
        cases[values] += weight
    return cases


# Cedents. Each is a tuple of its non-empty parts, and a part is (connective, literals).


class Literal(NamedTuple):
    attribute: str
    categories: tuple[int, ...]
    negated: bool
    size: int = 1


def as_range(length):
    if length == "all":
        return range(1, 20)
    least, most = length if isinstance(length, list) else (1, length)
    return range(least, most + 1)


def as_list(value):
    return value if isinstance(value, list) else [value]


def coefficients(attribute, setting):
    if "category" in setting:
        wanted = {str(label) for label in as_list(setting["category"])}
        numbered = attribute.date_part in CYCLES  # January is also 1
        found = tuple(
            category
            for category, label in enumerate(attribute.labels)
            if label in wanted or (numbered and str(category + 1) in wanted)
        )
        return [found] if len(found) == len(wanted) else []
    [(kind, lengths)] = [
        item for item in setting.items() if item[0] not in ("sign", "basic", "bands", "unknown")
    ] or [("subset", 1)]
    every = tuple(range(len(attribute.labels)))
    made = []
    for length in as_range(lengths):
        if length < len(every) or length == len(every) == 1:
            made += {
                "subset": combinations(every, length),
                "sequence": [
                    every[start : start + length] for start in every if start + length <= len(every)
                ],
                "cyclic": [(every + every)[start : start + length] for start in every],
                "left_cut": [every[:length]],
                "right_cut": [every[-length:]],
                "cuts": [every[:length], every[-length:]],
            }[kind]
    if made and kind != "subset" and not attribute.ordered:
        raise RefusedTask(f"{attribute.name} has no order")
    return list(dict.fromkeys(made))


def literals_of(attribute, setting, band_size):
    signs = {"positive": [False], "negative": [True], "both": [False, True]}[setting.get("sign", "positive")]
    plain = coefficients(attribute, setting)
    made = [Literal(attribute.name, chosen, sign) for chosen in plain for sign in signs]
    if setting.get("bands"):
        ends = {end for cut in plain for end in (cut[0], cut[-1] + 1)} - {0, len(attribute.labels)}
        bands = [tuple(range(*pair)) for pair in combinations(sorted(ends), 2)]
        made += [Literal(attribute.name, band, sign, band_size) for band in bands for sign in signs]
    if made and setting.get("unknown") and None in attribute.categories:
        made.append(Literal(attribute.name, (None,), False))
    return made


def in_full(spec):
    """A cedent or a part with its shorthands written out."""
    spec = spec if isinstance(spec, dict) else {"literals": spec}
    literals = spec.get("literals", {})
    return spec | {"literals": literals if isinstance(literals, dict) else dict.fromkeys(as_list(literals))}


def matches(name, patterns):
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def settings_by_part(table, parts, excepted_everywhere, band_size):
    """For each part, its attributes' names with (literals, whether they are basic)."""
    exact = {entry for part in parts for entry in part["literals"] if entry in table.attributes}
    taken = set(exact)
    result = []
    for part in parts:
        excepted = excepted_everywhere + as_list(part.get("except", []))
        settings = {}
        for entry, setting in part["literals"].items():
            setting = setting or {}
            if entry in exact:
                names = [] if entry in excepted else [entry]
            else:
                names = [name for name in table.attributes if matches(name, [entry])]
                names = [name for name in names if name not in taken and not matches(name, excepted)]
                taken.update(names)
            made = {name: literals_of(table.attributes[name], setting, band_size) for name in names}
            if names and not any(made.values()):
                raise RefusedTask(f"{entry} gives no literal")
            settings |= {name: (made[name], setting.get("basic", True)) for name in names if made[name]}
        result.append(settings)
    return result


def respects_classes(names, spec):
    return all(sum(matches(name, members) for name in names) <= 1 for members in spec.get("exclusive", []))


def attribute_choices(part, settings, lengths):
    """The sets of attributes that a part may take."""
    basic = {name for name, (_, is_basic) in settings.items() if is_basic}
    return [
        names
        for length in lengths
        for names in combinations(settings, length)
        if respects_classes(names, part) and (not names or not basic or basic.intersection(names))
    ]


def cedents(table, spec, default_length, band_size=2):
    """Yield every cedent that a section of a task allows."""
    if spec is None:
        yield ()
        return
    spec = in_full(spec)
    lengths = as_range(spec.get("length", default_length))
    parts = [in_full(part) for part in spec.get("parts", [spec])]
    settings = settings_by_part(table, parts, as_list(spec.get("except", [])), band_size)
    if not any(settings):
        raise RefusedTask("no attribute is left")
    own_lengths = [as_range(part.get("length", [0, max(lengths)])) for part in parts]
    choices = [
        attribute_choices(part, offered, range(max(own) + 1))
        for part, offered, own in zip(parts, settings, own_lengths, strict=True)
    ]
    for chosen in product(*choices):
        names = [name for part_names in chosen for name in part_names]
        reach = sum(
            max(one.size for one in offered[name][0])
            for offered, own in zip(settings, chosen, strict=True)
            for name in own
        )
        if len(names) > max(lengths) or reach < min(lengths):
            continue
        if respects_classes(names, spec) and all_may_meet(table, names):
            filled = [
                [
                    (part.get("connective", "and"), literals)
                    for literals in product(*(offered[name][0] for name in part_names))
                    if length_of(literals) in own
                ]
                for part, offered, part_names, own in zip(parts, settings, chosen, own_lengths, strict=True)
            ]
            for cedent in product(*filled):
                if sum(length_of(literals) for _, literals in cedent) in lengths:
                    yield tuple(part for part in cedent if part[1])


def length_of(literals):
    return sum(literal.size for literal in literals)


def needing_values(cedent):
    """The attributes of a cedent that a complete case must have a value for."""
    return [one.attribute for _, literals in cedent for one in literals if one.categories != (None,)]


def names_in(cedent):
    return [literal.attribute for _, literals in cedent for literal in literals]


def all_may_meet(table, names):
    return all(
        may_meet(table.attributes[one], table.attributes[other]) for one, other in combinations(names, 2)
    )


def combinations_of(table, *sides):
    """Yield each way to take one cedent from every side without using an attribute or a column twice."""
    allowed = cache(lambda names: all_may_meet(table, names))
    for chosen in product(*sides):
        if allowed(tuple(name for cedent in chosen for name in names_in(cedent))):
            yield chosen


def spell(table, cedent):
    texts = []
    for connective, literals in cedent:
        text = (" | " if connective == "or" else " & ").join(spell_literal(table, one) for one in literals)
        texts.append(f"({text})" if connective == "or" and len(literals) > 1 and len(cedent) > 1 else text)
    return " & ".join(texts)


def spell_literal(table, literal):
    attribute = table.attributes[literal.attribute]
    if literal.categories == (None,):
        return f"{attribute.name}(unknown)"
    runs = []
    for category in literal.categories:
        if attribute.ordered and runs and category == runs[-1][-1] + 1:
            runs[-1].append(category)
        else:
            runs.append([category])
    items = ["..".join(attribute.labels[end] for end in sorted({run[0], run[-1]})) for run in runs]
    return "¬" * literal.negated + f"{attribute.name}({', '.join(items)})"


# 4ft


def at_least(numerator, denominator, threshold):
    """Whether a ratio reaches a threshold. 0/0 is undefined, which is false."""
    return denominator > 0 and Fraction(numerator, denominator) >= threshold


QUANTIFIERS = {
    "base": lambda a, b, c, d, count: rows_in(a) >= count,
    "ceiling": lambda a, b, c, d, count: rows_in(a) <= count,
    "support": lambda a, b, c, d, p: at_least(a, a + b + c + d, p),
    "founded_implication": lambda a, b, c, d, p: at_least(a, a + b, p),
    "double_founded_implication": lambda a, b, c, d, p: at_least(a, a + b + c, p),
    "founded_equivalence": lambda a, b, c, d, p: at_least(a + d, a + b + c + d, p),
    "above_average": lambda a, b, c, d, p: at_least(a * (a + b + c + d), (a + b) * (a + c), 1 + p),
    "below_average": lambda a, b, c, d, p: at_least(-a * (a + b + c + d), (a + b) * (a + c), p - 1),
}
CELLS = [(TRUE, TRUE), (TRUE, FALSE), (FALSE, TRUE), (FALSE, FALSE)]


def four_fold(cases):
    """a, b, c and d of the cases where the condition is true and both sides are known."""
    return tuple(cases[antecedent, succedent, TRUE] for antecedent, succedent in CELLS)


def completions(cases):
    """Every four-fold table that the cases can give once each unknown value is made true or false.

    The search takes one case at a time, so it suits tables with a few unknown cases.
    """
    tables = {four_fold(cases)}
    for values, count in cases.items():
        if UNKNOWN in values and values[2] != FALSE:
            outcomes = product(*([FALSE, TRUE] if value == UNKNOWN else [value] for value in values))
            gains = {four_fold(Counter([outcome])) for outcome in outcomes}
            for _ in range(count):
                tables = {(a + e, b + f, c + g, d + h) for a, b, c, d in tables for e, f, g, h in gains}
    return tables


def sides_of(table, task):
    """Iterators over the antecedents, the succedents and the conditions."""
    return [cedents(table, task.get(key), length) for key, length in DEFAULT_LENGTHS.items()]


def mine(rows, task):
    """Every true rule as (antecedent, succedent, condition, a, b, c, d)."""
    table = Table(rows, task)
    thresholds = {name: Fraction(str(value)) for name, value in task["quantifiers"].items()}
    in_completions = {"secured": all, "optimistic": any}.get(task.get("missing"))
    truth = cache(table.truth)

    def holds(counts):
        return all(QUANTIFIERS[name](*counts, threshold) for name, threshold in thresholds.items())

    if "design" not in task:  # equal weights may come from unequal numbers of rows
        holds = cache(holds)
    rules = []
    for rule in combinations_of(table, *sides_of(table, task)):
        cases = tally(table.weights, *map(truth, rule))
        counts = four_fold(cases)
        if in_completions(map(holds, completions(cases))) if in_completions else holds(counts):
            rules.append((*(spell(table, cedent) for cedent in rule), *counts))
    return rules
