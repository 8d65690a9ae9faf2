"""What a report opens with: the decision, the gap, and the causes by their effect."""

import copy
import dataclasses
import json
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
import state_faults
import toys
from msgspec.structs import replace

import refmap
from refmap.protocols import PROTOCOLS
from refmap_conformance import certify
from refmap_conformance.adapters import InProcess
from refmap_conformance.adapters.known.pycocotools import evaluate as pycocotools
from refmap_conformance.cases.case import reference_answer
from refmap_conformance.cases.features import features_of
from refmap_conformance.cases.rules import RULES
from refmap_conformance.certification.certificate import Certificate
from refmap_conformance.diagnosis.record import DataGap, Effect, Location
from refmap_conformance.reports.drawing import mask_outlines, panels
from refmap_conformance.reports.junit import Timing, junit_xml
from refmap_conformance.reports.page import html_page
from refmap_conformance.reports.specification import rule_texts, tier_texts
from refmap_conformance.reports.terminal import report_lines
from refmap_conformance.reports.text import case_lines
from refmap_conformance.reports.working import note_of, tables_of
from refmap_conformance.suite.generated.built_in import built_in_data
from refmap_conformance.suite.worked import worked_cases


def words_of(lines):
    return " ".join(" ".join(lines).split())


def worked(name, protocol, iou_type="bbox"):
    return next(case for case in worked_cases(protocol, iou_type) if case.name == name)


@pytest.fixture
def stored():
    """With two causes, `first` and `second`, and no data, gate or baseline."""
    path = Path(__file__).parent / "stored/certificate-1.json"
    certificate = msgspec.json.decode(path.read_bytes(), type=Certificate)
    cause = certificate.diagnosis.causes[0]
    causes = [replace(cause, name=name) for name in ("first", "second")]
    diagnosis = replace(
        certificate.diagnosis,
        causes=causes,
        other_causes=[],
        crashes=[],
        remainder=None,
        unexplained=0,
    )
    return replace(certificate, diagnosis=diagnosis, data=None, gate=None, baseline=None)


def with_diagnosis(certificate, **changes):
    return replace(certificate, diagnosis=replace(certificate.diagnosis, **changes))


@pytest.mark.parametrize("specimen", ["list-of-dicts", "per-image", "trapezoid"])
def test_a_specimens_report_fits_one_screen(specimen, monkeypatch, few_cases):
    few_cases[:] = [case.name for case in worked_cases("voc2010") if len(case.working) < 500]
    monkeypatch.setenv("COLUMNS", "80")
    certificate = certify(specimen)
    lines = str(certificate).splitlines()
    assert len(certificate.diagnosis.causes) >= 5
    assert len(lines) <= 40
    assert max(map(len, lines)) <= 80
    assert lines[1].startswith("On a built-in realistic data set, its AP is")
    assert all(cause.fix in words_of(lines) for cause in certificate.diagnosis.causes)
    assert certificate.data is None


def test_the_gap_on_built_in_data_is_that_to_pycocotools(few_cases):
    asked = []

    def evaluate(case):
        asked.append(copy.deepcopy(dict(case)))
        return toys.counts_crowds(case)

    gap = certify(evaluate, without=["fractional-coordinates"]).built_in_data
    data = asked[-1]
    assert len(data["detections"]) > 1000
    assert "fractional-coordinates" not in features_of(data)
    [official] = InProcess(pycocotools).ask([data])
    assert gap.expected == pytest.approx(official.metrics["AP"], abs=1e-12)
    own = toys.counts_crowds(copy.deepcopy(data))["AP"]
    assert gap.gap == pytest.approx(100 * (own - official.metrics["AP"]))
    [effect] = gap.effects
    assert (effect.points, effect.gap_if_mended) == pytest.approx((gap.gap, 0), abs=1e-9)
    assert gap.gap != 0


def test_built_in_data_has_nothing_that_was_never_answered(few_cases):
    certificate = certify(toys.markup_on_crowds)
    assert certificate.built_in_data.gap == pytest.approx(0, abs=1e-9)
    assert "polygons" not in features_of(built_in_data("coco", "segm", frozenset({"polygons"})))


def test_a_fault_of_batching_is_measured_in_batches(few_cases):
    certificate = certify(state_faults.Overwrites, "voc2010")
    gap = certificate.built_in_data
    assert gap.gap != pytest.approx(0, abs=0.1)
    assert gap.effects[-1] == Effect("only-last-batch-kept", gap.gap)
    assert "in batches of 8 images" in words_of(report_lines(certificate))


def test_causes_go_by_effect_and_those_that_hide_each_other_are_named(stored):
    effects = [Effect("first", 1.0, -3.0), Effect("second", -3.0, 1.0)]
    data = DataGap(0.5, 0.48, -2.0, effects, 0.0, None)
    report = words_of(report_lines(replace(stored, data=data)))
    assert "On your data, its AP is 2.00 points too low: 48.00 for the official 50.00." in report
    assert report.index("1. -3.00") < report.index("[second") < report.index("2. +1.00")
    assert "1 and 2 hide each other, so mend both: mending only 2 widens the gap to -3.00" in report
    effects = [Effect("first", -1.0, -1.0), Effect("second", -1.0, -1.0)]
    assert "hide" not in words_of(
        report_lines(replace(stored, data=replace(data, effects=effects)))
    )


def test_causes_that_explain_no_failure_alone_are_not_said_to_explain_0(stored):
    report = words_of(report_lines(with_diagnosis(stored, failing=18, unexplained=18)))
    assert "Two causes are known, and something else is at work too in the 18 failures." in report


def test_a_place_its_edit_and_the_patch_stand_in_the_causes_row(stored):
    stored = replace(
        stored, evaluator=dataclasses.replace(stored.evaluator, name="theirs.py:evaluate")
    )
    assert "--locate" in words_of(report_lines(stored))
    script = replace(stored, command="refmap certify --command 'run theirs.py:evaluate'")
    assert "--locate" not in words_of(report_lines(script))

    place = Location("theirs.py", 12, "  if a > b:", "verified", "  if a >= b:", "second")
    located = replace(with_diagnosis(stored, locations=[place]), patch="fix.patch")
    report = words_of(report_lines(located))
    edit = "At theirs.py:12 (verified on the whole suite): - if a > b: + if a >= b:"
    assert report.index("[second") < report.index(edit) < report.index("patch -p1 < fix.patch")
    assert "--locate" not in report
    assert b"+ if a &gt;= b:" in html_page(located)


def test_every_report_has_the_connection_and_the_convention(stored):
    evaluator = dataclasses.replace(
        stored.evaluator,
        convention="Called with corners.",
        files={"helper.py": "f" * 64},
        missing_modules=("cv2",),
    )
    certificate = replace(stored, connection="First check the adapter.", evaluator=evaluator)
    brief, verbose = (words_of(report_lines(certificate, is_verbose=v)) for v in (False, True))
    junit, page = junit_xml(certificate, Timing(0, {})).decode(), html_page(certificate).decode()
    for report in (brief, verbose, junit, page):
        assert report.index("First check the adapter.") < report.index("[first")
        assert "Called with corners." in report
    for fact in ("helper.py", "cv2"):
        assert [fact in each for each in (brief, verbose, page)] == [False, True, True]


def test_what_decides_the_exit_status_is_the_first_line(verdict_of, example_files):
    def first_line(*words, status):
        return verdict_of(*words, "--baseline", "b.json", status=status).splitlines()[0]

    assert first_line("low_on_crowds", "--update-baseline", status=0) == "The baseline holds."
    assert first_line("right", status=1).startswith("The baseline is broken on 2 cases.")
    line = first_line("low_on_crowds", "--data", *example_files, "--max-gap", 1, status=1)
    assert line == "The gap of -12.5000 points is not within --max-gap 1. The baseline holds."


def test_junit_has_times(verdict_of):
    verdict_of("right", "--junit", "junit.xml", status=0)
    root = ElementTree.parse("junit.xml").getroot()
    times = [float(test.get("time")) for test in root.iter("testcase")]
    assert min(times) > 0
    assert sum(times) == pytest.approx(float(root.get("time")), abs=0.01)


def test_python_measures_and_gates_on_data_in_files_or_in_memory(few_cases, example_files):
    loaded = [json.loads(path.read_text()) for path in example_files]
    for data, max_gap in ((example_files, 12.5), (loaded, 12.4)):
        certificate = certify(toys.low_on_crowds, data=data, max_gap=max_gap, diagnose=False)
        assert certificate.data.gap == pytest.approx(-12.5)
        assert certificate.is_acceptable == (max_gap == 12.5)
    for bad in ({"data": "gt.json"}, {"max_gap": 1}, {"data": loaded, "max_gap": -1}):
        with pytest.raises(refmap.InputError):
            certify(toys.right, **bad)
    with pytest.raises(TypeError, match="stict"):
        certify(toys.right, stict=True)


def test_a_working_is_the_ranking_that_the_case_worked_out():
    [table] = tables_of(worked("matching/repeat-is-false", "coco").question, "AP")
    assert table.caption == f"At IoU 0.5 to 0.95: 2 objects to find, AP {253 / 303:.6g}"
    assert table.rows == [
        ["1", "d1", "0.9", "1", "TP o1", "1", "0.5"],
        ["2", "d2", "0.8", "0.975", "FP (repeat)", "0.5", "0.5"],
        ["3", "d3", "0.7", "1", "TP o2", "0.667", "1"],
    ]


@pytest.mark.parametrize(
    ("protocol", "iou_type", "other"),
    [("voc2010", "bbox", "COCO"), ("coco", "bbox", "VOC"), ("coco", "keypoints", "VOC")],
)
def test_a_working_is_small_and_speaks_of_its_own_protocol(protocol, iou_type, other):
    for case in worked_cases(protocol, iou_type):
        assert other not in note_of(case.working, case.question), case.name
        assert all(len(table.rows) <= 12 for table in tables_of(case.question, "AP")), case.name


def test_the_page_has_words_for_every_rule_and_tier():
    assert RULES.keys() == rule_texts().keys()
    assert not any("###" in text for text in rule_texts().values())
    assert list(tier_texts()) == ["required", "convention", "robustness"]


def test_close_scores_masks_and_poses_are_drawn_as_they_are():
    [panel] = panels(worked("ranking/close-scores-false-first", "coco").question)
    assert [shape.label for shape in panel.shapes] == ["o1", "d1 0.700001", "d2 0.700002"]
    ring = mask_outlines({"size": [3, 3], "counts": [0, 4, 1, 4]})  # all but the centre
    assert [set(each) for each in ring] == [
        {(0, 0), (0, 3), (3, 3), (3, 0)},
        {(1, 1), (1, 2), (2, 2), (2, 1)},
    ]
    pose = panels(built_in_data("coco", "keypoints", frozenset()))[0].shapes[-1]
    assert (len(pose.dots), pose.outlines) == (17, [])


@pytest.mark.parametrize(
    ("protocol", "iou_type"),
    [
        (name, iou_type)
        for name, record in PROTOCOLS.items()
        for iou_type in record.defaults
        if iou_type != "given"
    ],
)
def test_every_protocol_has_built_in_data_and_examples_that_can_be_shown(protocol, iou_type):
    assert (
        0.1 < reference_answer(built_in_data(protocol, iou_type, frozenset())).metrics["AP"] < 0.9
    )
    for case in worked_cases(protocol, iou_type)[::15]:
        assert "Working:" in case_lines(case) or case.expected is None
        assert all(shape.points for panel in panels(case.question) for shape in panel.shapes)
