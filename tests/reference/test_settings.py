import math

import numpy as np
import pytest

import refmap

TRUTH = {
    "images": [{"id": 1}],
    "categories": [{"id": 1, "name": "kettle"}],
    "annotations": [{"image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 40]}],
}
FOUND = [{"image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 25], "score": 0.9}]  # IoU 5/8


def evaluate(**settings):
    return refmap.evaluate(TRUTH, FOUND, **settings)


@pytest.mark.parametrize("given", ["0.5:0.05:0.95", np.linspace(0.5, 0.95, 10), None])
def test_the_protocols_own_thresholds_are_not_cited(given):
    result = evaluate(iou_thresholds=given)
    assert result.metrics["AP"] == pytest.approx(3 / 10)
    assert result.signature == f"refmap {refmap.__version__} | coco | bbox"


def test_each_changed_setting_is_cited():
    result = evaluate(protocol="VOC2010", iou_thresholds="0.3,0.7", coordinates="continuous")
    assert result.metrics == {"AP": 0.5}
    assert result.signature.endswith(
        "voc2010 | bbox | iou_thresholds=0.3,0.7 | coordinates=continuous"
    )


def test_metrics_follow_the_caps_and_the_size_ranges():
    result = evaluate(iou_thresholds=0.6, max_detections=[300, 1], size_ranges={"tiny": (0, 256)})
    assert result.metrics == dict.fromkeys(("AP50", "AP75", "APtiny", "ARtiny")) | dict.fromkeys(
        ("AP", "AR1", "AR300"), 1.0
    )
    assert result.undefined["AP50"] == "0.5 is not among the IoU thresholds"
    assert result.undefined["APtiny"] == "no counted object has an area from 0 to 256"


def test_trapezoids_start_from_a_precision_of_one():
    false_first = [FOUND[0] | {"bbox": [200, 200, 9, 9], "score": 0.95}, *FOUND]
    result = refmap.evaluate(TRUTH, false_first, "voc2010", interpolation="trapezoid")
    assert result.metrics["AP"] == 1 / 4  # from (0, 0) to (1, 1/2)
    assert evaluate(protocol="voc2010", interpolation="trapezoid").metrics["AP"] == 1


@pytest.mark.parametrize(
    "settings",
    [
        *({"iou_thresholds": each} for each in (0, 1.5, 50, math.nan, [], "half", "0.5:0.07:0.95")),
        *({"iou_thresholds": each} for each in ("0.5:0:1", "0.9:0.1:0.5", "0.1:1e-9:1", "0.5:0.9")),
        *({"max_detections": each} for each in (0, -1, 1.5, math.inf, "all", [])),
        *({"size_ranges": each} for each in ("tiny", {"50": (0, 1)}, {"a": (9, 1)}, [1, 2])),
        {"protocol": "voc"},
        {"iou_type": "boxes"},
        {"interpolation": "cubic"},
        {"coordinates": "pixel"},
        {"sigmas": [0.1]},
        {"protocol": "voc2007", "size_ranges": "a=0:1"},
        {"protocol": "voc2007", "iou_type": "keypoints"},
    ],
    ids=str,
)
def test_a_meaningless_setting_is_refused(settings):
    with pytest.raises(refmap.InputError):
        evaluate(**settings)
