"""Masks and keypoints against pycocotools, recorded answers, and a count of pixels."""

import copy
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coding
from shape_scenes import compressed, overlaps_in, pycocotools_metrics, scene, uncompressed

import refmap

SIDE = 128
SCORES = st.sampled_from([0.1, 0.5, 0.9]) | st.floats(0, 1)
AREAS = st.sampled_from([0, 32**2, 96**2]) | st.floats(1, 20_000)
PLACES = st.fixed_dictionaries(
    {"image_id": st.sampled_from([1, 1, 1, 2]), "category_id": st.sampled_from([1, 1, 1, 2])}
)
CROWDS = st.sampled_from([0, 0, 0, 1])
BOXES = st.lists(st.integers(0, SIDE), min_size=4, max_size=4)
COORDINATES = st.integers(-20, SIDE + 20) | st.floats(-20, SIDE + 20)
POLYGONS = st.lists(
    st.lists(st.tuples(COORDINATES, COORDINATES), min_size=3, max_size=6).map(np.ravel),
    min_size=1,
    max_size=3,
)


def drawn(polygons):
    return coding.decode(coding.merge(coding.frPyObjects(polygons, SIDE, SIDE)))


@st.composite
def mask_scenes(draw):
    """Masks are shifted copies of a few, so that they overlap and tie."""
    originals = draw(st.lists(POLYGONS, min_size=1, max_size=3))
    has_boxes = draw(st.booleans())

    def mask(forms):
        shift = draw(st.sampled_from([0, 0, 0.5, 1, 3, 10]))
        polygons = [(each + shift).tolist() for each in draw(st.sampled_from(originals))]
        form = draw(st.sampled_from(forms))
        return draw(PLACES) | {"segmentation": form(drawn(polygons)) if form else polygons}

    forms = [None, compressed, uncompressed]
    objects = [
        mask(forms) | {"area": draw(AREAS), "iscrowd": draw(CROWDS)}
        for _ in range(draw(st.integers(0, 6)))
    ]
    # Without boxes, pycocotools takes only compressed detections.
    detections = [
        (mask(forms) | {"bbox": draw(BOXES)} if has_boxes else mask([compressed]))
        | {"score": draw(SCORES)}
        for _ in range(draw(st.integers(1, 12)))
    ]
    return scene(objects, detections, (SIDE, SIDE), image_count=2, class_count=2)


@st.composite
def keypoint_scenes(draw):
    sigmas = draw(st.none() | st.lists(st.floats(0.01, 0.5), min_size=1, max_size=20))
    count = len(sigmas) if sigmas else 17
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    poses = rng.uniform(0, SIDE, (2, count, 2))
    has_boxes = draw(st.booleans())

    def posed():
        places = rng.choice(poses) + rng.normal(0, rng.choice([0, 1, 3, 10]), (count, 2))
        visibility = rng.integers(0, 3, count) * (rng.random() > 0.2)
        return draw(PLACES) | {"keypoints": np.column_stack([places, visibility]).ravel().tolist()}

    objects = [
        posed() | {"area": draw(AREAS), "bbox": draw(BOXES), "iscrowd": draw(CROWDS)}
        for _ in range(draw(st.integers(0, 6)))
    ]
    for each in objects:
        labelled = int(np.count_nonzero(each["keypoints"][2::3]))
        each["num_keypoints"] = draw(st.sampled_from([labelled] * 6 + [0, 1]))
    detections = [
        posed() | {"score": draw(SCORES)} | ({"bbox": draw(BOXES)} if has_boxes else {})
        for _ in range(draw(st.integers(1, 8) | st.just(45)))
    ]
    return scene(objects, detections, (SIDE, SIDE), image_count=2, class_count=2), sigmas


def assert_agrees(inputs, iou_type, sigmas=None):
    untouched = copy.deepcopy(inputs)
    metrics = refmap.evaluate(*inputs, as_given=True, iou_type=iou_type, sigmas=sigmas).metrics
    assert inputs == untouched
    expected = pycocotools_metrics(*inputs, iou_type, sigmas)
    assert list(metrics.values()) == pytest.approx(expected, abs=1e-12)


@given(mask_scenes())
def test_masks_agree_with_pycocotools(inputs):
    assert_agrees(inputs, "segm")


@given(keypoint_scenes())
def test_keypoints_agree_with_pycocotools(drawn):
    inputs, sigmas = drawn
    assert_agrees(inputs, "keypoints", sigmas)


@pytest.mark.parametrize("folder", ["coco_val2014_100", "faster_coco_eval", "coco_keypoints"])
def test_real_files_give_the_recorded_answers(shared, folder):
    folder = shared / "data" / "real" / folder
    entries = json.loads((folder / "expected.json").read_text())
    entries = [entry for entry in entries if entry["iou_type"] != "bbox"]
    assert entries
    for entry in entries:
        paths = folder / entry["ground_truth"], folder / entry["detections"]
        result = refmap.evaluate(*paths, iou_type=entry["iou_type"])
        assert result.metrics == pytest.approx(entry["metrics"], abs=1e-12)
        assert result.warnings == []


def with_empty_runs(pixels):
    """Legal, though no encoder writes it: each run is followed by two of length 0."""
    mask = uncompressed(pixels)
    return mask | {"counts": [each for run in mask["counts"] for each in (run, 0, 0)]}


def compressed_with_empty_runs(pixels):
    return coding.frPyObjects(with_empty_runs(pixels), *pixels.shape)


FORMS = st.sampled_from(
    [np.copy, compressed, uncompressed, with_empty_runs, compressed_with_empty_runs]
)


@given(
    st.tuples(st.integers(2, 6), st.integers(1, 7), st.integers(1, 7)).flatmap(
        lambda shape: arrays(bool, shape)
    ),
    st.lists(FORMS, min_size=6, max_size=6),
    st.sampled_from(["coco", "voc2007", "voc2010"]),
    st.booleans(),
)
def test_mask_overlap_is_a_count_of_pixels(masks, forms, protocol, is_crowd):
    records = [{"segmentation": form(mask)} for form, mask in zip(forms, masks, strict=False)]
    objects = [each | {"iscrowd": int(is_crowd)} for each in records]
    result = refmap.evaluate(*scene(objects, records, masks.shape[1:]), protocol, iou_type="segm")

    pixels = [set(zip(*mask.nonzero(), strict=True)) for mask in masks]
    is_over_detection = is_crowd and protocol == "coco"
    assert overlaps_in(result).tolist() == [
        [
            len(found & true) / (len(found if is_over_detection else found | true) or 1)
            for true in pixels
        ]
        for found in pixels
    ]
    assert result.inputs.dataset.detections.area.tolist() == list(map(len, pixels))


@given(st.lists(POLYGONS, min_size=1, max_size=4))
def test_no_overlap_of_polygons_is_skipped(masks):
    masks = [[polygon.tolist() for polygon in mask] for mask in masks]
    records = [{"segmentation": mask} for mask in masks]
    result = refmap.evaluate(*scene(records, records, (SIDE, SIDE)), iou_type="segm")
    pixels = [drawn(mask) for mask in masks]
    assert overlaps_in(result).tolist() == [
        [(found & true).sum() / ((found | true).sum() or 1) for true in pixels] for found in pixels
    ]
