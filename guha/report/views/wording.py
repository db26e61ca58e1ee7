"""Words, columns and pictures that several views share."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

import polars as pl

from guha.language.formatting import describe
from guha.report.glossary import is_raw_p, term
from guha.report.text import capitalized, listed, number
from guha.report.views.parts import Bars, Clause, CountTable, Groups, Shown
from guha.report.views.shares import Cells, Share
from guha.report.views.view import HELD_OUT, Reading, View
from guha.rules.findings import Findings

SETS = {"1": "first set", "2": "second set"}
AMONG = Clause("condition", "among")
WHEN = Clause("antecedent", "when", "any row")
TOGETHER = "both together"
_NO_MEASURES = "n", "p_adjusted", "effect_kept"


def labels(rule: Reading, axis: str) -> Sequence[str]:
    return rule.rules.cedents[axis].attribute(rule.position).labels


def category(rule: Reading, axis: str, *positions: int) -> str:
    """Some categories of an axis in words, such as "age is 30 to 45"."""
    space = rule.rules.cedents[axis].space
    literal = space.literals[rule.ids(axis)[0] - 1]._replace(categories=positions)
    return describe(replace(space, literals=(literal,)), [1])


def both(*cedents: str) -> str:
    """Cedents in words, joined by "and"."""
    stated = list(filter(None, cedents))
    return " and ".join(f"({each})" if ", or " in each and len(stated) > 1 else each for each in stated)


def measured(rule: Reading, cells: Cells, but: str = "") -> str:
    """A sentence on the measures that the task asked for. Those of two sets are set against each other."""
    values, stated = rule.rules.values, []
    for column in values:
        name = column.removesuffix("1")
        is_comparison = re.sub("_(difference|ratio)$", "1", column) in values.keys() - {column}
        is_second = column.endswith("2") and f"{column[:-1]}1" in values
        if is_comparison or is_second or is_raw_p(name) or name in (but, *_NO_MEASURES):
            continue
        is_number = values[column].ndim == 1 and values[column].dtype.kind in "iuf"
        if is_number and not name.startswith((HELD_OUT, "earlier_")):
            pair = [column, f"{name}2"] if f"{name}2" in values else [column]
            stated.append(measure_is(name if pair[1:] else column, *map(cells.get, pair)))
    return f" {capitalized(listed(stated))}." if stated else ""


def measure_is(name: str, *values: float | None) -> str:
    figures = ("undefined" if value is None else number(value) for value in values)
    return f"{term(name).the} is {' against '.join(figures)}"


def where(rule: Reading, role: str) -> str:
    """What follows "rows" for those in which a cedent holds."""
    if role not in rule.rules.cedents:
        return " outside that set"
    link = "with" if rule.lists_items(role) else "where"
    return f" {link} {words}" if (words := rule.words(role)) else ""


def among(rule: Reading, unit: str, sentence: str) -> str:
    """A sentence, begun with the rule's condition if it has one."""
    return (
        f"among {unit}s where {condition}: {sentence}" if (condition := rule.words("condition")) else sentence
    )


def arrow(rule: Reading, right: str) -> str:
    return f"{rule.cells['antecedent'] or 'all rows'} → {right}"


def under(rule: Reading, formula: str) -> str:
    return f"{formula} / {condition}" if (condition := rule.cells["condition"]) else formula


def in_two_sets(rule: Reading, formula: str) -> str:
    first, second = (rule.cells[role] or "all rows" for role in ("first_set", "second_set"))
    return under(rule, f"{formula}: {first} × {second}")


def set_clauses(findings: Findings) -> list[Clause]:
    has_second = "second_set" in findings.rules.cedents
    return [
        Clause("first_set", "first set", "all rows"),
        Clause("second_set", "second set", "all rows" if has_second else "the other rows"),
    ]


def set_names(rule: Reading, unit: str) -> tuple[str, str]:
    second = rule.words("second_set") if "second_set" in rule.rules.cedents else f"the other {unit}s"
    return rule.words("first_set") or f"all {unit}s", second or f"all {unit}s"


def one_group(rule: Reading, unit: str, outcome: str) -> Groups:
    return Groups(rule.words("antecedent") or f"all {unit}s", outcome, among=rule.words("condition"))


def two_sets(rule: Reading, unit: str, outcome: str, within: str = "") -> Groups:
    first, second = set_names(rule, unit)
    return Groups(first, outcome, second, both(rule.words("condition"), within))


def by_part(rule: Reading, unit: str) -> Iterator[tuple[str, Cells]]:
    """The rule's cells, or under a holdout those of both parts, each with an ending for a title."""
    if held_out := rule.held_out:
        yield f" (held-out {unit}s)", held_out
    yield f" (search {unit}s)" if held_out else "", rule.cells


def group_and_others(rule: Reading, role: str, unit: str) -> list[str]:
    return [rule.words(role) or f"any {unit}", f"the other {unit}s"]


def within(rule: Reading, title: str) -> str:
    """A title that stands alone when its chart or table is copied."""
    return f"{title}, where {condition}" if (condition := rule.words("condition")) else title


def counts_title(rule: Reading) -> str:
    return "Unweighted counts" if rule.is_weighted else "Counts"


def sized(rule: Reading, name: str, size: int) -> str:
    """The name of a group in a chart. A weighted figure does not show how many rows it rests on."""
    return f"{name} (n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{size:,})" if rule.is_weighted else name


def chart_note(rule: Reading, figures: str = "Shares") -> str:
    return f"{figures} are weighted; n is the number of rows." * rule.is_weighted


def outcome_bars(rule: Reading, title: str, names: Sequence[str], group: Share, others: Share) -> Bars:
    """A four-fold table's picture."""
    shares = group, others, group + others
    bars = [sized(rule, name, each.size) for name, each in zip([*names, TOGETHER], shares, strict=True)]
    return Bars(title, bars, {"share": [each.value for each in shares]}, bars[-1], note=chart_note(rule))


def outcome_counts(title: str, names: Sequence[str], outcome: str, *shares: Share) -> CountTable:
    counts = [[each.count, each.other_count] for each in shares]
    return CountTable(title, "group", names, [outcome, "otherwise"], counts)


def with_sizes(view: View, sizes: Sequence[Shown], figures: Sequence[Shown]) -> list[Shown]:
    """The figures of two groups after the smaller size or, if they are weighted, each after its own."""
    if view.is_weighted:
        return [shown for pair in zip_longest(sizes, figures) for shown in pair if shown]
    smaller = pl.min_horizontal(shown.value for shown in sizes)
    meaning = f"The {view.unit}s of the smaller of the two groups."
    return [Shown(f"{view.unit}s", smaller, "count", meaning), *figures]


def compared_measure(findings: Findings) -> str:
    """The measure whose difference or ratio ranks the rules."""
    return re.sub("_(difference|ratio)$", "", findings.ranking.column)


def _compared_measures(findings: Findings) -> list[Shown]:
    """Each set's value of the measure whose difference or ratio ranks the rules."""
    name = compared_measure(findings)
    return [
        Shown(
            f"{name.replace('_', ' ')} {digit}",
            pl.col(name + digit),
            "number",
            f"In the {title}. {term(name).meaning}",
            term(name + digit).title,
        )
        for digit, title in SETS.items()
        if name + digit in findings.rules.values
    ]


def set_columns(view: View) -> list[Shown]:
    """For two histograms or two cross-tables: their sizes, and the measure that is compared."""
    unit, measures = view.unit, _compared_measures(view.findings)
    sizes = [
        Shown(
            f"{unit}s {digit}",
            pl.col(f"n{digit}"),
            "count",
            f"The {unit}s of the {name}.",
            f"{unit}s, {name}",
        )
        for digit, name in SETS.items()
    ]
    return with_sizes(view, sizes, measures) if measures else sizes
