import math

import numpy as np
import pytest
from shape_scenes import overlaps_in, scene

import refmap

POSE = [10, 10, 2, 30, 20, 1]
OBJECT = {"keypoints": POSE, "area": 100}


def evaluated(objects, poses, sigmas=(0.1, 0.2), **settings):
    inputs = scene(objects, [{"keypoints": pose} for pose in poses], size=None)
    return refmap.evaluate(*inputs, iou_type="keypoints", sigmas=sigmas, **settings)


@pytest.mark.parametrize(
    "pose",
    [
        [12, 10, 0, 30, 20, math.nan],
        ["12", "10", "1", "30", "20", "1"],
        [[12, 10, 1], [30, 20, 1]],
        np.array([[12, 10], [30, 20]], dtype=np.float32),
    ],
)
@pytest.mark.parametrize("size", [{"area": 100}, {"bbox": [0, 0, 20, 5]}])
def test_each_form_gives_the_same_similarity(pose, size):
    result = evaluated([{"keypoints": POSE, **size}], [pose])
    # One point is exact. The other is 2 away: 2² / (2 × 0.1)² / 100 / 2 = 1/2.
    assert overlaps_in(result).item() == pytest.approx((1 + math.exp(-0.5)) / 2, abs=1e-15)
    assert result.inputs.dataset.detections.box.tolist() == [[12, 10, 18, 10]]


def test_unlabelled_points_and_objects_need_no_coordinates():
    objects = [OBJECT | {"keypoints": [10, 10, 2, None, math.nan, 0]}, {"bbox": [90, 90, 5, 5]}]
    assert evaluated(objects, [POSE]).metrics["AP"] == 1.0


def test_either_side_may_be_empty():
    assert evaluated([OBJECT], []).metrics["AP"] == 0.0
    assert evaluated([], [POSE]).metrics["AP"] is None


@pytest.mark.parametrize(
    ("truth", "poses", "cause"),
    [
        (OBJECT, [POSE, None], "no keypoints"),
        ({"bbox": [0, 0, 5, 5]}, [POSE], "no keypoints"),
        (OBJECT, [[10, 10, 30, 20]], "three numbers each"),
        (OBJECT, [[*POSE[:5], "x"]], "not a list of numbers"),
        (OBJECT, [[math.nan, *POSE[1:]]], "NaN"),
        (OBJECT, [[1e200, *POSE[1:]]], "huge"),
        (OBJECT, [POSE, POSE, POSE * 2], "4 keypoints, where others have 2"),
        (OBJECT, [POSE * 2], "objects have 2 keypoints and detections 4"),
        (OBJECT | {"keypoints": POSE * 2}, [POSE * 2], "there are 2 sigmas"),
        (OBJECT | {"keypoints": [*POSE[:5], math.nan]}, [POSE], "visibility"),
        (OBJECT | {"num_keypoints": -1}, [POSE], "num_keypoints"),
        ({"keypoints": POSE}, [POSE], "an area or a bbox"),
    ],
)
def test_what_has_no_meaning_is_refused(truth, poses, cause):
    with pytest.raises(refmap.InputError, match=cause):
        evaluated([truth], poses)


@pytest.mark.parametrize(
    ("truth", "pose", "cause"),
    [
        (OBJECT | {"num_keypoints": 0}, POSE, "disagree"),
        (OBJECT | {"area": 0}, POSE, "area of 0"),
        (OBJECT, [0.1, 0.1, 1, 0.3, 0.2, 1], "normalised"),
    ],
)
def test_what_is_suspicious_is_pointed_out(truth, pose, cause):
    [warning] = evaluated([truth], [pose]).warnings
    assert cause in warning


def test_only_changed_settings_are_cited():
    usual = evaluated([OBJECT | {"keypoints": POSE[:3] * 17}], [], None, max_detections=20)
    assert usual.signature.endswith("| coco | keypoints")
    assert evaluated([OBJECT], []).signature.endswith("| keypoints | sigmas=0.1,0.2")


def test_arrays_for_each_image():
    common = {"keypoints": np.reshape(POSE, (1, 2, 3)), "boxes": [[0, 0, 40, 40]], "labels": [1]}
    result = refmap.evaluate(
        [common], [common | {"scores": [0.9]}], iou_type="keypoints", sigmas=[0.1, 0.2]
    )
    assert result.metrics["APm"] == 1.0
