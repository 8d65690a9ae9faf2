"""Each accident that the specification lists, shown in pycocotools."""

import math
from copy import deepcopy

import pytest

import refmap
from refmap_conformance.cases.case import reference_answer
from refmap_conformance.suite.worked import worked_case, written_cases

AP, AP75, APS = 0, 2, 3  # places in pycocotools' summary


def input_of(name):
    return deepcopy(worked_case(name, written_cases()[name], "coco").question)


def metrics_of(case_input):
    return reference_answer(case_input).metrics


@pytest.mark.parametrize(
    ("name", "theirs", "ours"),
    [
        ("annotation-id-zero", 0, 1),
        ("repeated-annotation-id", 0, 51 / 101),
        ("caps-past-100", -1, 1 / 101),
        ("caps-under-100", -1, 76 / 101),
    ],
)
def test_it_gives_another_number(authority, name, theirs, ours):
    case_input = input_of(f"robustness/{name}")
    assert metrics_of(case_input)["AP"] == pytest.approx(ours)
    assert authority(case_input).stats[AP] == theirs


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("nan-in-a-detection", 1),  # it matched
        ("negative-detection-width", 1),  # as a false positive it would give 1/2
        ("object-of-an-unlisted-class", 1),  # as a missed class it would give 1/2
        ("detection-of-an-unlisted-class", 0),
        ("mask-of-another-size", 0),
    ],
)
def test_it_scores_invalid_input(authority, name, theirs):
    case_input = input_of(f"robustness/{name}")
    with pytest.raises(refmap.InputError):
        metrics_of(case_input)
    assert authority(case_input).stats[AP] == pytest.approx(theirs)


@pytest.mark.parametrize(("name", "ours"), [("no-detections", 0), ("one-cap", 67 / 101)])
def test_it_crashes_on_valid_input(authority, name, ours):
    case_input = input_of(f"robustness/{name}")
    assert metrics_of(case_input)["AP"] == pytest.approx(ours)
    with pytest.raises(IndexError):
        authority(case_input)


def test_it_loses_ap75_to_the_last_bit(authority):
    case_input = input_of("integration/one-perfect-hit")
    case_input["settings"]["iou_thresholds"] = [math.nextafter(0.75, 1)]
    assert metrics_of(case_input)["AP75"] == 1
    assert authority(case_input).stats[AP75] == -1


def test_its_first_detection_decides_how_all_are_sized(authority):
    case_input = input_of("robustness/mask-box-on-some-detections")
    assert metrics_of(case_input)["APs"] == 1
    assert authority(case_input).stats[APS] == pytest.approx(1 / 2)


def test_it_marks_undefined_as_minus_one(authority):
    case_input = input_of("undefined/no-objects")
    assert metrics_of(case_input)["AP"] is None
    assert authority(case_input).stats[AP] == -1


def test_its_perfect_score_falls_short_of_one(authority):
    case_input = input_of("integration/one-perfect-hit")
    assert metrics_of(case_input)["AP"] == 1
    assert 1 - 1e-15 < authority(case_input).stats[AP] < 1


def test_it_writes_into_its_input(authority):
    case_input = input_of("integration/one-perfect-hit")
    before = deepcopy(case_input)
    refmap.evaluate(case_input["ground_truth"], case_input["detections"])
    assert case_input == before
    authority(case_input)
    assert case_input["ground_truth"] != before["ground_truth"]
    assert case_input["detections"] != before["detections"]
