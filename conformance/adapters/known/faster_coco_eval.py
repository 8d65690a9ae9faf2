"""faster-coco-eval, through its own classes."""

from __future__ import annotations

from typing import Any

from faster_coco_eval import COCO, COCOeval_faster

from ..standalone.views import CaseViews
from .coco_api import evaluate_with, from_files
from .lvis_api import limit_of, reply_of
from .offers import offering

LVIS_KEYS = (
    "AP_all AP_50 AP_75 AP_small AP_medium AP_large APr APc APf AR_all AR_small AR_medium AR_large"
)


def evaluate(case: CaseViews) -> dict[str, Any]:
    if case["protocol"] != "lvis":
        return evaluate_with(case, COCO, COCOeval_faster)
    offering(case, "lvis", "bbox segm", "max_detections")
    evaluation = COCOeval_faster(*from_files(case, COCO), case["iou_type"], lvis_style=True)
    evaluation.params.maxDets = [limit_of(case)]
    evaluation.run()
    values = map(evaluation.stats_as_dict.get, LVIS_KEYS.split())
    return reply_of(case, values, evaluation.eval["precision"][..., 0, -1])
