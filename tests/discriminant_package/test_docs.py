"""The pages on logistic regression and surveys show what their examples give."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["logistic.md", "surveys.md"])
def test_the_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)
    names = {}
    exec(dict(blocks)["python"], names)
    shown = str(names["fit"]).splitlines()
    assert "Odds ratios" in shown
    for language, text in blocks:
        if language == "text":
            assert [line for line in text.splitlines() if line not in shown] == []
        elif language == "yaml" and "procedure:" in text:
            assert yaml.safe_load(text) == yaml.safe_load(Path("configs/cholesterol.yaml").read_text("utf-8"))
