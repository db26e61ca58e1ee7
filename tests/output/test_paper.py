"""The findings table, its figure and the methods, as a paper would take them."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from docx import Document
from matplotlib.image import imread
from pypdfium2 import PdfDocument
from scipy.stats import ttest_ind
from statsmodels.stats.contingency_tables import StratifiedTable, Table2x2

import guha
from guha.plugins.registry import Registry
from guha.report.entries import measure_names
from guha.report.glossary import TERMS, is_raw_p, measure_term
from guha.report.methods import criterion
from guha.report.views import view_of
from guha.rules.findings import Lead
from tests.confirm.oracles import parts_of
from tests.output.samples import AWKWARD_LABELS


@pytest.fixture
def document(tmp_path):
    """A result's Word document: the rows of its first table by heading, and its other text."""

    def written(result):
        result.write(tmp_path / "findings.docx")
        read = Document(tmp_path / "findings.docx")
        headings, *rows = ([cell.text for cell in row.cells] for row in read.tables[0].rows)
        assert read.inline_shapes
        text = " ".join(paragraph.text for paragraph in read.paragraphs)
        return [dict(zip(headings, row, strict=True)) for row in rows], text

    return written


def figures(cell):
    return [float(word.strip("()")) for word in cell.split() if word != "to"]


def odds_ratio(a, b, c, d):
    table = Table2x2([[a, b], [c, d]])
    return pytest.approx([table.oddsratio, *table.oddsratio_confint()], rel=0.005)


def test_the_table_and_the_plot_give_the_odds_ratio_with_its_interval(smokers, document):
    [row], text = document(smokers)
    assert figures(row.pop("Odds ratio (95% CI)")) == odds_ratio(30, 10, 15, 45)
    assert row == {
        "Group": "1. smoker is yes",
        "n of N": "40 of 100",
        "Outcome in the group": "30 (75.0%)",
        "Outcome in the others": "15 (25.0%)",
        "Verdict": "not tested",
    }
    assert "intervals are optimistic" in text
    assert "A rule was kept if the outcome was at least 50% more common in the group than overall." in text
    neutral, interval, point = (line.get_xdata() for line in smokers.plot().axes[0].lines)
    assert [*point, *interval] == odds_ratio(30, 10, 15, 45)
    assert neutral[0] == 1


def test_the_page_has_the_same_table(confirmed, document, report):
    rows, text = document(confirmed)
    shown = [
        row.locator("> *").all_text_contents() for row in report(confirmed).locator("#findings tr").all()
    ]
    assert shown == [list(rows[0]), *(list(row.values()) for row in rows)]
    assert "optimistic" not in text


def test_held_out_figures_are_adjusted_and_a_failed_test_is_not_a_missing_one(document):
    random = np.random.default_rng(4)
    mild = random.random(3000) < 0.5
    drug = random.random(3000) < np.where(mild, 0.8, 0.2)
    table = pl.DataFrame({"mild": mild, "drug": drug, "well": random.random(3000) < 0.3 + 0.4 * mild})
    sides = {"antecedent": "drug", "succedent": "well"}
    task = {side: {"literals": {name: {"category": True}}} for side, name in sides.items()}
    [row], _ = document(guha.mine(table, **task, quantifiers={}, confirm={"adjust_for": "mild"}))
    strata = [
        part.group_by("drug", "well").len().sort("drug", "well")["len"].to_numpy().reshape(2, 2).astype(int)
        for _, part in parts_of(table)[1].group_by("mild")
    ]
    pooled = StratifiedTable(strata)
    assert figures(row["Odds ratio (95% CI)"]) == odds_ratio(*sum(strata).ravel())
    assert figures(row["Adjusted odds ratio (95% CI)"]) == pytest.approx(
        [pooled.oddsratio_pooled, *pooled.oddsratio_pooled_confint()], rel=0.005
    )
    assert row["Verdict"] == "tested, not confirmed"


@pytest.mark.parametrize("confirm", [{}, {"confirm": "holdout"}])
def test_a_group_mean_may_be_negative_and_has_welchs_interval(confirm, document, report):
    random = np.random.default_rng(2)
    cold = random.random(400) < 0.3
    table = pl.DataFrame({"cold": cold, "degrees": random.normal(np.where(cold, -6, 3), 1 + 3 * cold)})
    group = {"literals": {"cold": {"category": True}}}
    found = guha.mine(table, procedure="means", target="degrees", antecedent=group, quantifiers={}, **confirm)
    shown = parts_of(table)[1] if confirm else table
    inside, outside = (shown.filter(cold=side)["degrees"].to_numpy() for side in (True, False))
    [row], _ = document(found)
    assert figures(row["Difference in means (95% CI)"]) == pytest.approx(
        [inside.mean() - outside.mean(), *ttest_ind(inside, outside, equal_var=False).confidence_interval()],
        rel=0.005,
    )
    below, above = (bar.bounding_box() for bar in report(found).locator("article .track b").all()[:2])
    assert below["x"] + below["width"] == pytest.approx(above["x"], abs=1)
    assert below["width"] / above["width"] == pytest.approx(-inside.mean() / outside.mean(), rel=0.02)


def test_twins_are_named(smokers, document, report):
    lead = Lead(np.arange(1), "", twins=(("pipe(yes)",),))
    twinned = guha.Result(replace(smokers.findings, choose_lead=lambda *_: lead))
    for text in (document(twinned)[1], report(twinned).inner_text("#findings")):
        assert "Rule 1 has nearly the same rows as pipe(yes)." in text


TRIAL = pl.DataFrame(
    {
        "region": ["north"] * 4 + ["south"] * 4,
        "treated": ["yes", "yes", "no", "no"] * 2,
        "well": ["yes", "no"] * 4,
        "cases": [80, 20, 30, 70, 70, 30, 5, 95],
    }
)
NORTH = {"length": 1, "literals": {"region": {"category": "north"}}}
TREATED, WELL = ({"literals": {name: {"category": "yes"}}} for name in ("treated", "well"))
SETS = {"first_set": NORTH, "second_set": "complement"}
TREATING = {"antecedent_change": {"literals": {"treated": {"to": "yes"}}}}
UNWELL = {"category_share": {"at_least": 0.1, "categories": "no"}}


def mine_trial(procedure, **task):
    return guha.mine(TRIAL, data={"weight": "cases"}, procedure=procedure, **{"quantifiers": {}} | task)


@pytest.mark.parametrize(
    ("procedure", "task", "table"),
    [
        ("cf", {"target": "well", "condition": NORTH}, (110, 90, 75, 125)),
        ("cf", {"target": "well", "condition": NORTH, "quantifiers": UNWELL}, (90, 110, 125, 75)),
        ("kl", {"rows": "treated", "columns": "well"}, (150, 50, 35, 165)),
        ("sd4ft", {"antecedent": TREATED, "succedent": WELL, **SETS}, (80, 20, 70, 30)),
        ("sdcf", {"target": "well", **SETS}, (110, 90, 75, 125)),
        ("sdkl", {"rows": "treated", "columns": "well", **SETS}, (70, 30, 95, 5)),
        ("ac4ft", {**TREATING, "succedent": WELL}, (150, 50, 35, 165)),
    ],
)
def test_each_procedure_compares_two_named_groups(procedure, task, table, document, tmp_path):
    [row], _ = document(mine_trial(procedure, **task))
    assert figures(row["Odds ratio (95% CI)"]) == odds_ratio(*table)
    assert row["n of N"] == f"{sum(table[:2])} of {sum(table)}"
    mine_trial(procedure, **task, confirm="holdout").write(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page.count("(held-out cases)</figcaption>") == page.count("(search cases)</figcaption>") > 0
    assert "Matching" not in page


def test_a_sentence_speaks_of_what_was_asked():
    [rule] = mine_trial("cf", target="well", condition=NORTH, quantifiers=UNWELL)
    assert rule.sentence == (
        "Of the 200 cases where region is north, well is no in 90 (45.0%), against 53.8% of all 400 cases. "
        "The share of the chosen categories is 0.450."
    )


def test_shares_of_different_outcomes_are_not_compared(document):
    found = mine_trial("ac4ft", **TREATING, succedent_change={"literals": {"well": {"to": "yes"}}})
    [row], text = document(found)
    assert row["Outcome in the others"] == "well is no in 165 (82.5%)"
    assert not any("ratio" in heading for heading in row)
    assert "of different outcomes" in text
    assert "of different outcomes" in found[0].sentence


def test_users_text_stays_text_in_word_and_in_figures(awkward, document, tmp_path):
    first = awkward[:8]
    labels = [label.replace("\x1b", r"\x1b") for label in AWKWARD_LABELS]
    assert sorted(row["Group"].partition(" is ")[2] for row in document(first)[0]) == sorted(labels)
    prices = pl.DataFrame({"price": ["$1 to $2", "<script>"], "y": ["p", "q"]})
    found = guha.mine(prices, antecedent="price", succedent="y", quantifiers={"base": 1})
    for kind in ("svg", "pdf", "png"):
        found.write(tmp_path / f"plot.{kind}")
    for text in (
        "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()),
        PdfDocument(tmp_path / "plot.pdf")[0].get_textpage().get_text_bounded(),
    ):
        assert "price is $1 to $2" in text
        assert "price is <script>" in text
    assert imread(tmp_path / "plot.png").shape[1] == 1140  # 3.8 inches at 300 dpi


def test_long_names_stay_within_the_figure(wordy_rules):
    figure = wordy_rules.plot()
    drawn = figure.get_tightbbox()
    assert (drawn.min >= 0).all()
    assert (drawn.max <= figure.get_size_inches()).all()


def test_empty_and_statistical_results_have_files_too(empty, regression, document, tmp_path):
    empty.write(tmp_path / "empty.docx")
    empty.write(tmp_path / "empty.svg")
    assert "No rules were found." in (tmp_path / "empty.svg").read_text()
    fit = regression.analyses["regression"]
    assert fit.answer[0] in document(regression)[1]
    regression.write(tmp_path / "fit.json")
    with pytest.raises(guha.OutputError, match="has no plots"):
        guha.load(tmp_path / "fit.json").plot()


def test_guha_s_own_columns_are_not_called_a_plugin_s(survey, survey_task, result):
    explained = guha.mine(survey, **survey_task, select={"drop": ["unproductive"], "explain": True})
    findings = guha.mine(survey, **survey_task, select={"findings": 1})
    for each in (explained, findings, guha.evaluate(survey, result.best(1))):
        names = [measure_term(name) for name in measure_names(each.findings.rules)]
        assert names
        assert [term for term in names if term not in TERMS.values()] == []


def test_every_built_in_quantifier_and_measure_has_lay_words(smokers):
    view = view_of(smokers.findings)
    for entry in Registry().listing().quantifiers:
        has_limits = any("at_least" in parameter for parameter in entry.parameters)
        given = "at_least=1" if has_limits else "p=0.5, count=1, limits=a > 1"
        assert "`" not in criterion(f"{entry.name}({given})", view)
        assert all(name in TERMS or is_raw_p(name) for name in entry.measure.split(", ") if name)
    assert criterion("mine(k=2)", view) == "the quantifier `mine(k=2)` held"
