"""The calls that pycocotools shares with the packages that stand in for it."""

# ruff: noqa: B905 (Python 3.8 has no strict zip)

from __future__ import annotations

from typing import Any

import numpy as np

from ..standalone.views import CaseViews
from .offers import offering, unless_minus_one

KEYPOINT_METRICS = ["AP", "AP50", "AP75", "APm", "APl", "AR", "AR50", "AR75", "ARm", "ARl"]


def from_files(case: CaseViews, dataset_class: Any) -> tuple[Any, Any]:
    ground_truth_file, detections_file = case.coco_files()
    ground_truth = dataset_class(ground_truth_file)
    return ground_truth, ground_truth.loadRes(detections_file)


def evaluate_with(
    case: CaseViews, dataset_class: Any, evaluation_class: Any, load: Any = from_files
) -> dict[str, Any]:
    changed = offering(case, "coco", "bbox segm keypoints", "iou_thresholds max_detections sigmas")
    evaluation = evaluation_class(*load(case, dataset_class), case["iou_type"])
    if "iou_thresholds" in changed:
        evaluation.params.iouThrs = np.array(changed["iou_thresholds"])
    if "max_detections" in changed:
        evaluation.params.maxDets = changed["max_detections"]
    if "sigmas" in changed:
        evaluation.params.kpt_oks_sigmas = np.array(changed["sigmas"])
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()

    # By threshold, recall point and class, at any size and the largest cap.
    precision = np.asarray(evaluation.eval["precision"])[:, :, :, 0, -1]
    by_class = map(unless_minus_one, precision.mean(axis=(0, 1)))
    return {
        **dict(zip(metric_names(case), map(unless_minus_one, evaluation.stats))),
        "classes": dict(zip(evaluation.params.catIds, by_class)),
    }


def metric_names(case: CaseViews) -> list[str]:
    """In the order of `stats`, which has three places for recall at the first caps."""
    if case["iou_type"] == "keypoints":
        return KEYPOINT_METRICS
    recalls = [f"AR{cap}" for cap in case["settings"]["max_detections"]] + ["unused"] * 2
    return ["AP", "AP50", "AP75", "APs", "APm", "APl", *recalls[:3], "ARs", "ARm", "ARl"]
