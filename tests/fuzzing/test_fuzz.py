import json
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
from plain_evaluator import Float32, Plain
from plain_faults import FAULTS

from refmap_conformance import fuzzing
from refmap_conformance.adapters import InProcess
from refmap_conformance.cases.case import box_count
from refmap_conformance.cases.edits import ids_of, with_ids
from refmap_conformance.fuzzing import drawn_inputs
from refmap_conformance.suite.scope import Scope

SUPPORT = Path(__file__).parent.parent / "support"


@pytest.fixture
def search(monkeypatch):
    """Bounded by a count of inputs and not by the clock, so a slow machine finds the same."""

    def run(evaluate, case_inputs=120, edit=lambda each: each, **scope):
        monkeypatch.setattr(
            fuzzing, "drawn_inputs", lambda s: map(edit, islice(drawn_inputs(s), case_inputs))
        )
        evaluator = InProcess(lambda case: {"AP": evaluate(case)})
        return fuzzing.fuzz(evaluator, Scope(**scope), 600, lambda finding: None)

    return run


def test_a_convention_is_a_disagreement_only_when_strict(search, monkeypatch):
    monkeypatch.setattr(fuzzing, "MOST_FINDINGS", 1)
    lenient = search(Float32())
    assert not lenient.distinct and lenient.outcomes["passed"] == 120
    strict = search(Float32(), case_inputs=120, strict=True)
    assert {finding.graded.case.tier for finding in strict.distinct} == {"convention"}


def test_two_faults_are_told_apart_and_each_is_shrunk(search):
    def evaluate(case):
        if any(row["iscrowd"] for row in case["ground_truth"]["annotations"]):
            raise KeyError("crowd")
        return FAULTS["class 0 read as none"][0]()(case)

    def from_zero(case_input):
        """Few inputs have a class 0, and which ones depends on the modules that Hypothesis sees."""
        count = len(ids_of(case_input, "categories"))
        return with_ids(case_input, "categories", range(count))

    found = search(evaluate, case_inputs=180, edit=from_zero).distinct
    needs = {need for finding in found for need in finding.needs}
    assert needs >= {
        "only with a crowd region",
        "only with an image, class or annotation numbered 0",
    }
    assert all(finding.is_smallest and finding.is_repeatable for finding in found)
    assert min(box_count(finding.graded.case.question) for finding in found) == 2


def test_declining_is_counted_and_can_be_scoped_out(search):
    def evaluate(case):
        if any(row["iscrowd"] for row in case["ground_truth"]["annotations"]):
            raise NotImplementedError("no crowds")
        return Plain()(case)

    assert search(evaluate).declined["no crowds"]
    assert set(search(evaluate, case_inputs=40, without=("crowd",)).outcomes) == {"passed"}


def test_a_seed_gives_the_same_inputs():
    first, again, other = ([*islice(drawn_inputs(Scope(seed=each)), 20)] for each in (1, 1, 2))
    assert first == again != other


def refmap(folder, *arguments):
    command = [Path(sys.executable).with_name("refmap"), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def adapter(folder, body):
    lines = [f"import sys; sys.path.append({str(SUPPORT)!r})", "from plain_evaluator import Plain"]
    lines += ["calls = []", "def evaluate(case):", "    calls.append(case)", f"    {body}"]
    (folder / "adapter.py").write_text("\n".join(lines))
    return "adapter.py:evaluate"


def left_in(folder):
    return {path.name for path in folder.iterdir()} - {"adapter.py", "__pycache__"}


def test_a_right_evaluator_exits_with_0_and_nothing_is_left_behind(tmp_path):
    done = refmap(tmp_path, "fuzz", "pycocotools", "--strict", "--seconds", "1")
    assert (done.returncode, done.stderr, left_in(tmp_path)) == (0, "", set())
    assert done.stdout.startswith("No disagreement on coco bbox")


def test_a_disagreement_is_saved_and_replays(tmp_path):
    name = adapter(tmp_path, "return {'AP': float('nan')}")
    done = refmap(tmp_path, "fuzz", name, "--protocol", "voc2007", "--seconds", "1", "--json")
    first = json.loads(done.stdout)["disagreements"][0]
    assert (done.returncode, first["actual"], left_in(tmp_path)) == (1, "NaN", {"fuzz-cases"})
    replay = refmap(tmp_path, "certify", name, "--case", first["case"], "--no-diagnosis", "--json")
    assert (replay.returncode, json.loads(replay.stdout)["failures"][0]["actual"]) == (1, "NaN")


def test_kept_state_is_said_to_be_so(tmp_path):
    name = adapter(tmp_path, "return {'AP': Plain()(case) if len(calls) == 1 else 2}")
    done = refmap(tmp_path, "fuzz", name, "--seconds", "3")
    assert done.returncode == 1
    assert "It passes in a fresh process" in done.stdout


@pytest.mark.parametrize("body", ["raise NotImplementedError", "return {}"])
def test_answering_nothing_is_no_pass(tmp_path, body):
    done = refmap(tmp_path, "fuzz", adapter(tmp_path, body), "--seconds", "1")
    assert done.returncode == 1
    assert "nothing was compared" in done.stdout
