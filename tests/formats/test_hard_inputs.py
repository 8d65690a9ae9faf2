"""Inputs from bug reports and from producers' source, each with its right outcome."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from refmap.cli import COMMANDS, Commands

FOLDER = Path(__file__).parents[3] / "shared/data/hard_inputs"


def mentions(text, words):
    return any(word.lower() in text.lower() for word in words)


def check(folder):
    case = json.loads((folder / "case.json").read_text())
    right = case["right"]
    outcome = CliRunner().invoke(
        Commands(COMMANDS), [*case["arguments"], "--json"], catch_exceptions=False
    )
    if outcome.exit_code:
        assert outcome.exit_code == 2
        assert mentions(outcome.stderr, right.get("refuse", ())), outcome.stderr
        return
    document = json.loads(outcome.stdout)
    assert "metrics" in right, document["metrics"]
    metrics = {name: document["metrics"][name] for name in right["metrics"]}
    assert metrics == pytest.approx(right["metrics"], abs=1e-6)
    if "warn" in right:
        assert mentions(" ".join(document["warnings"]), right["warn"])


@pytest.mark.parametrize(
    "name", sorted(each.parent.name for each in FOLDER.glob("*/case.json")) or [""]
)
def test_the_right_outcome(name, shared, monkeypatch):
    monkeypatch.chdir(FOLDER / name)
    check(FOLDER / name)
