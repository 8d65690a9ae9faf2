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


class Metric:
    def __init__(self, case: CaseViews) -> None:
        self.ids, self.sizes = case.class_ids, ["small", "medium", "large"]
        if case["iou_type"] == "keypoints":
            changed = offering(case, "coco", "keypoints", "sigmas")
            self.metric = metrics.KeyPointMeanAveragePrecision(changed.get("sigmas"))
            self.convert, self.sizes = key_points, self.sizes[1:]
        else:
            offering(case, "coco", "bbox segm", "max_detections")
            target = metrics.MetricTarget["MASKS" if case["iou_type"] == "segm" else "BOXES"]
            caps = three_caps(case)
            self.metric = metrics.MeanAveragePrecision(target, max_detection_thresholds=caps)
            self.convert = detections

    def update(self, batch: CaseViews) -> None:
        arrays.list_every_class(batch)
        self.ids, images = batch.class_ids, batch.images()
        self.metric.update(
            [self.convert(batch, image.detections, image) for image in images],
            [self.convert(batch, image.objects, image) for image in images],
        )

    def compute(self) -> dict[str, Any]:
        result = self.metric.compute()
        values = {"AP": result.map50_95, "AP50": result.map50, "AP75": result.map75}
        for size in self.sizes:
            values[f"AP{size[0]}"] = getattr(result, f"{size}_objects").map50_95
        by_class = zip(result.matched_classes, result.ap_per_class)
        return {
            **{name: unless_minus_one(value) for name, value in values.items()},
            "classes": {self.ids[label]: unless_minus_one(row.mean()) for label, row in by_class},
        }

    def reset(self) -> None:
        self.metric.reset()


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
