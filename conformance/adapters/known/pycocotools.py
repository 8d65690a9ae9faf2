"""pycocotools, the authority for COCO."""

from __future__ import annotations

from typing import Any

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ..standalone.views import CaseViews
from .coco_api import evaluate_with


def evaluate(case: CaseViews) -> dict[str, Any]:
    return evaluate_with(case, COCO, COCOeval, in_memory)


def in_memory(case: CaseViews, dataset_class: Any) -> tuple[Any, Any]:
    ground_truth = dataset_class()
    ground_truth.dataset = case["ground_truth"]
    ground_truth.createIndex()
    return ground_truth, ground_truth.loadRes(case["detections"])
