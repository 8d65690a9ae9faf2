"""The matching and the metrics of ultralytics' validators, which have no entry without a model.

They get what `val` gives them: float32 tensors, detections by falling score as after NMS, and no
crowds, which the package's COCO converter discards. Its DOTA converter keeps difficult objects
as ordinary ones. DOTA's AP is set beside its mAP50.
"""

# ruff: noqa: B905, E402 (Python 3.8 has no strict zip; the environment is read on import)

from __future__ import annotations

import os
from tempfile import TemporaryDirectory
from typing import Any

# No online check, usage report or install, and the user's own settings stay untouched.
SETTINGS_FOLDER = TemporaryDirectory(prefix="refmap-ultralytics-")
os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_CONFIG_DIR=SETTINGS_FOLDER.name)

import numpy as np
import torch
from ultralytics import settings
from ultralytics.models.yolo import detect, obb, pose, segment
from ultralytics.utils.metrics import OKS_SIGMA
from ultralytics.utils.ops import xyxyxyxy2xywhr

from ..standalone.images import Columns, Image
from ..standalone.views import CaseViews
from . import arrays
from .offers import offering

settings.update(sync=False)

VALIDATORS = {
    "bbox": (detect.DetectionValidator, "box"),
    "segm": (segment.SegmentationValidator, "seg"),
    "keypoints": (pose.PoseValidator, "pose"),
    "obb": (obb.OBBValidator, "box"),
}


def evaluate(case: CaseViews) -> dict[str, Any]:
    changed = offering(case, "coco dota", "bbox segm keypoints obb", "sigmas")
    validator_class, part = VALIDATORS[case["iou_type"]]
    validator = validator_class(save_dir=case.new_folder())
    validator.sigma = changed.get("sigmas", OKS_SIGMA)
    validator.metrics.names = dict(enumerate(case.class_names))
    for image in case.images():
        scores = np.array(image.detections.scores, dtype=np.float32)
        by_score = np.argsort(-scores, kind="stable")
        found = tensors(case, image.detections, image, by_score)
        target = tensors(case, image.objects, image, np.logical_not(image.objects.crowd))
        validator.metrics.update_stats(
            {
                **validator._process_batch(found, target),
                "conf": scores[by_score],
                "pred_cls": found["cls"].numpy(),
                "target_cls": target["cls"].numpy(),
                "target_img": np.unique(target["cls"].numpy()),
                "im_name": str(image.id),
            }
        )
    validator.metrics.process()
    result, ids = getattr(validator.metrics, part), case.class_ids
    if case["protocol"] == "dota":
        at_half = {ids[label]: value for label, value in zip(result.ap_class_index, result.ap50)}
        return {"AP": result.map50, "classes": at_half}
    by_class = {ids[label]: value for label, value in zip(result.ap_class_index, result.ap)}
    return {"AP": result.map, "AP50": result.map50, "AP75": result.map75, "classes": by_class}


def tensors(case: CaseViews, columns: Columns, image: Image, rows: Any) -> dict[str, Any]:
    # Masks and poses may come without boxes, which then feed only the box metrics, unread here.
    boxes = arrays.boxes(columns) if columns.boxes else np.zeros((len(columns.rows), 4))
    if case["iou_type"] == "obb":
        boxes = xyxyxyxy2xywhr(np.array(columns.corners, np.float32).reshape(-1, 8)).reshape(-1, 5)
    parts = {"cls": arrays.labels(columns), "bboxes": boxes}
    if case["iou_type"] == "segm":
        parts["masks"] = arrays.bitmaps(columns, image)
    if case["iou_type"] == "keypoints":
        parts["keypoints"] = arrays.keypoints(columns, arrays.keypoint_count(case))
    return {name: torch.tensor(values[rows]).float() for name, values in parts.items()}
