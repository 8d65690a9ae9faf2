"""effdet's port of the Open Images Challenge evaluator."""

# ruff: noqa: B905 (Python 3.8 has no strict zip)

from __future__ import annotations

from typing import Any

import numpy as np
from effdet.evaluation.detection_evaluator import OpenImagesChallengeEvaluator
from effdet.evaluation.fields import DetectionResultFields, InputDataFields

from ..standalone.views import CaseViews
from . import arrays
from .offers import offering, unless_nan

vars(np).update(float_=np.float64, NAN=np.nan)  # it needs these names, which NumPy 2 removed
YXYX = [1, 0, 3, 2]


def evaluate(case: CaseViews) -> dict[str, Any]:
    offering(case, "openimages", "bbox", "iou_thresholds")
    if len(case["settings"]["iou_thresholds"]) != 1:
        raise NotImplementedError("it takes one threshold")
    [threshold] = case["settings"]["iou_thresholds"]
    categories = [{"id": at + 1, "name": name} for at, name in enumerate(case.class_names)]
    evaluator = OpenImagesChallengeEvaluator(categories, matching_iou_threshold=threshold)
    for image in case.images():
        truth = {
            InputDataFields.gt_boxes: arrays.boxes(image.objects)[:, YXYX],
            InputDataFields.gt_classes: arrays.labels(image.objects) + 1,
            InputDataFields.gt_group_of: np.array(image.objects.crowd, dtype=bool),
            InputDataFields.gt_image_classes: np.array(image.negative + image.positive, int) + 1,
        }
        found = {
            DetectionResultFields.detection_boxes: arrays.boxes(image.detections)[:, YXYX],
            DetectionResultFields.detection_classes: arrays.labels(image.detections) + 1,
            DetectionResultFields.detection_scores: np.array(image.detections.scores, dtype=float),
        }
        evaluator.add_single_ground_truth_image_info(image.id, truth)
        evaluator.add_single_detected_image_info(image.id, found)
    mean, *by_class = map(unless_nan, evaluator.evaluate().values())
    return {"AP": mean, "classes": dict(zip(case.class_ids, by_class))}
