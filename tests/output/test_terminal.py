from io import StringIO

import polars as pl
import pytest
from rich.console import Console

import guha
from discriminant import presentation
from guha.report.terminal import show
from guha.report.text import number, share


def shown(result, width=80):
    screen = StringIO()
    show(result.findings, Console(file=screen, width=width))
    return screen.getvalue()


def in_one_line(text):
    return " ".join(text.split())


def test_it_says_what_was_searched_and_what_stands_behind_the_list(smokers, result):
    text = in_one_line(shown(smokers))
    assert "Searched 4 possible rules on 100 rows of the table, for above_average(p=0.5)." in text
    assert "1 smoker(yes) → ill(yes) 40 75.0% 45.0% 1.67" in text
    assert "These rules are exploratory" in text
    assert f"Found {len(result)} rules." in shown(result)


def test_selected_rules_are_not_passed_off_as_all_that_are_true(survey, survey_task):
    assert "Kept 3 rules.\n" in shown(guha.mine(survey, **survey_task, select={"top": 3}))


def test_a_cross_table_that_names_its_replacement_has_a_sentence():
    table = pl.DataFrame({"x": list("ppqq"), "y": list("uuvv")})
    select = {"drop": ["mirrored"], "explain": True}
    result = guha.mine(
        table, procedure="kl", rows="*", columns="*", quantifiers={"cramers_v": 1}, select=select
    )
    assert [rule.sentence.rpartition(". ")[2] for rule in result] == ["Cramér's V is 1.00."] * 2


def test_rows_with_unknown_values_are_not_called_all_rows():
    table = pl.DataFrame({"x": list("ppqqq"), "y": ["u", "u", "v", "v", None]})
    rule = guha.mine(table, antecedent="x", succedent="y", quantifiers={"base": 2})[0]
    assert rule.sentence.endswith("against 50.0% of the 4 rows with a value for y.")
    rule = guha.mine(table, procedure="cf", target="y", condition="x", quantifiers={"max_share": 1})[0]
    assert rule.sentence.endswith(
        "against 50.0% of all 4 rows. The largest share is 1.00. Only rows with a value for y are counted."
    )


def test_confirmed_rules_are_counted_and_the_rest_stay_exploratory(confirmed):
    leading = [rule.confirmed for rule in confirmed.best()]
    assert f"Confirmed: {sum(leading)} of the {len(leading)} rule" in in_one_line(shown(confirmed))
    verdicts = confirmed.to_polars()["confirmed"]
    mixed = confirmed[[*verdicts.arg_true()[:2], (~verdicts).arg_true()[0]]]
    assert "2 of 3 rules are confirmed; the rest remain exploratory." in in_one_line(shown(mixed))


@pytest.mark.parametrize("width", [60, 80, 200])
@pytest.mark.parametrize("name", ["result", "confirmed", "regression", "awkward"])
def test_nothing_overflows_or_is_cut(request, name, width):
    text = shown(request.getfixturevalue(name), width)
    assert max(map(len, text.splitlines())) <= width
    assert "…" not in text


def test_a_usual_terminal_has_the_confidence_and_the_verdict(confirmed):
    header = next(line for line in shown(confirmed, 80).splitlines() if "#" in line)
    assert {"rows", "confidence", "lift", "confirmed"} <= set(header.split())


def test_a_raw_p_value_is_shown_nowhere_but_in_files(survey, survey_task, tmp_path):
    found = guha.mine(survey, **survey_task | {"quantifiers": {"fisher": 0.01}})
    found.write(tmp_path / "r.html")
    assert "fisher_log10_p" in found.to_polars().columns
    value = found.best()[0].fisher_log10_p
    for text in (shown(found, 200), found._repr_html_(), (tmp_path / "r.html").read_text()):
        assert number(value) not in text
        assert number(value, digits=4) not in text


def test_labels_stay_text(awkward):
    text = shown(awkward[:8], 200)
    assert "\x1b" not in text
    for label in [r"\x1b[31mred", "[bold red]x[/]", ":smile:"]:
        assert label in text


def test_an_empty_result_says_why(empty):
    text = in_one_line(shown(empty))
    assert "No rules were found." in text
    assert in_one_line(empty.findings.why_nothing[0]) in text
    assert "exploratory" not in text


@pytest.mark.parametrize(
    ("value", "text"), [(0, "0%"), (1e-5, "<0.1%"), (2 / 3, "66.7%"), (0.99999, ">99.9%"), (1, "100%")]
)
def test_a_share_is_never_rounded_to_all_or_none(value, text):
    assert share(value) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1.6667, "1.67"),
        (-0.012345, "-0.0123"),
        (12345.6, "12,346"),
        (2e-9, "2.00e-09"),
        (float("inf"), "inf"),
    ],
)
def test_numbers_keep_three_digits(value, text):
    assert number(value) == text


def test_a_statistical_table_rounds_its_numbers_and_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr(presentation, "ROWS_SHOWN", 3)
    frame = pl.DataFrame(
        {"x": [12.5, 0.25, 2e-7, 1.0], "df": [1.0, 1200.0, None, 1.0], "p": [0.0314, 1e-9, 1.0, 1.0]}
    )
    table = presentation.TextTable.of("", frame, {})
    assert table.rows == [("12.5", "1", "0.031"), ("0.250", "1,200", "<0.001"), ("2.00 × 10⁻⁷", "", "1.000")]
    assert "3 of 4 rows" in table.note
