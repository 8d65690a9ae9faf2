"""All-point AP from lists of dicts, with three mistakes of its own, marked below."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from .shared import area_under_envelope, corners, iou, mean, thresholds_of


def average_precision(
    objects: list[dict[str, Any]], detections: list[dict[str, Any]], threshold: float
) -> float:
    by_image = defaultdict(list)
    for number, each in enumerate(objects):
        by_image[each["image_id"]].append((number, each["bbox"]))

    found, outcomes = set(), []
    for detection in sorted(detections, key=lambda each: -each["confidence"]):
        overlaps = {n: iou(detection["bbox"], box) for n, box in by_image[detection["image_id"]]}
        best = max(overlaps, key=overlaps.__getitem__, default=None)
        # Mistake: an object is never used up, so repeats count as true.
        is_true = best is not None and overlaps[best] >= threshold
        if is_true:
            found.add(best)
        outcomes.append(is_true)

    outcomes.sort(reverse=True)  # Mistake: every true positive is ranked ahead of the false ones.
    missed = len(objects) - len(found)
    true, recalls, precisions = 0, [], []
    for rank, is_true in enumerate(outcomes, start=1):
        true += is_true
        recalls.append(true / (true + missed))  # Mistake: the divisor is not the object count.
        precisions.append(true / rank)
    return area_under_envelope(recalls, precisions)


def mean_average_precision(
    objects: list[dict[str, Any]], detections: list[dict[str, Any]], threshold: float
) -> float | None:
    """Each dict has image_id, class_id, bbox (corners) and, for a detection, confidence."""
    return mean(
        [
            average_precision(
                [each for each in objects if each["class_id"] == class_id],
                [each for each in detections if each["class_id"] == class_id],
                threshold,
            )
            for class_id in sorted({each["class_id"] for each in objects})
        ]
    )


def evaluate(case: dict[str, Any]) -> dict[str, float | None]:
    thresholds = thresholds_of(case)
    objects = [as_dict(row) for row in case["ground_truth"]["annotations"]]
    detections = [as_dict(row) for row in case["detections"]]
    values = [mean_average_precision(objects, detections, each) for each in thresholds]
    return {"AP": mean([value for value in values if value is not None])}


def as_dict(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "image_id": row["image_id"],
        "class_id": row["category_id"],
        "bbox": corners(row),
        "confidence": row.get("score"),
    }
