"""What each command prints, where, and with which status."""

import io
import json
import re
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from guha import api
from guha.cli import streams
from guha.cli.arguments import DATA_OPTIONS
from guha.task.data import DataSpec

JACCARD = """
import guha

@guha.quantifier
def jaccard(t: guha.FourFold, p: float):
    '''Of the rows with either side, [bold]enough have both.'''
    return t.a / (t.a + t.b + t.c) >= p
"""


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_version_and_help(guha):
    assert guha("--version") == (0, f"guha {version('guha')}\n", "")
    assert guha() == guha("--help")
    for command in ("run", "check", "init", "quantifiers"):
        assert command in guha().out
        assert guha(command, "--help").out.startswith(f"usage: guha {command}")


def test_results_and_notices_go_to_different_streams(guha, task):
    Path("survey.csv").write_text("smokes,coughs\n1,1\n1,1\n0,0\n0,0\nNA,0\n")
    status, out, err = guha("run", task, "-o", "a.csv", "-o", "b.json")
    assert status == 0
    assert "smokes(1) → coughs(1)" in out
    assert "'NA' is read as missing" in err
    assert "missing" not in out
    assert [line for line in err.splitlines() if line.startswith("Wrote")] == [
        "Wrote a.csv.",
        "Wrote b.json.",
    ]
    assert json.loads(Path("b.json").read_text(encoding="utf-8"))


def test_no_rules_is_no_error_and_explains_itself(guha, task):
    edit(task, "0.5", "0.9")
    status, out, _ = guha("run", task)
    assert status == 0
    assert "The nearest miss has lift = 1.875: smokes(yes) → coughs(yes)" in out


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("succedent: coughs", "succedent: cough", "task.yaml, line 3: .*Did you mean 'coughs'"),
        ("base", "bsae", "task.yaml, line 4: .*Did you mean 'base'"),
        ("survey.csv", "absent.csv", "absent.csv"),
        ("0.5}", "0.5", "line 4: not valid YAML"),
    ],
)
def test_a_bad_task_gets_one_line_and_status_2(guha, task, command, old, new, message):
    edit(task, old, new)
    status, out, err = guha(command, task)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert re.search(message, err)


@pytest.mark.parametrize("arguments", [["--threads", "0"], ["--threads", "two"], ["--colour"]])
def test_bad_options(guha, task, arguments):
    status, out, err = guha("run", task, *arguments)
    assert (status, out) == (2, "")
    assert arguments[0] in err


def test_a_table_given_as_the_task_points_to_init(guha, task):
    status, _, err = guha("run", "survey.csv")
    assert status == 2
    assert "guha init survey.csv" in err


def test_a_limit_gives_status_3_and_leaves_the_old_output(guha, task):
    edit(task, "above_average: 0.5}", "above_average: 0}\nlimits: {rules: 1}")
    Path("rules.csv").write_text("earlier")
    status, out, err = guha("run", task, "-o", "rules.csv")
    assert (status, out) == (3, "")
    assert "limits.rules" in err
    assert Path("rules.csv").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["rules.csv", "survey.csv", "task.yaml"]


def test_a_lack_of_memory_is_a_limit(guha, task, monkeypatch):
    monkeypatch.setattr(api, "run", lambda *_, **__: bytearray(1 << 62))
    status, _, err = guha("run", task)
    assert status == 3
    assert "memory" in err


@pytest.mark.parametrize("output", ["rules.txt", "absent/rules.csv", "survey.csv", "./survey.csv"])
def test_outputs_are_checked_before_the_search(guha, task, monkeypatch, output):
    monkeypatch.setattr(api, "run", lambda *_, **__: pytest.fail("the search began"))
    status, _, err = guha("run", task, "-o", "good.csv", "-o", output)
    assert status == 2
    assert f"Cannot write {Path(output)}" in err
    assert not Path("good.csv").exists()


def test_threads_and_scheduler_are_passed_on(guha, task, monkeypatch):
    calls, result = [], api.run(task)
    monkeypatch.setattr(api, "run", lambda _, **options: calls.append(options) or result)
    guha("run", task)
    guha("run", task, "--threads", 3, "--scheduler", "ADDRESS")
    assert [(call["threads"], call.get("scheduler")) for call in calls] == [(None, None), (3, "ADDRESS")]


def test_a_plugin_file_serves_every_command(guha, task):
    Path("mine.py").write_text(JACCARD)
    edit(task, "above_average: 0.5", "jaccard: 0.65")
    assert guha("run", task).status == 2
    assert "smokes(no) → coughs(no)" in guha("run", task, "--plugin", "mine.py").out
    assert "jaccard(p=0.65)" in guha("check", task, "--plugin", "mine.py").out
    listed = guha("quantifiers", "jaccard", "--plugin", "mine.py").out
    assert "[bold]enough have both" in listed
    assert "mine.py" in listed
    assert "above_average" not in listed


def test_quantifiers_are_listed_with_formula_parameters_and_source(guha):
    status, out, err = guha("quantifiers", "--plugin", "absent.py")
    words = " ".join(out.split())
    assert status == 0
    assert "formula lift ≥ 1 + p parameters 0 ≤ p measure lift source guha" in words
    assert "kendall" in out
    assert "absent.py" in err
    assert "Did you mean 'fisher'" in guha("quantifiers", "fischer").err


def test_check_shows_categories_and_the_exact_size(guha):
    Path("t.csv").write_text("a,b,c,y\n1,u,p,no\n2,u,q,no\n3,v,q,yes\n,v,q,yes\n")
    Path("t.yaml").write_text(
        "data: t.csv\nantecedent: {literals: {a: {sequence: 2}, b: , c: }, length: 2}\n"
        "succedent: y\nquantifiers: {base: 1}"
    )
    status, out, _ = guha("check", "t.yaml")
    words = " ".join(out.split())
    assert status == 0
    assert "a 1 1 (1) → 2 (1) → 3 (1) b 0 u (2), v (2)" in words
    cedents = 5 + 2 + 2 + 5 * 2 + 5 * 2 + 2 * 2
    assert f"antecedent 3 9 1 to 2 {cedents}" in words
    assert f"Candidate rules: {2 * cedents}" in words


def test_labels_cannot_steer_the_terminal(guha, task):
    label = "[red]\x1b]0;title\x07:smile:"
    edit(Path("survey.csv"), "yes", label)
    edit(Path("survey.csv"), "smokes", "smokes\x1b[2J")
    shown = guha("check", task).err
    edit(task, "smokes", '"s*"')
    shown += guha("check", task).out + guha("run", task).out + guha("init", "survey.csv").out
    assert "[red]\\x1b]0;title\\x07:smile:" in shown
    assert not {"\x1b", "\x07"} & set(shown)


def test_init_takes_every_key_of_data():
    assert {"path", *DATA_OPTIONS} == set(DataSpec.known_keys())


def test_check_shows_a_design_and_calls_given_rules_so(guha):
    rows = [f"{row % 2},{row},{row % 3 + 1},{row // 6},{row // 2}" for row in range(12)]
    Path("t.csv").write_text("\n".join(["x,y,w,area,school", *rows]))
    Path("t.yaml").write_text(
        'data: t.csv\ndesign: {weight: w, strata: area, cluster: school}\nrules: ["x(1) -> y"]'
    )
    out = " ".join(guha("check", "t.yaml").out.split())
    assert "'w', 2 strata from 'area' and 6 clusters from 'school', with 4 degrees of freedom." in out
    assert "Counts are unweighted." in out
    assert "x 0 0 (6) → 1 (6)" in out
    assert out.endswith("t.yaml is a valid task of given rules.")


@pytest.mark.parametrize("command", [["init"], ["run", "--target", "y"]])
def test_errors_and_notices_name_options_where_there_is_no_task_file(guha, command):
    Path("t.csv").write_bytes(("město;y\n" + "Plzeň;a\nBrno;b\n" * 4).encode("cp1250"))
    status, out, err = guha(*command, "t.csv")
    assert (status, out) == (2, "")
    assert "Set --encoding" in err
    assert "`data`" not in err
    Path("t.csv").write_text("x,y\n" + "p,a\nq,b\nr,b\n" * 4)
    assert "Note: --where leaves out 4 of 12" in guha(*command, "t.csv", "--where", "x(p, q)").err
    assert guha(*command, "t.csv", "--weight", "`split: {`").status == 2


def test_init_takes_a_table_s_encoding(guha):
    Path("t.csv").write_bytes(("město;y\n" + "Plzeň;a\nBrno;b\n" * 4).encode("cp1250"))
    Path("t.yaml").write_text(guha("init", "t.csv", "--encoding", "cp1250").out, encoding="utf-8")
    assert "město(Plzeň)" in guha("run", "t.yaml").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a table"),
        (["survey.csv", "--target", "cough"], "--target: There is no column 'cough'"),
        (["survey.csv", "--target", "coughs", "--except", "smoke"], "--except: "),
        (["survey.csv", "--except", "smokes"], "--except goes with --target"),
        (["survey.csv", "--skip-rows", "some"], "--skip-rows: expected a whole number"),
        (["survey.csv", "--basket", "smokes"], "--basket and --item"),
    ],
)
def test_init_refuses(guha, task, arguments, message):
    status, out, err = guha("init", *arguments)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(("saved_as", "is_as_typed"), [("new.yaml", True), ("tasks/new.yaml", False)])
def test_the_proposed_task_finds_its_table_wherever_it_is_saved(guha, task, saved_as, is_as_typed):
    Path("tasks").mkdir()
    with Path(saved_as).open("w") as file, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        assert guha("init", "survey.csv").status == 0
    assert ("data: survey.csv\n" in Path(saved_as).read_text()) is is_as_typed
    assert guha("run", saved_as).status == 0


@pytest.mark.parametrize(("saved_as", "is_as_typed"), [("new.yaml", True), ("tasks/new.yaml", False)])
def test_init_writes_a_file_and_replaces_none(guha, task, saved_as, is_as_typed):
    Path("tasks").mkdir()
    assert guha("init", "survey.csv", "-o", saved_as)[:2] == (0, "")
    assert ("data: survey.csv\n" in Path(saved_as).read_text()) is is_as_typed
    assert guha("run", saved_as).status == 0
    before = [Path(name).read_bytes() for name in ("survey.csv", task)]
    for name in ("survey.csv", task, "absent/new.yaml"):
        assert f"Cannot write {Path(name)}" in guha("init", "survey.csv", "-o", name).err
    assert [Path(name).read_bytes() for name in ("survey.csv", task)] == before


def test_a_design_on_the_command_line(guha):
    survey = Path(__file__).parents[2] / "configs/cholesterol.csv.gz"
    assert "design: {cluster: stratum}" in guha("init", survey, "--design", "{cluster: stratum}").out
    assert "--design takes" in guha("init", survey, "--design", "stratum").err
    assert "clusters" not in guha("run", survey, "--target", "sex", "--design", "independent").out


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "wait", "is_drawn"), [(Terminal, 0, True), (Terminal, 60, False), (io.StringIO, 0, False)]
)
def test_a_bar_is_drawn_for_long_work_on_a_terminal(monkeypatch, stream, wait, is_drawn):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", errors := stream())
    monkeypatch.setattr(streams, "SECONDS_WITHOUT_A_BAR", wait)
    with streams.progress_bar() as progress:
        if progress:
            progress(0.25)
    assert ("25%" in errors.getvalue()) is is_drawn


def test_a_table_and_a_column_are_enough(guha):
    Path("t.csv").write_text("n;smokes;town;coughs\n" + "1;yes;a;yes\n2;no;a;no\n3;no;b;no\n" * 30)
    status, out, _ = guha("run", "t.csv", "--target", "coughs", "--except", "n", "-o", "report.html")
    assert (status, Path("report.html").exists()) == (0, True)
    assert "smokes(yes) → coughs(yes)" in out
    assert guha("run", "t.csv", "--target", "coughs", "-o", "t.csv").status != 0
    assert Path("t.csv").read_text().startswith("n;smokes")
    assert "--target" in guha("run", "t.csv").err
    assert guha("init", "t.csv", "--target", "coughs", "--except", "n", "-o", "t.yaml").status == 0
    assert guha("run", "t.yaml").out == out
