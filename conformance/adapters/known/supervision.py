"""supervision's MeanAveragePrecision and KeyPointMeanAveragePrecision."""

# ruff: noqa: B905 (Python 3.8 has no strict zip)

from __future__ import annotations

from typing import Any

import numpy as np
import supervision as sv
from supervision import metrics

from ..standalone.images import Columns, Image
from ..standalone.views import CaseViews
from . import arrays
from .offers import offering, three_caps, unless_minus_one


def evaluate(case: CaseViews) -> dict[str, Any]:
    if case["iou_type"] == "keypoints":
        changed = offering(case, "coco", "keypoints", "sigmas")
        metric, convert = metrics.KeyPointMeanAveragePrecision(changed.get("sigmas")), key_points
    else:
        offering(case, "coco", "bbox segm", "max_detections")
        target = metrics.MetricTarget["MASKS" if case["iou_type"] == "segm" else "BOXES"]
        metric = metrics.MeanAveragePrecision(target, max_detection_thresholds=three_caps(case))
        convert = detections
    arrays.list_every_class(case)
    for image in case.images():
        metric.update(convert(case, image.detections, image), convert(case, image.objects, image))
    result = metric.compute()

    values = {"AP": result.map50_95, "AP50": result.map50, "AP75": result.map75}
    for size in ("medium", "large") if convert is key_points else ("small", "medium", "large"):
        values[f"AP{size[0]}"] = getattr(result, f"{size}_objects").map50_95
    ids, by_class = case.class_ids, zip(result.matched_classes, result.ap_per_class)
    return {
        **{name: unless_minus_one(value) for name, value in values.items()},
        "classes": {ids[label]: unless_minus_one(row.mean()) for label, row in by_class},
    }


def annotated(columns: Columns) -> dict[str, Any]:
    data = {"area": np.array(columns.areas), "iscrowd": np.array(columns.crowd)}
    return data if columns.areas else {}


def detections(case: CaseViews, columns: Columns, image: Image) -> Any:
    masks = arrays.bitmaps(columns, image) if case["iou_type"] == "segm" else None
    return sv.Detections(
        xyxy=arrays.boxes(columns) if masks is None else sv.mask_to_xyxy(masks),
        mask=masks,
        class_id=arrays.labels(columns),
        confidence=np.array(columns.scores, dtype=float) if columns.scores else None,
        data=annotated(columns),
    )


def key_points(case: CaseViews, columns: Columns, image: Image) -> Any:
    if not columns.rows:
        return sv.KeyPoints.empty()
    points = arrays.keypoints(columns, arrays.keypoint_count(case))
    boxes = {"xyxy": arrays.boxes(columns)} if columns.boxes else {}
    return sv.KeyPoints(
        xy=points[..., :2],
        visible=points[..., 2] > 0,
        class_id=arrays.labels(columns),
        detection_confidence=np.array(columns.scores, dtype=float) if columns.scores else None,
        data={**annotated(columns), **boxes},
    )
