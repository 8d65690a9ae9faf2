import json
import math
import subprocess
import sys
import zlib

import mistaken
import numpy as np
import pytest
import toys
from mistaken import with_mistakes

from refmap_conformance.adapters import EvaluatorSpec, open_evaluator
from refmap_conformance.cases.case import reference_answer
from refmap_conformance.specimens import trapezoid

SHARED = {"extra-pixel-left-out", "ignored-objects-counted"}
SPECIMENS = {
    "list-of-dicts": {
        "repeats-count-as-true",
        "true-ahead-of-false",
        "recall-over-true-plus-missed",
    },
    "per-image": {"best-free-object", "classes-pooled", "mean-over-images"},
    "trapezoid": {
        "strict-threshold",
        "trapezoids-on-raw-curve",
        "epsilon-in-precision-and-recall",
        "classes-without-objects-as-zero",
    },
}


def found(diagnosis):
    return {cause.name: cause.parameter for cause in diagnosis.causes}


@pytest.mark.parametrize("name", SPECIMENS)
def test_a_specimen_gets_its_mistakes_and_no_other(diagnosis_of, name):
    with open_evaluator(EvaluatorSpec(name)) as evaluator:
        diagnosis = diagnosis_of(evaluator)
    assert found(diagnosis).keys() == SHARED | SPECIMENS[name]
    assert (diagnosis.unexplained, diagnosis.remainder) == (0, None)
    for cause in diagnosis.causes:
        example = cause.example
        assert cause.status == "confirmed"
        assert example.expected == pytest.approx(reference_answer(example.question).metrics["AP"])
        assert example.actual != example.expected
        assert example.working


def test_an_evaluator_that_always_says_0_has_that_one_cause(diagnosis_of):
    assert found(diagnosis_of(trapezoid.evaluate_as_published)) == {"constant-output": 0}


@pytest.mark.parametrize(
    ("value", "name"), [(None, "always-undefined"), (math.nan, "constant-output")]
)
def test_so_has_one_that_never_gives_a_number(diagnosis_of, value, name):
    assert found(diagnosis_of(lambda case: {"AP": value})).keys() == {name}


def test_a_sample_of_planted_sets_is_recovered_through_a_real_adapter(root):
    script = root / "benchmarks" / "recovery.py"
    words = [sys.executable, script, "sets", "--count", "4"]
    assert ", 0 missed" in subprocess.check_output(words, text=True)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("hidden-score-threshold", 0.37),
        ("cap-under-voc", 37),
        ("other-recall-points", 23),
        ("epsilon-in-precision", 1e-4),
        ("values-rounded", 4),
    ],
)
def test_a_parameter_is_fitted(diagnosis_of, name, value):
    assert found(diagnosis_of(with_mistakes(f"{name}={value}"))) == {name: value}


def test_float32_noise_is_not_taken_for_a_cause(diagnosis_of):
    strict = with_mistakes("strict-threshold")

    def noisy(case):
        value = strict(case)["AP"]
        return {"AP": value and float(np.float32(value * 7) / np.float32(7))}

    diagnosis = diagnosis_of(noisy)
    assert (found(diagnosis), diagnosis.other_causes) == ({"strict-threshold": None}, [])


@pytest.mark.parametrize(("claimed", "followed"), [("voc2010", "voc2007"), ("coco", "voc2010")])
def test_another_protocol_is_named(diagnosis_of, claimed, followed):
    def evaluate(case):
        settings = {"iou_thresholds": [0.5], "max_detections": None}
        return {"AP": toys.right(case | {"protocol": followed, "settings": settings})["AP"]}

    assert diagnosis_of(evaluate, claimed, without=["custom-thresholds"]).other_protocol == followed


def test_mistakes_with_masks_and_keypoints_are_named(diagnosis_of):
    for iou_type, name in (
        ("segm", "box-iou-for-masks"),
        ("keypoints", "hidden-keypoints-left-out"),
    ):
        assert found(diagnosis_of(with_mistakes(name), "coco", iou_type)).keys() == {name}


def test_causes_that_the_evidence_cannot_separate_are_alternatives(diagnosis_of):
    capped = with_mistakes("cap-under-voc=10")
    [cause] = diagnosis_of(capped, without=["several-classes"]).causes
    names = {cause.name, *(each.partition(":")[0] for each in cause.alternatives)}
    assert (cause.status, names) == ("ambiguous", {"cap-under-voc", "hidden-cap-for-each-image"})


def test_an_unknown_fault_is_left_unexplained_with_what_it_needs(diagnosis_of):
    diagnosis = diagnosis_of(mistaken.loses_the_41st_image)
    assert not diagnosis.causes
    assert diagnosis.unexplained == diagnosis.failing > 0
    assert len(diagnosis.remainder.example.question["ground_truth"]["images"]) >= 41
    assert any("more than 10 images" in each for each in diagnosis.remainder.needs)


def test_crashes_are_grouped_by_trigger_and_the_answers_still_fitted(diagnosis_of):
    strict = with_mistakes("strict-threshold")

    def evaluate(case):
        if any(row["difficult"] for row in case["ground_truth"]["annotations"]):
            raise IndexError(f"index {len(case['detections'])} is out of bounds")
        return strict(case)

    diagnosis = diagnosis_of(evaluate)
    [crash] = diagnosis.crashes
    assert crash.trigger == ["only with a difficult object"]
    assert (found(diagnosis), diagnosis.unexplained) == ({"strict-threshold": None}, 0)


def test_kept_state_is_found_by_asking_again(diagnosis_of):
    with open_evaluator(EvaluatorSpec(f"{mistaken.__file__}:accumulates")) as evaluator:
        diagnosis = diagnosis_of(evaluator)
    assert [(cause.name, cause.status) for cause in diagnosis.causes] == [
        ("state-kept", "confirmed")
    ]
    assert diagnosis.unexplained == 0


def test_an_order_of_ties_that_follows_no_rule_is_found_by_breaking_them(diagnosis_of):
    def evaluate(case):
        case["detections"].sort(key=lambda row: zlib.crc32(json.dumps(row).encode()))
        return toys.right(case)

    diagnosis = diagnosis_of(evaluate, strict=True)
    assert (found(diagnosis), diagnosis.unexplained) == ({"ties-in-unknown-order": None}, 0)


def test_coarse_scores_are_named_even_when_their_ties_follow_no_rule(diagnosis_of):
    def evaluate(case):
        for row in case["detections"]:
            row["score"] = round(row["score"], 2)
        case["detections"].sort(key=lambda row: zlib.crc32(json.dumps(row).encode()))
        return toys.right(case)

    assert found(diagnosis_of(evaluate)) == {"scores-rounded": 2}
