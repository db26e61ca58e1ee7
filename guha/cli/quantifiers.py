"""`guha quantifiers`: what a task may name."""

from argparse import Namespace
from itertools import groupby

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from guha.cli.streams import output, tell
from guha.errors import TaskError, suggest
from guha.plugins.registry import QuantifierEntry, Registry
from guha.report.text import plain

_HEADINGS = {
    "4ft": "For four-fold tables (4ft, sd4ft, ac4ft)",
    "means": "For the sums of a group (means)",
    "cf": "For histograms (cf, sdcf)",
    "kl": "For cross-tables (kl, sdkl)",
}
_LEGEND = (
    "Rows with both sides: a; the antecedent alone: b; the succedent alone: c; neither: d. "
    "r = a + b, s = c + d, k = a + c, l = b + d, n = all."
)


def quantifiers(options: Namespace) -> None:
    listing = Registry(options.plugins).listing()
    for problem in listing.broken:
        tell(f"Note: {problem}")
    known = dict.fromkeys(entry.name for entry in listing.quantifiers)
    for name in options.names:
        if name not in known:
            raise TaskError(f"There is no quantifier {name!r}. {suggest(name, known)}")
    entries = [entry for entry in listing.quantifiers if entry.name in (options.names or known)]
    console = output()
    for kind, group in groupby(entries, lambda entry: entry.kind):
        console.print(Text(_HEADINGS[kind], "bold underline"))
        if kind == "4ft":
            console.print(_LEGEND)
        console.print()
        for entry in group:
            console.print(*_described(entry), sep="\n")
            console.print()


def _described(entry: QuantifierEntry) -> tuple[RenderableType, RenderableType]:
    facts = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    facts.add_column(style="dim")
    facts.add_column(overflow="fold")
    for title, fact in (
        ("formula", entry.formula),
        ("parameters", "; ".join(entry.parameters)),
        ("measure", entry.measure),
        ("source", entry.source),
    ):
        if fact:
            facts.add_row(title, plain(fact))
    return Text.assemble((entry.name, "bold"), "  ", plain(entry.summary)), facts
