"""pycocotools, the authority for COCO."""

# ruff: noqa: B905 (Python 3.8 has no strict zip)

from __future__ import annotations

from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ..standalone.views import CaseViews

SETTINGS = {"iou_thresholds", "max_detections", "sigmas"}
KEYPOINT_METRICS = ["AP", "AP50", "AP75", "APm", "APl", "AR", "AR50", "AR75", "ARm", "ARl"]


def evaluate(case: CaseViews) -> dict[str, Any]:
    settings = case["settings"]
    if case["protocol"] != "coco":
        raise NotImplementedError("pycocotools implements only the protocol coco")
    if not SETTINGS.issuperset(settings):
        raise NotImplementedError(f"no setting for {', '.join(sorted(set(settings) - SETTINGS))}")

    ground_truth = COCO()
    ground_truth.dataset = case["ground_truth"]
    ground_truth.createIndex()
    evaluation = COCOeval(ground_truth, ground_truth.loadRes(case["detections"]), case["iou_type"])
    evaluation.params.iouThrs = np.array(settings["iou_thresholds"])
    evaluation.params.maxDets = settings["max_detections"]
    if "sigmas" in settings:
        evaluation.params.kpt_oks_sigmas = np.array(settings["sigmas"])
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()

    # By threshold, recall point and class, at any size and the largest cap.
    precision = evaluation.eval["precision"][:, :, :, 0, -1]
    by_class = zip(evaluation.params.catIds, precision.mean(axis=(0, 1)))
    return {
        **{name: defined(value) for name, value in zip(metric_names(case), evaluation.stats)},
        "classes": {category: defined(value) for category, value in by_class},
    }


def metric_names(case: CaseViews) -> list[str]:
    """In the order of `stats`, which has recall at the first three caps."""
    if case["iou_type"] == "keypoints":
        return KEYPOINT_METRICS
    recalls = [f"AR{cap}" for cap in case["settings"]["max_detections"][:3]]
    return ["AP", "AP50", "AP75", "APs", "APm", "APl", *recalls, "ARs", "ARm", "ARl"]


def defined(value: float) -> float | None:
    return None if value == -1 else value
