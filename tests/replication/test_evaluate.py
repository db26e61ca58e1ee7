"""Given rules, counted and tested."""

from collections import Counter

import numpy as np
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import guha
from tests import plain_miner
from tests.procedures.conftest import survey  # noqa: F401
from tests.procedures.tasks import TASKS
from tests.random_tasks import random_case

COLUMNS = ["antecedent", "succedent", "condition", "a", "b", "c", "d"]
ELECTION = "configs/election.csv"
TYPED = [
    "age(>=60) → vote(Dole)",
    "own_views(conservative, extremely conservative) & income(20<..60) → vote(Dole) / tv_news(7)",
    "¬education(master) → vote(Clinton)",
    "age(<30) | income(<17) → vote(Clinton)",
]


def counts(result):
    return Counter(result.to_polars().select(COLUMNS).rows())


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("missing", ["complete", "delete", "ignore"])
def test_typed_and_stored_rules_have_the_counts_of_the_plain_miner(seed, missing):
    case = random_case(seed, missing)
    expected = plain_miner.mine(*case)
    if not expected:
        case.task["quantifiers"] = {"base": 1}
        expected = plain_miner.mine(*case)
    keys = {key: case.task[key] for key in ("data", "attributes", "missing") if key in case.task}
    texts = [f"{left} -> {right}" + f" / {within}" * bool(within) for left, right, within, *_ in expected]
    assert guha.evaluate(case.frame, texts, **keys).to_polars().select(COLUMNS).rows() == list(expected)
    assert counts(guha.evaluate(case.frame, guha.mine(case.frame, **case.task))) == Counter(expected)


@pytest.mark.parametrize("weight", [None, "n"])
def test_counts_over_many_blocks_and_threads(weight):
    random = np.random.default_rng(1)
    frame = pl.DataFrame({name: random.integers(0, 6, 40_000) for name in "nuvwxyz"})
    frame = frame.with_columns(pl.col("u", "y").replace(0, None))
    task = {"antecedent": list("uvw"), "succedent": ["y", "z"], "condition": "x", "quantifiers": {"base": 12}}
    mined = guha.mine(frame, data={"weight": weight}, **task)[::7]
    assert counts(guha.evaluate(frame, mined, threads=2)) == counts(mined)


def test_intervals_and_p_values_are_those_of_scipy_and_statsmodels():
    result = guha.evaluate(ELECTION, TYPED, confirm={"alpha": 0.1})
    assert list(map(str, result)) == TYPED
    tables = [[[rule.a, rule.b], [rule.c, rule.d]] for rule in result]
    raw = [stats.fisher_exact(table, "greater").pvalue for table in tables]
    rejected, adjusted, *_ = multipletests(raw, 0.1, "holm")
    frame = result.to_polars()
    assert frame["p_value"].to_list() == pytest.approx(raw, rel=1e-9, abs=0)
    assert frame["p_adjusted"].to_list() == pytest.approx(adjusted, rel=1e-9, abs=0)
    assert frame["confirmed"].to_list() == rejected.tolist()
    for rule, table in zip(result, tables, strict=True):
        wilson = proportion_confint(rule.a, rule.a + rule.b, 0.1, "wilson")
        assert (rule.confidence_low, rule.confidence_high) == pytest.approx(wilson)
        assert (rule.odds_ratio_low, rule.odds_ratio_high) == pytest.approx(
            Table2x2(table).oddsratio_confint(0.1)
        )


def month(*cells):
    """For each group, so many rows with and without the outcome."""
    rows = [
        (group, y)
        for group, counts in zip("pqrsz", cells, strict=True)
        for y in (1, 0)
        for _ in range(counts[1 - y])
    ]
    return pl.DataFrame(rows, ["group", "y"], orient="row")


def test_which_rules_held_weakened_or_reversed():
    first = month(*[(80, 20)] * 4, (600, 1400))
    found = guha.mine(first, antecedent="group", succedent="y(1)", quantifiers={"lift": 1.5})
    again = guha.evaluate(month((78, 22), (45, 55), (10, 90), (1, 0), (600, 1400)), found)
    assert [(rule.status, rule.earlier_a, rule.a) for rule in again] == [
        ("held", 80, 78),
        ("weakened", 80, 45),
        ("reversed", 80, 10),
        ("unclear", 80, 1),
    ]
    assert "1 held, 1 weakened, 1 reversed and 1 is unclear" in str(again)
    assert not any("came from" in remark for remark in again.remarks)
    assert any("came from" in remark for remark in guha.evaluate(first, found).remarks)


def test_stored_rules_keep_their_bins_and_need_only_their_columns():
    voters = pl.read_csv(ELECTION)
    found = guha.mine(voters, antecedent=["age", "party"], succedent="vote", quantifiers={"base": 1})
    rule = found.filter(antecedent="age(32..39)", succedent="vote(Dole)")[0]
    older = voters.select(pl.col("age") + 10, "vote")
    [again] = guha.evaluate(older, rule)
    assert (str(again), again.a + again.b) == (str(rule), older["age"].is_between(32, 39).sum())


@pytest.mark.parametrize("procedure", TASKS)
def test_rules_of_every_procedure_get_the_counts_that_a_search_gives(survey, procedure, tmp_path):  # noqa: F811
    first, later = survey[:600], survey[600:]
    guha.mine(first, **TASKS[procedure]).write(tmp_path / "first.json")
    evaluated = guha.evaluate(later, tmp_path / "first.json")
    searched = guha.mine(later, **TASKS[procedure])
    texts, cells = list(searched.findings.rules.texts()), list(searched.findings.rules.counts)
    both = evaluated.to_polars().join(searched.to_polars(), texts, suffix=" found")
    assert both.height > len(evaluated) / 4
    assert all(both[name].equals(both[f"{name} found"]) for name in cells)
    assert "held" in evaluated.to_polars()["status"]
    for suffix in ("json", "html", "csv"):
        evaluated.write(tmp_path / f"later.{suffix}")
    assert guha.load(tmp_path / "later.json") == evaluated
    assert len(guha.evaluate(first, guha.load(tmp_path / "later.json").best(2))) == 2


def test_a_task_file_names_a_stored_result_and_never_replaces_it(tmp_path):
    found = guha.run("configs/vote.yaml")
    found.write(tmp_path / "last.json")
    pl.read_csv(ELECTION)[:300].write_csv(tmp_path / "new.csv")
    (tmp_path / "task.yaml").write_text("data: new.csv\nrules: last.json\n")
    result = guha.run(tmp_path / "task.yaml")
    assert list(map(str, result)) == list(map(str, found))
    result.write(tmp_path / "paper.docx")
    with pytest.raises(guha.OutputError, match="the task reads this file"):
        result.write(tmp_path / "last.json")


def test_a_mistake_in_a_task_file_gets_its_line_and_character(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\na,b\n")
    (tmp_path / "task.yaml").write_text("data: t.csv\nrules:\n- x(a) -> y(b)\n- x(a) -> yy(b)\n")
    with pytest.raises(guha.TaskError, match=r"line 4.* character 9 .*Did you mean 'y'"):
        guha.run(tmp_path / "task.yaml")


@pytest.mark.parametrize(
    ("rules", "keys", "message"),
    [
        ([], {}, "list rules"),
        (3, {}, "list rules"),
        ("age(>=60)", {}, "expected `&`, `|` or `->`"),
        (["age(>1) -> income", "age(>1) -> vote(Dole)"], {}, "evaluate them apart"),
        (TYPED, {"antecedent": "*"}, "searches for none"),
        (TYPED, {"confirm": "permutation"}, "only `alpha`"),
        (TYPED, {"procedure": "cf"}, "these are rules of 4ft"),
    ],
)
def test_refusals(rules, keys, message):
    with pytest.raises(guha.TaskError, match=message):
        guha.evaluate(ELECTION, rules, **keys)


def test_a_typed_mean_has_welch_s_interval():
    voters = pl.read_csv(ELECTION)
    rich, tv = guha.evaluate(
        voters, "education(master, doctorate) -> income / age(>=30)\nincome(>=50) -> tv_news"
    )
    adults = voters.filter(pl.col("age") >= 30)
    inside = adults["education"].is_in(["master", "doctorate"])
    group, rest = adults["income"].filter(inside), adults["income"].filter(~inside)
    interval = stats.ttest_ind(group, rest, equal_var=False).confidence_interval()
    assert (rich.n, rich.mean, rich.rest_mean) == pytest.approx((len(group), group.mean(), rest.mean()))
    assert (rich.difference_low, rich.difference_high) == pytest.approx(interval)
    assert rich.confirmed
    assert tv.mean == pytest.approx(voters.filter(pl.col("income") >= 50)["tv_news"].mean())


def test_a_stored_mean_is_read_as_it_was_and_its_text_reads_back():
    frame = pl.DataFrame({"x": ["p", "q"] * 20, "cost (EUR)": [1, 5, 2, 7, -99] * 8})
    keys = {"attributes": {"cost (EUR)": {"missing_values": -99}}}
    found = guha.mine(frame, procedure="means", target="cost (EUR)", antecedent="x", quantifiers={}, **keys)
    means = found.to_polars()["mean"].to_list()
    assert [rule.mean for rule in guha.evaluate(frame, guha.evaluate(frame, found))] == means == [3.75, 3.75]
    assert [rule.mean for rule in guha.evaluate(frame, list(map(str, found)), **keys)] == means
