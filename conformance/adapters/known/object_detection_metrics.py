"""object-detection-metrics (podm), which has no input for difficult objects."""

from __future__ import annotations

from typing import Any

from podm.metrics import BoundingBox, MethodAveragePrecision, MetricPerClass, get_pascal_voc_metrics

from ..standalone.views import CaseViews
from .offers import VOC, offering, unless_nan

METHODS = {
    "voc2007": MethodAveragePrecision.ElevenPointsInterpolation,
    "voc2010": MethodAveragePrecision.AllPointsInterpolation,
}


def evaluate(case: CaseViews) -> dict[str, Any]:
    offering(case, VOC, "bbox", "iou_thresholds")
    threshold, *others = case["settings"]["iou_thresholds"]
    if others:
        raise NotImplementedError("the package takes one threshold")
    rows = case.object_rows()
    if any(difficult for *_, difficult, _ in rows):
        raise NotImplementedError("the package has no input for difficult objects")
    objects = [BoundingBox.of_bbox(*row[:6]) for row in rows]
    found = [BoundingBox.of_bbox(*row) for row in case.detection_rows()]
    results = get_pascal_voc_metrics(objects, found, threshold, METHODS[case["protocol"]])
    return {"AP": unless_nan(MetricPerClass.mAP(results))}
