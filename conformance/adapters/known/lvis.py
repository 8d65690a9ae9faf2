"""The LVIS API, which is the authority for `lvis`."""

from __future__ import annotations

from typing import Any

import numpy as np
from lvis import LVIS, LVISEval, LVISResults

from ..standalone.views import CaseViews
from .lvis_api import limit_of, reply_of
from .offers import offering

vars(np).setdefault("float", float)  # its last release needs this name, which NumPy 1.24 removed


def evaluate(case: CaseViews) -> dict[str, Any]:
    changed = offering(case, "lvis", "bbox segm", "iou_thresholds max_detections")
    ground_truth_file, detections_file = case.coco_files()
    ground_truth = LVIS(ground_truth_file)
    detections = LVISResults(ground_truth, detections_file, max_dets=limit_of(case))
    evaluation = LVISEval(ground_truth, detections, case["iou_type"])
    if "iou_thresholds" in changed:
        evaluation.params.iou_thrs = np.array(changed["iou_thresholds"])
    evaluation.run()
    return reply_of(case, evaluation.get_results().values(), evaluation.eval["precision"][..., 0])
