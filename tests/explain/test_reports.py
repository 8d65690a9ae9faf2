import numpy as np
import pytest
from explain_data import box, crowded_results, ground_truth, scored, worked_result
from hypothesis import given

import refmap

BEST = [(5, 0.9319), (4, 0.9308), (7, 0.6153), (1, 0.5789)]
BEST += [(2, 0.8318), (3, 0.6264), (0, 0.7121), (8, 0.49)]


def nine_objects_from_overlaps():
    objects = [{"image_id": 1, "category_id": each} for each in (2, 2, 2, 2, 1, 1, 3, 3, 3)]
    detections = [
        {"image_id": 1, "category_id": each, "score": 0.9 - index / 10}
        for index, each in enumerate((1, 1, 3, 2, 2, 2, 2, 3))
    ]
    overlaps = np.full((8, 9), 0.01)
    for detection, (best, overlap) in enumerate(BEST):
        overlaps[detection, best] = overlap
    truth = ground_truth(objects, classes="xyz", images=["a.jpg"])
    return refmap.evaluate(truth, detections, "voc2010", overlaps={1: overlaps})


def nine_objects_from_masks():
    return worked_result("examples/nine-objects-masks", "voc2010", "segm")


@pytest.mark.parametrize("example", [nine_objects_from_overlaps, nine_objects_from_masks])
def test_the_nine_objects(example):
    explain = example().explain
    image, report = explain.image(1), explain.per_image()
    assert [each.matched_detection for each in image.objects] == [6, 3, 4, 5, 1, 0, None, 2, None]
    assert [each.matched_object for each in image.detections] == [5, 4, 7, 1, 2, 3, 0, None]
    assert np.argmax(image.overlaps, axis=1).tolist() == [best for best, _ in BEST]
    assert image.detections[7].reason == "low overlap"
    assert report.mean_ap == report.highest_ap == report.mean_highest_recall == 7 / 9
    assert explain.at_confidence(0).precision == 7 / 8
    assert "not mAP" in report.note


def test_given_overlaps_are_shown_and_reach_the_other_protocols(tmp_path):
    explain = nine_objects_from_overlaps().explain
    assert [(each.best_object, each.best_iou) for each in explain.image(1).detections] == BEST
    assert explain.per_image().mean_highest_overlap == 0.9319
    # Two classes are perfect, and the third reaches recall 1/3.
    coco, voc2007, voc2010, *_ = explain.side_by_side()
    assert coco.metrics["AP50"] == pytest.approx((2 + 34 / 101) / 3)
    assert voc2007.metrics["AP"] == pytest.approx((2 + 4 / 11) / 3)
    assert voc2010.metrics["AP"] == pytest.approx((2 + 1 / 3) / 3)
    assert "given" in coco.signature
    with pytest.raises(refmap.InputError, match="no boxes to draw"):
        explain.plot(tmp_path / "boxes.png", image=1)


def test_an_image_can_be_narrowed_to_a_class_or_a_confidence():
    objects = [box(0), box(100, category=2), box(200, iscrowd=1)]
    detections = [box(0, score=0.2), box(100, category=2, score=0.9), box(0, category=2, score=0.5)]
    explain = scored(objects, detections).explain
    assert explain.image("a.jpg").overlaps == ((0, 1, 0), (1, 0, 0), (1, 0, 0))
    assert explain.image("a.jpg", "dog").overlaps == ((1,), (0,))
    narrowed = explain.image("a.jpg", confidence=0.5)
    assert [each.detection for each in narrowed.detections] == [1, 2]
    assert [each.outcome for each in narrowed.objects] == ["missed", "found", "ignored"]


def test_a_threshold_cannot_split_tied_scores():
    # Cutting after the second hit would give F1 = 1, but three misses share its score.
    detections = [box(0, score=0.9), box(100, score=0.5), *[box(300, score=0.5)] * 3]
    explain = scored([box(0), box(100)], detections).explain
    best, tied = explain.best_f1(), explain.at_confidence(0.5)
    assert (best.confidence, best.precision, best.recall, best.f1) == (0.9, 1, 1 / 2, 2 / 3)
    assert (tied.true, tied.false, tied.missed, tied.f1) == (2, 3, 0, 4 / 7)


@given(crowded_results(most_detections=12))
def test_no_threshold_beats_the_best(result):
    for name in None, "cat":
        best = result.explain.best_f1(name)
        points = [result.explain.at_confidence(each, name) for each in (0.9, 0.8, 0.7)]
        if best.confidence is None:
            assert not any(point.true for point in points)
        else:
            assert best == max(points, key=lambda point: point.f1)


def test_precision_is_undefined_above_every_score():
    point = scored([box(0)], [box(0, score=0.5)]).explain.at_confidence(0.6)
    assert (point.precision, point.recall, point.f1) == (None, 0, 0)


def test_each_image_pools_its_classes_and_the_worst_comes_first():
    objects = [box(0), box(0, image=2), box(100, image=2, category=2)]
    detections = [
        box(0, 30, score=0.3),
        box(0, image=2, category=2, score=0.9),  # on a cat, so false
        box(0, 20, image=2, score=0.8),
        box(0, image=3, score=0.7),
    ]
    explain = scored(objects, detections).explain
    report = explain.per_image()
    assert [(each.image, each.pooled_ap) for each in report.images] == [
        ("b.jpg", 1 / 4),
        ("a.jpg", 1),
        ("c.jpg", None),
    ]
    assert (report.highest_ap, report.mean_ap, report.mean_highest_recall) == (1, 5 / 8, 3 / 4)
    assert (report.mean_highest_precision, report.mean_highest_overlap) == (1 / 2, 7 / 8)
    assert [each.pooled_ap for each in explain.per_image(0.8).images] == [0, 1 / 4, None]


def test_side_by_side_keeps_a_chosen_threshold_and_each_protocols_own_rules():
    scores = worked_result("examples/twenty-four-detections", "voc2010").explain.side_by_side()
    # Without the extra pixel COCO loses the last hit: 7, 7 and 27 points at 1, 2/3 and 3/7.
    expected = [(7 + 7 * 2 / 3 + 27 * 3 / 7) / 101, 62 / 231, 356 / 1449]
    assert [each.metrics["AP"] for each in scores] == pytest.approx(expected, abs=1e-15)


def test_side_by_side_gives_the_reason_for_a_refusal():
    person = box(0, keypoints=[20, 20, 2], area=1600)
    result = scored([person], [{**person, "score": 1}], iou_type="keypoints", sigmas=[0.1])
    coco, *voc = result.explain.side_by_side()
    assert coco.metrics["AP"] == 1
    assert all("keypoints" in each.refusal and not each.metrics for each in voc)

    unit = box(0.25, 0.5, height=0.5)
    result = refmap.evaluate(ground_truth([unit]), [{**unit, "score": 1}])
    coco, *voc = result.explain.side_by_side()
    assert coco.refusal is None
    assert all("pixel" in each.refusal for each in voc)
