"""TIDE's AP over a range of thresholds, which it gives in percent.

The data are added as its COCO loader adds them. That loader needs a mask for every box.
"""

from __future__ import annotations

from typing import Any

from tidecv import TIDE, Data

from ..standalone.groups import run_lengths
from ..standalone.images import Image
from ..standalone.views import CaseViews
from . import arrays
from .offers import offering


def evaluate(case: CaseViews) -> dict[str, Any]:
    changed = offering(case, "coco", "bbox segm", "iou_thresholds max_detections")
    is_masks = case["iou_type"] == "segm"
    arrays.list_every_class(case)
    images = {image.id: image for image in case.images()}
    truth = Data("truth", max_dets=max(case["settings"]["max_detections"]))
    found = Data("found")
    for listed in case["ground_truth"]["images"]:
        truth.add_image(listed["id"], listed.get("file_name"))

    def shape(row: dict[str, Any], image: Image) -> dict[str, Any]:
        return {"mask": run_lengths(row, image)} if is_masks else {"box": row["bbox"]}

    for row in case["ground_truth"]["annotations"]:
        add = truth.add_ignore_region if row["iscrowd"] else truth.add_ground_truth
        add(row["image_id"], row["category_id"], **shape(row, images[row["image_id"]]))
    for row in case["detections"]:
        drawn = shape(row, images[row["image_id"]])
        found.add_detection(row["image_id"], row["category_id"], row["score"], **drawn)

    tide = TIDE()
    thresholds = {"thresholds": changed["iou_thresholds"]} if "iou_thresholds" in changed else {}
    tide.evaluate_range(truth, found, mode=TIDE.MASK if is_masks else TIDE.BOX, **thresholds)
    by_threshold = {run.pos_thresh: run.ap for run in tide.run_thresholds["found"]}
    mean = sum(by_threshold.values()) / len(by_threshold)  # as its summary takes it
    return {"AP": mean, "AP50": by_threshold.get(0.5), "AP75": by_threshold.get(0.75)}
