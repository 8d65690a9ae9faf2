"""The definition by itself: copied out, refusing bad input, and under each declared variant.

The worked cases, the VOC kits, pycocotools and the invariants hold it in their own files.
"""

import inspect
import re
import shutil
import subprocess
import sys
from dataclasses import FrozenInstanceError, replace
from math import exp, inf, nan
from pathlib import Path

import pytest

from refmap import definition
from refmap.definition import coco, coco_json, keypoints, masks, shared, variants, voc
from refmap.definition.keypoints import Keypoint
from refmap.definition.masks import Mask
from refmap.definition.records import Box, Detection, Object
from refmap.definition.shared import Outcome

A, B, FAR = Box(10, 10, 20, 20), Box(50, 10, 20, 20), Box(200, 200, 20, 20)


def an_object(box=None, **fields):
    return Object(image=1, category=1, box=box, **fields)


def a_detection(box=None, score=1, **fields):
    return Detection(image=1, category=1, score=score, box=box, **fields)


HIT_FALSE_HIT = (
    [an_object(A), an_object(B)],
    [a_detection(A, 0.9), a_detection(FAR, 0.8), a_detection(B, 0.7)],
)


def test_a_copy_runs_its_example_with_nothing_installed(tmp_path):
    shutil.copytree(Path(definition.__file__).parent, tmp_path / "definition")
    code = (
        "import doctest, pkgutil, definition\n"
        "for each in pkgutil.iter_modules(['definition']): __import__('definition.' + each.name)\n"
        "print(*doctest.testmod(definition))"
    )
    words = [sys.executable, "-S", "-E", "-c", code]  # -S: no site-packages, so no refmap
    printed = subprocess.check_output(words, cwd=tmp_path, text=True)
    assert printed.split() == ["0", str(definition.__doc__.count(">>> "))]


def test_the_readme_quotes_it_exactly():
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    assert inspect.getsource(shared.envelope) in readme


@pytest.mark.parametrize(
    ("interpolation", "expected"),
    [
        ("11-point", (6 + 5 * 2 / 3) / 11),
        ("101-point", (51 + 50 * 2 / 3) / 101),
        ("all-point", (1 + 2 / 3) / 2),
        ("trapezoid", ((1 + 1) + (1 / 2 + 2 / 3)) / 2 / 2),
    ],
)
def test_each_interpolation(interpolation, expected):
    settings = replace(voc.VOC2007, interpolation=variants.INTERPOLATIONS[interpolation])
    assert voc.evaluate(*HIT_FALSE_HIT, settings).metrics["AP"] == pytest.approx(expected)


def test_voc_with_max_detections_keeps_the_largest_number():
    settings = replace(voc.VOC2010, max_detections=(1, 2))
    detections = [a_detection(FAR, 0.9), a_detection(A, 0.8), a_detection(B, 0.7)]
    assert voc.evaluate(HIT_FALSE_HIT[0], detections, settings).metrics["AP"] == 1 / 4


def test_continuous_coordinates_leave_out_the_extra_pixel():
    pair = a_detection(Box(0, 0, 1, 3)), an_object(Box(0, 0, 4, 3))
    assert (voc.box_iou(*pair), variants.continuous_iou(*pair)) == (2 / 5, 1 / 4)


@pytest.mark.parametrize("iou", [coco.box_iou, variants.continuous_iou])
def test_boxes_that_only_touch_have_an_iou_of_0(iou):
    for box in Box(30, 10, 5, 5), Box(10, 30, 5, 5), Box(12, 12, 0, 0):
        assert iou(a_detection(box), an_object(A)) == 0


def test_the_defaults():
    assert voc.evaluate([an_object(A)], [a_detection(A)] * 200, voc.VOC2007).metrics == {"AP": 1}
    assert (voc.VOC2007.iou_thresholds, voc.VOC2007.max_detections) == ((0.5,), ())
    assert coco.COCO.iou_thresholds == (
        *(0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.8999999999999999, 0.95),
    )
    assert (coco.COCO.max_detections, keypoints.COCO.max_detections) == ((1, 10, 100), (20,))
    assert coco.ALL_AREAS == (0, 1e10)
    assert coco.COCO.area_ranges == {"s": (0, 1024), "m": (1024, 9216), "l": (9216, 1e10)}


def test_a_named_threshold_is_found_within_1e_9():
    assert shared.thresholds_for(0.75, [0.5, 0.75 + 9e-10, 0.75 + 2e-9]) == [0.75 + 9e-10]


def test_an_area_that_is_left_out_comes_from_the_box_or_the_mask():
    mask = Mask({"size": [2, 3], "counts": [1, 4, 1]}, 2, 3)
    assert coco.object_area(an_object(A)) == 400
    assert masks.COCO.object_area(an_object(A, shape=mask)) == 4


def test_num_keypoints_decides_whether_an_object_is_ignored():
    labelled, unlabelled = [Keypoint(0, 0, 1)], [Keypoint(0, 0, 0)]
    fields = [
        {"shape": labelled},
        {"shape": unlabelled, "num_keypoints": 1},
        {"shape": unlabelled},
        {"shape": labelled, "num_keypoints": 0},
        {"shape": labelled, "is_crowd": True},
        {"shape": labelled, "num_keypoints": 1, "is_crowd": True},
    ]
    ignored = [keypoints.is_crowd_or_unlabelled(an_object(**each)) for each in fields]
    assert ignored == [False, False, True, True, True, True]


def test_num_keypoints_is_read_from_a_coco_file():
    entry = {"image_id": 1, "category_id": 1, "keypoints": [5, 5, 2], "num_keypoints": 0}
    [obj], _ = coco_json.records(FILE | {"annotations": [entry]}, [], "keypoints")
    assert obj.num_keypoints == 0


def test_an_empty_mask_has_an_iou_of_0_with_a_crowd():
    empty, full = (Mask({"size": [2, 3], "counts": runs}, 2, 3) for runs in ([6], [0, 6]))
    assert masks.coco_mask_iou(a_detection(shape=empty), an_object(shape=full, is_crowd=True)) == 0


def test_a_record_has_no_box_or_shape_unless_it_is_given_one():
    for record in Object(image=1, category=1), Detection(image=1, category=1, score=1):
        assert record.box is None and record.shape is None


def test_a_repeat_and_a_miss_are_false_positives():
    ranking, objects = [a_detection(A), a_detection(A), a_detection(FAR)], [an_object(A)]
    expected = [Outcome.TRUE_POSITIVE, Outcome.FALSE_POSITIVE, Outcome.FALSE_POSITIVE]
    assert voc.match(ranking, objects, 0.5, voc.VOC2010) == expected
    assert coco.match(ranking, objects, 0.5, coco.ALL_AREAS, coco.COCO) == expected


def test_oks_is_scaled_by_2_to_the_minus_52_where_the_area_is_0():
    assert keypoints.similarity(2**-26, 0, sigma=0.5, area=0) == pytest.approx(exp(-1 / 2))


@pytest.mark.parametrize(
    ("x", "y", "distance"),
    [(20, 45, 0), (-13, 45, 3), (54, 45, 4), (20, -5, 5), (20, 96, 6), (-13, 94, 5)],
)
def test_an_unlabelled_object_is_measured_from_the_region_around_its_box(x, y, distance):
    obj = an_object(Box(10, 30, 20, 30), shape=[Keypoint(0, 0, 0)], area=50)
    oks = keypoints.oks(a_detection(shape=[Keypoint(x, y, 1)]), obj, sigmas=[0.5])
    assert oks == pytest.approx(exp(-(distance**2) / 100), abs=1e-12)


def test_a_detected_pose_without_a_box_has_the_area_around_its_points():
    pose = [Keypoint(3, 20, 1), Keypoint(10, 9, 0)]
    assert keypoints.detection_area(a_detection(shape=pose)) == 7 * 11


def test_progress_is_given_a_step_for_each_class_and_metric():
    steps = []
    coco.evaluate(*HIT_FALSE_HIT, progress=lambda given: steps.extend(given) or given)
    assert len(steps) == 12


def test_records_and_settings_cannot_be_changed():
    for record in A, an_object(), a_detection(), Mask([], 1, 1), coco.COCO, voc.VOC2007:
        with pytest.raises(FrozenInstanceError):
            record.anything = 1


POSE = [Keypoint(0, 0, 1)]
FILE = {"images": [{"id": 1}], "categories": [{"id": 1}], "annotations": []}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Box(nan, 0, 1, 1), "must be finite"),
        (lambda: Box(0, 0, -0.5, 1), "no negative side"),
        (lambda: Box(0, 0, 1, -0.5), "no negative side"),
        (lambda: a_detection(score=inf), "the score inf"),
        (lambda: coco.box_iou(a_detection(), an_object(A)), "needs a box"),
        (lambda: shared.thresholds_for(None, [0]), "above 0 and at most 1"),
        (lambda: shared.thresholds_for(None, [1.5]), "above 0 and at most 1"),
        (lambda: masks.pixels_of(Mask({"size": [3, 2], "counts": [6]}, 2, 3)), "size [3, 2]"),
        (lambda: masks.pixels_of(Mask([[0, 0, 1, 0, 1, 1, 0]], 2, 3)), "shorter"),
        (lambda: keypoints.with_sigmas(keypoints.COCO, [0]), "finite and above 0"),
        (lambda: keypoints.with_sigmas(keypoints.COCO, [inf]), "finite and above 0"),
        (lambda: keypoints.oks(a_detection(shape=POSE), an_object(A, shape=POSE)), "longer"),
        (lambda: keypoints.oks(a_detection(shape=POSE), an_object(A, shape=[])), "longer"),
        (lambda: coco_json.records(FILE, [{"image_id": 2, "category_id": 1}]), "does not list"),
        (lambda: coco_json.records(FILE, [{"image_id": 1, "category_id": 2}]), "does not list"),
    ],
)
def test_it_refuses_what_it_cannot_score(call, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        call()
