"""globox's COCOEvaluator, on COCO files."""

from __future__ import annotations

from typing import Any

from globox import AnnotationSet, COCOEvaluator

from ..standalone.views import CaseViews
from .offers import offering, unless_nan

METHODS = {
    "AP": "ap",
    **{f"AP{threshold}": f"ap_{threshold}" for threshold in (50, 75)},
    **{f"AP{size[0]}": f"ap_{size}" for size in ("small", "medium", "large")},
    **{f"AR{cap}": f"ar_{cap}" for cap in (1, 10, 100)},
    **{f"AR{size[0]}": f"ar_{size}" for size in ("small", "medium", "large")},
}


def evaluator_of(case: CaseViews) -> Any:
    offering(case, "coco", "bbox")
    ground_truth_file, detections_file = case.coco_files()
    ground_truth = AnnotationSet.from_coco(ground_truth_file)
    detections = ground_truth.from_results(detections_file)
    return COCOEvaluator(ground_truths=ground_truth, predictions=detections)


def evaluate(case: CaseViews) -> dict[str, Any]:
    evaluator = evaluator_of(case)
    return {name: unless_nan(getattr(evaluator, method)()) for name, method in METHODS.items()}
