"""What the page's overview and list of rules are made from."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from guha.report import summary
from guha.report.axis import Axis
from guha.report.entries import Entry, entries
from guha.report.packing import Pack, best_of_each_outcome, in_report_order, spelled
from guha.report.text import plain
from guha.report.views.view import View
from guha.rules.table import Rules

RULES_HELD = 1_000_000
MOST_CHARACTERS = 14_000_000  # of the packed rules, which leaves a megabyte for the rest of the page
# So many rules also get a sentence, charts and tables, or fewer if their tables are large.
RULES_DRAWN = 1_000
CELLS_DRAWN = 50_000


class Explorer(NamedTuple):
    held: int
    drawn: int
    axes: list[Axis]
    packed: tuple[str, str]


def explorer(view: View, draw: Callable[[Entry], str]) -> Explorer:
    """As many rules as there is room for. `draw` gives the HTML that opens under a rule."""
    findings = view.findings
    rules, leading = findings.rules.take(in_report_order(findings)), len(findings.lead().rules)
    room = RULES_HELD
    while True:
        held = rules.take(best_of_each_outcome(rules, view.outcome_roles, leading, room))
        made = _explorer(view, held, leading, draw)
        size = sum(map(len, made.packed))
        if size <= MOST_CHARACTERS or len(held) <= leading:
            return made
        room = max(leading, int(len(held) * 0.97 * MOST_CHARACTERS / size))


def _explorer(view: View, rules: Rules, leading: int, draw: Callable[[Entry], str]) -> Explorer:
    pack, figures = Pack(), summary.figures_of(rules)
    listed = summary.listed_columns(view)
    shown = [*listed, *summary.count_columns(view)]
    plotted = 0, len(summary.measure_columns(view)) - 1
    columns, axes = [], []
    for at, (each, values) in enumerate(zip(shown, summary.listed_frame(figures, shown), strict=True)):
        texts, samples, codes = spelled(values, each.style)
        column = {"title": plain(each.title), "style": each.style, "texts": texts, "codes": pack.add(codes)}
        if at in plotted:
            axes.append(axis := Axis.over(each.title, each.style, samples))
            column["places"] = [None if value is None else axis.place(value) for value in samples]
        columns.append(column)
    cells = sum(math.prod(counts.shape[1:]) for counts in rules.counts.values())
    drawn = best_of_each_outcome(
        rules, view.outcome_roles, leading, max(leading, min(RULES_DRAWN, CELLS_DRAWN // cells))
    )
    details = map(draw, entries(view, rules.take(drawn), listed))
    attributes = {each.name: each for side in rules.cedents.values() for each in side.space.attributes}
    description = {
        "count": len(rules),
        "leading": leading,
        "columns": columns,
        "listed": len(listed),
        "clauses": _clauses(view, rules, figures, pack, {name: at for at, name in enumerate(attributes)}),
        "attributes": [
            {"name": plain(each.caption), "labels": list(map(plain, each.labels))}
            for each in attributes.values()
        ],
        "confirmed": pack.add(rules.values.get("confirmed", np.zeros(len(rules))).astype(np.uint8)),
        "details": dict(zip(drawn.tolist(), details, strict=True)),
    }
    return Explorer(len(rules), len(drawn), axes, pack.texts(description))


def _clauses(
    view: View, rules: Rules, figures: pl.DataFrame, pack: Pack, attributes: dict[str, int]
) -> list[dict[str, Any]]:
    clauses = []
    for clause, links in zip(view.clauses(), summary.links(view, figures), strict=True):
        texts, _, codes = spelled(links, "text")
        side = rules.cedents.get(clause.role)
        cedents = pack.cedents(side.space, side.ids, attributes) if side else {"literals": [None], "ids": []}
        clauses.append(
            cedents
            | {
                "role": clause.role,
                "isOutcome": clause.role in view.outcome_roles,
                "ifEmpty": clause.if_empty,
                "link": {"texts": texts, "codes": pack.add(codes)},
            }
        )
    return clauses
