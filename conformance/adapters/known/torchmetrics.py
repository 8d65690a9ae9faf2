"""torchmetrics' MeanAveragePrecision, given float32 tensors as in its examples."""

# ruff: noqa: B905 (Python 3.8 has no strict zip)

from __future__ import annotations

from typing import Any

import pycocotools  # noqa: F401 (the metric needs these two, and would say so only when called)
import torch
import torchvision  # noqa: F401
from torchmetrics.detection import MeanAveragePrecision

from ..standalone.images import Columns, Image
from ..standalone.views import CaseViews
from . import arrays
from .coco_api import metric_names
from .offers import offering, three_caps, unless_minus_one

SIZES = ("small", "medium", "large")


class Metric:
    """It has no `merge`: this metric refuses `merge_state`, and gathers only between processes."""

    def __init__(self, case: CaseViews) -> None:
        changed = offering(case, "coco", "bbox segm", "iou_thresholds max_detections")
        self.case, self.caps = case, three_caps(case)
        self.metric = MeanAveragePrecision(
            box_format="xywh",
            iou_type=case["iou_type"],
            iou_thresholds=changed.get("iou_thresholds"),
            max_detection_thresholds=self.caps,
            class_metrics=True,
        )

    def update(self, batch: CaseViews) -> None:
        arrays.list_every_class(batch)
        self.case = batch
        predictions, targets = [], []
        for image in batch.images("xywh"):
            found, target = (
                self.tensors(image.detections, image),
                self.tensors(image.objects, image),
            )
            found["scores"] = torch.tensor(image.detections.scores, dtype=torch.float32)
            target["iscrowd"] = torch.tensor(image.objects.crowd, dtype=torch.int64)
            target["area"] = torch.tensor(image.objects.areas, dtype=torch.float32)
            predictions.append(found)
            targets.append(target)
        self.metric.update(predictions, targets)

    def tensors(self, columns: Columns, image: Image) -> dict[str, Any]:
        if self.case["iou_type"] == "segm":
            shapes = {"masks": torch.tensor(arrays.bitmaps(columns, image))}
        else:
            shapes = {"boxes": torch.tensor(arrays.boxes(columns)).float()}
        return {**shapes, "labels": torch.tensor(arrays.labels(columns))}

    def compute(self) -> dict[str, Any]:
        result = self.metric.compute()
        keys = ["map", *(f"map_{each}" for each in (50, 75, *SIZES))]
        keys += [f"mar_{each}" for each in (*self.caps, *SIZES)]
        seen = result["classes"].reshape(-1).tolist()
        by_class = result.get("map_per_class", torch.empty(0)).reshape(-1)  # absent without masks
        names, ids = metric_names(self.case), self.case.class_ids
        return {
            **{name: unless_minus_one(result[key]) for name, key in zip(names, keys)},
            "classes": {ids[label]: unless_minus_one(ap) for label, ap in zip(seen, by_class)},
        }

    def reset(self) -> None:
        self.metric.reset()
