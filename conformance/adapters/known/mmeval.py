"""mmeval's VOCMeanAP, with its default coordinates, and its COCODetection."""

from __future__ import annotations

from typing import Any

import numpy as np
from mmeval import COCODetection, VOCMeanAP

from ..standalone.images import Image
from ..standalone.views import CaseViews
from . import arrays
from .offers import VOC, offering, unless_minus_one, unless_nan

KEYS = {"AP": "mAP", **{f"AP{each}": f"mAP_{each}" for each in (50, 75, "s", "m", "l")}}


def evaluate(case: CaseViews) -> dict[str, Any]:
    return evaluate_coco(case) if case["protocol"] == "coco" else evaluate_voc(case)


def found_in(image: Image) -> dict[str, Any]:
    return {
        "bboxes": arrays.boxes(image.detections),
        "labels": arrays.labels(image.detections),
        "scores": np.array(image.detections.scores, dtype=float),
    }


def evaluate_coco(case: CaseViews) -> dict[str, Any]:
    changed = offering(case, "coco", "bbox segm", "iou_thresholds")
    arrays.mask_codec()  # the metric is built on pycocotools
    case["ground_truth"]["categories"].sort(key=lambda each: each["id"])  # labels index this list
    metric = COCODetection(
        ann_file=case.coco_files().ground_truth,
        metric=case["iou_type"],
        iou_thrs=list(map(float, changed["iou_thresholds"])) if changed else None,
        print_results=False,
        dataset_meta={"classes": [each["name"] for each in case["ground_truth"]["categories"]]},
    )
    for image in case.images():
        found = {**found_in(image), "img_id": image.id}
        if case["iou_type"] == "segm":
            found["masks"] = [arrays.run_lengths(row, image) for row in image.detections.rows]
            if not image.detections.boxes:  # it needs boxes, and drops them before it scores masks
                found["bboxes"] = np.zeros((len(found["masks"]), 4))
        metric.add_predictions([found])
    result = metric.compute()
    keys = {name: f"{case['iou_type']}_{key}" for name, key in KEYS.items()}
    return {name: unless_minus_one(result[key]) for name, key in keys.items()}


def evaluate_voc(case: CaseViews, **options: Any) -> dict[str, Any]:
    offering(case, VOC, "bbox", "iou_thresholds")
    metric = VOCMeanAP(
        iou_thrs=[float(each) for each in case["settings"]["iou_thresholds"]],
        num_classes=len(case.class_ids),
        eval_mode="11points" if case["protocol"] == "voc2007" else "area",
        nproc=1,
        **options,
    )
    for image in case.images():
        boxes, labels = arrays.boxes(image.objects), arrays.labels(image.objects)
        is_difficult = np.array(image.objects.difficult, dtype=bool)
        target = {
            "bboxes": boxes[~is_difficult],
            "labels": labels[~is_difficult],
            "bboxes_ignore": boxes[is_difficult],
            "labels_ignore": labels[is_difficult],
        }
        metric.add([found_in(image)], [target])
    return {"AP": unless_nan(metric.compute()["mAP"])}
