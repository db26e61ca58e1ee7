"""A user's own file may have the name of the package that holds the built-in quantifiers."""

import pickle
import subprocess
import sys

import pytest

import guha
from guha.plugins.registry import Registry

OWN = """
import guha

def either(t):
    return t.a + t.b + t.c

@guha.quantifier
def jaccard(t, p):
    return t.a / either(t) >= p
"""
SCRIPT = """
import sys
import cloudpickle
from guha.plugins.registry import Registry
{before}
assert not Registry().listing().broken
from quantifiers import jaccard
criteria = Registry().criteria({{"base": 3, "founded_implication": 0.7, "fisher": 0.5, jaccard: 0.5}})
sys.stdout.buffer.write(cloudpickle.dumps(criteria))
"""
# The first passes. The others fail the base, the confidence, and jaccard.
TABLES = guha.FourFold(a=[3, 2, 4, 3], b=[1, 0, 2, 0], c=[1, 0, 0, 4], d=[9, 9, 9, 9])


@pytest.mark.parametrize("before", ["", "import quantifiers"])
@pytest.mark.parametrize("name", ["quantifiers.py", "quantifiers/__init__.py"])
def test_beside_a_script_both_work_and_reach_a_worker(tmp_path, name, before):
    pytest.importorskip("cloudpickle")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(OWN)
    (tmp_path / "script.py").write_text(SCRIPT.format(before=before))
    criteria = pickle.loads(subprocess.check_output([sys.executable, tmp_path / "script.py"]))
    assert criteria.verdict(TABLES).tolist() == [True, False, False, False]


def test_as_a_plugin_file(tmp_path):
    (tmp_path / "quantifiers.py").write_text(OWN)
    criteria = Registry([tmp_path / "quantifiers.py"]).criteria({"base": 3, "jaccard": 0.5})
    assert criteria.verdict(TABLES).tolist() == [True, False, True, False]
