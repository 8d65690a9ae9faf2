"""hotcoco: its copies of pycocotools' and the LVIS API's interfaces, its oid_style and its obb."""

# ruff: noqa: B905 (Python 3.8 has no strict zip)

from __future__ import annotations

from typing import Any

from hotcoco import COCO, COCOeval, LVISEval, LVISResults

from ..standalone.files import spelt, write_lines
from ..standalone.views import CaseViews
from .coco_api import evaluate_with
from .lvis_api import limit_of, reply_of
from .offers import offering, unless_minus_one


def evaluate(case: CaseViews) -> dict[str, Any]:
    if case["protocol"] == "lvis":
        return evaluate_lvis(case)
    if case["protocol"] == "openimages":
        return evaluate_open_images(case)
    if case["protocol"] == "dota":
        return evaluate_dota(case)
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


def evaluate_dota(case: CaseViews) -> dict[str, Any]:
    """It claims only COCO's rules for DOTA's files, so DOTA's AP is set beside its AP50.

    It reads no results files, so the detections go through its reader of labels too.
    """
    offering(case, "dota", "obb")
    ground_truth = COCO.from_dota(case.dota_folders()[0], categories=case.class_names)
    folder, images = (
        case.new_folder(),
        sorted(each["id"] for each in ground_truth.dataset["images"]),
    )
    lines = [" ".join([*spelt(row["poly"]), "any 0"]) for row in case["detections"]]
    write_lines(folder / "all.txt", lines)
    image_of = dict(zip((each.id for each in case.images()), images))
    found = [
        {
            "image_id": image_of[row["image_id"]],
            "category_id": case.class_ids.index(row["category_id"]) + 1,
            "score": row["score"],
            "bbox": read["bbox"],
            "obb": read["obb"],
        }
        for row, read in zip(case["detections"], COCO.from_dota(str(folder)).dataset["annotations"])
    ]
    evaluation = COCOeval(ground_truth, ground_truth.loadRes(found), "obb")
    evaluation.run()
    return {"AP": unless_minus_one(evaluation.stats[1])}
