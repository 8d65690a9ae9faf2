import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import state_faults as metrics
from click.testing import CliRunner

import refmap_conformance
from refmap_conformance.adapters import EvaluatorSpec, InProcess, open_evaluator
from refmap_conformance.adapters.standalone.stateful import driven as in_calls
from refmap_conformance.cases.case import reference_case
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.certification.baseline import read_baseline, write_baseline
from refmap_conformance.certification.changes import changes_since
from refmap_conformance.certification.running import diagnosed, run_suite
from refmap_conformance.cli import main
from refmap_conformance.progress import quietly
from refmap_conformance.state.calls import call_lines
from refmap_conformance.state.causes import causes_of
from refmap_conformance.state.driving import Driver
from refmap_conformance.state.faults import FAULTS
from refmap_conformance.state.search import SequenceSearch
from refmap_conformance.suite import selection
from refmap_conformance.suite.scope import Scope
from refmap_conformance.suite.selection import Selection
from refmap_conformance.suite.worked import worked_cases

VOC = Scope("voc2010")


@pytest.fixture(autouse=True)
def a_small_suite(monkeypatch):
    monkeypatch.setattr(selection, "suite_cases", lambda *_: list(worked_cases("voc2010"))[::5])


def driven(metric):
    driver = Driver(InProcess(metric), VOC)
    return driver.run(), causes_of(driver.own, driver.graded)


def certificate_of(metric):
    evaluator = InProcess(metric)
    suite_run = run_suite(evaluator, Selection(VOC, worked_cases("voc2010")))
    return diagnosed(evaluator, suite_run, quietly, is_thorough=False)


@pytest.mark.parametrize("metric", [*metrics.SOUND, metrics.NeverSorts, metrics.CoarseScores])
def test_no_fault_is_invented_for_sound_state_whatever_the_arithmetic(metric):
    state, causes = driven(metric)
    assert state.is_tested
    assert causes == []


@pytest.mark.parametrize("metric", metrics.FAULTS)
def test_each_fault_is_named_and_nothing_else(metric):
    [cause] = driven(metric)[1]
    assert (cause.name, cause.status) == (metrics.FAULTS[metric], "confirmed")
    assert cause.example.expected != cause.example.actual


def test_every_named_fault_is_tried():
    assert set(metrics.FAULTS.values()) == set(FAULTS)


@pytest.mark.parametrize(
    ("metric", "methods"),
    [
        (metrics.MeanOfBatches, "new update update compute"),
        (metrics.KeepsItsMatches, "new update compute compute"),
        (metrics.ResetHandsOutItsDefaults, "new reset update reset update compute"),
        (metrics.OnTheClassButEmptied, "new update new compute"),
        (metrics.MergeKeepsOneWorker, "new new new update merge merge compute"),
    ],
)
def test_the_calls_shown_are_the_fewest(metric, methods):
    [cause] = driven(metric)[1]
    calls = cause.example.question["calls"]
    assert [call["method"] for call in calls] == methods.split()
    assert cause.example.working.splitlines()[:-1] == call_lines(calls)


def test_two_faults_are_two_causes():
    class Both(
        metrics.ResetKeepsCounts, metrics.SkipsWithoutObjects, metrics.MergeForgetsCounts
    ): ...

    names = [cause.name for cause in driven(Both)[1]]
    assert names == ["empty-batch-dropped", "merge-changes-answer", "reset-incomplete"]


@pytest.mark.parametrize(
    "metric", [metrics.OnTheClass, metrics.CachesObjectsByImageId, metrics.NeedsTwoImages]
)
def test_a_fault_that_shows_in_one_batch_is_not_blamed_on_the_arithmetic(metric):
    diagnosis = certificate_of(metric).diagnosis
    assert [cause.name for cause in diagnosis.causes] == [metrics.FAULTS[metric]]
    assert (diagnosis.unexplained, diagnosis.crashes) == (0, [])


def test_shared_state_does_not_spoil_the_diagnosis_of_the_arithmetic():
    class Strict(metrics.StrictThreshold, metrics.Sound): ...

    class Shared(metrics.StrictThreshold, metrics.OnTheClass): ...

    [arithmetic] = certificate_of(Strict).diagnosis.causes
    diagnosis = certificate_of(Shared).diagnosis
    assert {cause.name for cause in diagnosis.causes} == {
        arithmetic.name,
        metrics.FAULTS[metrics.OnTheClass],
    }
    assert diagnosis.unexplained == 0


def test_a_padded_sampler_is_reported_outside_the_verdict():
    class Once(metrics.Bare):
        def update(self, batch):
            seen = {key for *_, key in self.found}
            fresh = [image for image in batch.images() if image.id not in seen]
            batch.images = lambda: fresh
            super().update(batch)

    class Twice(metrics.NumbersItsOwnImages):
        merge = None

    effects = {Once: "counted-once", Twice: "counted-twice", metrics.Sound: "other"}
    for metric, effect in effects.items():
        state, causes = driven(metric)
        assert (state.padding.effect, causes) == (effect, [])


def test_a_functions_certificate_says_that_state_was_not_tested():
    state = certificate_of(lambda case: {"AP": 1}).state
    assert not state.is_tested
    assert "batches" in state.summary


@pytest.fixture
def refmap():
    shutil.copy(metrics.__file__, "metrics.py")
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_fuzz_saves_calls_that_certify_replays(refmap):
    found = refmap("fuzz metrics.py:CachesForEver --protocol voc2010 --seconds 0.1")
    assert found.exit_code == 1
    assert "compute-cached" in found.output and "a.compute()" in found.output
    [saved] = Path("fuzz-cases").iterdir()
    for metric, status in (("CachesForEver", 1), ("Sound", 0)):
        assert refmap(f"certify metrics.py:{metric} --case {saved}").exit_code == status

    document = json.loads(saved.read_text())
    document["question"]["calls"][-1]["on"] = "z"
    saved.write_text(json.dumps(document))
    refused = refmap(f"certify metrics.py:Sound --case {saved}")
    assert (refused.exit_code, "its calls must" in refused.output) == (2, True)


def test_a_state_case_is_replayed_by_name_in_a_process_whose_state_is_shared(refmap):
    line = "certify metrics.py:OnTheClass --protocol voc2010 --case state/"
    assert refmap(f"{line}two-batches").exit_code == 0
    assert refmap(f"{line}two-at-once").exit_code == 1


def test_compare_shows_what_only_state_changes(refmap):
    result = refmap(
        "compare metrics.py:Sound metrics.py:ResetKeepsCounts --protocol voc2010 --json"
    )
    changes = json.loads(result.stdout)["changes"]
    assert {each["direction"] for each in changes} == {"away"}
    assert all(each["case"].startswith("state/") for each in changes)


def test_the_python_api_takes_a_class():
    certificate = refmap_conformance.certify(metrics.Sound, "voc2010")
    assert (certificate.verdict, certificate.state.is_tested) == ("conforms", True)


def test_the_manual_lists_every_fault(root):
    page = (root / "docs" / "state.md").read_text()
    assert [name for name in FAULTS if f"`{name}`" not in page] == []


def test_pytest_names_a_state_fault_in_the_verdict(write, refmap):
    write(
        "test_it.py",
        """
        import metrics
        from refmap_conformance.pytest_plugin import conformance_tests
        from refmap_conformance.suite import selection, worked

        selection.suite_cases = lambda *_: list(worked.worked_cases("voc2010"))[::20]
        test_it = conformance_tests(metrics.OnTheClass, protocol="voc2010")
        """,
    )
    printed = subprocess.run(
        [sys.executable, "-m", "pytest"], capture_output=True, text=True
    ).stdout
    failed = re.findall(r"^FAILED test_it.py::test_it\[(\w+)", printed, re.MULTILINE)
    assert (failed[0], set(failed[1:])) == ("verdict", {"state"})
    assert "state-shared-between-instances" in printed


def test_the_class_that_init_writes_keeps_its_state_soundly(refmap):
    refmap("init")
    with open_evaluator(EvaluatorSpec("refmap_adapter.py:Metric")) as evaluator:
        driver = Driver(evaluator, Scope())
        driver.run()
    assert {each.outcome for each in driver.graded} == {"passed"}


def test_fuzz_finds_what_only_drawn_inputs_show():
    class LosesLateClasses(metrics.Sound):
        def merge(self, other):
            other.found = [row for row in other.found if row[1] < 3]
            super().merge(other)

    rows = [{"image_id": n, "category_id": n, "bbox": [0, 0, 9, 9]} for n in range(1, 6)]
    found = [row | {"score": row["image_id"] / 10} for row in rows]
    case = reference_case("", make_input("voc2010", "bbox", rows, found))
    for metric, count in ((metrics.Sound, 0), (LosesLateClasses, 1)):
        search = SequenceSearch(Driver(InProcess(metric), VOC))
        assert list(search.fixed_failures()) == []
        assert sum(len(list(search.failures_on(case))) for _ in range(20)) == count


def test_a_baseline_notices_that_state_is_no_longer_tested():
    def run(adapter):
        return run_suite(InProcess(adapter), selection.suite_selection(VOC))

    def in_one_batch(case):
        return in_calls(metrics.Sound, case)

    write_baseline(Path("baseline.json"), run(metrics.Sound))
    baseline = read_baseline(Path("baseline.json"))
    assert changes_since(baseline, run(metrics.Sound)) == []
    [change] = changes_since(baseline, run(in_one_batch))
    assert (change.kind, change.fails) == ("lost-coverage", True)
