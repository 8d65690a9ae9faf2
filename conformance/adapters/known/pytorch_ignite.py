"""pytorch-ignite's CommonObjectDetectionMetrics, given float32 tensors. It takes no settings."""

from __future__ import annotations

from typing import Any

import torch
import torchvision  # noqa: F401 (the metric needs it, and would say so only when called)
from ignite.metrics import CommonObjectDetectionMetrics

from ..standalone.images import Columns
from ..standalone.views import CaseViews
from . import arrays
from .offers import offering, unless_minus_one

KEYS = {
    "AP": "AP@50..95",
    "AP50": "AP@50",
    "AP75": "AP@75",
    **{f"AR{cap}": f"AR-{cap}" for cap in (1, 10, 100)},
    **{kind + size: f"{kind}-{size.upper()}" for kind in ("AP", "AR") for size in "sml"},
}


class Metric:
    def __init__(self, case: CaseViews) -> None:
        offering(case, "coco", "bbox")
        self.metric = CommonObjectDetectionMetrics(num_classes=len(case.class_ids))

    def update(self, batch: CaseViews) -> None:
        predictions, targets = [], []
        for image in batch.images():
            found, target = tensors(image.detections), tensors(image.objects)
            found["scores"] = torch.tensor(image.detections.scores, dtype=torch.float32)
            target["iscrowd"] = torch.tensor(image.objects.crowd, dtype=torch.bool)
            predictions.append(found)
            targets.append(target)
        self.metric.update((predictions, targets))

    def compute(self) -> dict[str, Any]:
        result = self.metric.compute()
        return {name: unless_minus_one(result[key]) for name, key in KEYS.items()}

    def reset(self) -> None:
        self.metric.reset()


def tensors(columns: Columns) -> dict[str, Any]:
    return {
        "bbox": torch.tensor(arrays.boxes(columns)).float(),
        "labels": torch.tensor(arrays.labels(columns)),
    }
