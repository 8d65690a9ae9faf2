"""Files that release 0.1.0 really wrote, under today's suite. stored/evaluator.py says how."""

import json
import runpy
import shutil
from functools import cache
from itertools import takewhile
from pathlib import Path

import pytest
import toys

from refmap_conformance.cases.case import box_count
from refmap_conformance.suite import selection, suite_cases

STORED = Path(__file__).parent / "stored"
UNCHANGED = runpy.run_path(STORED / "evaluator.py")["evaluate"]
BASELINE = "--baseline", STORED / "baseline-0.1.0.json"
WITHOUT = "--without", "over-100-detections,over-10000-boxes"


@cache
def small_cases():
    return list(takewhile(lambda case: box_count(case.question) < 2000, suite_cases("coco")))


@pytest.fixture
def few_cases(monkeypatch):
    monkeypatch.setattr(selection, "suite_cases", lambda *_: small_cases())


def test_the_baseline_holds_for_the_unchanged_evaluator(verdict_of, monkeypatch):
    monkeypatch.setattr(toys, "unchanged", UNCHANGED, raising=False)
    certificate = verdict_of("unchanged", *BASELINE, *WITHOUT, "--json", status=0)
    changes = {each["case"]: each["detail"] for each in certificate["baseline"]}
    assert certificate["verdict"] == "deviates"
    assert changes["geometry/detection-past-the-left-edge"].endswith("refused, and is now failed")
    assert "generated/untidy-small-1" in changes
    assert "thresholds/exactly-half-coco" not in changes


def test_it_still_guards_a_case_that_changed_tier(verdict_of):
    certificate = verdict_of("only_ap", *BASELINE, *WITHOUT, "--json", status=1)
    kinds = {each["case"]: each["kind"] for each in certificate["baseline"] if each["fails"]}
    assert kinds["thresholds/exactly-half-coco"] == "gone"


@pytest.fixture
def export(tmp_path):
    shutil.unpack_archive(STORED / "export-0.1.0.tar.xz", tmp_path, filter="data")
    folder = tmp_path / "export"
    for path in (folder / "cases").iterdir():
        try:
            reply = toys.only_ap(json.loads(path.read_text()))
        except ValueError as error:
            reply = {"error": str(error)}
        (folder / "answers" / path.name).write_text(json.dumps(reply))
    return folder


def test_the_export_is_graded_whole(refmap_cli, export):
    certificate = refmap_cli("suite", "grade", export, "--strict", "--json", status=0)
    tiers = {each["case"]: each["tier"] for each in certificate["cases"]}
    assert len(tiers) == len(list((export / "cases").iterdir()))
    assert tiers["thresholds/exactly-half-coco"] == "convention"
    assert certificate["suite"]["version"] == 1 and "suite 1" in certificate["headline"]

    retired = next(name for name in tiers if name.startswith("exported/"))
    number = retired.removeprefix("exported/")
    (export / f"answers/{number}.json").write_text('{"AP": 0.123}')
    certificate = refmap_cli("suite", "grade", export, "--strict", "--json", status=1)
    assert [each["case"] for each in certificate["failures"]] == [retired]

    for text in ("{", "[]", '{"protocol": "coco"}'):
        (export / "cases/0001.json").write_text(text)
        assert "0001.json is not a case" in refmap_cli("suite", "grade", export, status=2)
    shutil.rmtree(export / "cases")
    assert "from its folder cases" in refmap_cli("suite", "grade", export, status=2)


def test_the_saved_case_replays(verdict_of, monkeypatch):
    monkeypatch.setattr(toys, "unchanged", UNCHANGED, raising=False)
    verdict_of("unchanged", "--case", STORED / "case-0.1.0.json", status=1)
    verdict_of("right", "--case", STORED / "case-0.1.0.json", status=0)
