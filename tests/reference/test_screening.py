"""Masks and poses are measured in chunks, and only if they may overlap enough. No number moves."""

from dataclasses import replace

import numpy as np
import pytest
from pycocotools import mask as coding
from shape_scenes import compressed, overlaps_in, scene

import refmap
from refmap.engine import matching
from refmap.geometry import checks
from refmap.geometry.masks import coding as drawing
from refmap.geometry.masks import overlap

SIZE = 9, 13


@pytest.fixture(autouse=True)
def screening(monkeypatch):
    monkeypatch.setattr(matching, "PAIRS_WORTH_SCREENING", 0)


def any_mask(chance):
    """As it is given, and its pixels."""
    kind = chance.integers(4)
    if kind == 0:  # from empty to full
        pixels = chance.random(SIZE) < chance.choice([0, 0.1, 0.5, 0.9, 1])
        return compressed(pixels), pixels
    if kind == 1:  # which may cross itself, and leave the image
        polygons = chance.uniform(-3, 15, (chance.integers(1, 3), 8)).tolist()
    else:  # small rectangles, which meet the bounds exactly
        (x, y), (w, h) = chance.integers(0, 8, 2) / 2, chance.integers(1, 9, 2) / 2
        polygons = [[x, y, x + w, y, x + w, y + h, x, y + h]]
    pixels = coding.decode(coding.merge(coding.frPyObjects(polygons, *SIZE))).astype(bool)
    return compressed(pixels) if kind == 3 else polygons, pixels


def searched(result, protocol=None):
    dataset = result.inputs.dataset
    places = np.zeros(len(dataset.detections), dtype=int)
    pairs = matching.candidate_pairs(protocol or result.run.protocol, dataset, places)
    return dict(zip(zip(pairs.detection, pairs.object, strict=True), pairs.overlap, strict=True))


def evaluated(objects, detections, protocol="coco", **settings):
    inputs = scene(objects, [{"segmentation": each} for each in detections], SIZE)
    return refmap.evaluate(*inputs, protocol, iou_type="segm", as_given=True, **settings)


@pytest.mark.parametrize("chunk", [1, 300, 10**6])
@pytest.mark.parametrize("protocol", ["coco", "voc2010"])
def test_the_search_finds_what_counting_pixels_finds(monkeypatch, protocol, chunk):
    monkeypatch.setattr(checks, "CHUNK_LENGTH", chunk)
    chance, count = np.random.default_rng(chunk), 12 if chunk == 1 else 60
    given, pixels = zip(*(any_mask(chance) for _ in range(count)), strict=True)
    is_crowd, pixels = chance.random(count) < 0.2, np.reshape(pixels, (count, -1)).astype(int)
    shared, own = pixels @ pixels.T, pixels.sum(axis=1, keepdims=True)
    whole = np.where(is_crowd & (protocol == "coco"), own, own + own.T - shared)
    expected = shared / np.maximum(whole, 1)
    objects = [
        {"segmentation": mask, "iscrowd": int(crowd)}
        for mask, crowd in zip(given, is_crowd, strict=True)
    ]
    for threshold in 0.01, 0.25, 1 / 3, 0.5, 0.75, 1:
        result = evaluated(objects, given, protocol, iou_thresholds=threshold)
        passing = zip(*np.nonzero(expected >= threshold), strict=True)
        assert searched(result) == {pair: expected[pair] for pair in passing}
    assert overlaps_in(result).tolist() == expected.tolist()  # asked directly, it skips nothing


@pytest.mark.parametrize("chunk", [1, 500])
def test_the_search_for_poses_finds_what_the_definition_finds(monkeypatch, chunk):
    monkeypatch.setattr(checks, "CHUNK_LENGTH", chunk)
    chance = np.random.default_rng(chunk)
    poses = chance.integers(0, 3, (20, 3, 3)) * [2, 3, 1] * (chance.random((20, 1, 3)) < 0.8)
    found = [{"keypoints": pose.ravel().tolist(), "score": chance.random()} for pose in poses]
    objects = [each | {"bbox": [1, 1, 1, 2], "area": chance.choice([0, 9, 50])} for each in found]
    inputs = scene(objects, found)
    settings = {"iou_type": "keypoints", "sigmas": [0.1, 0.3, 0.5], "as_given": True}
    every = overlaps_in(refmap.evaluate(*inputs, **settings))
    for threshold in 1e-200, 1 / 3, 0.5, *np.unique(every[every < 0.999])[-3:]:
        result = refmap.evaluate(*inputs, iou_thresholds=threshold, **settings)
        passing = zip(*np.nonzero(every >= threshold), strict=True)
        assert searched(result) == {pair: every[pair] for pair in passing}
    literal = refmap.evaluate(*inputs, literal=True, **settings)
    assert refmap.evaluate(*inputs, **settings).metrics == pytest.approx(literal.metrics, abs=1e-12)


def test_a_pose_is_kept_where_a_deviation_makes_the_area_negative():
    inputs = scene([{"keypoints": [0, 0, 2], "area": 1}], [{"keypoints": [2, 0, 1]}])
    result = refmap.evaluate(*inputs, iou_type="keypoints", sigmas=[0.5], as_given=True)
    assert searched(result) == {}
    result.inputs.dataset.objects.area[:] = -1
    assert searched(result) == {(0, 0): pytest.approx(np.exp(4 / 2))}


def columns(first, last):
    pixels = np.zeros(SIZE, dtype=bool)
    pixels[:, first:last] = True
    return compressed(pixels)


def test_an_overlap_that_is_wrapped_is_measured_in_full():
    result = evaluated([{"segmentation": columns(0, 4)}], [columns(0, 1)])
    plain = result.run.protocol
    doubled = replace(plain, overlap=lambda *pairs: 2 * plain.overlap(*pairs))
    assert (searched(result), searched(result, doubled)) == ({}, {(0, 0): 0.5})
    assert searched(result, replace(plain, lowest_overlap=lambda _: 0.25)) == {(0, 0): 0.25}


def test_only_pairs_that_may_pass_are_drawn_and_measured(monkeypatch):
    wide, far = [[0, 0, 4, 0, 4, 9, 0, 9]], [[11, 0, 12, 0, 12, 1]]
    objects = [{"segmentation": each, "area": 1} for each in (wide, far)]
    result = evaluated(objects, [columns(0, 1), columns(1, 4), columns(4, 8), columns(0, 9)])
    drawn, measured, union, shared = [], [], drawing.union, overlap.shared_pixels
    monkeypatch.setattr(drawing, "union", lambda parts: drawn.append(parts) or union(parts))
    monkeypatch.setattr(
        overlap,
        "shared_pixels",
        lambda texts, *rest: measured.extend(texts) or shared(texts, *rest),
    )
    assert searched(result) == {(1, 0): 0.75}
    assert (len(drawn), len(measured)) == (1, 1)
