"""Each accident that the specification lists, shown in pycocotools."""

import math
from copy import deepcopy

import pytest

import refmap
from refmap_conformance.cases.case import reference_answer
from refmap_conformance.suite.worked import worked_case, written_cases

AP, AP75, APS = 0, 2, 3  # places in pycocotools' summary


def question_of(name):
    return deepcopy(worked_case(name, written_cases()[name], "coco").question)


def metrics_of(question):
    return reference_answer(question).metrics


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
    question = question_of(f"robustness/{name}")
    assert metrics_of(question)["AP"] == pytest.approx(ours)
    assert authority(question).stats[AP] == theirs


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
    question = question_of(f"robustness/{name}")
    with pytest.raises(refmap.InputError):
        metrics_of(question)
    assert authority(question).stats[AP] == pytest.approx(theirs)


@pytest.mark.parametrize(("name", "ours"), [("no-detections", 0), ("one-cap", 67 / 101)])
def test_it_crashes_on_valid_input(authority, name, ours):
    question = question_of(f"robustness/{name}")
    assert metrics_of(question)["AP"] == pytest.approx(ours)
    with pytest.raises(IndexError):
        authority(question)


def test_it_loses_ap75_to_the_last_bit(authority):
    question = question_of("integration/one-perfect-hit")
    question["settings"]["iou_thresholds"] = [math.nextafter(0.75, 1)]
    assert metrics_of(question)["AP75"] == 1
    assert authority(question).stats[AP75] == -1


def test_its_first_detection_decides_how_all_are_sized(authority):
    question = question_of("robustness/mask-box-on-some-detections")
    assert metrics_of(question)["APs"] == 1
    assert authority(question).stats[APS] == pytest.approx(1 / 2)


def test_it_marks_undefined_as_minus_one(authority):
    question = question_of("undefined/no-objects")
    assert metrics_of(question)["AP"] is None
    assert authority(question).stats[AP] == -1


def test_its_perfect_score_falls_short_of_one(authority):
    question = question_of("integration/one-perfect-hit")
    assert metrics_of(question)["AP"] == 1
    assert 1 - 1e-15 < authority(question).stats[AP] < 1


def test_it_writes_into_its_input(authority):
    question = question_of("integration/one-perfect-hit")
    before = deepcopy(question)
    refmap.evaluate(question["ground_truth"], question["detections"])
    assert question == before
    authority(question)
    assert question["ground_truth"] != before["ground_truth"]
    assert question["detections"] != before["detections"]
