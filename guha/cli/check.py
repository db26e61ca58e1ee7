"""`guha check`: what a task would search, without searching."""

from argparse import Namespace
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from guha.api import check_task, task_at
from guha.cli.streams import output, tell
from guha.data.attribute import Attribute
from guha.data.catalog import Catalog
from guha.language.cedent import CedentSpace
from guha.language.size import count_rules
from guha.procedures.procedure import Procedure
from guha.report.design import DesignText
from guha.report.text import counted, plain
from guha.task.schema import RulesTask

_SHOWN_CATEGORIES = 30


def check(options: Namespace) -> None:
    with task_at(options.task) as (task, folder):
        catalog, attributes, procedure = check_task(task, None, folder, options.plugins)
        blocks = [_rows(catalog), _categories(catalog, attributes)] if attributes else [_rows(catalog)]
        if procedure:
            blocks += _search(procedure)
    for notice in catalog.notices:
        tell(f"Note: {notice}")
    console = output()
    for block in blocks:
        console.print(block)
        console.print()
    kind = "task of given rules" if isinstance(task, RulesTask) else f"{task.procedure} task"
    console.print(f"{plain(str(options.task))} is a valid {kind}.", soft_wrap=True)


def _rows(catalog: Catalog) -> RenderableType:
    table = catalog.table
    cases = "" if table.frequencies is None else f" ({table.cases:,} cases)"
    part = " to search; the rest are held out" if catalog.whole is not catalog else ""
    text = Text.assemble((f"{plain(table.name)}: {counted(table.height, 'row')}{cases}{part}", "bold"))
    if sample := catalog.whole.table.sample:
        design = DesignText({key: column.name for key, column in sample.columns.items()}, **sample.summary())
        text.append(f"\n{plain(design.description)}" + " Counts are unweighted." * design.is_weighted)
    return text


def _categories(catalog: Catalog, attributes: Sequence[Attribute]) -> Table:
    table = _table("Attribute", "Missing", "Categories and their counts")
    table.columns[1].justify = "right"
    for attribute in attributes:
        *counts, missing = catalog.counts(attribute).tolist()
        shown = zip(attribute.labels[:_SHOWN_CATEGORIES], counts, strict=False)
        text = Text(" → " if attribute.ordered else ", ").join(
            Text.assemble(plain(label), (f" ({count:,})", "dim")) for label, count in shown
        )
        if len(counts) > _SHOWN_CATEGORIES:
            text.append(f" and {len(counts) - _SHOWN_CATEGORIES:,} more")
        table.add_row(plain(attribute.name), f"{missing:,}", text)
    return table


def _search(procedure: Procedure) -> Iterator[RenderableType]:
    table = _table("Side", "Attributes", "Literals", "Length", "Cedents")
    for column in table.columns[1:]:
        column.justify = "right"
    for role, space in procedure.spaces.items():
        if space.literals:
            table.add_row(role, *_sizes(space))
    yield table
    yield Text(
        f"Quantifiers: {plain(', '.join(procedure.quantifiers)) or 'none'}\n"
        f"Candidate rules: {sum(procedure.sizes):,}"
    )


def _sizes(space: CedentSpace) -> tuple[str, ...]:
    length = str(space.most) if space.least == space.most else f"{space.least} to {space.most}"
    return f"{len(space.attributes):,}", f"{len(space.literals):,}", length, f"{sum(count_rules([space])):,}"


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table
