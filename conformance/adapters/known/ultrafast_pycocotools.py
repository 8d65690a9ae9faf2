"""ultrafast-pycocotools, through its copy of pycocotools' interface."""

from __future__ import annotations

from typing import Any

from ultrafast_pycocotools import COCO, COCOeval

from ..standalone.views import CaseViews
from .coco_api import evaluate_with, from_files
from .lvis_api import limit_of, reply_of
from .offers import offering


def evaluate(case: CaseViews) -> dict[str, Any]:
    if case["protocol"] != "lvis":
        return evaluate_with(case, COCO, COCOeval)
    offering(case, "lvis", "bbox segm", "max_detections")
    evaluation = COCOeval(*from_files(case, COCO), case["iou_type"], lvis_style=True)
    evaluation.params.maxDets = [limit_of(case)]
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return reply_of(case, evaluation.stats, evaluation.eval["precision"][..., 0, -1])
