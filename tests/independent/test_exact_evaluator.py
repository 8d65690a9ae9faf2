"""The specification is enough to implement from: an evaluator written from it alone conforms."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

EVALUATOR = Path(__file__).with_name("exact_evaluator.py")


@pytest.mark.parametrize("protocol", ["voc2007", "voc2010", "coco"])
def test_it_conforms(protocol):
    refmap = Path(sys.executable).with_name("refmap")
    options = ["--protocol", protocol, "--no-diagnosis", "--json"]
    run = subprocess.run(
        [refmap, "certify", f"{EVALUATOR}:evaluate", *options], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert json.loads(run.stdout)["verdict"] == "conforms"


def test_it_uses_the_standard_library_alone():
    nodes = list(ast.walk(ast.parse(EVALUATOR.read_text(encoding="utf-8"))))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    assert modules <= sys.stdlib_module_names
