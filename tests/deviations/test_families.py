"""Every rare deviation runs, and sampled members give the numbers that working them gives."""

import pytest

from refmap_conformance.cases.case import box_count, dataset_of, settings_of
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.deviations import CATALOGUE, answer_with, model_of
from refmap_conformance.suite.generated import random_case


@pytest.mark.parametrize(
    ("protocol", "iou_type"),
    [
        *(("voc2010", "bbox"), ("coco", "segm"), ("coco", "keypoints")),
        *(("lvis", "bbox"), ("dota", "obb"), ("openimages", "bbox")),
    ],
)
def test_every_rare_deviation_runs(protocol, iou_type):
    cases = (random_case(protocol, iou_type, seed) for seed in range(100))
    case = next(
        each for each in cases if each.expected.metrics["AP"] and box_count(each.question) < 16
    )
    settings, dataset = settings_of(case.question), dataset_of(case.question)
    for deviation in CATALOGUE.values():
        if deviation.is_rare and deviation.applies_to(protocol, iou_type):
            model = frozenset(deviation.instances()[:1])
            assert (
                answer_with(model, settings, dataset).metrics.keys() == case.expected.metrics.keys()
            )


def row(image, category, x, **more):
    return {"image_id": image, "category_id": category, "bbox": [x, 50, 39, 19], **more}


# Class 1 has three objects, and its ranks are T F T T. Class 2 has one object, and one F ahead.
OBJECTS = [row(1, 1, 0), row(1, 1, 100), row(2, 1, 0), row(2, 2, 100)]
DETECTIONS = [
    row(1, 1, 0, score=0.9),
    row(1, 1, 300, score=0.8),
    row(2, 1, 0, score=0.7),
    row(1, 1, 100, score=0.6),
    row(2, 2, 300, score=0.95),
]


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("detections-of-an-image-and-class-lost-after-one-false", (1 + 2 / 3) / 3, 0),  # T F T
        ("detections-of-a-class-lost-after-one-false", 1 / 3, 0),
        ("detections-of-an-image-and-class-false-after-one-true", (1 + 2 / 3) / 3, 0),  # T F T F
        ("one-list-for-all-classes", 3 * 0.6 / 3, 3 * 0.6),  # F T F T T
        ("misses-dropped", 1, 0),
        ("only-last-run-of-detections-of-each-image", 1 / 3, 0),  # the last two detections
        ("intersection-takes-the-left-edge-for-the-right-edge-of-the-object", 0, 0),
    ],
)
def test_a_member_gives_the_worked_answer(name, first, second):
    case_input = make_input("voc2010", "bbox", OBJECTS, DETECTIONS)
    answer = answer_with(model_of(name), settings_of(case_input), dataset_of(case_input))
    assert answer.classes == pytest.approx({1: first, 2: second})
