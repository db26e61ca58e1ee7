"""The HTML report, and a result's display in a notebook."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any, BinaryIO

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from guha.report import summary
from guha.report.asked import task_data
from guha.report.entries import entries, measure_names
from guha.report.evaluated import were_given
from guha.report.explorer import explorer
from guha.report.findings_table import FindingsTable
from guha.report.glossary import measure_term
from guha.report.methods import methods
from guha.report.pictures import picture
from guha.report.text import FORMULA_START, counted, plain, styled
from guha.report.views import view_of
from guha.rules.findings import Findings

_SCRIPTS = "shared.js", "figures.js", "rules.js", "explorer.js"
_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}


def write_page(findings: Findings, file: BinaryIO) -> None:
    script = Markup("\n").join(map(_asset, _SCRIPTS))
    page = _templates().get_template("report.html")
    content = _statistics(findings) if findings.is_statistical else _rules(findings)
    pieces = page.generate(
        content,
        findings=findings,
        task=yaml.safe_dump(
            task_data(findings.task), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        is_search=not (findings.is_statistical or were_given(findings)),
        formula_start=FORMULA_START,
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
    return {"title": title, "entries": [], "attributes": [], "methods": summary.in_brief(findings)}


def _rules(findings: Findings) -> dict[str, Any]:
    view, rules = view_of(findings), findings.rules
    spaces = [cedents.space for cedents in rules.cedents.values()]
    content = {
        "title": view.question(),
        "methods": methods(view),
        "attributes": list(dict.fromkeys(attribute for space in spaces for attribute in space.attributes)),
    }
    if not len(rules):
        return content | {"entries": []}
    from guha.report.forest import forest_plot

    columns, table = summary.listed_columns(view), FindingsTable(view)
    pieces: Any = _templates().get_template("rule.html").module
    explained = [(view.scale.name, view.scale.meaning)]
    explained += [(each.title.removesuffix(", weighted"), each.meaning) for each in columns]
    explained += map(measure_term, measure_names(rules))
    explained += view.design.terms if view.design else ()
    return content | {
        "entries": list(entries(view, rules.take(findings.lead().rules), columns)),
        "columns": columns,
        "table": table,
        "forest": forest_plot(table),
        "explorer": explorer(view, lambda entry: str(pieces.detail(entry))),
        "glossary": dict(explained),
    }


def _embedded(figure: Any, kind: str) -> str:
    return f"data:{_MEDIA_TYPES[kind]};base64,{b64encode(picture(figure, kind, dpi=160)).decode()}"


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
        "styled": styled,
        "counted": counted,
        "embedded": _embedded,
        "prose": _prose,
        "grouped": "{:,}".format,
    }
    environment.globals |= {"summary": summary, "zip": zip}
    return environment
