"""What the worked cases cannot show: defaults, which a case spells out, and the steps' records."""

from dataclasses import replace

import numpy as np
import pytest
from shape_scenes import overlaps_in, scene

import refmap
from refmap.engine.curves import FALSE_POSITIVE, RECALL_POINTS, TRUE_POSITIVE
from refmap.engine.evaluation import run
from refmap.engine.matching import by_rivalry
from refmap.engine.ordering import by_image, by_image_and_class
from refmap.engine.pairs import Pairs
from refmap.protocols import default_settings

HIT, MISS = {"bbox": [0, 0, 9, 9]}, {"bbox": [50, 50, 9, 9]}
POSE = {"keypoints": [5, 5, 2] * 17}


def evaluated(objects, detections, protocol="coco", **settings):
    """Scores fall in list order."""
    ranked = [each | {"score": 1 - rank / 1000} for rank, each in enumerate(detections)]
    return refmap.evaluate(*scene(objects, ranked, size=None), protocol, **settings)


@pytest.mark.parametrize(
    ("protocol", "iou_type", "thresholds", "caps", "coordinates"),
    [
        ("voc2007", "bbox", 1, None, "pixel"),
        ("voc2010", "bbox", 1, None, "pixel"),
        ("coco", "bbox", 10, (1, 10, 100), "continuous"),
        ("coco", "keypoints", 10, (20,), "continuous"),
    ],
)
def test_the_defaults_are_the_specifications(protocol, iou_type, thresholds, caps, coordinates):
    doubles = (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.8999999999999999, 0.95)  # V2, C3
    settings = default_settings(protocol, iou_type)
    assert (settings.protocol, settings.iou_type) == (protocol, iou_type)
    assert settings.iou_thresholds == doubles[:thresholds]
    assert settings.max_detections == caps  # V7, C5, K3
    assert settings.coordinates == coordinates  # V1, C1


def test_boxes_are_the_default():
    assert default_settings("coco").iou_type == "bbox"


def test_the_recall_levels_are_those_of_v9_and_c11():
    assert {name: levels.tolist() for name, levels in RECALL_POINTS.items()} == {
        "11-point": [i * 0.1 for i in range(11)],
        "101-point": [i * 0.01 for i in range(101)],
    }


ALL, SMALL = ("all", 0, 1e10), ("s", 0, 1024)
MEDIUM, LARGE = ("m", 1024, 9216), ("l", 9216, 1e10)


@pytest.mark.parametrize(
    ("protocol", "iou_type", "sizes"),
    [
        ("voc2010", "bbox", {("all", -np.inf, np.inf)}),  # V7
        ("coco", "bbox", {ALL, SMALL, MEDIUM, LARGE}),  # C9
        ("coco", "keypoints", {ALL, MEDIUM, LARGE}),  # K3
    ],
)
def test_each_metric_states_its_kind_and_size_range(protocol, iou_type, sizes):
    record = HIT | POSE
    metrics = evaluated([record], [record], protocol, iou_type=iou_type).run.protocol.metrics
    assert {metric.size for metric in metrics} == sizes
    for metric in metrics:
        assert metric.kind == {"AP": "precision", "AR": "recall"}[metric.name[:2]]


def test_empty_boxes_overlap_by_0_and_not_by_nan():
    point = {"bbox": [5, 5, 0, 0]}
    assert overlaps_in(evaluated([point], [point])).item() == 0  # C1


def test_continuous_coordinates_leave_out_the_extra_pixel():
    found = {"bbox": [0, 0, 9, 4]}
    assert overlaps_in(evaluated([HIT], [found], "voc2010")).item() == 50 / 100
    continuous = evaluated([HIT], [found], "voc2010", coordinates="continuous")
    assert overlaps_in(continuous).item() == 36 / 81


def test_a_trapezoid_starts_at_the_precision_of_the_rank_before():
    # The precisions are 1, 1/2, 2/3 and 3/4, and the second detection is false.
    objects = [{"bbox": [x, 0, 9, 9]} for x in (0, 100, 200)]
    result = evaluated(objects, [HIT, MISS, *objects[1:]], "voc2010", interpolation="trapezoid")
    expected = ((1 + 1) + (1 / 2 + 2 / 3) + (2 / 3 + 3 / 4)) / 2 / 3
    assert result.metrics["AP"] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("caps", "expected"), [([1], 0), ([1, 2], 1 / 2)])
def test_voc_applies_the_largest_cap_given(caps, expected):
    assert evaluated([HIT], [MISS, HIT], "voc2010", max_detections=caps).metrics["AP"] == expected


@pytest.mark.parametrize(("threshold", "expected"), [(0.5 + 0.9e-9, 1), (0.5 - 1.1e-9, None)])
def test_ap50_takes_a_threshold_within_a_billionth(threshold, expected):
    assert evaluated([HIT], [HIT], iou_thresholds=threshold).metrics["AP50"] == expected  # S10


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"coordinates": "pixel"},
            "COCO has no extra pixel: pixel coordinates need voc2007 or voc2010",
        ),
        (
            {"protocol": "voc2007", "size_ranges": "a=0:1"},
            "VOC has no size ranges: they need the protocol coco",
        ),
        (
            {"protocol": "voc2007", "iou_type": "keypoints"},
            "VOC does not score keypoints: they need the protocol coco",
        ),
        ({"sigmas": [0.1]}, "sigmas apply only to the iou_type keypoints"),
    ],
)
def test_a_setting_of_another_protocol_is_refused_with_the_remedy(settings, message):
    with pytest.raises(refmap.InputError) as refusal:
        evaluated([HIT | POSE], [HIT | POSE], **settings)
    assert str(refusal.value) == message


def test_a_class_is_ranked_with_its_own_scores_and_a_byte_for_each_outcome():
    other = HIT | {"category_id": 2, "score": 0.7}
    inputs = scene([HIT], [MISS | {"score": 0.2}, other, HIT | {"score": 0.9}], class_count=2)
    [classified] = refmap.evaluate(*inputs, "voc2010").run.classified.values()
    assert classified.ranked(0).scores.tolist() == [0.9, 0.2]
    assert classified.ranked(0).outcomes.tolist() == [[TRUE_POSITIVE, FALSE_POSITIVE]]
    assert classified.boundaries == [0, 2, 3]
    assert classified.outcomes.nbytes == 3


def test_the_steps_that_can_be_replaced_are_shown_the_pairs_and_the_outcomes():
    result = evaluated([HIT], [MISS, HIT], "voc2010")

    def matched_rank(values, classified):
        return classified.matching.pairs.detection.item()

    protocol = replace(result.run.protocol, mean=matched_rank)
    assert run(protocol, result.inputs.dataset).metrics == {"AP": 1}


def test_a_preference_is_shown_the_dataset():
    def smaller_object(dataset, pairs, is_ignored):
        return dataset.objects.area[pairs.object]

    result = evaluated([HIT, {"bbox": [0, 0, 9, 8]}], [HIT], "voc2010")
    protocol = replace(result.run.protocol, preference=(smaller_object,))
    [classified] = run(protocol, result.inputs.dataset).classified.values()
    assert classified.matching.matches.object.tolist() == [1]


def test_only_pairs_tied_to_a_choice_are_matched_again_for_each_size():
    # Detection 0 has a choice, 1 wants one of the same objects, 2 and 3 want another, 4 is alone.
    pairs = Pairs(np.array([0, 0, 1, 2, 3, 4]), np.array([0, 1, 1, 2, 2, 3]), np.ones(6))
    assert [part.detection.tolist() for part in by_rivalry(pairs, 5)] == [[4], [2, 3], [0, 0, 1]]


@pytest.mark.parametrize("protocol", ["coco", "voc2010"])
def test_a_detection_with_a_rival_matches_exactly_at_the_threshold(protocol):
    half = {"bbox": [0, 0, 9, 4.5]}
    result = evaluated([HIT], [half, HIT], protocol, iou_thresholds=0.5, coordinates="continuous")
    classified = next(iter(result.run.classified.values()))
    assert classified.outcomes.tolist() == [[TRUE_POSITIVE, FALSE_POSITIVE]]


def test_there_is_a_group_for_each_image():
    records = [HIT | {"image_id": 2}], [HIT | {"image_id": 3}]
    groups = by_image(refmap.evaluate(*scene(*records, image_count=3)).inputs.dataset)
    assert (groups.objects.tolist(), groups.detections.tolist(), groups.count) == ([1], [2], 3)


def test_there_is_a_group_for_each_image_and_class():
    result = refmap.evaluate(*scene([HIT], [HIT], image_count=3, class_count=2))
    assert by_image_and_class(result.inputs.dataset).count == 6
