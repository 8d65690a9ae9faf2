"""Faults outside the list of common ones: what is still named, and what is not claimed."""

import math

import toys
from mistaken import with_mistakes

from refmap_conformance.cases.case import reference_answer
from refmap_conformance.diagnosis.gap import model_in
from refmap_conformance.diagnosis.triggers import tested_needs as needs_of
from refmap_conformance.suite.worked import worked_cases


def statuses(diagnosis):
    return {cause.name: cause.status for cause in diagnosis.every_cause}


def has_an_image_without_objects(case):
    truth = case["ground_truth"]
    return len({row["image_id"] for row in truth["annotations"]}) < len(truth["images"])


def test_nan_on_some_inputs_does_not_erase_the_other_causes(diagnosis_of):
    mistaken = with_mistakes("extra-pixel-left-out", "no-envelope")

    def evaluate(case):
        return {"AP": math.nan} if has_an_image_without_objects(case) else mistaken(case)

    diagnosis = diagnosis_of(evaluate)
    assert statuses(diagnosis) == {"extra-pixel-left-out": "likely", "no-envelope": "likely"}
    [remainder] = diagnosis.remainders
    assert remainder.example.actual == "NaN"
    assert remainder.needs == ["only with an image with no object"]


def test_a_mistake_that_reaches_some_metrics_is_named_with_them(diagnosis_of):
    mistaken = with_mistakes("last-threshold-left-out")

    def evaluate(case):
        right = reference_answer(case).metrics
        return {"AP": right["AP"], "APl": mistaken(case)["APl"]}

    diagnosis = diagnosis_of(evaluate, "coco", without=["custom-thresholds"])
    [cause] = diagnosis.causes
    assert (cause.name, cause.metrics) == ("last-threshold-left-out", ["APl"])
    assert [each.reach for each in model_in(diagnosis)] == [{"APl"}]
    assert diagnosis.unexplained == 0


def test_a_repeated_image_is_named_and_not_taken_for_an_unstable_sort(diagnosis_of):
    def evaluate(case):
        truth = case["ground_truth"]
        ids = [image["id"] for image in truth["images"]]
        truth["images"].append(truth["images"][0] | {"id": max(ids) + 1, "file_name": "copy.jpg"})
        for rows in (truth["annotations"], case["detections"]):
            rows += [row | {"image_id": max(ids) + 1} for row in rows if row["image_id"] == ids[0]]
        for number, row in enumerate(truth["annotations"], 1):
            row["id"] = number
        return toys.right(case)

    diagnosis = diagnosis_of(evaluate)
    assert statuses(diagnosis) == {"repeats-the-first-image-as-listed": "confirmed"}
    assert diagnosis.unexplained == 0


def test_one_error_in_two_places_is_two_crashes_each_with_its_trigger(diagnosis_of):
    def evaluate(case):
        objects = case["ground_truth"]["annotations"]
        _ = 1 / all(not row["difficult"] for row in objects)
        _ = 1 / (not has_an_image_without_objects(case))
        return toys.right(case)

    first = evaluate.__code__.co_firstlineno
    crashes = diagnosis_of(evaluate).crashes
    assert {(crash.file, crash.line - first): crash.trigger for crash in crashes} == {
        (__file__, 2): ["only with a difficult object"],
        (__file__, 3): ["only with an image with no object"],
    }


def test_a_crash_on_a_box_with_no_area_has_that_as_its_trigger(diagnosis_of):
    def evaluate(case):
        _ = [1 / (row["bbox"][2] * row["bbox"][3]) for row in case["detections"]]
        return toys.right(case)

    [crash] = diagnosis_of(evaluate).crashes
    assert crash.trigger == ["only with a box of no width or no height"]


def test_what_an_example_has_by_chance_is_not_given_as_a_need():
    case = next(
        each
        for each in worked_cases("voc2010", "bbox")
        if each.expected and {"difficult", "several-classes"} <= each.features
    )

    def fails(case_input):
        return any(row["difficult"] for row in case_input["ground_truth"]["annotations"])

    assert needs_of(case.question, [case], fails) == ["only with a difficult object"]
