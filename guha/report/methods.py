"""What was asked and how it was tested, in words that a paper's methods section could use."""

import math
import re
from collections.abc import Iterator

from guha.language.roles import Use
from guha.report import summary
from guha.report.evaluated import were_given
from guha.report.glossary import TERMS, term
from guha.report.text import counted, listed
from guha.report.views.view import HELD_OUT, View, level
from guha.rules.findings import Findings

_CHANCE = "at the {alpha} level, for that rule alone"
_ABOVE, _NOT_BELOW = (
    f"was significantly above {{p%}} {_CHANCE}",
    f"was not significantly below {{p%}} {_CHANCE}",
)
_PROBABLY = "was below {p%} with a posterior probability of at most {alpha}"
_SHARE = "the share of the group with the outcome"
_OVERLAP, _AGREEMENT = "the overlap of group and outcome", "the agreement of group and outcome"
# By the names of the built-in quantifiers. `{p%}` is the parameter `p` as a percentage.
_CRITERIA = {
    "above_average": "the outcome was at least {p%} more common in the group than overall",
    "below_average": "the outcome was at least {p%} less common in the group than overall",
    "outside_average": "the outcome was at least {p%} more or less common in the group than overall",
    "average_difference": "the group's relative excess of the outcome was {compare} {p%}",
    "base": "at least {count} {counted}",
    "ceiling": "at most {count} {counted}",
    "support": "at least {p%} of all {unit}s were in the group and had the outcome",
    "founded_implication": "at least {p%} of the group had the outcome",
    "confidence": "at least {p%} of the group had the outcome",
    "lift": "the outcome was at least {p} times as common in the group as overall",
    "double_founded_implication": "at least {p%} of those in the group or with the outcome were both",
    "founded_equivalence": "group and outcome agreed in at least {p%} of the {unit}s",
    "e_quantifier": "the rule erred in at most {delta%} of the group, and of the others",
    "paraconsistent_separation": "group and outcome occurred apart at least {p%} more often than together",
    "frequencies": "the counts of its table met these limits: {limits}",
    "simple_deviation": "the logarithm of the odds ratio was above {delta}",
    "fisher": f"Fisher's one-sided exact test was significant {_CHANCE}",
    "chi_square": f"the chi-square test was significant {_CHANCE}",
    **{
        name: f"{TERMS[name].the} was at least {{p}}"
        for name in ("leverage", "conviction", "odds_ratio", "cosine", "kappa", "kulczynski")
    },
    "lower_critical_implication": f"{_SHARE} {_ABOVE}",
    "upper_critical_implication": f"{_SHARE} {_NOT_BELOW}",
    "bayesian_implication": f"{_SHARE} {_PROBABLY}",
    "double_lower_critical_implication": f"{_OVERLAP} {_ABOVE}",
    "double_upper_critical_implication": f"{_OVERLAP} {_NOT_BELOW}",
    "bayesian_double_implication": f"{_OVERLAP} {_PROBABLY}",
    "lower_critical_equivalence": f"{_AGREEMENT} {_ABOVE}",
    "upper_critical_equivalence": f"{_AGREEMENT} {_NOT_BELOW}",
    "bayesian_equivalence": f"{_AGREEMENT} {_PROBABLY}",
}
_DEFAULTS = {"alpha": "0.05", "compare": ">=", "delta": "0"}
_COMPARISONS = {">=": "at least", ">": "above", "<=": "at most", "<": "below", "=": "exactly", "!=": "not"}
_MISSING = {
    "complete": "A rule counts only the {unit}s that have a value for each of its attributes.",
    "delete": "A rule leaves out the {unit}s for which missing values leave one of its sides open.",
    "ignore": "A missing value counts as an answer that is in no category.",
    "secured": "A rule had to hold however the missing values might be filled in.",
    "optimistic": "A rule had to hold for at least one way of filling in the missing values.",
}
_ROLES = {
    "antecedent": "group",
    "succedent": "outcome",
    "rows": "table's row",
    "columns": "table's column",
    "antecedent_before": "state before a change",
    "antecedent_after": "state after a change",
    "succedent_before": "earlier outcome",
    "succedent_after": "later outcome",
}
# Lay words for GUHA's terms in the remarks. Whole phrases are replaced, so that no attribute's name changes.
_PLAIN_WORDS = {
    "its antecedent and succedent": "its group and outcome",
    "the antecedent's attributes": "the attributes that describe groups",
    "each length of antecedent": "each number of facts in a group",
    "every literal": "every fact",
    "its literals": "its facts",
}
_JARGON = re.compile("|".join(_PLAIN_WORDS))
_NAMES_SHOWN = 12


def methods(view: View) -> list[str]:
    """A paragraph each on the search, on any design, on selection and test, and on the intervals."""
    findings = view.findings
    tested = [_JARGON.sub(lambda found: _PLAIN_WORDS[found[0]], each) for each in findings.remarks]
    if "confirmed" not in findings.rules.values:
        tested.append("The rules were not tested in a way that allows for the search, and are exploratory.")
    elif "alpha" in " ".join(tested):
        tested.append(f"The significance level, alpha, was {findings.confirm.alpha:g}.")
    design, inference = view.design, list[str]()
    if len(findings.rules):
        if design and "confirmed" in findings.rules.values:
            inference += design.inference(is_split=_is_held_out(findings))
        inference += _intervals(view)
    paragraphs = [_search(view), design.estimation() if design else (), tested, inference]
    return list(filter(None, map(" ".join, paragraphs)))


def without_intervals(view: View) -> str:
    """Why the findings have none, and how to get them."""
    how = (
        "Confirming the rules, on a holdout or by the layered method, gives them."
        if view.design_interval
        else "To get one, evaluate the comparison as a 4ft rule."
    )
    return f"No intervals are given, since those from counts do not hold under a sampling design. {how}"


def basis(view: View) -> str:
    """Which cases the findings' figures come from, and so how far they can be trusted."""
    if _is_held_out(view.findings):
        return f"All figures are from the held-out {view.unit}s, which the search never saw."
    if were_given(view.findings):
        return "The figures are fair only if other data suggested these rules."
    figures = "figures and intervals" if view.scale.method else "figures"
    cause = f"the same {view.unit}s chose the rules"
    return f"The {figures} are optimistic, since {cause}. A holdout gives fair ones."


def _is_held_out(findings: Findings) -> bool:
    return any(name.startswith(HELD_OUT) for name in findings.rules.values)


def _search(view: View) -> Iterator[str]:
    findings = view.findings
    rows = f"{counted(findings.rows, view.unit)} of {findings.table}"
    if were_given(findings):
        yield f"We counted {counted(len(findings.rules), 'given rule')} in {rows}."
    else:
        yield f"With the GUHA method, we searched {summary.possible_rules(findings)} in {rows}."
        yield from _cedents(findings)
    if criteria := [criterion(text, view) for text in findings.quantifiers]:
        yield f"A rule was kept if {', and if '.join(criteria)}."
    if findings.missing != "complete" or "gaps" in findings.details:
        yield _MISSING[findings.missing].format(unit=view.unit)


def _cedents(findings: Findings) -> Iterator[str]:
    for role, cedents in findings.rules.cedents.items():
        space, subject = cedents.space, _ROLES.get(role, role.replace("_", " "))
        if not (names := [attribute.caption for attribute in space.attributes]):
            continue
        if len(names) > _NAMES_SHOWN:
            names[_NAMES_SHOWN - 1 :] = [f"{len(names) - _NAMES_SHOWN + 1:,} other attributes"]
        if space.role.use is Use.AXIS:
            yield f"The {subject} attribute was {'one of ' * (len(names) > 1)}{listed(names)}."
        else:
            facts = f"{'up to ' * (space.least < space.most)}{counted(space.most, 'fact')}"
            yield f"Each {subject} was described by {facts} about {listed(names)}."


def criterion(text: str, view: View) -> str:
    """A quantifier such as `first: base(count=30)` in words. A plugin's keeps its name."""
    first, second = view.table_names
    if compared := re.fullmatch(r"(difference|ratio): (\S+) (.*)", text):
        mode, measure, limits = compared.groups()
        if view.findings.task.procedure == "ac4ft":
            first, second = second, first
        limits = limits.replace("≥", "at least").replace("≤", "at most")
        joined = f"{first} {'less' if mode == 'difference' else 'divided by'} that {second}"
        return f"{term(measure).the} {joined} was {limits}"
    head, _, given = text.removesuffix(")").partition("(")
    scope, _, name = head.rpartition(": ")
    stated = dict(pair.split("=", 1) for pair in re.split(r", (?=[a-z_]+=)", given) if "=" in pair)
    words = _limits(name, stated) or _filled(name, stated, view) or f"the quantifier `{name}({given})` held"
    return {"first": f"{first} {words}", "second": f"{second} {words}"}.get(scope, words)


def _limits(name: str, stated: dict[str, str]) -> str:
    """Most quantifiers of histograms, cross-tables and means keep the measure of their name within limits."""
    limits = [f"{key.replace('_', ' ')} {stated[key]}" for key in ("at_least", "at_most") if key in stated]
    if not limits or name not in TERMS:
        return ""
    settings = [
        key.replace("_", " ") + ("" if value == "true" else f" {value.strip('[]{}')}")
        for key, value in stated.items()
        if key not in ("at_least", "at_most")
    ]
    return f"{TERMS[name].the}{f' ({listed(settings)})' * bool(settings)} was {listed(limits)}"


def _filled(name: str, stated: dict[str, str], view: View) -> str:
    values = _DEFAULTS | stated
    values["compare"] = _COMPARISONS.get(values["compare"], "")
    if name in ("base", "ceiling") and "count" in stated:  # a percentage of the rows need not be whole
        values["count"] = f"{(math.ceil if name == 'base' else math.floor)(float(stated['count'])):,}"
    if "halve_alpha" in stated:
        values["alpha"] = f"{float(values['alpha']) / 2:g}"
    has_outcome = {"a", "a1"} & view.findings.rules.counts.keys()
    values["counted"] = f"{view.unit}s " + (
        "were in the group and had the outcome" if has_outcome else "matched"
    )
    values["unit"] = view.unit
    try:
        return re.sub(
            r"\{(\w+)(%?)\}",
            lambda slot: f"{100 * float(values[slot[1]]):g}%" if slot[2] else values[slot[1]],
            _CRITERIA[name],
        )
    except (KeyError, ValueError):  # a plugin, perhaps with a built-in's name and other parameters
        return ""


def _intervals(view: View) -> Iterator[str]:
    findings, scale = view.findings, view.scale
    if not scale.method:
        yield basis(view)
        return
    yield f"Each {scale.name} has a {level(findings)} confidence interval by {scale.method}."
    if view.design and view.design_interval == "odds_ratio":
        yield "A group's share with the outcome has the interval of Korn and Graubard."
    if view.confounders:
        alike = f"{view.unit}s with the same {view.confounders}"
        yield f"The adjusted {scale.name} compares {alike}{scale.adjustment}."
    yield "The intervals are not corrected for the number of rules."
    yield basis(view)
