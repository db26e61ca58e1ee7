"""What every report says of a run as a whole, and the columns that it lists rules by."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from guha.language.roles import Use
from guha.report.design import DesignText
from guha.report.evaluated import comparison_columns, tally_of_statuses, were_given
from guha.report.glossary import TERMS, is_raw_p, term
from guha.report.text import counted, listed
from guha.report.views.parts import Shown
from guha.report.views.shares import Cells
from guha.report.views.view import HELD_OUT, View
from guha.rules.findings import Findings
from guha.rules.table import Rules


def in_brief(findings: Findings) -> list[str]:
    """The whole run in a few sentences."""
    lines = [scope(findings)]
    if not findings.is_statistical:
        lines += lead_title(findings), *findings.why_nothing, confirmation(findings)
    return [*filter(None, lines), *findings.remarks]


def scope(findings: Findings) -> str:
    """What was searched, and under which design."""
    rows = f"{counted(findings.rows, findings.unit)} of {findings.table}"
    if findings.is_statistical:
        text = f"Read {rows}."
    elif were_given(findings):
        text = f"Counted the given rules on {rows}."
    else:
        text = f"Searched {possible_rules(findings)} on {rows}, for {', '.join(findings.quantifiers)}."
    return f"{text} {design(findings)}".rstrip()


def design(findings: Findings) -> str:
    return sampled.in_brief if (sampled := DesignText.of(findings)) else ""


def possible(findings: Findings) -> str:
    digits = str(findings.searched)  # it may be too large for a float
    return f"{findings.searched:,}" if len(digits) <= 15 else f"{digits[0]}.{digits[1]}e{len(digits) - 1}"


def possible_rules(findings: Findings) -> str:
    return f"{possible(findings)} possible rule" + "s" * (findings.searched != 1)


def lead_title(findings: Findings) -> str:
    """How the short list was chosen, and how many rules stand behind it."""
    lead = findings.lead()
    total, shown = len(findings.rules), len(lead.rules)
    if not total:
        return "No rules were found."
    text = f"{verb_for_rules(findings).capitalize()} {counted(total, 'rule')}."
    if shown == total:
        return text
    if shown == 1:
        return f"{text} Shown: those {lead.chosen}, of which there is one."
    return f"{text} Shown: the {shown:,} rules {lead.chosen}."


def twin_lines(findings: Findings) -> list[str]:
    return [
        f"Rule {place} has nearly the same {findings.unit}s as {listed(twins)}."
        for place, twins in enumerate(findings.lead().twins, start=1)
        if twins
    ]


def verb_for_rules(findings: Findings) -> str:
    """Whether the rules were "found", or only "kept" by a selection that may leave true ones out."""
    if were_given(findings):
        return "tested"
    select = getattr(findings.task, "select", None)
    if select and (select.top or getattr(select, "findings", None) or (select.drop and not select.explain)):
        return "kept"
    return "found"


def confirmed_count(findings: Findings) -> int | None:
    verdicts = findings.rules.values.get("confirmed")
    return None if verdicts is None else int(verdicts.sum())


def confirmation(findings: Findings) -> str:
    """How far the rules may be trusted."""
    total, confirmed = len(findings.rules), confirmed_count(findings)
    if not total:
        return ""
    if statuses := tally_of_statuses(findings):
        return statuses
    if confirmed is None:
        return (
            "These rules are exploratory: a search finds some patterns even in random data. "
            "Add `confirm` to the task to test them."
        )
    if confirmed == total:
        return "Every rule is confirmed."
    if not confirmed:
        return "No rule is confirmed: all remain exploratory."
    if len(shown := findings.lead().rules) < total:  # most other rules are variants of these
        leading = int(findings.rules.values["confirmed"][shown].sum())
        among = counted(len(shown), "rule")
        return f"Confirmed: {leading} of the {among} shown. The files give every rule's verdict."
    verb = "is" if confirmed == 1 else "are"
    return f"{confirmed:,} of {counted(total, 'rule')} {verb} confirmed; the rest remain exploratory."


def listed_columns(view: View) -> list[Shown]:
    measures = measure_columns(view)
    return [*measures, *(comparison_columns(view.findings, measures) or _confirmation_columns(view.findings))]


def measure_columns(view: View) -> list[Shown]:
    """The view's own columns, then the measure that ranks the rules. A holdout gives them its figures."""
    findings = view.findings
    columns, ranked_by = list(view.columns()), findings.ranking.column
    taken = {"p_adjusted", *(shown.value.meta.output_name() for shown in columns)}
    # Under `adjust_for`, a reader would take an unadjusted measure for the effect that was tested.
    if (
        ranked_by in findings.rules.values
        and ranked_by not in taken
        and not is_raw_p(ranked_by)
        and not findings.confirm.adjust_for
    ):
        title, meaning = term(ranked_by)
        meaning += " It ranks the rules."
        columns.append(Shown(ranked_by.replace("_", " "), pl.col(ranked_by), "number", meaning, title))
    return [_held_out(shown, findings) for shown in columns]


def count_columns(view: View) -> list[Shown]:
    return [_held_out(shown, view.findings) for shown in view.counts()]


def _held_out(shown: Shown, findings: Findings) -> Shown:
    if not all(HELD_OUT + name in findings.rules.values for name in shown.value.meta.root_names() if name):
        return shown
    meaning = f"{shown.meaning} From {findings.unit}s that the search never saw."
    return shown._replace(
        heading=f"held-out {shown.heading}", meaning=meaning, lay_heading=f"held-out {shown.title}"
    )


def _confirmation_columns(findings: Findings) -> list[Shown]:
    if "confirmed" not in findings.rules.values:
        return []
    return [
        Shown("adjusted p", pl.col("p_adjusted"), "p", TERMS["p_adjusted"].meaning),
        Shown("confirmed", pl.col("confirmed"), "verdict", TERMS["confirmed"].meaning),
    ]


def figures_of(rules: Rules) -> pl.DataFrame:
    """`Rules.to_polars` without the time that the cedents' texts take."""
    axes = {role: side for role, side in rules.cedents.items() if side.role.use is Use.AXIS}
    return replace(rules, cedents=axes).to_polars()


def listed_frame(figures: pl.DataFrame, columns: Sequence[Shown]) -> pl.DataFrame:
    held_out = (
        figures[name].alias(name.removeprefix(HELD_OUT))
        for name in figures.columns
        if name.startswith(HELD_OUT)
    )
    values = (shown.value.alias(str(position)) for position, shown in enumerate(columns))
    return figures.with_columns(held_out).select(values).fill_nan(None)


def listed_values(rules: Rules, columns: Sequence[Shown]) -> list[tuple[Any, ...]]:
    return listed_frame(figures_of(rules), columns).rows()


def links(view: View, figures: pl.DataFrame) -> pl.DataFrame:
    """For each rule, the linking word of each of the view's clauses."""
    words = {
        each.role: pl.lit(each.link) if isinstance(each.link, str) else each.link for each in view.clauses()
    }
    return figures.with_columns(**words).select(*words)


def verdict(cells: Cells) -> str:
    if cells.get("p_adjusted") is None:
        return "not tested"
    return "confirmed" if cells["confirmed"] else "tested, not confirmed"
