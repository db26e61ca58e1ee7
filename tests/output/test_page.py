"""The report, in a real browser."""

import shutil

import numpy as np
import polars as pl
import pytest

import guha
from guha.report.overview import Axis
from tests.output.samples import AWKWARD_LABELS, AWKWARD_NAMES

LISTED = "#list > tbody:not([hidden])"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed; see .ci/install-chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def report(browser, tmp_path):
    """Opens a result's report, and fails the test if the page has an error or asks for any other file."""
    page, faults, path = browser.new_page(), [], tmp_path / "report.html"
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on("console", lambda fault: faults.append(fault))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def open_report(result, width=1200):
        result.write(path)
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not faults


def formulas(page):
    return page.eval_on_selector_all(LISTED, "rules => rules.map(rule => rule.dataset.formula)")


def test_a_rule_has_its_sentence_table_and_chart(report, smokers):
    page = report(smokers)
    assert page.title() == "What goes with ill?"
    assert page.locator(".tiles dd").all_inner_texts() == ["100", "4", "1"]
    assert page.inner_text(".standing code") == "confirm"
    card = page.locator("article")
    assert card.locator(".badge").inner_text() == "exploratory"
    assert "in 30 (75.0%), against 45.0% of all 100 rows" in card.inner_text()
    cells = card.locator(".grid td").all_inner_texts()
    assert [int(cell) for cell in cells if cell] == [30, 10, 40, 15, 45, 60, 45, 55, 100]
    matching, other, base = (bar.bounding_box()["width"] for bar in card.locator(".track b").all())
    assert (matching / base, other / base) == pytest.approx((75 / 45, 25 / 45), rel=0.01)


def test_rules_can_be_searched_filtered_sorted_and_opened(report, result):
    page = report(result)
    assert len(formulas(page)) == 25
    page.click("#more")
    assert sorted(formulas(page)) == sorted(map(str, result))

    page.fill("#search", "UCITEL north")
    assert set(formulas(page)) == {
        str(rule) for rule in result if "učitel" in str(rule) and "north" in str(rule)
    }
    page.fill("#search", "")
    page.select_option("#attribute", "region")
    assert (
        page.inner_text("#count") == f"{sum(bool(rule.condition) for rule in result)} of {len(result)} rules"
    )
    page.select_option("#attribute", "")

    sizes = {str(rule): rule.a + rule.b for rule in result}
    for descending in (True, False):
        page.get_by_role("button", name="rows").first.click()
        assert [sizes[rule] for rule in formulas(page)] == sorted(sizes.values(), reverse=descending)[:25]

    page.locator(LISTED).first.click()
    assert f"Of the {min(sizes.values())} rows".lower() in page.inner_text(".detail").lower()


def test_a_dot_of_the_overview_opens_its_rule(report, result):
    page = report(result)
    assert page.locator("#overview g").count() == len(result)
    page.fill("#search", "nothing like this")
    page.locator("#overview g[data-rank='1']").click()
    assert page.inner_text(".detail code") == str(result.best()[0])


def test_a_large_result_shows_its_best_and_says_so(report, result, monkeypatch):
    monkeypatch.setattr("guha.report.page.RULES_SHOWN", 20)
    page = report(result)
    assert f"holds 20 of {len(result)} rules" in page.inner_text("#rules")
    assert len(formulas(page)) == 20
    assert str(max(result, key=lambda rule: rule.lift)) in formulas(page)


def test_variants_of_one_finding_do_not_fill_the_page(report, monkeypatch):
    monkeypatch.setattr("guha.report.page.RULES_SHOWN", 80)
    random = np.random.default_rng(0)
    columns = {f"v{number}": random.integers(2, size=400) for number in range(12)}
    columns["y"] = columns["v0"] & (random.random(400) < 0.9)
    found = guha.mine(pl.DataFrame(columns), antecedent="*", succedent="y", quantifiers={"above_average": 0})
    assert all("v0(" in rule.antecedent for rule in sorted(found, key=lambda rule: -rule.lift)[:80])
    page = report(found)
    held = page.eval_on_selector_all("#list > tbody", "rules => rules.map(rule => rule.dataset.formula)")
    assert len(set(held)) == 80
    assert {str(rule) for rule in found if "&" not in rule.antecedent} <= set(held)


def test_confirmed_rules_are_marked_and_show_their_held_out_rows(report, confirmed):
    page = report(confirmed)
    assert page.locator("article .badge").first.inner_text() == "confirmed"
    assert "Four-fold table (held-out rows)" in page.locator("article").first.inner_text()
    page.check("#confirmed")
    assert set(formulas(page)) == {str(rule) for rule in confirmed if rule.confirmed}


def test_labels_stay_text(report, awkward):
    page = report(awkward)
    page.click("#more")
    page.locator(LISTED).first.click()
    assert page.locator("script").count() == 1
    assert page.locator("[onclick]").count() == 0
    text = page.inner_text("#list")
    assert all(label.replace("\x1b", r"\x1b") in text for label in AWKWARD_LABELS)
    page.select_option("#attribute", AWKWARD_NAMES[-1])
    assert len(formulas(page)) == len(AWKWARD_LABELS)


def test_statistics_have_their_tables_and_plots(report, regression):
    page, fit = report(regression, 360), regression.analyses["regression"]
    assert page.locator(".statistics figcaption").all_inner_texts() == list(fit.tables)
    assert page.eval_on_selector_all("img", "all => all.filter(img => img.naturalWidth).length") == len(
        fit.figures
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_empty_result_says_why(report, empty):
    page = report(empty)
    assert "No rules were found." in page.inner_text("main")
    assert page.locator("main li").count() >= len(empty.findings.why_nothing) > 0


@pytest.mark.parametrize("name", ["confirmed", "awkward"])
def test_a_phone_needs_no_sideways_scrolling(report, request, name):
    page = report(request.getfixturevalue(name), 360)
    page.locator(LISTED).first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    ("style", "values", "labels"),
    [
        ("count", [30, 4000], ["50", "100", "200", "500", "1,000", "2,000", "5,000"]),
        ("count", [2, 3], ["2", "3"]),
        ("share", [0.1, 0.9, None], ["20%", "40%", "60%", "80%"]),
        ("number", [-0.3, 0.3, float("inf")], ["-0.2", "0", "0.2"]),
    ],
)
def test_axes_have_round_ticks(style, values, labels):
    assert [label for _, label in Axis.over("", style, values).ticks()] == labels
