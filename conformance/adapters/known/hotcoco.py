"""hotcoco, through its copies of pycocotools' and the LVIS API's interfaces, and its oid_style."""

from __future__ import annotations

from typing import Any

from hotcoco import COCO, COCOeval, LVISEval, LVISResults

from ..standalone.views import CaseViews
from .coco_api import evaluate_with
from .lvis_api import limit_of, reply_of
from .offers import offering, unless_minus_one


def evaluate(case: CaseViews) -> dict[str, Any]:
    if case["protocol"] == "lvis":
        return evaluate_lvis(case)
    if case["protocol"] == "openimages":
        return evaluate_open_images(case)
    return evaluate_with(case, COCO, COCOeval)


def evaluate_lvis(case: CaseViews) -> dict[str, Any]:
    offering(case, "lvis", "bbox segm", "max_detections")
    ground_truth_file, detections_file = case.coco_files()
    ground_truth = COCO(ground_truth_file)
    detections = LVISResults(ground_truth, detections_file, max_dets=limit_of(case))
    evaluation: Any = LVISEval(ground_truth, detections, case["iou_type"])
    evaluation.run()
    return reply_of(case, evaluation.stats, evaluation.eval["precision"][..., 0, -1])


def evaluate_open_images(case: CaseViews) -> dict[str, Any]:
    """Its CSV readers take no file of image labels, so it gets them beside each image."""
    offering(case, "openimages", "bbox")
    for row in case["ground_truth"]["annotations"]:
        row["is_group_of"], row["iscrowd"] = bool(row["iscrowd"]), 0
    ground_truth_file, detections_file = case.coco_files()
    ground_truth = COCO(ground_truth_file)
    evaluation = COCOeval(
        ground_truth, ground_truth.loadRes(detections_file), "bbox", oid_style=True
    )
    evaluation.run()
    return {"AP": unless_minus_one(evaluation.stats[0])}
