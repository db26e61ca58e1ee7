"""Rules made ready for a page: in words, with their numbers spelled and their pictures described."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from guha.report import summary
from guha.report.text import number, styled
from guha.report.views.view import Bars, CountTable, Reading, Shown, View
from guha.rules.table import Rules


class Entry(NamedTuple):
    rank: int
    formula: str
    clauses: list[tuple[str, str]]  # a linking word, and what follows it
    sentence: str
    attributes: list[str]
    values: Sequence[Any]  # of the listed columns
    texts: list[str]  # the same, spelled
    measures: dict[str, str]
    confirmed: bool
    grids: Sequence[CountTable]
    charts: Sequence[Bars]

    @property
    def full_bar(self) -> float:
        """The share that fills a bar. It is the same for all of a rule's charts, so that they compare."""
        shares = (share for chart in self.charts for shares in chart.series.values() for share in shares)
        greatest = max((share for share in shares if not math.isnan(share)), default=1)
        return min(greatest * 1.25, 1) or 1


def entries(view: View, rules: Rules, columns: Sequence[Shown]) -> Iterator[Entry]:
    held_out_counts = {f"holdout_{name}" for name in rules.counts}  # the grids show these
    measures = [
        name
        for name, column in rules.values.items()
        if column.ndim == 1 and name not in held_out_counts and not summary.is_raw_p(name)
    ]
    for rule, values in zip(Reading.each(rules), summary.listed_values(rules, columns), strict=True):
        yield Entry(
            rank=rule.position + 1,
            formula=view.formula(rule),
            clauses=list(_lines(view.clauses(rule))),
            sentence=view.sentence(rule),
            attributes=rule.attributes,
            values=values,
            texts=[styled(value, shown.style) for value, shown in zip(values, columns, strict=True)],
            measures={name: _formatted(rule.cells[name]) for name in measures if rule.cells[name] != ""},
            confirmed=bool(rule.cells.get("confirmed")),
            grids=view.grids(rule),
            charts=view.charts(rule),
        )


def _lines(clauses: Mapping[str, str | list[str]]) -> Iterator[tuple[str, str]]:
    for link, words in clauses.items():
        for position, line in enumerate(filter(None, [words] if isinstance(words, str) else words)):
            yield "and" if position else link, line


def _formatted(value: Any) -> str:
    if isinstance(value, float):
        return number(value, digits=4)
    return styled(
        value, "verdict" if isinstance(value, bool) else "count" if isinstance(value, int) else "text"
    )
