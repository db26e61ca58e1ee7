"""The three ways that a plugin arrives, and what happens when one clashes or is broken."""

import copy
import subprocess
import sys

import polars as pl
import pytest

import guha
from guha.plugins.registry import Registry

JACCARD = """
@guha.quantifier
def jaccard(t, p):
    return t.a / (t.a + t.b + t.c) >= p
"""
CLOSE = [(6, 2, 1, 11), (11, 1, 2, 6)]  # 6/9 and 11/14; the other two rules have 1/18 and 2/19


@guha.quantifier
def jaccard(t: guha.FourFold, p: float):
    return t.a / (t.a + t.b + t.c) >= p


def test_a_function_as_a_key(mine):
    assert mine({jaccard: 0.6}) == CLOSE
    assert mine({"base": 7, jaccard: 0.6}) == mine({jaccard: {"p": 0.7}}) == CLOSE[1:]


@pytest.mark.parametrize("plugins", [jaccard, [jaccard], [jaccard, jaccard]])
def test_a_function_named_in_the_task(mine, plugins):
    assert mine({"jaccard": 0.6}, plugins=plugins) == mine({jaccard: 0.6}, plugins=plugins) == CLOSE


def test_a_copied_task_names_the_same_function(mine):
    assert mine(copy.deepcopy({jaccard: 0.6}), plugins=[jaccard]) == CLOSE


def test_a_function_is_not_remembered(mine):
    mine({jaccard: 0.6})
    with pytest.raises(guha.TaskError, match=r"no quantifier 'jaccard'.*--plugin"):
        mine({"jaccard": 0.6})


def test_a_file_however_its_path_is_given(mine, write, monkeypatch):
    path = write(JACCARD)
    monkeypatch.chdir(path.parent)
    for plugins in (path, str(path), [path], [path, "plugin.py"]):
        assert mine({"jaccard": 0.6}, plugins=plugins) == CLOSE


def test_an_edited_file_is_read_again(mine, write):
    assert mine({"jaccard": 0.6}, plugins=[write(JACCARD)]) == CLOSE
    assert mine({"jaccard": 0.6}, plugins=[write(JACCARD.replace(">=", "<="))]) == [
        (1, 11, 6, 2),
        (2, 6, 11, 1),
    ]


def test_a_file_as_windows_saves_it(mine, write):
    path = write(JACCARD + "# ≥")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert mine({"jaccard": 0.6}, plugins=[path]) == CLOSE


def test_a_file_may_import_its_neighbours_and_the_built_ins(mine, write):
    write(JACCARD, "neighbour")
    path, before = write("from neighbour import jaccard\nfrom quantifiers.counts import base"), list(sys.path)
    assert mine({"base": 7, "jaccard": 0.6}, plugins=[path]) == CLOSE[1:]
    assert sys.path == before


def test_an_entry_point_is_imported_only_when_named(mine, install):
    install(JACCARD, "jaccard = extras:jaccard")
    mine({"base": 1})
    assert "extras" not in sys.modules
    assert mine({"jaccard": 0.6}) == CLOSE
    assert [entry.source for entry in Registry().listing().quantifiers if entry.name == "jaccard"] == [
        "extras"
    ]


def test_one_name_may_serve_several_kinds_of_table(mine, install):
    install(
        "@guha.quantifier\ndef support(t: guha.Histogram, p):\n return t.n >= p",
        "support.cf = extras:support",
    )
    assert mine({"support": 0.3}) == CLOSE
    assert Registry().find("support", guha.Histogram).__module__ == "extras"


def test_a_clash_names_both_sources_and_stops_only_its_users(mine, write, install):
    install(JACCARD, "jaccard = extras:jaccard")
    path = write(JACCARD)
    with pytest.raises(guha.PluginError, match=r"named 'jaccard', from extras and .*plugin\.py"):
        mine({"jaccard": 0.1}, plugins=[path])
    with pytest.raises(guha.PluginError, match="named 'jaccard', from extras and module"):
        mine({jaccard: 0.1})
    assert mine({"base": 6}, plugins=[path]) == CLOSE
    assert len(Registry([path]).listing().broken) == 1


def test_two_functions_with_one_name_are_refused(mine):
    with pytest.raises(guha.TaskError, match="Two quantifiers are named 'jaccard'"):
        mine({jaccard: 0.1, guha.quantifier(jaccard.function): 0.2})


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (
            "import absent_module",
            r"ModuleNotFoundError: No module named 'absent_module' \(.*plugin\.py, line 3\)",
        ),
        ("def jaccard(:", r"SyntaxError: .*\(plugin\.py, line 3\)"),
        ("raise SystemExit(1)", "SystemExit"),
        ("def jaccard(t, p): return t.a > p", "holds no quantifier; decorate"),
    ],
)
def test_a_broken_file_stops_only_a_task_that_needs_it(mine, write, source, problem):
    path = write(source)
    with pytest.raises(guha.PluginError, match=rf"no quantifier 'jaccard'\. Plugin .*plugin\.py.*{problem}"):
        mine({"jaccard": 0.6}, plugins=[path])
    assert mine({"base": 6}, plugins=[path]) == CLOSE


def test_an_absent_file_is_named(mine):
    with pytest.raises(guha.PluginError, match=r"no plugin file absent\.py"):
        mine({"jaccard": 0.6}, plugins=["absent.py"])


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("1 / 0", "'jaccard' of package extras failed to load: ZeroDivisionError"),
        ("", "'jaccard' of package extras failed to load: AttributeError"),
        ("def jaccard(t, p): ...", "'jaccard' of package extras should lead to a function"),
    ],
)
def test_a_broken_package_stops_only_a_task_that_needs_it(mine, install, source, problem):
    install(source, "jaccard = extras:jaccard")
    with pytest.raises(guha.PluginError, match=problem):
        mine({"jaccard": 0.6})
    assert mine({"base": 6}) == CLOSE
    with pytest.raises(guha.TaskError, match="Did you mean 'fisher'"):
        mine({"fischer": 0.05})
    listing = Registry().listing()
    assert [problem in line for line in listing.broken] == [True]
    assert "fisher" in [entry.name for entry in listing.quantifiers]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("agreement", "is a measure, not a quantifier. Use founded_equivalence"),
        ("kendall", "judges kl tables, and this procedure makes 4ft tables"),
    ],
)
def test_a_wrong_name_leads_to_the_right_one(mine, name, message):
    with pytest.raises(guha.TaskError, match=message) as raised:
        mine({name: 1})
    assert raised.value.at == ("quantifiers", name)


def test_judging_imports_no_heavy_library_and_no_unused_family():
    script = """
import sys, guha
from guha.plugins.registry import Registry
criteria = Registry().criteria({"base": 1, "fisher": 0.05, "chi_square": 0.05, "bayesian_implication": 0.5})
tables = guha.FourFold(30, 5, 5, 30)
assert criteria.verdict(tables) and criteria.measures(tables)
print(sorted({"scipy", "numba", "polars", "cloudpickle", "quantifiers.histogram"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_plugin_takes_the_place_of_a_built_in():
    @guha.quantifier
    def lift(t, most: float):
        return t.lift <= most

    table = pl.DataFrame({"x": [0, 0, 1, 1], "y": [0, 0, 1, 1]})
    result = guha.mine(table, antecedent="x", succedent="y", quantifiers={"lift": 1}, plugins=[lift])
    assert [rule.lift for rule in result] == [0, 0]
