import json
import math

import numpy as np
import pytest
from pycocotools import mask as coding
from shape_scenes import scene

import refmap

# The nine-object example: each detection's class, best object, and overlap with it.
OBJECT_CLASSES = [2, 2, 2, 2, 1, 1, 3, 3, 3]
DETECTIONS = [
    *((1, 5, 0.9319), (1, 4, 0.9308), (3, 7, 0.6153), (2, 1, 0.5789)),
    *((2, 2, 0.8318), (2, 3, 0.6264), (2, 0, 0.7121), (3, 8, 0.49)),
]
MATRIX = np.array([np.eye(9)[best] * overlap for _, best, overlap in DETECTIONS])


def nine_objects(**box):
    objects = [{"category_id": each, **box} for each in OBJECT_CLASSES]
    detections = [
        {"category_id": category, "score": 1 - rank / 10, **box}
        for rank, (category, _, _) in enumerate(DETECTIONS)
    ]
    return scene(objects, detections, size=None, image_count=2, class_count=3)


@pytest.mark.parametrize("box", [{}, {"bbox": [5, 5, 4, 2, -0.3]}, {"bbox": [0, 0, 0.5, 0.5]}])
@pytest.mark.parametrize(
    "overlaps", [{1: MATRIX}, {"1": MATRIX.tolist(), 2: []}, lambda *pair: MATRIX[pair]]
)
def test_the_nine_objects(overlaps, box):
    result = refmap.evaluate(*nine_objects(**box), "voc2010", overlaps=overlaps)
    assert {name: each["AP"] for name, each in result.classes.items()} == {
        "1": 1.0,
        "2": 1.0,
        "3": 1 / 3,
    }
    assert result.signature.endswith("| voc2010 | given")
    assert result.warnings == []


def test_without_areas_sizes_are_undefined():
    metrics = refmap.evaluate(*nine_objects(), overlaps={1: MATRIX}).metrics
    assert metrics["AP50"] == pytest.approx((1 + 1 + 34 / 101) / 3)
    assert [metrics[f"AP{size}"] for size in "sml"] == [None] * 3


def test_box_overlaps_that_are_given_change_nothing(shared):
    folder = shared / "data" / "real" / "coco_val2014_100"
    truth = json.loads((folder / "instances_val2014_100.json").read_text())
    found = json.loads((folder / "instances_val2014_fakebbox100_results.json").read_text())
    np.random.default_rng(0).shuffle(found)

    def measured(detections, objects):
        boxes = [[each["bbox"] for each in side] for side in (detections, objects)]
        return coding.iou(*boxes, [each["iscrowd"] for each in objects])

    sides = found, truth["annotations"]
    matrices = {
        image["id"]: measured(
            *([r for r in side if r["image_id"] == image["id"]] for side in sides)
        )
        for image in truth["images"]
    }
    expected = refmap.evaluate(truth, found).metrics
    for overlaps in matrices, lambda row, column: measured([found[row]], [sides[1][column]]):
        assert refmap.evaluate(truth, found, overlaps=overlaps).metrics == expected


@pytest.mark.parametrize(
    ("overlaps", "cause"),
    [
        (MATRIX, "must map each image id"),
        ({}, "image 1 are missing"),
        ({1: MATRIX.T}, r"shape \(9, 8\): give a row for each of its 8 detection"),
        ({1: MATRIX, 2: [[0.5]]}, "image 2 are of shape"),
        ({1: MATRIX, 3: []}, "'3', which the ground truth lacks"),
        ({1: MATRIX, "1": MATRIX}, "both as a number and as text"),
        ({1: MATRIX * 100}, "from 0 to 1, not 93.19"),
        ({1: MATRIX * math.nan}, "not nan"),
        ({1: [[0.5], [0.5, 0.5]]}, "rows of equal length"),
        (lambda *pair: None, "must return one number"),
        (lambda *pair: [0.5, 0.5], "must return one number"),
        (lambda *pair: -0.5, r"overlaps\(\d, \d\) must be from 0 to 1"),
    ],
)
def test_overlaps_that_do_not_fit_are_refused(overlaps, cause):
    with pytest.raises(refmap.InputError, match=cause):
        refmap.evaluate(*nine_objects(), overlaps=overlaps)


@pytest.mark.parametrize("setting", [{"iou_type": "segm"}, {"coordinates": "continuous"}])
def test_settings_for_measuring_are_refused(setting):
    with pytest.raises(refmap.InputError, match="used as they are"):
        refmap.evaluate(*nine_objects(), "voc2010", overlaps={1: MATRIX}, **setting)
