"""Rules made ready for a page: in words, with their numbers spelled and their pictures described."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from guha.report import summary
from guha.report.axis import Axis
from guha.report.glossary import is_raw_p, is_weighted_total, term
from guha.report.text import number, styled
from guha.report.views.parts import Bars, CountTable, Shown
from guha.report.views.view import HELD_OUT, Reading, View
from guha.rules.table import Rules


class Entry(NamedTuple):
    rank: int
    formula: str
    clauses: list[tuple[str, str]]  # a linking word, and what follows it
    sentence: str
    texts: list[str]  # of the listed columns
    measures: dict[str, str]
    verdict: str
    count_tables: Sequence[CountTable]
    charts: Sequence[Bars]

    @property
    def bar_axis(self) -> Axis:
        """All of a rule's charts have one scale, so that they compare."""
        values = (each for chart in self.charts for row in chart.series.values() for each in row)
        finite, style = [0, *filter(math.isfinite, values)], self.charts[0].style
        low, high = 1.25 * min(finite), min(1.25 * max(finite), 1 if style == "share" else math.inf)
        return Axis("", low, high if high > low else 1, False, style)


def measure_names(rules: Rules) -> list[str]:
    """The columns that a rule lists under its tables, which themselves show the counts."""
    left_out = {"confirmed", *(HELD_OUT + name for name in rules.counts)}
    return [
        name
        for name, column in rules.values.items()
        if column.ndim == 1 and name not in left_out and not is_raw_p(name) and not is_weighted_total(name)
    ]


def entries(view: View, rules: Rules, columns: Sequence[Shown]) -> Iterator[Entry]:
    measures, figures = {name: term(name).title for name in measure_names(rules)}, summary.figures_of(rules)
    listed, links = summary.listed_frame(figures, columns).rows(), summary.links(view, figures).rows()
    for rule, values, words in zip(Reading.each(rules), listed, links, strict=True):
        yield Entry(
            rank=rule.position + 1,
            formula=view.formula(rule),
            clauses=list(_lines(view, rule, words)),
            sentence=view.sentence(rule),
            texts=[styled(value, shown.style) for value, shown in zip(values, columns, strict=True)],
            measures={
                title: _formatted(rule.cells[name])
                for name, title in measures.items()
                if rule.cells[name] != ""
            },
            verdict=summary.verdict(rule.cells),
            count_tables=view.count_tables(rule),
            charts=view.charts(rule),
        )


def _lines(view: View, rule: Reading, links: Sequence[str]) -> Iterator[tuple[str, str]]:
    for clause, link in zip(view.clauses(), links, strict=True):
        conjuncts = rule.conjuncts(clause.role) if clause.role in rule.rules.cedents else []
        for position, line in enumerate(filter(None, conjuncts or [clause.if_empty])):
            yield "and" if position else link, line


def _formatted(value: Any) -> str:
    if isinstance(value, float):
        return number(value, digits=4)
    return styled(
        value, "verdict" if isinstance(value, bool) else "count" if isinstance(value, int) else "text"
    )
