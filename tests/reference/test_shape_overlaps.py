"""Overlaps of poses and masks, worked from K1, K2 and M1 to M4 to finer detail than AP shows."""

import math

import numpy as np
import pytest
from shape_scenes import SQUARE, overlaps_in, scene, square_pixels

import refmap
from refmap.geometry.masks.coding import bitmap

TENFOLD_SIGMAS = [0.26, *np.repeat([0.25, 0.35, 0.79, 0.72, 0.62, 1.07, 0.87, 0.89], 2)]


def poses(objects, detections, **settings):
    inputs = scene(objects, [{"keypoints": pose} for pose in detections], size=None)
    return refmap.evaluate(*inputs, iou_type="keypoints", **settings)


def similarity(truth, x, y):
    """With a sigma of 1/2, K1's exponent is the squared distance over twice the area."""
    return overlaps_in(poses([truth], [[x, y, 1]], sigmas=[0.5])).item()


def test_distance_is_measured_in_both_directions():
    truth = {"keypoints": [10, 20, 2], "area": 25}
    assert similarity(truth, 13, 16) == pytest.approx(math.exp(-25 / 50), abs=1e-12)


def test_an_area_of_0_leaves_2_to_the_minus_52():
    truth = {"keypoints": [0, 0, 2], "area": 0}
    assert similarity(truth, 2**-26, 0) == pytest.approx(math.exp(-1 / 2), abs=1e-12)


@pytest.mark.parametrize(
    ("x", "y", "squared_distance"),
    [(90, 170, 0), (120, 260, 0), (87, 200, 9), (124, 200, 16), (100, 168, 4), (123, 264, 25)],
)
def test_an_unlabelled_object_is_measured_from_the_region_around_it(x, y, squared_distance):
    # The region runs from 90 to 120 across, and from 170 to 260 down.
    truth = {"keypoints": [0, 0, 0], "bbox": [100, 200, 10, 30], "area": 25}
    assert similarity(truth, x, y) == pytest.approx(math.exp(-squared_distance / 50), abs=1e-12)


def test_each_of_the_17_points_has_its_own_sigma():
    # Object i has only point i labelled, and the detection is 1 away from it.
    objects = [{"keypoints": np.outer(row, [0, 0, 2]).ravel(), "area": 100} for row in np.eye(17)]
    expected = [math.exp(-1 / (2 * tenfold / 10) ** 2 / 100 / 2) for tenfold in TENFOLD_SIGMAS]
    assert overlaps_in(poses(objects, [[1, 0, 1] * 17]))[0] == pytest.approx(expected, abs=1e-12)


def test_no_pairs_have_no_similarities():
    assert overlaps_in(poses([], [[0, 0, 1]], sigmas=[0.5])).shape == (1, 0)


def masks(*detections):
    inputs = scene([{"segmentation": SQUARE}], [{"segmentation": each} for each in detections])
    return refmap.evaluate(*inputs, iou_type="segm").inputs.dataset


def test_polygons_without_an_area_or_a_box_are_sized_by_their_pixels():
    dataset = masks([[0, 0, 2, 0, 2, 1, 0, 1], [5, 4, 8, 4, 8, 6, 5, 6]])
    assert dataset.objects.area.tolist() == [4 * 3]
    assert dataset.detections.area.tolist() == [2 * 1 + 3 * 2]


def test_a_polygon_covers_the_pixels_whose_centres_are_inside():
    pixels = bitmap(masks().objects.shape[0])
    assert pixels.dtype == bool
    assert np.array_equal(pixels, square_pixels())


@pytest.mark.parametrize(
    ("protocol", "overlap"), [("coco", 6 / 6), ("voc2007", 6 / 12), ("voc2010", 6 / 12)]
)
def test_only_coco_measures_a_crowd_by_the_detections_own_pixels(protocol, overlap):
    left_half = {"segmentation": [[1, 1, 3, 1, 3, 4, 1, 4]]}
    inputs = scene([{"segmentation": SQUARE, "iscrowd": 1}], [left_half])
    assert overlaps_in(refmap.evaluate(*inputs, protocol, iou_type="segm")).item() == overlap  # M4
