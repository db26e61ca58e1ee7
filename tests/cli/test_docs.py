"""The examples run, and the pages show what the commands print."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "configs").glob("*.yaml"))


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)


def words(text):
    return " ".join(text.split())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def clone(guha):
    Path("configs").mkdir()
    Path("configs/election.csv").write_bytes((ROOT / "configs/election.csv").read_bytes())


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_listed_and_finds_something(guha, example):
    assert f"[{example.name}]({example.name})" in (ROOT / "configs/README.md").read_text("utf-8")
    assert "is a valid" in guha("check", example).out
    assert guha("run", example, "-o", "found.csv").status == 0
    assert len(Path("found.csv").read_text("utf-8").splitlines()) > 1


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "configs/README.md"]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_tutorial(guha, clone):
    shown, names = "", {}
    for language, text in blocks("tutorial.md"):
        if language == "sh":
            status, shown, errors = guha(*shlex.split(text)[1:])
            assert status == 0, errors
            assert "1 rule that are" not in shown
        elif language == "yaml":
            with Path(re.match(r"# (\w+\.yaml)", text)[1]).open("a", encoding="utf-8") as file:
                file.write(text)
        elif language == "text":
            assert [line for line in text.splitlines() if words(line) not in words(shown)] == []
        else:
            exec(text, names)
    assert len(names["confirmed"])
    assert len(names["result"]) >= 3
    assert Path("report.html").exists()


def test_the_findings_of_the_worked_survey(guha):
    page = (ROOT / "docs/surveys.md").read_text("utf-8")
    shown = guha("run", ROOT / "configs/cholesterol.csv.gz", "--target", "high_cholesterol(yes)").out
    shares = re.findall(r"[\d.]+%", page.partition("It confirms two")[2].partition("**3.")[0])
    assert len(shares) == 3
    assert [text for text in (*shares, "2 of 3 rules are confirmed") if text not in shown] == []


def test_the_translations_from_other_miners(clone):
    names = {}
    for language, text in blocks("coming-from.md"):
        if language == "python":
            exec(text, names)
    table, rule = names["table"], names["result"].to_polars().filter(antecedent="party(weak Republican)")
    assert rule["a"].item() == len(table.query("party == 'weak Republican' and vote == 'Dole'"))
    assert set(map(tuple, names["rules"][["antecedent", "succedent"]].values)) == {
        ("bread(1)", "butter(1)"),
        ("butter(1)", "bread(1)"),
        ("bread(1) & tea(1)", "butter(1)"),
        ("butter(1) & tea(1)", "bread(1)"),
    }


def test_the_readme(guha, clone):
    by_language = dict(blocks("../README.md"))
    Path("task.yaml").write_text(by_language["yaml"])
    shown = guha("run", "task.yaml").out
    for line in by_language["text"].splitlines()[1:]:
        assert words(line.partition(" →")[0]) in words(shown)
        assert all(word in shown.split() for word in line.partition(" →")[2].split())
    names = {}
    exec(by_language["python"], names)
    rules = names["result"].to_polars()
    assert (rules["a"] / (rules["a"] + rules["b"] + rules["c"])).min() >= 0.6
