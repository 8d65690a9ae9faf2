"""Overlaps from the caller: which value goes to which pair, their limits, and each refusal."""

import numpy as np
import pytest
from shape_scenes import overlaps_in, scene

import refmap

BOX = {"bbox": [0, 0, 50, 50]}


def evaluated(overlaps, objects=({},), detections=({},), image_count=1):
    inputs = scene(objects, detections, size=None, image_count=image_count)
    return refmap.evaluate(*inputs, overlaps=overlaps)


def test_rows_and_columns_count_within_their_image():
    first, second = {"image_id": 1}, {"image_id": 2}
    # Only the last object and the last detection of each image match, at all ten thresholds.
    overlaps = {1: [[0, 0], [0, 1]], 2: [[0], [1]], 3: np.zeros((0, 0))}
    detections = [second, first, first | {"score": 0.9}, second | {"score": 0.9}]
    result = evaluated(overlaps, [first, second, first], detections, image_count=3)
    assert result.metrics["AR1"] == pytest.approx(2 / 3)


def test_an_image_with_one_side_empty_needs_no_matrix():
    assert evaluated({}, [{}], [{"image_id": 2}], image_count=2).metrics["AP"] == 0
    assert evaluated({}, [{"image_id": 2}], [], image_count=3).metrics["AP"] == 0


@pytest.mark.parametrize("value", [0, 1, 0.0, 1.0, 0.1, "0.25", -1e-6, 1 + 1e-6, np.float32(0.5)])
def test_values_from_0_to_1_give_or_take_rounding_are_used_as_they_are(value):
    for overlaps in {1: [[value]]}, lambda *pair: value, lambda *pair: [value]:
        assert overlaps_in(evaluated(overlaps)).tolist() == [[float(value)]]


@pytest.mark.parametrize(
    ("truth", "found", "medium"), [(BOX, BOX, 1), (BOX, {}, None), ({}, BOX, None)]
)
def test_sizes_need_the_areas_of_both_sides(truth, found, medium):
    assert evaluated({1: [[1]]}, [truth], [found]).metrics["APm"] == medium


SHAPE = (
    "give a row for each of its 1 detection(s) and a column for each of its 2 object(s), "
    "of all classes and in input order"
)


@pytest.mark.parametrize(
    ("overlaps", "message"),
    [
        (
            [[1, 1]],
            "overlaps must map each image id to a matrix of its detections × its objects, or be "
            "a function of a detection's and an object's position in the input",
        ),
        ({}, f"the overlaps of image 1 are missing: {SHAPE}"),
        ({1: []}, f"the overlaps of image 1 are of shape (0,): {SHAPE}"),
        ({1: [[1], [1]]}, f"the overlaps of image 1 are of shape (2, 1): {SHAPE}"),
        ({1: [[1, "x"]]}, "the overlaps of image 1 must be numbers, in rows of equal length"),
        ({1: [[1, 1.00001]]}, "the overlaps of image 1 must be from 0 to 1, not 1.00001"),
        ({1: [[-2e-6, 1]]}, "the overlaps of image 1 must be from 0 to 1, not -2e-06"),
        ({1: [], "1": []}, "overlaps has one image id both as a number and as text: keep one"),
        (
            {7: []},
            "overlaps has the image id '7', which the ground truth lacks: "
            "key each matrix by its image's id",
        ),
        (lambda *pair: 1.5, "overlaps(0, 0) must be from 0 to 1, not 1.5"),
        (lambda *pair: None, "overlaps(0, 0) must return one number, from 0 to 1"),
    ],
)
def test_a_refusal_names_the_place_and_the_remedy(overlaps, message):
    with pytest.raises(refmap.InputError) as refusal:
        evaluated(overlaps, [{}, {}])
    assert str(refusal.value) == message


def test_boxes_that_lie_apart_do_not_hide_a_given_overlap():
    assert evaluated({1: [[1]]}, [BOX], [{"bbox": [900, 0, 50, 50]}]).metrics["AP"] == 1
