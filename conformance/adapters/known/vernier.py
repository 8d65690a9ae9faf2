"""vernier's COCOeval, which takes the files as pycocotools loads them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pycocotools.coco import COCO
from vernier import COCOeval, _core

from ..standalone.views import CaseViews
from .coco_api import evaluate_with
from .lvis_api import limit_of, reply_of
from .offers import offering


def evaluate(case: CaseViews) -> dict[str, Any]:
    if case["protocol"] == "lvis":
        return evaluate_lvis(case)
    if not {0.5, 0.75} <= set(case["settings"]["iou_thresholds"]):
        raise NotImplementedError("its summary refuses thresholds that lack 0.5 or 0.75")
    return evaluate_with(case, COCO, COCOeval)


def evaluate_lvis(case: CaseViews) -> dict[str, Any]:
    """As the docstring of summarize_lvis shows. The package has no other way in for LVIS."""
    offering(case, "lvis", "bbox segm", "max_detections")
    if not all("bbox" in row for row in case["detections"]):
        raise NotImplementedError("its JSON input needs a bbox beside each mask")
    ground_truth_text, detections_text = (Path(each).read_bytes() for each in case.coco_files())
    ground_truth = _core.CocoDataset.from_lvis_json(ground_truth_text)
    grid = getattr(_core, f"evaluate_{case['iou_type']}_grid")(
        ground_truth,
        detections_text,
        parity_mode="strict",
        max_dets_per_image=limit_of(case),
        use_cats=True,
    )
    accumulated = grid.accumulate([limit_of(case)])
    values = accumulated.summarize_lvis(ground_truth).stats
    return reply_of(case, values, accumulated.precision[..., 0, -1])
