"""mean-average-precision, by the three recipes in its README."""

from __future__ import annotations

from typing import Any

import numpy as np
from mean_average_precision import MetricBuilder

from ..standalone.views import CaseViews
from . import arrays
from .offers import VOC, offering

RECIPES: dict[str, dict[str, Any]] = {
    "voc2007": {"iou_thresholds": 0.5, "recall_thresholds": np.arange(0.0, 1.1, 0.1)},
    "voc2010": {"iou_thresholds": 0.5},
    "coco": {
        "iou_thresholds": np.arange(0.5, 1.0, 0.05),
        "recall_thresholds": np.arange(0.0, 1.01, 0.01),
        "mpolicy": "soft",
    },
}


class Metric:
    def __init__(self, case: CaseViews) -> None:
        changed = offering(case, f"coco {VOC}", "bbox", "iou_thresholds")
        self.recipe = {**RECIPES[case["protocol"]], **changed}
        classes = len(case.class_ids)
        self.metric = MetricBuilder.build_evaluation_metric("map_2d", num_classes=classes)

    def update(self, batch: CaseViews) -> None:
        for image in batch.images():
            found, objects = image.detections, image.objects
            # Under VOC a crowd is difficult, and the flag for crowds is COCO's alone.
            crowd = np.logical_and(objects.crowd, batch["protocol"] == "coco")
            self.metric.add(
                np.column_stack([arrays.boxes(found), found.labels, found.scores]),
                np.column_stack([arrays.boxes(objects), objects.labels, objects.difficult, crowd]),
            )

    def compute(self) -> dict[str, Any]:
        return {"AP": self.metric.value(**self.recipe)["mAP"]}

    def reset(self) -> None:
        self.metric.reset()
