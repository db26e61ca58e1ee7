"""A result in the terminal. Users' text only ever enters as `Text`, in which rich reads no markup."""

from collections.abc import Iterable
from textwrap import wrap

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from guha.report import summary
from guha.report.text import plain, styled
from guha.report.views import view_of
from guha.report.views.view import Reading, View
from guha.report.views.wording import compared_measure
from guha.rules.findings import Findings
from guha.rules.table import Rules

_GAP = 2
_WIDE_HEADING, _NARROW_HEADING = 10, 8  # headings are wrapped more narrowly before a column is dropped
_LEAST_RULE_WIDTH = 34  # with its number


def show(findings: Findings, console: Console) -> None:
    """Print all but the notices, which belong on standard error."""
    _say(console, [summary.scope(findings)])
    if not findings.is_statistical:
        _show_rules(findings, console)
    _say(console, findings.remarks)
    for analysis in findings.analyses.values():
        console.print("", analysis, sep="\n")


def _say(console: Console, lines: Iterable[str], style: str = "") -> None:
    for line in lines:
        console.print(Text(plain(line), style))


def _show_rules(findings: Findings, console: Console) -> None:
    lead = findings.lead()
    _say(console, [summary.lead_title(findings)], "bold")
    _say(console, findings.why_nothing)
    if len(lead.rules):
        view, rules = view_of(findings), findings.rules.take(lead.rules)
        console.print("", _rule_table(view, rules, console.width), "", sep="\n")
        sentence = view.sentence(next(Reading.each(rules)))
        _say(console, [f"Rule 1 in words: {sentence}", *summary.twin_lines(findings)])
    _say(console, filter(None, [summary.confirmation(findings)]))


def _rule_table(view: View, rules: Rules, width: int) -> Table:
    columns = _fitting_columns(view, rules, width)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("#", justify="right", style="dim", no_wrap=True)
    table.add_column("rule", overflow="fold")
    for heading in _headings(columns, width):
        table.add_column(Text("\n".join(heading)), justify="right", no_wrap=True)
    for rule, *cells in zip(Reading.each(rules), *columns.values(), strict=True):
        table.add_row(*map(Text, (str(rule.position + 1), plain(view.formula(rule)), *cells)))
    return table


def _fitting_columns(view: View, rules: Rules, width: int) -> dict[str, list[str]]:
    """The cells of as many columns as leave room for the rule itself."""
    listed, own = summary.listed_columns(view), len(view.columns())
    values = zip(*summary.listed_values(rules, listed), strict=True)
    columns = {
        shown.heading: [styled(value, shown.style) for value in column]
        for shown, column in zip(listed, values, strict=True)
    }
    # The p-value goes before the ranking's column, unless that only compares two columns that are shown.
    is_derived = f"{compared_measure(view.findings)}1" in {each.value.meta.output_name() for each in listed}
    added = sorted(listed[own:], key=lambda shown: (shown.style == "p") == is_derived)
    # A rule's sizes, its strength and its verdict always stay.
    middle = listed[1 : own - 1]
    for shown in (*reversed(middle[1:]), *added, *middle[:1]):
        if shown.style not in ("count", "verdict", "text") and not _fit(columns, _NARROW_HEADING, width):
            columns.pop(shown.heading, None)
    return columns


def _headings(columns: dict[str, list[str]], width: int) -> list[list[str]]:
    length = _WIDE_HEADING if _fit(columns, _WIDE_HEADING, width) else _NARROW_HEADING
    return [wrap(heading, length, break_long_words=False) for heading in columns]


def _fit(columns: dict[str, list[str]], heading_length: int, width: int) -> bool:
    texts = (
        [*wrap(heading, heading_length, break_long_words=False), *cells] for heading, cells in columns.items()
    )
    return sum(_GAP + max(map(cell_len, each)) for each in texts) + _LEAST_RULE_WIDTH <= width
