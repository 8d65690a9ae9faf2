"""The mean of each image's all-point AP, with three mistakes of its own, marked below."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from .shared import area_under_envelope, corners, iou, mean, thresholds_of


def image_average_precision(
    objects: list[dict[str, Any]], detections: list[dict[str, Any]], threshold: float
) -> float:
    """Mistake: the classes share one curve, although a match needs the same class."""
    free = dict(enumerate(objects))
    recalls, precisions = [], []
    for rank, detection in enumerate(sorted(detections, key=lambda row: -row["score"]), start=1):
        # Mistake: a detection takes its best free object, which is COCO's rule.
        overlaps = {
            number: iou(corners(detection), corners(row))
            for number, row in free.items()
            if row["category_id"] == detection["category_id"]
        }
        best = max(overlaps, key=overlaps.__getitem__, default=None)
        if best is not None and overlaps[best] >= threshold:
            del free[best]
        true = len(objects) - len(free)
        recalls.append(true / len(objects))
        precisions.append(true / rank)
    return area_under_envelope(recalls, precisions)


def evaluate(case: dict[str, Any]) -> dict[str, float | None]:
    thresholds = thresholds_of(case)
    objects, detections = (
        by_image(case["ground_truth"]["annotations"]),
        by_image(case["detections"]),
    )
    # Mistake: AP is averaged over images, so scores are never ranked across them.
    values = [
        image_average_precision(objects[image], detections[image], threshold)
        for image in objects
        for threshold in thresholds
    ]
    return {"AP": mean(values)}


def by_image(rows: list[dict[str, Any]]) -> dict[int, list[dict[str, Any]]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["image_id"]].append(row)
    return groups
