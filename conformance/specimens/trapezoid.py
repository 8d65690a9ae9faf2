"""AP by trapezoids from flat rows, with four mistakes of its own, marked below."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from .shared import corners, iou, mean, thresholds_of

EPSILON = 1e-6


def average_precision(
    objects: list[list[float]], detections: list[list[float]], threshold: float
) -> float:
    """Rows are [image, class, score, left, top, right, bottom], all of one class."""
    by_image = defaultdict(list)
    for number, row in enumerate(objects):
        by_image[row[0]].append((number, row[3:]))

    taken = set()
    total, last_recall, last_precision = 0.0, 0.0, 1.0
    for rank, row in enumerate(sorted(detections, key=lambda row: -row[2]), start=1):
        overlaps = {number: iou(row[3:], box) for number, box in by_image[row[0]]}
        best = max(overlaps, key=overlaps.__getitem__, default=None)
        if best is not None and overlaps[best] > threshold:  # Mistake: > for >=.
            taken.add(best)
        # Mistake: an epsilon in both denominators.
        recall, precision = len(taken) / (len(objects) + EPSILON), len(taken) / (rank + EPSILON)
        # Mistake: trapezoids under the raw curve, from (recall 0, precision 1).
        total += (recall - last_recall) * (precision + last_precision) / 2
        last_recall, last_precision = recall, precision
    return total


def evaluate(case: dict[str, Any]) -> dict[str, float | None]:
    thresholds = thresholds_of(case)
    objects, detections = as_rows(case["ground_truth"]["annotations"]), as_rows(case["detections"])
    values = [
        average_precision(
            [row for row in objects if row[1] == category["id"]],
            [row for row in detections if row[1] == category["id"]],
            threshold,
        )
        # Mistake: a class without objects enters the mean, as 0.
        for category in case["ground_truth"]["categories"]
        for threshold in thresholds
    ]
    return {"AP": mean(values)}


def evaluate_as_published(case: dict[str, Any]) -> dict[str, float | None]:
    """With the slip in the class filter that discards every detection: always 0."""
    return evaluate({**case, "detections": []})


def as_rows(rows: list[dict[str, Any]]) -> list[list[float]]:
    return [
        [row["image_id"], row["category_id"], row.get("score", 1), *corners(row)] for row in rows
    ]
