"""What the specimens have in common."""

from __future__ import annotations

from typing import Any


def iou(first: list[float], second: list[float]) -> float:
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    if width <= 0 or height <= 0:
        return 0.0
    return width * height / (area(first) + area(second) - width * height)


def area(box: list[float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def area_under_envelope(recalls: list[float], precisions: list[float]) -> float:
    total = best = 0.0
    for rank in reversed(range(len(recalls))):
        best = max(best, precisions[rank])
        total += (recalls[rank] - (recalls[rank - 1] if rank else 0)) * best
    return total


def mean(values: list[float]) -> float | None:
    return sum(values) / len(values) if values else None


def thresholds_of(case: dict[str, Any]) -> list[float]:
    """Declines whatever is not VOC's all-point AP of boxes."""
    settings = case["settings"]
    variant = settings["max_detections"] or len(settings) > 2
    if case["protocol"] != "voc2010" or case["iou_type"] != "bbox" or variant:
        raise NotImplementedError("this evaluator aims at boxes under the protocol voc2010")
    return list(settings["iou_thresholds"])


def corners(row: dict[str, Any]) -> list[float]:
    x, y, width, height = row["bbox"]
    return [x, y, x + width, y + height]
