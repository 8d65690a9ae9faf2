"""vernier's COCOeval, which takes the files as pycocotools loads them."""

from __future__ import annotations

from typing import Any

from pycocotools.coco import COCO
from vernier import COCOeval

from ..standalone.views import CaseViews
from .coco_api import evaluate_with


def evaluate(case: CaseViews) -> dict[str, Any]:
    if not {0.5, 0.75} <= set(case["settings"]["iou_thresholds"]):
        raise NotImplementedError("its summary refuses thresholds that lack 0.5 or 0.75")
    return evaluate_with(case, COCO, COCOeval)
