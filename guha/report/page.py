"""The HTML report, and a result's display in a notebook."""

import math
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from guha.report import summary
from guha.report.asked import task_data
from guha.report.choice import choose_rules
from guha.report.entries import entries
from guha.report.overview import Axis
from guha.report.text import counted, plain, share
from guha.report.views import view_of
from guha.rules.findings import Findings

# A page holds the best rules only, so that it opens at once.
RULES_SHOWN = 2_000
CELLS_SHOWN = 100_000
# Of the rules that are not shown, so many make the background of the overview.
RULES_SAMPLED = 1_500


def write_page(findings: Findings, file: BinaryIO) -> None:
    script = _asset("report.js")
    page = _templates().get_template("report.html")
    content = _statistics(findings) if findings.is_statistical else _rules(findings)
    pieces = page.generate(
        content,
        findings=findings,
        task=yaml.safe_dump(
            task_data(findings.task), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        style=_asset("report.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    file.writelines(piece.encode() for piece in pieces)


def notebook_html(findings: Findings) -> str:
    columns, lead = [], []
    if len(findings.rules):
        view = view_of(findings)
        columns = summary.listed_columns(view)
        lead = list(entries(view, findings.rules.take(findings.lead().rules), columns))
    return _templates().get_template("notebook.html").render(findings=findings, columns=columns, lead=lead)


def _statistics(findings: Findings) -> dict[str, Any]:
    title = "; ".join(analysis.title for analysis in findings.analyses.values())
    return {"title": title, "entries": [], "attributes": []}


def _rules(findings: Findings) -> dict[str, Any]:
    view, rules = view_of(findings), findings.rules
    spaces = [cedents.space for cedents in rules.cedents.values()]
    content = {
        "title": view.question(),
        "attributes": list(dict.fromkeys(attribute for space in spaces for attribute in space.attributes)),
    }
    if not len(rules):
        return content | {"entries": []}
    lead, columns = findings.lead(), summary.listed_columns(view)
    cells = sum(math.prod(counts.shape[1:]) for counts in rules.counts.values())
    room = max(len(lead.rules), min(RULES_SHOWN, CELLS_SHOWN // cells))
    best = choose_rules(findings, room)
    shown = list(entries(view, rules.take(best), columns))
    sampled = np.setdiff1d(np.linspace(0, len(rules) - 1, RULES_SAMPLED).astype(np.intp), best)
    others = summary.listed_values(rules.take(sampled), columns)
    plotted = [*(entry.values for entry in shown), *others]
    axes = [
        (at, Axis.over(columns[at].heading, columns[at].style, [values[at] for values in plotted]))
        for at in (0, len(summary.measure_columns(view)) - 1)
    ]
    return content | {
        "entries": shown,
        "leading": len(lead.rules),
        "columns": columns,
        "others": others,
        "axes": axes,
    }


def _png(figure: Any) -> str:
    picture = BytesIO()
    figure.savefig(picture, format="png", dpi=160, metadata={"Software": None})
    return b64encode(picture.getvalue()).decode()


def _asset(name: str) -> Markup:
    return Markup((files("guha.report") / "templates" / name).read_text(encoding="utf-8"))


def _prose(sentence: str) -> Markup:
    """Our sentences set a task's keys between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(plain(sentence)))))


def _printable(value: object) -> object:
    return plain(value) if type(value) is str else value


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("guha.report"),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "share": share,
        "counted": counted,
        "png": _png,
        "prose": _prose,
        "grouped": "{:,}".format,
    }
    environment.globals |= {"summary": summary, "zip": zip}
    return environment
