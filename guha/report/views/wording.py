"""Words, columns and pictures that several views share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from guha.language.formatting import describe
from guha.report.text import ratio
from guha.report.views.view import Bars, Cells, Reading, Shown
from guha.rules.findings import Findings

SETS = {"1": "First set", "2": "Second set"}


def labels(rule: Reading, axis: str) -> Sequence[str]:
    return rule.rules.cedents[axis].attribute(rule.position).labels


def category(rule: Reading, axis: str, position: int) -> str:
    """One category of an axis in words, such as "age is 30 to 45"."""
    space = rule.rules.cedents[axis].space
    literal = space.literals[rule.ids(axis)[0] - 1]._replace(categories=(position,))
    return describe(replace(space, literals=(literal,)), [1])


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


def under(rule: Reading, formula: str) -> str:
    return f"{formula} / {condition}" if (condition := rule.cells["condition"]) else formula


def in_two_sets(rule: Reading, formula: str) -> str:
    first, second = (rule.cells[role] or "all rows" for role in ("first_set", "second_set"))
    return under(rule, f"{formula}: {first} × {second}")


def set_clauses(rule: Reading) -> dict[str, str | list[str]]:
    has_second = "second_set" in rule.rules.cedents
    return {
        "first set": rule.conjuncts("first_set") or "all rows",
        "second set": (rule.conjuncts("second_set") or "all rows") if has_second else "the other rows",
    }


def samples(rule: Reading, unit: str) -> Iterator[tuple[str, Cells]]:
    """The rule's cells, or under a holdout those of both parts, each with an ending for a title."""
    if held_out := rule.held_out:
        yield f" (held-out {unit}s)", held_out
    yield f" (search {unit}s)" if held_out else "", rule.cells


def matching_and_other(unit: str) -> list[str]:
    return [f"Matching {unit}s", f"Other {unit}s"]


def outcome_bars(title: str, unit: str, a: int, b: int, c: int, d: int) -> Bars:
    """A four-fold table's picture."""
    shares = [ratio(a, a + b), ratio(c, c + d), ratio(a + c, a + b + c + d)]
    return Bars(title, [*matching_and_other(unit), "Base rate"], {"share": shares}, reference="Base rate")


def fewer_rows(unit: str, first: pl.Expr, second: pl.Expr) -> Shown:
    return Shown(
        f"{unit}s",
        pl.min_horizontal(first, second),
        "count",
        f"The {unit}s of the smaller of the two groups.",
    )


def _compared_measures(findings: Findings) -> list[Shown]:
    """Each set's value of the measure whose difference or ratio ranks the rules."""
    name = findings.ranking.column.removesuffix("_difference").removesuffix("_ratio")
    return [
        Shown(
            f"{name.replace('_', ' ')} {number}", pl.col(name + number), "number", f"In the {title.lower()}."
        )
        for number, title in SETS.items()
        if name + number in findings.rules.values
    ]


def set_columns(findings: Findings) -> list[Shown]:
    """For two histograms or two cross-tables: their sizes, and the measure that is compared."""
    if measures := _compared_measures(findings):
        return [fewer_rows(findings.unit, pl.col("n1"), pl.col("n2")), *measures]
    return [
        Shown(
            f"{findings.unit}s {number}",
            pl.col(f"n{number}"),
            "count",
            f"The {findings.unit}s of the {title.lower()}.",
        )
        for number, title in SETS.items()
    ]
