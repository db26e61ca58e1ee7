"""The report, in a real browser."""

import io

import numpy as np
import polars as pl
import pytest
from matplotlib.image import imread

import guha
from guha.report.axis import Axis
from guha.report.packing import spelled
from guha.report.text import styled
from tests.output.samples import AWKWARD_LABELS, AWKWARD_NAMES, wait_for

LISTED = "#list > tbody"


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def filtered(page):
    return pl.read_csv(saved(page, page.locator("#csv")), infer_schema_length=None)


def sizes(rules):
    return sorted((rule.a + rule.b, rule.a) for rule in rules)


def filtered_sizes(page):
    return sorted(filtered(page).select("rows", "rows with the outcome").rows())


def ranks(page):
    return list(map(int, page.locator(".summary > :first-child").all_text_contents()))


def test_a_rule_has_its_sentence_table_and_chart(report, smokers):
    page = report(smokers)
    assert page.title() == "What goes with ill?"
    assert page.locator(".tiles dd").all_inner_texts() == ["100", "4", "1"]
    assert page.inner_text(".standing code") == "confirm"
    card = page.locator("article")
    assert card.locator(".badge").inner_text() == "not tested"
    assert "in 30 (75.0%), against 45.0% of all 100 rows" in card.inner_text()
    assert card.locator(".bars > span").all_inner_texts() == [
        "smoker is yes",
        "the other rows",
        "both together",
    ]
    cells = card.locator(".grid td").all_inner_texts()
    assert [int(cell) for cell in cells if cell] == [30, 10, 40, 15, 45, 60, 45, 55, 100]
    matching, other, base = (bar.bounding_box()["width"] for bar in card.locator(".track b").all())
    assert (matching / base, other / base) == pytest.approx((75 / 45, 25 / 45), rel=0.01)


def test_the_list_has_every_rule_and_can_be_sorted_and_opened(report, result):
    page = report(result)
    assert ranks(page) == list(range(1, 26))
    page.click("#more")
    assert len(ranks(page)) == len(result)
    assert filtered_sizes(page) == sizes(result)
    for descending in (True, False):
        page.get_by_role("button", name="rows").first.click()
        expected = sorted((rule.a + rule.b for rule in result), reverse=descending)
        assert list(map(int, page.locator("#list [data-label=rows]").all_inner_texts())) == expected
    page.locator(LISTED).first.click()
    assert f"of the {expected[0]} rows" in page.inner_text(".detail").lower()


def test_the_list_words_a_rule_as_its_card_does(report, survey):
    parts = [
        {"literals": ["age", "job"], "connective": "or", "length": [2, 2]},
        {"literals": "region", "length": 1},
    ]
    found = guha.mine(survey, antecedent={"parts": parts}, succedent="passed", quantifiers={"base": 30})
    page = report(found)
    cards = page.locator("article .clauses").all_inner_texts()
    assert ", or " in cards[0]
    assert [text.split() for text in page.locator("#list .clauses").all_inner_texts()[: len(cards)]] == [
        text.split() for text in cards
    ]
    assert f"where {filtered(page)['antecedent'][0]}, passed" in found.best()[0].sentence


def test_filters_are_exact(report):
    random = np.random.default_rng(0)
    choices = {
        "sex": ["Male", "Female"],
        "clinton_views": ["left", "right", "učitel"],
        "age": [20, 40, 60, 80],
        "vote": ["Clinton", "Dole"],
    }
    table = pl.DataFrame({name: random.choice(values, 500) for name, values in choices.items()})
    literals = {"sex": None, "clinton_views": {"sign": "both"}, "age": {"sequence": 3}}
    found = guha.mine(table, antecedent={"length": 2, "literals": literals}, succedent="vote", quantifiers={})
    page = report(found)
    for search, texts in [
        ("vote is Clinton", ["vote(Clinton)"]),
        ("male", ["sex(Male)"]),
        ("UCITEL, sex(Female)", ["učitel", "sex(Female)"]),
    ]:
        page.fill("#search", search)
        assert filtered_sizes(page) == sizes(r for r in found if all(text in str(r) for text in texts)) != []
    page.fill("#search", "")
    page.select_option("#outcome", label="vote is Dole")
    for name, category in [("age", 40), ("clinton_views", "left")]:
        page.select_option("#attribute", label=name)
        about = [rule for rule in found if name in rule.attributes and rule.succedent == "vote(Dole)"]
        assert filtered_sizes(page) == sizes(about)
        page.select_option("#category", label=str(category))
        such = table.filter(pl.col(name) == category)
        assert filtered_sizes(page) == sizes(rule for rule in about if rule.rows(such).any()) != sizes(about)


def test_back_and_reload_keep_filters_and_list_in_step(report, confirmed):
    page, passed = report(confirmed), sum(rule.confirmed for rule in confirmed)

    def state():
        return (
            page.is_checked("#confirmed"),
            page.input_value("#search"),
            page.inner_text("#count").split()[0],
        )

    page.check("#confirmed")
    page.locator("#search").press_sequentially("north")
    northern = sum(rule.confirmed and "north" in str(rule) for rule in confirmed)
    page.click("nav a[href='#task']")
    for move, expected in [
        (page.reload, (True, "north", str(northern))),
        (page.go_back, (True, "north", str(northern))),
        (page.go_back, (True, "", str(passed))),
        (page.go_back, (False, "", str(len(confirmed)))),
        (page.go_forward, (True, "", str(passed))),
    ]:
        move()
        wait_for(page)
        assert state() == expected
    assert set(page.locator("#list [data-label=confirmed]").all_inner_texts()) == {"yes"}


def test_a_page_that_was_written_anew_starts_unfiltered(report, result, smokers, tmp_path):
    page, path = report(smokers), tmp_path / "again.html"
    result[:12].write(path)
    page.goto(path.as_uri())
    wait_for(page).select_option("#attribute", label="job")
    smokers.write(path)
    page.reload()
    assert wait_for(page).inner_text("#count") == "1 of 1 rules"


def test_a_click_finds_the_nearest_dot_keeps_the_filters_and_can_be_undone(report, result):
    page = report(result)
    page.select_option("#outcome", label="passed is no")
    before, rules = ranks(page), filtered(page).sort("#", descending=True)  # the best are drawn last
    dots = page.locator("#dots circle:not(.usual)")
    assert dots.count() == rules.height
    for at in (0, rules.height - 1):
        dots.nth(at).scroll_into_view_if_needed()
        box = dots.nth(at).bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2 + 1, box["y"] + box["height"] / 2)
        assert ranks(page) == sorted(rules.filter(rows=rules["rows"][at], lift=rules["lift"][at])["#"])
        assert f"of the {rules['rows'][at]} rows" in page.inner_text(".detail").lower()
        assert page.input_value("#outcome") == "passed is no"
        page.go_back()
        assert ranks(page) == before


def test_past_its_room_a_page_keeps_the_best_of_each_outcome_and_says_so(report, result, monkeypatch):
    monkeypatch.setattr("guha.report.explorer.RULES_HELD", 20)
    monkeypatch.setattr("guha.report.explorer.RULES_DRAWN", 12)
    page = report(result[:])
    held = filtered(page)
    assert held["succedent"].value_counts()["count"].to_list() == [10, 10]
    assert held["lift"].max() == round(max(rule.lift for rule in result), 2)
    page.locator(LISTED).last.click()
    assert page.locator(".detail dd").last.inner_text() == str(held["all rows with the outcome"][-1])
    page.fill("#search", "nothing like this")
    assert f"holds 20 of {len(result)} rules" in page.inner_text("#nothing")


def test_a_page_keeps_to_its_size(report, result, monkeypatch):
    whole = sum(map(len, report(result).locator(".packed").all_text_contents()))
    monkeypatch.setattr("guha.report.explorer.MOST_CHARACTERS", whole * 3 // 4)
    page = report(result[:])
    assert sum(map(len, page.locator(".packed").all_text_contents())) <= whole * 3 // 4
    assert f"holds {filtered(page).height} of {len(result)} rules" in page.inner_text("#rules")


@pytest.mark.parametrize("style", ["count", "share", "number", "p"])
def test_packed_columns_read_as_the_formatter_spells_each_value(style):
    random = np.random.default_rng(1)
    values = [None, 0.0, 1.0, *random.random(500).round(4), *(10 ** random.uniform(-6, 0, 500))]
    values += [-3.5, 1234.5, float("inf")] * (style == "number")
    texts, _, codes = spelled(pl.Series(values, dtype=pl.Float64), style)
    assert [texts[code] for code in codes] == [styled(value, style) for value in values]
    assert (np.diff(codes[1:][np.argsort(values[1:])]) >= 0).all()


def test_tables_are_copied_and_charts_saved_for_white_paper(report, smokers):
    page = report(smokers, 720)
    page.emulate_media(color_scheme="dark")
    page.locator("article").get_by_text("Copy table").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == [
        "group\till is yes\totherwise\ttotal",
        "smoker is yes\t30\t10\t40",
        "the other rows\t15\t45\t60",
        "total\t45\t55\t100",
    ]
    html = page.evaluate(
        "async () => (await (await navigator.clipboard.read())[0].getType('text/html')).text()"
    )
    assert "<th>group</th><th>ill is yes</th>" in html
    assert "color" not in html
    forest, *charts = (saved(page, button) for button in page.get_by_text("Save chart").all())
    assert b"1. smoker is yes" in forest
    assert len(charts) == 2
    for pixels in (imread(io.BytesIO(chart))[..., :3] for chart in charts):
        assert pixels.mean() > 0.8
        assert pixels[-60:].min() == 1  # nothing reaches the lower edge, to be cut off
        assert (abs(pixels * 255 - [0x2B, 0x66, 0xB1]).max(axis=2) < 2).sum() > 1000  # the light theme's blue


def test_the_keyboard_reaches_everything(report, smokers):
    page = report(smokers)
    wanted = page.locator("a, button, input, select:enabled, summary, .scroll").locator("visible=true")
    page.evaluate("addEventListener('focusin', ({target}) => target.dataset.reached = '')")
    for _ in range(wanted.count()):
        page.keyboard.press("Tab")
    assert page.locator("[data-reached]").count() == wanted.count()
    page.locator(".summary button").press("Enter")
    assert page.inner_text(".detail code") == str(smokers[0])


def test_a_cross_table_marks_and_darkens_the_cell_that_it_speaks_of(report):
    counts = {"p": [60, 20, 0], "q": [100, 120, 0], "r": [0, 0, 1]}
    cells = [(x, y, n) for x, row in counts.items() for y, n in zip("uvw", row, strict=True) if n]
    table = pl.DataFrame(cells, ["x", "y", "n"], orient="row")
    page = report(
        guha.mine(table, data={"weight": "n"}, procedure="kl", rows="x", columns="y", quantifiers={})
    )
    assert "where x is p, y is u in 60 (75.0%)" in page.inner_text(".sentence")
    assert page.inner_text(".marked").split() == ["60", "(75.0%)"]
    assert page.locator("[style='--heat:1.0']").all_inner_texts() == [page.inner_text(".marked")]
    assert "Percentages are of the row" in page.inner_text(".heat .note")


def test_labels_stay_text(report, awkward):
    page = report(awkward)
    page.click("#more")
    for rule in page.locator(".summary").all()[:8]:
        rule.click()
    assert page.locator("script:not(.packed)").count() == 1
    assert page.locator("[onclick]").count() == 0
    text = page.inner_text("#list")
    assert all(label.replace("\x1b", r"\x1b") in text for label in AWKWARD_LABELS)
    assert {words[:2] for words in filtered(page)["antecedent"]} == {"'=", "'@", "'-", "<b"}
    page.select_option("#attribute", label=AWKWARD_NAMES[-1])
    assert len(ranks(page)) == len(AWKWARD_LABELS)


def test_statistics_open_with_the_answer_and_then_the_contents(report, regression):
    page, fit = report(regression), regression.analyses["regression"]
    assert page.locator("main p").first.inner_text() == " ".join(fit.answer)
    targets = [link.get_attribute("href") for link in page.locator(".contents a").all()]
    assert [page.inner_text(f"{target} figcaption") for target in targets] == [*fit.tables, *fit.figures]
    assert page.eval_on_selector_all("img", "all => all.every(img => img.naturalWidth)")


def test_an_empty_result_says_why(report, empty):
    page = report(empty)
    assert "No rules were found." in page.inner_text("main")
    assert page.locator("main li").count() >= len(empty.findings.why_nothing) > 0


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
