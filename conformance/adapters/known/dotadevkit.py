"""dotadevkit, a repackaging of DOTA's development kit.

Its main function knows only DOTA's own classes and returns nothing, so each class goes to the
function that it calls, with the same arguments.
"""

# ruff: noqa: B905 (Python 3.8 has no strict zip)

from __future__ import annotations

from typing import Any

from dotadevkit.evaluate.task1 import voc_eval

from ..standalone.views import CaseViews
from .offers import offering


def evaluate(case: CaseViews) -> dict[str, Any]:
    offering(case, "dota", "obb", "iou_thresholds")
    if len(case["settings"]["iou_thresholds"]) != 1:
        raise NotImplementedError("it takes one threshold")
    [threshold] = case["settings"]["iou_thresholds"]
    labels, results, image_set = case.dota_folders()
    paths = f"{results}/Task1_{{:s}}.txt", f"{labels}/{{:s}}.txt", image_set
    values = [voc_eval(*paths, name, threshold, use_07_metric=True)[2] for name in case.class_names]
    return {"AP": sum(values) / len(values), "classes": dict(zip(case.class_ids, values))}
