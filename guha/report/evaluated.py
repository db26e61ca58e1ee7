"""What reports say of rules that were given, and not searched for."""

from collections import Counter

import polars as pl

from guha.report.text import listed
from guha.report.views.parts import Shown
from guha.rules.findings import Findings
from guha.task.schema import RulesTask


def were_given(findings: Findings) -> bool:
    """Whether the task named its rules, and searched for none."""
    return isinstance(findings.task, RulesTask)


def tally_of_statuses(findings: Findings) -> str:
    """Such as "Of these rules, 7 held and 3 weakened.". Typed rules have no status."""
    counts = Counter(findings.rules.values.get("status", ()))
    verbs = {"unclear": "is unclear" if counts["unclear"] == 1 else "are unclear"}
    told = [f"{count:,} {verbs.get(status, status)}" for status, count in counts.most_common()]
    return f"Of these rules, {listed(told)}." if told else ""


def comparison_columns(findings: Findings, measures: list[Shown]) -> list[Shown]:
    """The earlier value of the last of the measures, and whether the rule held."""
    values = findings.rules.values
    if "status" not in values:
        return []
    status = Shown("status", pl.col("status"), "text", "Whether the rule held, weakened or reversed.")
    meaning = "In the earlier result."
    if findings.task.procedure == "means":
        before = pl.col("earlier_mean") - pl.col("earlier_rest_mean")
        return [Shown("earlier difference", before, "number", meaning), status]
    for shown in reversed(measures):
        if shown.value.meta.is_column() and (name := f"earlier_{shown.value.meta.output_name()}") in values:
            return [Shown(f"earlier {shown.heading}", pl.col(name), shown.style, meaning), status]
    return [status]
