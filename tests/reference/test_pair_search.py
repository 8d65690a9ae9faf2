"""The search for pairs must lose none that matters (S2), and must really save work."""

import numpy as np
import pytest
from shape_scenes import scene

from refmap.engine import pairs as search
from refmap.engine.matching import candidate_pairs
from refmap.engine.ordering import Groups
from refmap.formats import read
from refmap.geometry.boxes import coco_overlap, windows_around_objects
from refmap.protocols import build_protocol, checked_settings


def dataset_of(objects, detections):
    sides = scene(objects, detections, None, image_count=2, class_count=2)
    return read(*sides, "bbox", {"as_given": True}).dataset


def boxes(*rows):
    return [{"bbox": list(row)} for row in rows]


def assert_same_as_all_pairs(dataset, name, threshold):
    """Returns how many pass."""
    protocol = build_protocol(checked_settings(name, iou_thresholds=threshold))
    found, truth = dataset.detections, dataset.objects
    detection, candidate = np.nonzero(
        (found.image[:, None] == truth.image) & (found.category[:, None] == truth.category)
    )
    least = min(threshold, 1 - 1e-10) if name == "coco" else threshold  # C3, V11
    passes = protocol.overlap(dataset, detection, candidate) >= least
    pairs = candidate_pairs(protocol, dataset, np.zeros(len(found), dtype=int))
    assert sorted(zip(pairs.detection, pairs.object, strict=True)) == list(
        zip(detection[passes], candidate[passes], strict=True)
    )
    return passes.sum()


def scattered(chance, count, origin, scale):
    corners = origin + scale * chance.integers(0, 40, (count, 2)) * [1, 0.1]
    sizes = scale * chance.choice([0, 1, 2, 5, 20, 80], (count, 2))
    return [
        {"bbox": box, "image_id": image, "category_id": category, "iscrowd": int(is_crowd)}
        for box, (image, category), is_crowd in zip(
            np.hstack([corners, sizes]).tolist(),
            chance.integers(1, 3, (count, 2)).tolist(),
            chance.random(count) < 0.2,
            strict=True,
        )
    ]


@pytest.mark.parametrize(("origin", "scale"), [(0, 1), (-300, 7.3), (0, 0.01), (1e12, 1), (0, 1e9)])
@pytest.mark.parametrize("protocol", ["coco", "voc2010"])
def test_the_search_finds_what_trying_every_pair_finds(monkeypatch, protocol, origin, scale):
    chance = np.random.default_rng(0)
    objects = scattered(chance, 40, origin, scale)
    dataset = dataset_of(objects, objects[:8] + scattered(chance, 80, origin, scale))
    for threshold, chunk in (1e-300, 7), (0.01, 1), (0.1, 50), (0.3, 2), (0.5, 3), (1, 10**6):
        monkeypatch.setattr(search, "PAIRS_IN_A_CHUNK", chunk)
        assert assert_same_as_all_pairs(dataset, protocol, threshold) > 0


def holds(dataset, threshold):
    """Whether the window of the only object holds each detection."""
    windows = windows_around_objects(dataset, threshold)
    return ((windows.starts <= windows.points) & (windows.points <= windows.ends)).tolist()


@pytest.mark.parametrize("left", [0, -5000, 10**9])
@pytest.mark.parametrize("width", [0, 3, 1000, 10**7])
@pytest.mark.parametrize("times", [1, 2, 4, 1024])
def test_a_window_holds_the_furthest_detection_that_can_pass(left, width, times):
    # It is flush with one side of the object and n times as wide, so that it overlaps by 1 / n.
    for extra_pixel in 0, 1:
        wide = (width + extra_pixel) * times - extra_pixel
        furthest = boxes((left, 0, wide, 9), (left + width - wide, 0, wide, 9))
        assert all(holds(dataset_of(boxes((left, 0, width, 9)), furthest), 1 / times))


def test_a_window_holds_a_detection_that_passes_by_half_a_pixel():
    # V1: each shares half of its one column of pixels with the object, which is the same size.
    dataset = dataset_of(boxes((0, 0, 0, 9)), boxes((-0.5, 0, 0, 9), (0.5, 0, 0, 9)))
    assert assert_same_as_all_pairs(dataset, "voc2010", 1 / 3) == 2


@pytest.mark.parametrize("left", [-1000, 0, 1000])
@pytest.mark.parametrize(("threshold", "reach"), [(0.9, 0), (0.5, 0), (0.25, 101), (0.1, 404)])
def test_a_window_ends_within_two_pixels_of_the_last_centre_that_can_pass(left, threshold, reach):
    centres = [left - reach - 2, left - reach, left + 100 + reach, left + 100 + reach + 2]
    dataset = dataset_of(boxes((left, 0, 100, 9)), boxes(*((x - 3, 0, 6, 9) for x in centres)))
    assert holds(dataset, threshold) == [False, True, True, False]


def chunks_of(points, starts, ends, groups=None):
    groups = groups or Groups(np.zeros(len(starts), int), np.zeros(len(points), int), 1)
    windows = search.Windows(*(np.array(each, dtype=float) for each in (points, starts, ends)))
    return [
        list(zip(*(side.tolist() for side in chunk.pairs()), strict=True))
        for chunk in search.nearby_pairs(groups, windows, np.arange(len(points)))
    ]


@pytest.mark.parametrize("origin", [0, -300, -600])
def test_only_detections_in_a_window_are_offered(origin):
    points = origin + np.arange(0, 601, 2)
    [pairs] = chunks_of(points, points - 1, points + 1)
    assert pairs == [(row, row) for row in range(len(points))]


# Each group has an object, since a detection in a group with none is not looked at.
THREE_GROUPS = Groups(np.array([0, 1, 2]), np.array([0, 0, 1, 1, 2, 2]), 3)
EACH_WITH_ITS_OWN = [[(0, 0), (1, 0), (2, 1), (3, 1), (4, 2), (5, 2)]]


def test_a_window_past_every_detection_stays_in_its_group():
    assert chunks_of([-5, 5] * 3, [-1e300] * 3, [1e300] * 3, THREE_GROUPS) == EACH_WITH_ITS_OWN


def test_chunks_are_full_but_no_fuller(monkeypatch):
    monkeypatch.setattr(search, "PAIRS_IN_A_CHUNK", 6)
    assert [len(chunk) for chunk in chunks_of([0] * 3, [0] * 7, [0] * 7)] == [6, 6, 6, 3]


def test_a_chunk_keeps_to_one_group_however_objects_are_listed(monkeypatch):
    monkeypatch.setattr(search, "PAIRS_IN_A_CHUNK", 2)
    groups = Groups(np.array([0, 1, 0, 1]), np.array([0, 1]), 2)
    assert chunks_of([0] * 2, [0] * 4, [0] * 4, groups) == [[(0, 0), (0, 2)], [(1, 1), (1, 3)]]


@pytest.mark.parametrize("times", [3, 7, 11, 13])
@pytest.mark.parametrize("width", [1e16, 1e17])
def test_rounding_by_more_than_a_pixel_loses_no_pair(width, times):
    dataset = dataset_of(boxes((0, 0, width, 1)), boxes((0, 0, width * times, 1)))
    overlap = coco_overlap(dataset, [0], [0]).item()
    assert overlap == pytest.approx(1 / times)
    assert holds(dataset, overlap) == [True]


@pytest.mark.parametrize("ends", [[-1096, 411], [-1081, 470], [-1074, 895]])
def test_rounding_never_joins_the_end_of_one_group_to_the_start_of_the_next(ends):
    assert chunks_of(ends * 3, ends[:1] * 3, ends[1:] * 3, THREE_GROUPS) == EACH_WITH_ITS_OWN


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("point", [-1, 0, 1, 2])
def test_detections_all_at_one_point_cause_no_division_by_zero(point):
    assert chunks_of([point] * 2, [point], [point]) == [[(0, 0), (1, 0)]]
