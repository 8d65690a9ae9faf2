"""The shipped evaluators, certified as a user would certify them."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from refmap_conformance.adapters import EvaluatorSpec, ScriptOptions, open_evaluator
from refmap_conformance.cli import main
from refmap_conformance.suite.worked import worked_cases


def certify(*arguments):
    result = CliRunner().invoke(main, ["certify", *arguments, "--json", "--no-diagnosis"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@needs("node")
@pytest.mark.parametrize("protocol", ["coco", "voc2007", "voc2010"])
def test_javascript_conforms(root, protocol):
    command = shlex.join(["node", str(root / "examples/javascript/evaluator.js")])
    certificate = certify("--command", command, "--protocol", protocol, "--strict")
    assert (certificate["verdict"], certificate["failures"]) == ("conforms", [])


@needs("g++")
def test_cpp_conforms(root):
    flags = ["-std=c++17", "-O1", "-ffp-contract=off", "-Wall", "-Werror", "-o", "evaluator"]
    subprocess.run(["g++", *flags, root / "examples/cpp/evaluator.cpp"], check=True)
    certificate = certify("--command", "./evaluator", "--strict")
    assert (certificate["verdict"], certificate["failures"]) == ("conforms", [])


def test_a_rough_script_gives_the_worked_answers_unchanged(root):
    folder = root / "examples/script"
    before = sorted(folder.rglob("*"))
    place = ("gt=input/annotations", "dt=input/detections")
    options = ScriptOptions("voc,text", place, (), "gt", "^mAP = (.*?)%?$", scale=100, digits=2)
    command = shlex.join([sys.executable, "-S", str(folder / "voc_map.py")])
    beyond_it = {"custom-thresholds", "fractional-coordinates"}
    required = [case for case in worked_cases("voc2010") if case.tier == "required"]
    cases = [case for case in required if not case.features & beyond_it][::3]
    with open_evaluator(EvaluatorSpec(command=command, script=options)) as evaluator:
        replies = list(evaluator.ask(case.question for case in cases))
    assert [reply.metrics["AP"] for reply in replies] == pytest.approx(
        [case.expected.metrics["AP"] for case in cases], abs=0.00005 + 1e-12
    )
    assert sorted(folder.rglob("*")) == before


def test_what_init_writes_runs_as_it_is():
    assert CliRunner().invoke(main, ["init", "new folder"]).exit_code == 0
    run = [sys.executable, "-m", "pytest", "-q", "new folder", "-k", "crowd"]
    finished = subprocess.run(run, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout
    assert " passed" in finished.stdout


def test_init_never_overwrites():
    Path("test_conformance.py").write_text("mine")
    assert CliRunner().invoke(main, ["init"]).exit_code == 2
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [
        ("test_conformance.py", "mine")
    ]


def test_init_does_not_write_cocos_example_for_another_protocol(tmp_path):
    ran = CliRunner().invoke(main, ["init", str(tmp_path), "--protocol", "voc2007"])
    assert ran.exit_code == 2 and "--protocol needs an EVALUATOR" in ran.stderr
